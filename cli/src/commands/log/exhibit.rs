//! `refseal log exhibit`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use refseal_manifest::FileError;
use refseal_manifest::log::name_records;
use refseal_net::browser::{Chromium, print_to_pdf};
use refseal_system::{PartialFile, folder_of};

use super::verify::LogArgs;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::terminal::{self, GOOD, Out};

const PRINT_TIME: Duration = Duration::from_secs(300);

/// Write records as an exhibit that can be printed, with the method and a draft certification
///
/// The log or excerpt is verified first. The exhibit is a copy for reading: hand over the excerpt with
/// it, which is the proof. It leaves out the records' notes.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal log exhibit evidence 7 9 --checkpoint evidence.checkpoint --tsa-ca tsa.pem --output exhibit.pdf
  refseal log exhibit exhibits.zip 7 --trust signer.pub --output exhibit.html")]
pub struct Args {
    #[command(flatten)]
    log: LogArgs,

    /// The number of each record, as `log show` gives it
    #[arg(required = true)]
    record: Vec<u64>,

    /// The new file. A PDF needs an installed Chromium or Chrome
    #[arg(long, value_name = "FILE.pdf|FILE.html")]
    output: PathBuf,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let (output, numbers) = (&args.output, BTreeSet::from_iter(args.record));
    let refusal =
        |reason| Failure::refused(format_args!("cannot write {}: {reason}", output.display()));
    let is_pdf = match output.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "pdf" || extension == "html" => extension == "pdf",
        _ => return Err(refusal("its name must end in .pdf or .html")),
    };
    if output.symlink_metadata().is_ok() {
        return Err(refusal("it exists already"));
    }
    let log = args.log.verified()?;
    log.reader().refuse_inside(output)?;
    let html = refseal_review::exhibit(&log, &numbers, Timestamp::now());
    let html = html.map_err(|error| Failure::from(error).about(args.log.log.display()))?;
    let bytes = if is_pdf { printed(&html)? } else { html.into_bytes() };
    let write = |partial: PartialFile| {
        partial.file().write_all(&bytes).and_then(|()| partial.rename_if_free(output))
    };
    PartialFile::new(folder_of(output), ".partial-")
        .and_then(write)
        .map_err(FileError::at("write", output))?;

    let records = name_records(&Vec::from_iter(numbers.iter().copied()));
    out.labelled(GOOD, "exhibit", format_args!("{} shows {records}", output.display()))?;
    out.flush()?;
    let undated = Vec::from_iter(
        numbers.into_iter().filter(|number| log.summary().proven_time(*number).is_none()),
    );
    if !undated.is_empty() {
        terminal::note(format_args!(
            "it says that no time is proven for {}",
            name_records(&undated)
        ));
        terminal::hint(
            "give --checkpoint a checkpoint that has a timestamp, and --tsa-ca its authority's root",
        );
    }
    terminal::note(
        "the excerpt is the proof, and the certification is a draft that no lawyer has reviewed",
    );
    Ok(Verdict::Passes)
}

fn printed(html: &str) -> Result<Vec<u8>, Failure> {
    let pdf = Chromium::find().and_then(|chromium| print_to_pdf(&chromium, html, PRINT_TIME));
    pdf.map_err(|error| {
        Failure::from(error).hint("--output FILE.html needs no browser, and any browser prints it")
    })
}
