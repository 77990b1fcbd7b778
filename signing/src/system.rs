//! All that uses the disk, the clock or random numbers. It needs the feature `system`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use zeroize::Zeroizing;

use crate::limits::KEY_FILE_BYTES;
use crate::{AuthoritiesError, Envelope, KeyListError, Policy, PrivateKey, PublicKey, Request};

/// Why a file of keys or certificates cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// It cannot be read.
    #[error("cannot read {path}: {1}", path = .0.display())]
    Read(PathBuf, io::Error),
    /// It is no list of keys.
    #[error("{path}, {1}", path = .0.display())]
    Keys(PathBuf, KeyListError),
    /// It gives no certificates.
    #[error("{path} {1}", path = .0.display())]
    Certificates(PathBuf, AuthoritiesError),
}

/// Reads a file of keys, certificates or a passphrase. It may be a pipe, as `<(…)` gives.
pub fn read_small_file(path: &Path) -> Result<Zeroizing<Vec<u8>>, FileError> {
    let read = || {
        // With room for any one key, growing leaves no copy of a secret behind.
        let mut bytes = Zeroizing::new(Vec::with_capacity(1 << 13));
        File::open(path)?.take(KEY_FILE_BYTES.most + 1).read_to_end(&mut bytes)?;
        KEY_FILE_BYTES.check(bytes.len()).map_err(io::Error::other)?;
        Ok(bytes)
    };
    read().map_err(|cause| FileError::Read(path.into(), cause))
}

fn random<const N: usize>() -> io::Result<Zeroizing<[u8; N]>> {
    let mut bytes = Zeroizing::new([0; N]);
    getrandom::fill(&mut *bytes)
        .map_err(|error| io::Error::other(format!("no random numbers: {error}")))?;
    Ok(bytes)
}

impl PrivateKey {
    /// A new key from the system's random numbers.
    pub fn generate() -> io::Result<Self> {
        Ok(Self::from_seed(*random()?))
    }
}

impl Request {
    /// One request for each signature of `envelope`, with a random nonce.
    pub fn for_each_signature(envelope: &Envelope) -> io::Result<Vec<Self>> {
        Ok(Self::with_nonce(envelope, u64::from_be_bytes(*random()?)))
    }
}

impl Policy {
    /// A policy that trusts one key, and takes the present from the system's clock.
    pub fn trusting(key: PublicKey) -> Self {
        let mut policy = Self::new(Timestamp::now());
        policy.trust_key(key, "");
        policy
    }

    /// Reads a file for [`trust_list`](Self::trust_list).
    pub fn trust_file(&mut self, path: &Path) -> Result<(), FileError> {
        self.trust_list(&read_small_file(path)?)
            .map_err(|cause| FileError::Keys(path.into(), cause))
    }

    /// Reads a file for [`revoke_list`](Self::revoke_list).
    pub fn revoke_file(&mut self, path: &Path) -> Result<(), FileError> {
        self.revoke_list(&read_small_file(path)?)
            .map_err(|cause| FileError::Keys(path.into(), cause))
    }

    /// Reads a file for [`trust_certificates`](Self::trust_certificates).
    pub fn trust_authorities(&mut self, path: &Path) -> Result<(), FileError> {
        self.trust_certificates(&read_small_file(path)?)
            .map_err(|cause| FileError::Certificates(path.into(), cause))
    }
}
