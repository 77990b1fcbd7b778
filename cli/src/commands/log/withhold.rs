//! `refseal log withhold`.

use std::io::Write;
use std::path::PathBuf;

use refseal_manifest::Count;
use refseal_manifest::log::{Log, LogError, Reader, Withholding, name_records};

use super::writing::Writer;
use crate::keys::KeyArgs;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::terminal::{self, GOOD, Out};

/// Remove a record's stored content for good, or all that it says, and sign that it was removed and why
///
/// The log and its checkpoints still verify, and say what is withheld. Without --whole, the record
/// keeps its URLs, note, headers and digests. Copies outside the log stay, such as excerpts and backups.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal log withhold evidence 7 --reason 'privileged'
  refseal log withhold evidence 7 9 --whole --reason 'erased under the order of 3 May'")]
pub struct Args {
    /// The log's folder
    log: PathBuf,

    /// The record's number, as `log show` gives it
    #[arg(required = true)]
    record: Vec<u64>,

    /// Why it is withheld. Every reader of the log sees this
    #[arg(long, value_name = "TEXT")]
    reason: String,

    /// Also erase the record's addresses, headers, note and imported cells
    #[arg(long)]
    whole: bool,

    #[command(flatten)]
    key: KeyArgs,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    // A misspelt name must not start a log.
    Reader::open(&args.log)?;
    let Writer { log, signer, .. } = Writer::open_to_withhold(&args.log, &args.key)?;
    let remove = if args.whole { Log::erase } else { Log::withhold };
    let done = remove(&log, &args.record.into_iter().collect(), &args.reason, &*signer);
    let Withholding { records, removed, shared, shared_with, same_target, strays, .. } =
        done.map_err(with_hint)?;
    let label = if args.whole { "erased" } else { "withheld" };
    for (record, by) in records {
        out.labelled(GOOD, label, format_args!("record {record}, as record {by} says"))?;
    }
    out.labelled(GOOD, "removed", Count::of(removed, "stored file"))?;
    out.flush()?;
    if shared > 0 {
        let (files, others) =
            (Count::of(shared, "file"), name_records(&Vec::from_iter(shared_with)));
        terminal::note(format_args!("not removed: {files} in use by {others} as well"));
    }
    if !same_target.is_empty() {
        terminal::note(format_args!(
            "not erased: {}, with the same target",
            name_records(&Vec::from_iter(same_target))
        ));
    }
    for path in strays {
        terminal::note(format_args!(
            "not removed: {}, which no record names; look at it yourself",
            path.display()
        ));
    }
    Ok(Verdict::Passes)
}

fn with_hint(error: LogError) -> Failure {
    let hint = match &error {
        LogError::SharedContent(_, others) => {
            format!("nothing was changed; to remove it, name {} as well", name_records(others))
        }
        LogError::NoContent(_) => "--whole erases the record itself".to_owned(),
        LogError::NotErasable { .. } => {
            "nothing was changed; without --whole, its stored content is removed".to_owned()
        }
        _ => return error.into(),
    };
    Failure::refused(error).hint(hint)
}
