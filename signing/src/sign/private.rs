//! Private keys in memory.

use ed25519_dalek::{Signer as _, SigningKey};

#[cfg(feature = "key-files")]
use super::pair::OtherPair;
use super::signer::Signer;
use crate::error::SignError;
use crate::key::public::PublicKey;
use refseal_common::Digest;

/// A private key. An Ed25519 or ECDSA key is wiped from memory when dropped; `ring` does not wipe
/// its copy of an RSA key.
pub struct PrivateKey {
    pub(super) public: PublicKey,
    pub(super) secret: Secret,
}

pub(super) enum Secret {
    Ed25519(Box<SigningKey>),
    #[cfg(feature = "key-files")]
    Other(Box<OtherPair>),
}

impl PrivateKey {
    /// The Ed25519 key with this secret (RFC 8032 §5.1.5).
    pub fn from_seed(seed: [u8; 32]) -> Self {
        let key = SigningKey::from_bytes(&seed);
        let public = PublicKey::from_bytes(key.verifying_key().to_bytes());
        Self { public, secret: Secret::Ed25519(key.into()) }
    }

    /// Whether it takes another program, such as `ssh-keygen`, to sign with it. That is so for a
    /// FIDO key, and for an RSA key of another size than 2,048, 3,072 or 4,096 bits.
    pub fn needs_program(&self) -> bool {
        match &self.secret {
            Secret::Ed25519(_) => false,
            #[cfg(feature = "key-files")]
            Secret::Other(pair) => !pair.can_sign(),
        }
    }
}

impl Signer for PrivateKey {
    fn public_key(&self) -> PublicKey {
        self.public.clone()
    }

    fn sign(&self, message: &[u8]) -> Result<[u8; 64], SignError> {
        match &self.secret {
            Secret::Ed25519(key) => Ok(key.sign(message).to_bytes()),
            #[cfg(feature = "key-files")]
            Secret::Other(_) => Err(SignError::not_ed25519()),
        }
    }

    #[cfg(feature = "key-files")]
    fn sign_ssh(&self, message: &[u8]) -> Result<Option<Vec<u8>>, SignError> {
        let Secret::Other(pair) = &self.secret else { return Ok(None) };
        pair.sign(&self.public, &crate::ssh::signed_data(message)).map(Some)
    }

    fn derive_secret(&self, label: &[u8]) -> Result<Option<Digest>, SignError> {
        Ok(Some(match &self.secret {
            Secret::Ed25519(key) => Digest::of(&key.sign(label).to_bytes()),
            #[cfg(feature = "key-files")]
            Secret::Other(pair) => Digest::of(&pair.sign(&self.public, label)?),
        }))
    }

    fn is_checked(&self) -> bool {
        true
    }
}
