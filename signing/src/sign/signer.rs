//! Whatever signs with a key.

use crate::error::SignError;
use crate::key::public::PublicKey;
use refseal_common::Digest;

/// Something that signs: a [`PrivateKey`](crate::PrivateKey), or an agent or device that has one.
///
/// Implement [`sign`](Self::sign) for an Ed25519 key that signs messages of any length, and else
/// [`sign_ssh`](Self::sign_ssh).
pub trait Signer: Sync {
    /// The key that verifies its signatures. If that has a certificate, each signature carries it.
    fn public_key(&self) -> PublicKey;

    /// The plain Ed25519 signature of `message`, which any COSE library can check.
    fn sign(&self, _message: &[u8]) -> Result<[u8; 64], SignError> {
        Err(SignError::not_ed25519())
    }

    /// The signature of [`ssh::signed_data(message)`](crate::ssh::signed_data), as an agent gives
    /// it; with RSA, by `rsa-sha2-512`. After `None`, [`sign`](Self::sign) is asked.
    fn sign_ssh(&self, _message: &[u8]) -> Result<Option<Vec<u8>>, SignError> {
        Ok(None)
    }

    /// The Sigstore bundle that `cosign sign-blob` makes of `message`. Only a signer whose key is
    /// [`PublicKey::none`] is asked.
    fn sign_keyless(&self, _message: &[u8]) -> Result<Vec<u8>, SignError> {
        Err(SignError::Signer("this signer has no key".to_owned()))
    }

    /// A secret that only this key can derive from `label`, the same each time. It gives `None` if
    /// its signatures differ each time or each needs a touch, and the caller then takes a random one.
    fn derive_secret(&self, label: &[u8]) -> Result<Option<Digest>, SignError> {
        let signature = self.public_key().ed25519().map(|_| self.sign(label)).transpose()?;
        Ok(signature.map(|signature| Digest::of(&signature)))
    }

    /// Whether every plain signature that it gives is known to verify. An envelope checks those of
    /// any other signer, which costs more than signing does.
    fn is_checked(&self) -> bool {
        false
    }
}
