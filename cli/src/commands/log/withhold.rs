//! `refseal log withhold`.

use std::io::Write;
use std::path::PathBuf;

use refseal_manifest::Count;
use refseal_manifest::log::{LogError, Reader, Withholding};

use super::wording;
use super::writing::Writer;
use crate::keys::KeyArgs;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::terminal::{self, GOOD, Out};

/// Remove a record's stored content for good, and sign that it was removed and why
///
/// The log still verifies, and says what is withheld. The record itself stays, with its URLs, note,
/// headers and digests. So do copies outside the log, such as excerpts and backups.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal log withhold evidence 7 --reason 'erased under the order of 3 May'")]
pub struct Args {
    /// The log's folder
    log: PathBuf,

    /// The record's number, as `log show` gives it
    #[arg(required = true)]
    record: Vec<u64>,

    /// Why it is withheld. Every reader of the log sees this
    #[arg(long, value_name = "TEXT")]
    reason: String,

    #[command(flatten)]
    key: KeyArgs,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    // A misspelt name must not start a log.
    Reader::open(&args.log)?;
    let Writer { log, signer, .. } = Writer::open(&args.log, &args.key)?;
    let done = log.withhold(&args.record.into_iter().collect(), &args.reason, &*signer);
    let Withholding { records, removed, shared, shared_with } =
        done.map_err(|error| match &error {
            LogError::SharedContent(_, others) => Failure::refused(&error).hint(format_args!(
                "nothing was changed; to remove it, name {} as well",
                wording::records(others.iter().copied())
            )),
            _ => error.into(),
        })?;
    for (record, by) in records {
        out.labelled(GOOD, "withheld", format_args!("record {record}, as record {by} says"))?;
    }
    out.labelled(GOOD, "removed", Count::of(removed, "stored file"))?;
    out.flush()?;
    if shared > 0 {
        let (files, others) = (Count::of(shared, "file"), wording::records(shared_with));
        terminal::note(format_args!("not removed: {files} in use by {others} as well"));
    }
    Ok(Verdict::Holds)
}
