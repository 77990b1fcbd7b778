//! All that uses the disk, the clock or random numbers. It needs the feature `system`.

use std::io::{self, Read};
use std::path::Path;

use jiff::Timestamp;
use refseal_common::FileError;
use refseal_common::disk::{Lock, open_regular};
use zeroize::Zeroizing;

use crate::envelope::{Envelope, Head, Kind};
use crate::error::ListError;
use crate::key::PublicKey;
use crate::limits::KEY_FILE_BYTES;
use crate::sign::{PrivateKey, TimestampRequest};
use crate::trust::Policy;

/// Reads a file of keys, certificates or a passphrase. It may be a pipe, as `<(…)` gives.
pub fn read_small_file(path: &Path) -> Result<Zeroizing<Vec<u8>>, FileError> {
    let read = || {
        // With room for any one key, growing leaves no copy of a secret behind.
        let mut bytes = Zeroizing::new(Vec::with_capacity(1 << 13));
        refseal_system::open_input(path)?.take(KEY_FILE_BYTES.most + 1).read_to_end(&mut bytes)?;
        KEY_FILE_BYTES.check(bytes.len()).map_err(io::Error::other)?;
        Ok(bytes)
    };
    read().map_err(FileError::at("read", path))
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

impl TimestampRequest {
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

    /// Trusts the keys in a `.pub` or `allowed_signers` file. If its content is at fault, the cause
    /// of the error is a [`ListError`].
    pub fn trust_file(&mut self, path: &Path) -> Result<(), FileError> {
        read_list(path, |bytes| self.trust_named_list(&path.display().to_string(), bytes))
    }

    /// Revokes the keys in such a file.
    pub fn revoke_file(&mut self, path: &Path) -> Result<(), FileError> {
        read_list(path, |bytes| self.revoke_list(bytes))
    }

    /// Reads a file for [`trust_certificates`](Self::trust_certificates).
    pub fn trust_authorities(&mut self, path: &Path) -> Result<(), FileError> {
        read_list(path, |bytes| self.trust_certificates(bytes))
    }
}

fn read_list(
    path: &Path,
    add: impl FnOnce(&[u8]) -> Result<(), ListError>,
) -> Result<(), FileError> {
    add(&read_small_file(path)?).map_err(io::Error::other).map_err(FileError::at("use", path))
}

/// Changes the envelope of the file at `path`, and keeps its body.
///
/// The head is read under a [`Lock`], so of two changes at once neither is lost. It may differ from
/// one that was read before: `change` should check that the payload is the one that it means. If
/// `change` fails or changes nothing, the file is not written.
pub fn amend<T, E: From<FileError>>(
    path: &Path,
    kinds: &[Kind],
    change: impl FnOnce(&mut Envelope) -> Result<T, E>,
) -> Result<T, E> {
    let lock = Lock::acquire(path)?;
    let file = open_regular(path).map_err(FileError::at("read", path))?;
    let head = Head::read(kinds, file.bytes())
        .map_err(io::Error::other)
        .map_err(FileError::at("change", path))?;
    let mut envelope = head.envelope.clone();
    let result = change(&mut envelope)?;
    if envelope != head.envelope {
        // The old file is closed before the new one takes its name.
        lock.replace(move |out| {
            out.write_all(&Head::encode(&envelope))?;
            io::copy(&mut file.bytes().part(head.length..u64::MAX), out).map(drop)
        })?;
    }
    Ok(result)
}
