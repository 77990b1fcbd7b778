//! Why work on a bundle could not be done.

use std::path::PathBuf;

use refseal_bundle::{BundleError, LocationError};
use refseal_common::{Count, Exceeded, FileError};
use refseal_seal::{AtMirror, Problem, SealError};
use refseal_signing::SignError;

/// A refusal, or a failure to run. A check that fails is a [`Problem`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// A file is too much to read as a document; it can still be sealed as bytes.
    #[error("cannot read {}: {exceeded}", crate::entry::Name { path, member: member.as_deref() })]
    Document {
        /// The file of the bundle.
        path: String,
        /// The member, if the file is a container.
        member: Option<String>,
        /// The limit.
        exceeded: Exceeded,
    },
    /// Several files are each a [`Document`](Self::Document).
    #[error("cannot read {}: {}", Count::of(.0.len() as u64, "file"), paths(.0))]
    Documents(Vec<Error>),
    /// The bundle cannot be listed.
    #[error(transparent)]
    Bundle(BundleError),
    /// The base is not usable.
    #[error(transparent)]
    Location(#[from] LocationError),
    /// No base was given, and some targets would depend on the made-up one.
    #[error("a base is needed for {} leading out of the bundle", Count::of(*total, "link"))]
    NeedsBase {
        /// The first few.
        first: Vec<Invented>,
        /// How many there are.
        total: u64,
    },
    /// This seal can have no mirrors, or not so many.
    #[error("cannot sign the mirrors: {0}")]
    CannotMirror(String),
    /// References are, or may be, retargeted at each of these mirrors.
    #[error("cannot sign {} at which references may mean something else", Count::of(.0.len() as u64, "mirror"))]
    BadMirrors(Vec<AtMirror>),
    /// There is nothing to seal.
    #[error("{} has no file to seal{}", path.display(), if *excluded > 0 { ": all are excluded" } else { "" })]
    NoFiles {
        /// The bundle.
        path: PathBuf,
        /// How many files the exclusions left out.
        excluded: u64,
    },
    /// This file of the bundle contains the private key that would sign it.
    #[error("{0} contains the private signing key, which would be published with the bundle")]
    ContainsKey(String),
    /// The seal would be written through a symlink, over a file that it has to cover.
    #[error("{} is a symlink to {path}, which the seal would have to cover", link.display())]
    SealLinksInside {
        /// The seal's path.
        link: PathBuf,
        /// The path in the bundle that it leads to.
        path: String,
    },
    /// The bundle was to be sealed as a bag, and is no complete and valid one.
    #[error("it is not a valid bag: {0}")]
    InvalidBag(String),
    /// The seal of a bag would be written into its payload, which its manifests list.
    #[error("{} is in the bag's payload, where a seal would make the bag invalid", .0.display())]
    SealInPayload(PathBuf),
    /// A seal is there already, and was not to be replaced.
    #[error("{} exists already", .0.display())]
    SealExists(PathBuf),
    /// The output folder is there already, and is not empty.
    #[error("{} exists already", .0.display())]
    Exists(PathBuf),
    /// The output would lie in the bundle, and so add files to it.
    #[error("{} is inside the bundle, which would then no longer verify", .0.display())]
    InsideBundle(PathBuf),
    /// The output would replace a file that is not a seal.
    #[error("{} is not a seal, so it is not replaced", .0.display())]
    NotASeal(PathBuf),
    /// A path that was asked for is not in the seal.
    #[error("the seal lists no file or folder `{0}`")]
    NotSealed(String),
    /// The key did not sign.
    #[error(transparent)]
    Sign(#[from] SignError),
    /// The seal could not be read.
    #[error(transparent)]
    Seal(SealError),
    /// The bundle or its seal failed these checks. Only [`verify_bundle`](crate::verify_bundle)
    /// gives this: elsewhere a failed check is a report.
    #[error("the check failed: {}", first_of(.0))]
    Failed(Vec<Problem>),
}

impl From<BundleError> for Error {
    fn from(error: BundleError) -> Self {
        match error {
            BundleError::File(error) => Self::File(error),
            error => Self::Bundle(error),
        }
    }
}

impl From<SealError> for Error {
    fn from(error: SealError) -> Self {
        match error {
            SealError::Bundle(error) => error.into(),
            SealError::Location(error) => Self::Location(error),
            error => Self::Seal(error),
        }
    }
}

impl Error {
    /// The file that the readers refuse, if that is the error. It can still be sealed as bytes.
    pub(crate) fn refused_file(&self) -> Option<&str> {
        match self {
            Self::Document { path, .. } => Some(path),
            _ => None,
        }
    }

    /// Takes a refused file out of a result, so that the work can go on and name them all.
    pub(crate) fn refusal_in(result: Result<(), Self>) -> Result<Option<Self>, Self> {
        match result {
            Err(error) if error.refused_file().is_some() => Ok(Some(error)),
            other => other.map(|()| None),
        }
    }

    /// Fails with all of `refusals`, if there are any.
    pub(crate) fn of_refusals(mut refusals: Vec<Self>) -> Result<(), Self> {
        match refusals.len() {
            0 | 1 => refusals.pop().map_or(Ok(()), Err),
            _ => Err(Self::Documents(refusals)),
        }
    }
}

fn first_of(problems: &[Problem]) -> String {
    let first = problems.first().map(Problem::to_string).unwrap_or_default();
    match problems.len() {
        0 | 1 => first,
        count => format!("{first}, and {}", Count::of(count - 1, "more problem")),
    }
}

fn paths(refusals: &[Error]) -> String {
    refusals.iter().filter_map(Error::refused_file).collect::<Vec<_>>().join(", ")
}

/// A relative reference that leaves a bundle which was given no base.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Invented {
    /// The document.
    pub document: String,
    /// The reference.
    pub reference: String,
}
