//! `refseal log export`.

use std::io::Write;
use std::path::PathBuf;

use refseal_manifest::Count;
use refseal_manifest::log::Exported;

use super::verify::LogArgs;
use crate::outcome::{Outcome, Verdict};
use crate::terminal::{self, GOOD, Out};

/// Write a log as a web archive, in which programs such as pywb and ReplayWeb.page show its pages
///
/// The log or excerpt is verified first. The archive is a copy for viewing: it carries no signature.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal log export evidence --output evidence.wacz
  refseal log export record-7 --trust signer.pub --output record-7.warc.gz")]
pub struct Args {
    #[command(flatten)]
    log: LogArgs,

    /// The new file, whose name ends in .warc.gz or .wacz
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let log = args.log.verified()?;
    let Exported { records, responses } = log.export(&args.output)?;
    let (responses, records) = (Count::of(responses, "response"), Count::of(records, "record"));
    out.labelled(
        GOOD,
        "exported",
        format_args!("{responses} of {records} to {}", args.output.display()),
    )?;
    out.flush()?;
    log.report().notes().iter().for_each(terminal::note);
    Ok(Verdict::Passes)
}
