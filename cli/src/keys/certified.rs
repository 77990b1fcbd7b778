//! A key that signs under an SSH certificate.

use refseal_manifest::Digest;
use refseal_manifest::signing::{PublicKey, SignError, Signer};

/// Signs with `key`, and puts `certificate` into each signature.
pub struct CertifiedKey {
    pub certificate: PublicKey,
    pub key: Box<dyn Signer>,
}

impl Signer for CertifiedKey {
    fn public_key(&self) -> PublicKey {
        self.certificate.clone()
    }

    fn sign(&self, message: &[u8]) -> Result<[u8; 64], SignError> {
        self.key.sign(message)
    }

    fn sign_ssh(&self, message: &[u8]) -> Result<Option<Vec<u8>>, SignError> {
        self.key.sign_ssh(message)
    }

    fn derive_secret(&self, label: &[u8]) -> Result<Option<Digest>, SignError> {
        self.key.derive_secret(label)
    }
}
