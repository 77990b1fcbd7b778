//! The ways in which verification fails, each with its evidence.

use std::fmt;

use jiff::Timestamp;
use refseal_common::{Count, Digest};
use refseal_signing::TrustProblem;
use serde::Serialize;

use crate::SealError;
use crate::evidence::{Aim, AtMirror, BaseChange, Cause, Retargeted};

/// A check that failed.
#[derive(Clone, Debug, thiserror::Error, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Problem {
    /// The seal is damaged, or says what cannot be so.
    #[error("{}{reason}", Prefix(path))]
    Malformed {
        /// The entry, if the fault lies in one.
        #[serde(skip_serializing_if = "Option::is_none")]
        path: Option<String>,
        /// What is wrong.
        reason: String,
    },
    /// The seal is not what was signed.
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
    /// The seal does not make a claim that was demanded.
    #[error("the seal claims {}, not {expected:?}", match found {
        Some(found) => format!("that {name} is {found:?}"),
        None => format!("nothing for {name}"),
    })]
    WrongClaim {
        /// The claim's name.
        name: String,
        /// The value that was demanded.
        expected: String,
        /// The value in the seal.
        found: Option<String>,
    },
    /// The date until which its signer vouches for the seal has passed.
    #[error("the seal expired at {expires}")]
    Expired {
        /// That date.
        expires: Timestamp,
    },
    /// The seal is not newer than another that has passed before.
    #[error(
        "this seal, dated {created}, is not newer than {newest}, dated {newest_created}, which has \
         passed for {base} before"
    )]
    Rollback {
        /// The base or the mirror of both.
        base: String,
        /// This seal's date.
        created: Timestamp,
        /// The id of the other.
        newest: Digest,
        /// Its date.
        newest_created: Timestamp,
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
        /// The document.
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
    /// A document has a reference that the seal does not bind.
    #[error("{path}: the seal does not bind `{reference}`")]
    UnboundReference {
        /// The document.
        path: String,
        /// The reference.
        reference: String,
    },
    /// The seal binds a reference that its document does not have.
    #[error("{path}: the seal binds `{reference}`, which the document does not have")]
    InventedReference {
        /// The document.
        path: String,
        /// The reference.
        reference: String,
    },
    /// The signers do not meet the policy.
    #[error("{0}")]
    #[serde(untagged)]
    Trust(TrustProblem),
}

impl Problem {
    /// Damage that lies in no single entry.
    pub fn malformed(reason: impl ToString) -> Self {
        Self::Malformed { path: None, reason: reason.to_string() }
    }

    /// A changed file, with nothing said yet about its links.
    pub fn changed(path: String, cause: Option<Cause>) -> Self {
        let (members, bases, targets, references_added, references_removed) = Default::default();
        Self::Changed {
            path,
            cause,
            members,
            bases,
            targets,
            references_added,
            references_removed,
            unlisted: 0,
        }
    }

    /// The failed check that `error` amounts to. `None` if no check could be made.
    pub fn of_seal(error: &SealError) -> Option<Self> {
        let reason = error.to_string();
        match error {
            SealError::Malformed(_) => Some(Self::malformed(reason)),
            SealError::Altered(_) => Some(Self::BadSignature { reason }),
            SealError::NoBase => Some(Self::BaseNotCovered { path: None, reference: None, reason }),
            SealError::At(_, cause) => Self::of_seal(cause),
            _ => None,
        }
    }

    /// The failed check that a seal which did not open amounts to. If no check could be made, the
    /// error comes back.
    pub fn of_error(error: SealError) -> Result<Self, SealError> {
        Self::of_seal(&error).ok_or(error)
    }

    /// The file or member that it is about.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Malformed { path, .. }
            | Self::BaseMismatch { path, .. }
            | Self::TargetMismatch { path, .. }
            | Self::BaseNotCovered { path, .. } => path.as_deref(),
            Self::Changed { path, .. }
            | Self::Missing { path, .. }
            | Self::Added { path }
            | Self::UnboundReference { path, .. }
            | Self::InventedReference { path, .. } => Some(path),
            _ => None,
        }
    }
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
