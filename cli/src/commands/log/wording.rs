//! What several subcommands say alike.

use std::ops::Range;
use std::path::Path;

use refseal_manifest::log::{FailureKind, Fetch, Log, LogError, Record};
use refseal_manifest::signing::Signer;

use crate::count::Count;
use crate::outcome::Failure;
use crate::terminal;

/// Adds hints for a command that adds to a log.
fn not_extended(error: LogError) -> Failure {
    let hint = match error {
        LogError::Failed { .. } => {
            Some("a damaged log is not extended: restore it from a copy, or start another")
        }
        LogError::NotALog { .. } => Some("a new log needs a new or empty folder"),
        _ => None,
    };
    hint.into_iter().fold(error.into(), Failure::hint)
}

/// Opens a log to add to it.
pub fn open(folder: &Path) -> Result<Log, Failure> {
    Log::open_or_create(folder).map_err(not_extended)
}

/// Appends `records`, says if an interrupted write had to make way, and gives their numbers.
pub fn append(log: &Log, records: &[Record], signer: &dyn Signer) -> Result<Range<u64>, Failure> {
    let appended = log.append(records, signer).map_err(not_extended)?;
    if let Some((path, size)) = appended.torn_write {
        terminal::note(format_args!(
            "the log ended in {} of an interrupted write, now moved to {}",
            Count::of(size, "byte"),
            path.display()
        ));
    }
    Ok(appended.numbers)
}

/// How a fetch ended, in a few words.
pub fn ending(fetch: &Fetch) -> String {
    let status = fetch.status.map(|status| format!("status {status}"));
    let detail =
        fetch.failure.as_ref().map(|failure| &failure.reason).or(fetch.media_type.as_ref());
    status.iter().chain(detail).map(String::as_str).collect::<Vec<_>>().join(", ")
}

/// The option that would have let `fetch` go on, if there is one.
pub fn remedy(fetch: &Fetch) -> Option<&'static str> {
    match fetch.failure.as_ref()?.kind {
        FailureKind::PrivateAddress => {
            Some("--allow-private lets addresses from documents and redirects reach such hosts")
        }
        FailureKind::Timeout => Some("--timeout SECONDS allows more time"),
        FailureKind::TooLarge => Some("--max-size BYTES allows a longer body"),
        _ => None,
    }
}
