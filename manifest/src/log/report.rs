//! What verifying a log finds.

use std::fmt;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::limits::LISTED_PROBLEMS;
use super::{LogError, SignedRecord, read_untrusted};
use crate::digest::Digest;
use crate::trust::{SignerReport, TrustProblem};

/// Why a log fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    /// Bytes are not in the format, or records are not in the order that they were signed in.
    Malformed,
    /// What was signed has been altered.
    BadSignature,
    /// A signer does not count.
    Untrusted,
    /// Stored content is not what its record says.
    Changed,
    /// Stored content is gone.
    Missing,
    /// A record has no base, or one that does not follow from what it says of it.
    BaseNotCovered,
    /// A target does not follow from its base and reference.
    TargetMismatch,
    /// The log is empty, is only an excerpt, or is shorter than or forks from a checkpoint.
    Truncated,
}

/// What a verdict does not cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoteKind {
    /// No checkpoint covers the last records, so their removal would not show.
    NoCheckpoint,
    /// There are bytes of an interrupted write, which are no record.
    TornWrite,
    /// A timestamp proves no time.
    UncheckedTimestamp,
    /// Only one record of the log was checked.
    Excerpt,
}

/// A problem or a note.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding<K> {
    /// Its class.
    pub kind: K,
    /// The place in the log of the record that it is about, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<u64>,
    /// The file that it is about, other than the records.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// What was found, in words.
    pub message: String,
    /// Why a signer does not count, if that is what was found.
    #[serde(skip)]
    pub trust: Option<Box<TrustProblem>>,
}

/// One reason why a log fails.
pub type Problem = Finding<ProblemKind>;

impl<K> Finding<K> {
    pub(super) fn new(kind: K, message: impl ToString) -> Self {
        Self { kind, record: None, path: None, message: message.to_string(), trust: None }
    }

    pub(super) fn in_record(self, number: u64) -> Self {
        Self { record: Some(number), ..self }
    }

    pub(super) fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.display().to_string()), ..self }
    }

    pub(super) fn about(self, subject: &str) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    pub(super) fn caused_by(self, problem: TrustProblem) -> Self {
        Self { trust: Some(problem.into()), ..self }
    }
}

impl<K> fmt::Display for Finding<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.record.map_or(Ok(()), |number| write!(f, "record {number}: "))?;
        f.write_str(&self.message)?;
        self.path.as_ref().map_or(Ok(()), |path| write!(f, " ({path})"))
    }
}

/// The verdict on a log or an excerpt.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// The number of records that were read.
    pub records: u64,
    /// How many of them a trusted checkpoint covers.
    pub checkpointed: u64,
    /// The record's number, if this is an excerpt.
    pub excerpt: Option<u64>,
    /// Each key that signed records, once for each time that it was judged at.
    pub signers: Vec<SignerReport>,
    /// What is wrong, in the order of the records.
    pub problems: Vec<Problem>,
    /// The number of problems past [`LISTED_PROBLEMS`].
    pub unlisted_problems: u64,
    /// What the verdict does not cover.
    pub notes: Vec<Finding<NoteKind>>,
    #[serde(skip)]
    verified: Option<VerifiedLog>,
}

impl Report {
    /// The log, if nothing is wrong with it.
    pub fn verified(&self) -> Option<&VerifiedLog> {
        self.verified.as_ref()
    }

    pub(super) fn add(&mut self, problem: Problem) {
        if LISTED_PROBLEMS.check(self.problems.len() + 1).is_ok() {
            self.problems.push(problem);
        } else {
            self.unlisted_problems += 1;
        }
    }

    /// Ends the report on the log in `folder`, whose last record has the id `last`.
    pub(super) fn conclude(mut self, folder: &Path, last: Option<Digest>) -> Self {
        self.problems.sort_by_key(|problem| problem.record.unwrap_or(u64::MAX));
        let last = last.filter(|_| self.problems.is_empty());
        self.verified = last.map(|last| VerifiedLog { folder: folder.to_owned(), last });
        self
    }
}

/// A log, or an excerpt, that passed [`verify`](super::verify).
#[derive(Debug)]
pub struct VerifiedLog {
    folder: PathBuf,
    last: Digest,
}

impl VerifiedLog {
    /// Reads the verified records again, oldest first, into `state`. That is given back only if
    /// they were the same records; any that were added since are left out.
    pub fn fold<T>(
        &self,
        mut state: T,
        mut each: impl FnMut(&mut T, SignedRecord),
    ) -> Result<T, LogError> {
        let mut same = false;
        read_untrusted(&self.folder, |signed| {
            same = signed.id == self.last;
            each(&mut state, signed);
            if same { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        let changed = Problem::new(ProblemKind::Truncated, "it has changed since it was verified");
        if same { Ok(state) } else { Err(LogError::failed(&self.folder, changed)) }
    }
}
