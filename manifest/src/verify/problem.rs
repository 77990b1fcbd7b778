//! The ways in which verification fails, each with its evidence.

use std::fmt;
use std::path::Path;

use serde::{Serialize, Serializer};

use super::change::Edit;
use super::evidence::{BaseChange, Cause};
use crate::entry::{Aim, AtMirror, Retargeted};
use crate::seal::SealError;
use crate::trust::TrustProblem;
use crate::{Count, Digest, Error, Invented};

/// A check that failed.
#[derive(Clone, Debug, thiserror::Error, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Problem {
    /// A seal or log is damaged, or says what cannot be so.
    #[error("{}{reason}", Prefix(path))]
    Malformed {
        /// The entry, if the fault lies in one.
        #[serde(skip_serializing_if = "Option::is_none")]
        path: Option<String>,
        /// What is wrong.
        reason: String,
    },
    /// A seal, record or checkpoint is not what was signed.
    #[error("{reason}")]
    BadSignature {
        /// What was altered.
        reason: String,
    },
    /// The seal is not the one that was demanded.
    #[error("the seal's id is {found}, not {expected}")]
    WrongSeal {
        /// The id that was demanded.
        expected: Digest,
        /// This seal's id.
        found: Digest,
    },
    /// The seal is an excerpt, and a whole bundle was expected.
    #[error("this is an excerpt, {} of {}, and not the whole bundle", Count(*files), Count::of(*of, "file"))]
    Excerpt {
        /// The files in the excerpt.
        files: u64,
        /// The files in the bundle.
        of: u64,
    },
    /// A file is not as it was signed.
    #[error("{path}{}", Suffix(cause))]
    Changed {
        /// The file.
        path: String,
        /// What happened to it, where that can be told.
        #[serde(flatten)]
        cause: Option<Cause>,
        /// The members that differ, if it is a container.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        members: Vec<String>,
        /// The bases that changed.
        bases: Vec<BaseChange>,
        /// The references whose text is the same but whose target moved.
        targets: Vec<Retargeted>,
        /// The references that it has gained.
        references_added: Vec<String>,
        /// The references that it has lost.
        references_removed: Vec<String>,
        /// How many more belong in those four lists, which a very long report cuts short.
        unlisted: u64,
    },
    /// A signed file is not there.
    #[error("{path}{}", Suffix(cause))]
    Missing {
        /// The file.
        path: String,
        /// What happened to it, where that can be told.
        #[serde(flatten)]
        cause: Option<Cause>,
    },
    /// A file is there that the seal does not list.
    #[error("{path}")]
    Added {
        /// The file.
        path: String,
    },
    /// The bundle, or one file of it, is not at the signed base.
    #[error("{}found at {found}, but sealed for {signed}", Prefix(path))]
    BaseMismatch {
        /// The file, if it is only one.
        #[serde(skip_serializing_if = "Option::is_none")]
        path: Option<String>,
        /// The signed base.
        signed: String,
        /// Where it was found.
        found: String,
        /// How many bindings have another target there.
        moved: u64,
        /// Some of those, with the ones that no longer name the same file of the bundle first.
        targets: Vec<Retargeted>,
    },
    /// The seal signs a mirror at which references are, or may be, retargeted.
    #[error("{0}")]
    BadMirror(AtMirror),
    /// The signature covers no base for a reference, or not the one that its document gives it.
    #[error("{}{reason}", Prefix(path))]
    BaseNotCovered {
        /// The document, unless it is the bundle's base that is not covered.
        #[serde(skip_serializing_if = "Option::is_none")]
        path: Option<String>,
        /// The reference, unless the fault lies in a base alone.
        #[serde(skip_serializing_if = "Option::is_none")]
        reference: Option<String>,
        /// What is signed, and what should be.
        reason: String,
    },
    /// A signed target does not follow from its base and reference.
    #[error(
        "{}`{reference}` is signed with {}, but against {base} it has {}",
        Prefix(path),
        Aim(signed),
        Aim(resolved)
    )]
    TargetMismatch {
        /// The document, unless this is in a log.
        #[serde(skip_serializing_if = "Option::is_none")]
        path: Option<String>,
        /// The reference.
        reference: String,
        /// Its base.
        base: String,
        /// The signed target.
        signed: Option<String>,
        /// The target that follows.
        resolved: Option<String>,
    },
    /// A document holds a reference that the seal does not bind.
    #[error("{path}: the seal does not bind `{reference}`")]
    UnboundReference {
        /// The document.
        path: String,
        /// The reference.
        reference: String,
    },
    /// The seal binds a reference that its document does not hold.
    #[error("{path}: the seal binds `{reference}`, which the document does not hold")]
    InventedReference {
        /// The document.
        path: String,
        /// The reference.
        reference: String,
    },
    /// Today's readers give a reference of an older seal another base or target.
    #[error("{path}: {change}")]
    Drift {
        /// The document.
        path: String,
        /// The signed binding and today's.
        #[serde(flatten)]
        change: Retargeted,
    },
    /// A log is empty, or is shorter than or forks from a checkpoint.
    #[error("{reason}")]
    Truncated {
        /// What is lacking.
        reason: String,
    },
    /// A record claims a time well after that at which it is proven to have existed.
    #[error("it is dated {claimed:.0}, but a timestamp proves that it existed at {proven}")]
    FalseTime {
        /// The time in the record.
        claimed: jiff::Timestamp,
        /// The time of the timestamp.
        proven: jiff::Timestamp,
    },
    /// A proven time was demanded of a record that has none.
    #[error("no trusted timestamp proves when it existed")]
    NoProvenTime,
    /// It is an excerpt of a log, and a whole log was expected.
    #[error("this is an excerpt, not a whole log")]
    #[serde(rename = "truncated")]
    LogExcerpt,
    /// The signers do not meet the policy.
    #[error("{0}")]
    #[serde(untagged)]
    Trust(TrustProblem),
    /// Any of the others, with its place in a log. It has the kind of that problem.
    #[error(fmt = in_log)]
    #[serde(untagged)]
    InLog {
        /// The record's number.
        #[serde(skip_serializing_if = "Option::is_none")]
        record: Option<u64>,
        /// How many later records have the same problem.
        #[serde(skip)]
        later: u64,
        /// The checkpoint or excerpt.
        #[serde(skip_serializing_if = "Option::is_none")]
        path: Option<String>,
        /// The problem.
        #[serde(flatten, serialize_with = "through_json")]
        problem: Box<Problem>,
    },
}

impl Problem {
    pub(crate) fn malformed(reason: impl ToString) -> Self {
        Self::Malformed { path: None, reason: reason.to_string() }
    }

    pub(crate) fn truncated(reason: impl ToString) -> Self {
        Self::Truncated { reason: reason.to_string() }
    }

    pub(crate) fn in_record(self, number: u64) -> Self {
        Self::InLog { record: Some(number), later: 0, path: None, problem: self.into() }
    }

    pub(crate) fn in_file(self, file: &Path) -> Self {
        let path = Some(file.display().to_string());
        match self {
            Self::InLog { record, later, problem, .. } => {
                Self::InLog { record, later, path, problem }
            }
            other => Self::InLog { record: None, later: 0, path, problem: other.into() },
        }
    }

    /// The number of the record that it is about.
    pub fn record(&self) -> Option<u64> {
        if let Self::InLog { record, .. } = self { *record } else { None }
    }

    pub(crate) fn changed(path: String, cause: Option<Cause>) -> Self {
        Edit::default().into_problem(path, cause)
    }

    pub(super) fn invented(Invented { document, reference }: Invented) -> Self {
        Self::BaseNotCovered {
            reason: format!("`{reference}` leaves the bundle, which was sealed with no base"),
            path: Some(document),
            reference: Some(reference),
        }
    }

    /// The failed check that `error` amounts to. `None` if no check could be made.
    pub fn of_seal(error: &SealError) -> Option<Self> {
        let reason = error.to_string();
        match error {
            SealError::Malformed(_) => Some(Self::malformed(reason)),
            SealError::Altered(_) => Some(Self::BadSignature { reason }),
            SealError::NoBase => Some(Self::BaseNotCovered { path: None, reference: None, reason }),
            SealError::Io(_) | SealError::Newer { .. } | SealError::Limit(_) => None,
        }
    }

    /// The failed check that a seal which did not open amounts to. If no check could be made, the
    /// error comes back.
    pub fn of_error(error: Error) -> Result<Self, Error> {
        match &error {
            Error::Seal(cause) | Error::SealAt(_, cause) => Self::of_seal(cause).ok_or(error),
            _ => Err(error),
        }
    }

    /// The file or member that it is about.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Malformed { path, .. }
            | Self::BaseMismatch { path, .. }
            | Self::TargetMismatch { path, .. }
            | Self::BaseNotCovered { path, .. } => path.as_deref(),
            Self::InLog { path, problem, .. } => path.as_deref().or(problem.path()),
            Self::Changed { path, .. }
            | Self::Missing { path, .. }
            | Self::Added { path }
            | Self::UnboundReference { path, .. }
            | Self::InventedReference { path, .. }
            | Self::Drift { path, .. } => Some(path),
            Self::BadSignature { .. }
            | Self::BadMirror(_)
            | Self::WrongSeal { .. }
            | Self::Excerpt { .. }
            | Self::Truncated { .. }
            | Self::FalseTime { .. }
            | Self::NoProvenTime
            | Self::LogExcerpt
            | Self::Trust(_) => None,
        }
    }
}

fn in_log(
    record: &Option<u64>,
    later: &u64,
    path: &Option<String>,
    problem: &Problem,
    f: &mut fmt::Formatter,
) -> fmt::Result {
    record.map_or(Ok(()), |number| write!(f, "record {number}: "))?;
    match problem {
        Problem::Changed { path, .. } => write!(f, "its content has changed ({path})"),
        Problem::Missing { path, .. } => write!(f, "its content is missing ({path})"),
        _ if *later > 0 => {
            write!(f, "{problem}, here and in {}", Count::of(*later, "later record"))
        }
        _ => write!(f, "{problem}"),
    }?;
    path.as_ref().map_or(Ok(()), |path| write!(f, " ({path})"))
}

/// Flattening a problem straight into another would need serializers of endlessly nested types.
fn through_json<S: Serializer>(problem: &Problem, serializer: S) -> Result<S::Ok, S::Error> {
    serde_json::to_value(problem).map_err(serde::ser::Error::custom)?.serialize(serializer)
}

struct Prefix<'a>(&'a Option<String>);

impl fmt::Display for Prefix<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().map_or(Ok(()), |path| write!(f, "{path}: "))
    }
}

struct Suffix<'a>(&'a Option<Cause>);

impl fmt::Display for Suffix<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().map_or(Ok(()), |cause| write!(f, ": {cause}"))
    }
}
