//! Ed25519 keys, and whatever signs with one.

#[cfg(feature = "key-files")]
mod file;
mod secret;
pub(crate) mod text;

use std::cell::Cell;
use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use ed25519_dalek::{Signer as _, SigningKey, VerifyingKey};

#[cfg(feature = "key-files")]
pub use self::file::{KeyFile, LockedKey};
pub use self::secret::find_private_key;
use crate::digest::Digest;
use crate::error::SignError;

/// What precedes the 32 bytes of a key in SSH's wire format (RFC 8709 §4).
const SSH_PREFIX: &[u8] = b"\0\0\0\x0bssh-ed25519\0\0\0\x20";

/// An Ed25519 public key. It prints, and serializes, as its fingerprint.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PublicKey([u8; 32]);

impl PublicKey {
    /// The key with this encoding (RFC 8032 §5.1.5). One that is no usable point verifies nothing.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The key's encoding.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// The key in SSH's wire format.
    pub fn to_ssh_blob(&self) -> Vec<u8> {
        [SSH_PREFIX, &self.0].concat()
    }

    pub(crate) fn from_ssh_blob(blob: &[u8]) -> Option<Self> {
        blob.strip_prefix(SSH_PREFIX)?.try_into().ok().map(Self)
    }

    /// `SHA256:…`, as `ssh-keygen -l` prints it.
    pub fn fingerprint(&self) -> String {
        format!("SHA256:{}", STANDARD_NO_PAD.encode(Digest::of(&self.to_ssh_blob())))
    }

    /// `ssh-ed25519 AAAA…`, as a `.pub` file holds it.
    pub fn to_openssh(&self) -> String {
        format!("ssh-ed25519 {}", STANDARD.encode(self.to_ssh_blob()))
    }

    /// Whether `signature` is this key's over `message`. Keys and `R` of small order never pass.
    #[must_use]
    pub fn verifies(&self, message: &[u8], signature: &[u8; 64]) -> bool {
        thread_local! {
            // Decompressing a point adds a tenth to a verification, and a log repeats one key.
            static LAST: Cell<Option<VerifyingKey>> = const { Cell::new(None) };
        }
        let key = LAST.get().filter(|last| last.as_bytes() == &self.0);
        let key = key.or_else(|| VerifyingKey::from_bytes(&self.0).ok());
        LAST.set(key);
        key.is_some_and(|key| key.verify_strict(message, &signature.into()).is_ok())
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.fingerprint())
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl serde::Serialize for PublicKey {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Something that makes Ed25519 signatures: a [`PrivateKey`], or an agent that holds one.
pub trait Signer: Sync {
    /// The key that verifies its signatures.
    fn public_key(&self) -> PublicKey;

    /// Signs `message`.
    fn sign(&self, message: &[u8]) -> Result<[u8; 64], SignError>;

    /// Whether every signature that it gives is known to verify. An envelope checks those of any
    /// other signer, which costs more than signing does.
    fn is_checked(&self) -> bool {
        false
    }
}

/// An Ed25519 private key, wiped from memory when dropped.
pub struct PrivateKey(SigningKey);

impl PrivateKey {
    /// The key with this secret (RFC 8032 §5.1.5).
    pub fn from_seed(seed: [u8; 32]) -> Self {
        Self(SigningKey::from_bytes(&seed))
    }
}

impl Signer for PrivateKey {
    fn public_key(&self) -> PublicKey {
        PublicKey(self.0.verifying_key().to_bytes())
    }

    fn sign(&self, message: &[u8]) -> Result<[u8; 64], SignError> {
        Ok(self.0.sign(message).to_bytes())
    }

    fn is_checked(&self) -> bool {
        true
    }
}
