//! Opens a seal: signatures first, then the digest of its blocks, and only then what is in them.

use std::fmt::Display;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::storage::Storage;
use super::{Manifest, Statement};
use crate::limits::Exceeded;
use crate::signing::{Envelope, EnvelopeError, Head, Kind};
use crate::trust::{Judgement, Policy};
use crate::{CborError, Digest, Hashing, disk};

/// Why a seal cannot be read.
#[derive(Debug, thiserror::Error)]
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
}

impl SealError {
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

/// A seal that is whole: each of its signatures is good, and its entries give the signed root.
/// Whose keys those are is still open.
pub struct Seal {
    path: Option<PathBuf>,
    envelope: Envelope,
    manifest: Manifest,
}

impl Seal {
    /// Opens the seal in a file. Entries stay on disk until they are asked for.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SealError> {
        let (file, _) = disk::open_regular(path.as_ref())?;
        Self::read(Storage::File(file), Some(path.as_ref().to_owned()))
    }

    /// Opens a seal that is in memory.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, SealError> {
        Self::read(Storage::Memory(bytes), None)
    }

    fn read(storage: Storage, path: Option<PathBuf>) -> Result<Self, SealError> {
        let Head { envelope, length } = Head::read(&[Kind::Seal], storage.tail(0))?;
        let (statement, location) = Statement::decode(envelope.payload())?;
        Ok(Self { path, envelope, manifest: Manifest::read(storage, length, statement, location)? })
    }

    /// Its id: the digest of its statement, which more signatures and timestamps leave as it is.
    pub fn id(&self) -> Digest {
        Digest::of(self.envelope.payload())
    }

    /// The file that it was opened from.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Its signatures.
    pub fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    /// What it says, on the word of keys that nobody has vouched for.
    pub fn unverified_manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The seal as fact, if its signers meet `policy`; else the judgement that says why not.
    pub fn trusted_by(&self, policy: &Policy) -> Result<VerifiedSeal<'_>, Judgement> {
        let judgement = policy.judge(&self.envelope);
        if judgement.problems.is_empty() {
            Ok(VerifiedSeal { seal: self, judgement })
        } else {
            Err(judgement)
        }
    }

    /// Whether `other` holds the very bytes of this seal.
    pub(crate) fn is_copy(&self, other: impl Read) -> bool {
        let (ours, theirs) =
            (Hashing::new(self.manifest.storage.tail(0)).finish(), Hashing::new(other).finish());
        matches!((ours, theirs), (Ok(ours), Ok(theirs)) if ours == theirs)
    }
}

/// A whole seal whose signers meet a policy. No file has been held against it.
pub struct VerifiedSeal<'a> {
    seal: &'a Seal,
    judgement: Judgement,
}

impl<'a> VerifiedSeal<'a> {
    /// The seal.
    pub fn seal(&self) -> &'a Seal {
        self.seal
    }

    /// What it says.
    pub fn manifest(&self) -> &'a Manifest {
        &self.seal.manifest
    }

    /// Who signed it, and what that does not cover.
    pub fn judgement(&self) -> &Judgement {
        &self.judgement
    }
}
