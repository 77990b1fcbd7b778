//! Why a record cannot be made, and why a log cannot be used.

use std::io;
use std::path::{Path, PathBuf};

use refseal_core::Unresolvable;
use refseal_signing::SignError;

use crate::signed::Undecoded;
use crate::{Exceeded, FileError, LogFault, LogProblem};

/// Why something cannot go into a record. No variant repeats a URL, which may contain a secret.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// The part that is named contains a password.
    #[error("the {0} contains a password, which the log would show to every reader")]
    Password(&'static str),
    /// The reference has no target.
    #[error("the reference has no target: {0}")]
    NoTarget(#[from] Unresolvable),
    /// The reference is relative, and no base was given.
    #[error("the reference is not an absolute URL, so it needs a base")]
    NoBase,
    /// The action is not one word.
    #[error("an action is one word of letters, digits, `-` and `_`, starting with a letter")]
    Action,
    /// The part that is named is too long.
    #[error("the {0} is too long: {1}")]
    TooLong(&'static str, Exceeded),
    /// What its target gave was withheld from the log before.
    #[error("its target was withheld from this log before")]
    Withheld,
    /// Its parts contradict each other, so it would fail verification.
    #[error("the record would not verify: {0}")]
    Inconsistent(String),
}

/// Why work on a log stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LogError {
    /// A file cannot be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The folder or the archive that it is in cannot be listed.
    #[error(transparent)]
    Bundle(#[from] refseal_bundle::BundleError),
    /// The path is something other than a log.
    #[error("{} is not a log: {reason}", path.display())]
    NotALog {
        /// The path.
        path: PathBuf,
        /// What it is instead.
        reason: &'static str,
    },
    /// A log, an excerpt or a checkpoint failed a check.
    #[error("{}: {problem}", path.display())]
    Failed {
        /// The log, excerpt or checkpoint.
        path: PathBuf,
        /// The first thing that is wrong with it.
        problem: Box<LogProblem>,
    },
    /// A document does not contain the reference that was chosen.
    #[error("{} does not contain the reference `{reference}`", path.display())]
    NoSuchReference {
        /// The document.
        path: PathBuf,
        /// The reference.
        reference: String,
        /// What the document contains in its place, and which of its members could not be read.
        remarks: Vec<String>,
    },
    /// A document contains the reference under these bases, and not just under one that was chosen.
    #[error("{} contains the reference under {}", .0.display(), if .1.len() > 1 { "several bases" } else { "another base" })]
    UnclearBase(PathBuf, Vec<String>),
    /// The content of this record cannot be removed, because those others have it too.
    #[error("the content of record {0} would stay in the log, because other records have it too")]
    SharedContent(u64, Vec<u64>),
    /// The record with this number has no stored content to withhold.
    #[error("record {0} has no stored content")]
    NoContent(u64),
    /// A record cannot be erased, because its signature covers its text.
    #[error(
        "record {number} cannot be erased: it is in format {format}, whose signature covers its text"
    )]
    NotErasable {
        /// The record's number.
        number: u64,
        /// Its format.
        format: u64,
    },
    /// A record, a checkpoint or an excerpt was written by a later release.
    #[error("{}: {what} is in format {format}, which is newer than this release reads", path.display())]
    Newer {
        /// The log, checkpoint or excerpt.
        path: PathBuf,
        /// Which part of it.
        what: String,
        /// That part's format.
        format: u64,
    },
    /// A record is refused.
    #[error(transparent)]
    Record(#[from] RecordError),
    /// The source of content failed before its end. Nothing of it is kept.
    #[error("cannot read the content: {0}")]
    Content(io::Error),
    /// The signer failed.
    #[error(transparent)]
    Sign(#[from] SignError),
    /// What was asked cannot be done, for the reason given.
    #[error("{0}")]
    Refused(String),
}

impl LogError {
    pub(crate) fn not_a_log(path: &Path, reason: &'static str) -> Self {
        Self::NotALog { path: path.to_owned(), reason }
    }

    /// The error for `what` at `path`, which did not decode.
    pub(crate) fn undecoded(path: &Path, what: &str, cause: Undecoded) -> Self {
        match cause {
            Undecoded::Newer(format) => {
                Self::Newer { path: path.to_owned(), what: what.to_owned(), format }
            }
            Undecoded::Failed(mut problem) => {
                if let LogFault::Malformed { reason } | LogFault::BadSignature { reason } =
                    &mut problem.fault
                {
                    *reason = format!("{what}: {reason}");
                }
                Self::Failed { path: path.to_owned(), problem }
            }
        }
    }

    pub(crate) fn failed(path: impl Into<PathBuf>, problem: LogProblem) -> Self {
        Self::Failed { path: path.into(), problem: Box::new(problem) }
    }
}
