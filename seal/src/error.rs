//! Why a seal cannot be read.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use refseal_bundle::{BundleError, LocationError};
use refseal_common::{Exceeded, FileError};
use refseal_signing::cbor::CborError;
use refseal_signing::{EnvelopeError, SignError};

/// Why a seal cannot be read, used or changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SealError {
    /// The system could not read it.
    #[error("cannot read the seal: {0}")]
    Io(#[from] io::Error),
    /// It is damaged, or is no seal.
    #[error("the seal is damaged: {0}")]
    Malformed(String),
    /// It is not what was signed.
    #[error("the seal has been altered: {0}")]
    Altered(String),
    /// It is well signed, but over no base that a bundle could have.
    #[error("the seal's signature covers no usable base for the bundle")]
    NoBase,
    /// A later release made it.
    #[error("the seal has {what} {found}, which is newer than this release reads")]
    Newer {
        /// What is newer.
        what: &'static str,
        /// Its number.
        found: u64,
    },
    /// It is past a limit.
    #[error("cannot read the seal: {0}")]
    Limit(#[from] Exceeded),
    /// The seal that was found at this path does not open.
    #[error("{path}: {1}", path = .0.display())]
    At(PathBuf, Box<SealError>),
    /// No seal was named, and none is at this path, which is its default place.
    #[error("there is no seal at {}", .0.display())]
    Missing(PathBuf),
    /// The work needs a full seal.
    #[error("the seal is an excerpt, and only a full seal will do")]
    Excerpt,
    /// The seal that was checked is not the one that is there now.
    #[error("another seal has replaced the one that was checked, so nothing was signed")]
    Replaced,
    /// The seal has no file of its own that could be changed.
    #[error("the seal lies inside the archive, where it cannot be changed")]
    InArchive,
    /// The key did not sign.
    #[error(transparent)]
    Sign(#[from] SignError),
    /// The bundle cannot be listed, or a file cannot be read or written.
    #[error(transparent)]
    Bundle(#[from] BundleError),
    /// The address at which the bundle was found is not usable.
    #[error(transparent)]
    Location(#[from] LocationError),
}

impl From<FileError> for SealError {
    fn from(error: FileError) -> Self {
        Self::Bundle(error.into())
    }
}

impl SealError {
    /// Says where the seal with this fault is.
    pub fn at(self, path: impl Into<PathBuf>) -> Self {
        Self::At(path.into(), Box::new(self))
    }

    pub(crate) fn malformed(reason: impl Display) -> Self {
        Self::Malformed(reason.to_string())
    }
}

impl From<CborError> for SealError {
    fn from(error: CborError) -> Self {
        Self::malformed(error)
    }
}

impl From<EnvelopeError> for SealError {
    fn from(error: EnvelopeError) -> Self {
        match error {
            EnvelopeError::Io(cause) => Self::Io(cause),
            EnvelopeError::BadSignature(reason) => Self::Altered(reason),
            EnvelopeError::Newer(found) => Self::Newer { what: "format version", found },
            other => Self::malformed(other),
        }
    }
}
