//! The ways in which a log fails verification.

use std::fmt;
use std::path::Path;

use jiff::Timestamp;
use refseal_signing::TrustProblem;
use serde::Serialize;

use crate::Count;

/// A check that failed, and its place in the log.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LogProblem {
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<u64>,
    /// How many later records have the same fault.
    #[serde(skip)]
    later: u64,
    /// The checkpoint or excerpt.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    /// What is wrong.
    #[serde(flatten)]
    pub fault: LogFault,
}

/// What is wrong with a record, a checkpoint or a stored file.
#[derive(Clone, Debug, thiserror::Error, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LogFault {
    /// It is damaged, or contradicts itself.
    #[error("{reason}")]
    Malformed {
        /// What is wrong.
        reason: String,
    },
    /// It is not what was signed.
    #[error("{reason}")]
    BadSignature {
        /// What was altered.
        reason: String,
    },
    /// A stored file is not as it was signed.
    #[error("its content has changed ({path})")]
    Changed {
        /// The file.
        path: String,
    },
    /// A stored file is not there.
    #[error("its content is missing ({path})")]
    Missing {
        /// The file.
        path: String,
    },
    /// A record's facts or notes are gone, and no later record says that they were erased.
    #[error("its facts or notes are gone, and no record says that they were erased")]
    #[serde(rename = "missing")]
    PartsMissing,
    /// An excerpt contains a file that is no part of it.
    #[error("{path}")]
    Added {
        /// The file.
        path: String,
    },
    /// The signature covers no base for a reference, or one that does not follow from the record.
    #[error("{reason}")]
    BaseNotCovered {
        /// The reference.
        reference: String,
        /// What is signed, and what should be.
        reason: String,
    },
    /// A signed target does not follow from its base and reference.
    #[error("`{reference}` is signed with the target {signed}, but against {base} it has {}", match resolved {
        Some(target) => format!("the target {target}"),
        None => "no target".to_owned(),
    })]
    TargetMismatch {
        /// The reference.
        reference: String,
        /// Its base.
        base: String,
        /// The signed target.
        signed: String,
        /// The target that follows.
        resolved: Option<String>,
    },
    /// The log is empty, or is shorter than or forks from a checkpoint.
    #[error("{reason}")]
    Truncated {
        /// What is lacking.
        reason: String,
    },
    /// A record claims a time well after that at which it is proven to have existed.
    #[error("it is dated {claimed:.0}, but a timestamp proves that it existed at {proven}")]
    FalseTime {
        /// The time in the record.
        claimed: Timestamp,
        /// The time of the timestamp.
        proven: Timestamp,
    },
    /// A proven time was demanded of a record that has none.
    #[error("no trusted timestamp proves when it existed")]
    NoProvenTime,
    /// It is an excerpt, and a whole log was expected.
    #[error("this is an excerpt, not a whole log")]
    #[serde(rename = "truncated")]
    Excerpt,
    /// A signer does not meet the policy.
    #[error("{0}")]
    #[serde(untagged)]
    Trust(Box<TrustProblem>),
}

impl From<LogFault> for LogProblem {
    fn from(fault: LogFault) -> Self {
        Self { record: None, later: 0, path: None, fault }
    }
}

impl From<TrustProblem> for LogProblem {
    fn from(problem: TrustProblem) -> Self {
        LogFault::Trust(problem.into()).into()
    }
}

impl LogProblem {
    pub(crate) fn malformed(reason: impl ToString) -> Self {
        LogFault::Malformed { reason: reason.to_string() }.into()
    }

    pub(crate) fn truncated(reason: impl ToString) -> Self {
        LogFault::Truncated { reason: reason.to_string() }.into()
    }

    pub(crate) fn in_record(self, number: u64) -> Self {
        Self { record: Some(number), ..self }
    }

    pub(crate) fn and_in_later(self, later: u64) -> Self {
        Self { later, ..self }
    }

    pub(crate) fn in_file(self, file: &Path) -> Self {
        Self { path: Some(file.display().to_string()), ..self }
    }

    /// The number of the record that it is about.
    pub fn record(&self) -> Option<u64> {
        self.record
    }

    /// The file that it is about.
    pub fn path(&self) -> Option<&str> {
        match &self.fault {
            LogFault::Changed { path } | LogFault::Missing { path } | LogFault::Added { path } => {
                Some(path)
            }
            _ => self.path.as_deref(),
        }
    }
}

impl fmt::Display for LogProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(number) = self.record {
            write!(f, "record {number}: ")?;
        }
        write!(f, "{}", self.fault)?;
        if self.later > 0 {
            write!(f, ", here and in {}", Count::of(self.later, "later record"))?;
        }
        self.path.iter().try_for_each(|path| write!(f, " ({path})"))
    }
}

impl std::error::Error for LogProblem {}
