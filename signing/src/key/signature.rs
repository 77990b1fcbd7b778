//! Checks signatures: plain Ed25519, and those of every key in SSH's wire format.

use std::cell::Cell;

use ed25519_dalek::VerifyingKey;
use ring::signature::{
    RSA_PKCS1_2048_8192_SHA256, RSA_PKCS1_2048_8192_SHA512, RsaPublicKeyComponents,
};

use super::certificate::SshCertificate;
use super::public::{KeyFields, Numbers, PublicKey};
use crate::ssh;
use refseal_common::Digest;

/// The bit of a FIDO key's flags that says that someone touched it.
const USER_PRESENT: u8 = 0x01;

/// A signature in SSH's wire format, taken apart.
pub(crate) struct SshSignature<'a> {
    key: KeyFields<'a>,
    /// For ECDSA, `r` and then `s`.
    value: Vec<u8>,
    /// A FIDO key's flags and counter, which it signs too (OpenSSH's PROTOCOL.u2f). Else empty.
    fido: &'a [u8],
}

impl<'a> SshSignature<'a> {
    /// The signature with this `value`, in its one accepted form.
    pub(crate) fn new(key: KeyFields<'a>, value: &[u8], fido: &'a [u8]) -> Option<Self> {
        let value = match key.numbers {
            Numbers::Ed25519(_) => value.to_vec(),
            Numbers::Ecdsa(curve, _) => curve.with_low_s(value)?,
            Numbers::Rsa { n, .. } => ssh::padded(value, n.len())?,
        };
        let fido_bytes = if key.application.is_some() { 5 } else { 0 };
        (fido.len() == fido_bytes).then_some(Self { key, value, fido })
    }

    fn parse(key: &'a PublicKey, mut blob: &'a [u8]) -> Option<Self> {
        let (key, name, mut value) = (key.fields(), ssh::take(&mut blob)?, ssh::take(&mut blob)?);
        if name != algorithm(&key) {
            return None;
        }
        let Numbers::Ecdsa(curve, _) = key.numbers else { return Self::new(key, value, blob) };
        let mut scalar = || ssh::padded(ssh::take(&mut value)?, curve.scalar_bytes());
        Self::new(key, &[scalar()?, scalar()?].concat(), blob)
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let value = match self.key.numbers {
            Numbers::Ecdsa(curve, _) => {
                let (r, s) = self.value.split_at(curve.scalar_bytes());
                &ssh::join(&[&ssh::mpint(r), &ssh::mpint(s)])
            }
            _ => &self.value,
        };
        [&ssh::join(&[algorithm(&self.key), value]), self.fido].concat()
    }

    fn verifies(&self, data: &[u8]) -> bool {
        let signed = match self.key.application {
            Some(name) => &[&Digest::of(name).0, self.fido, &Digest::of(data).0].concat(),
            None => data,
        };
        match self.key.numbers {
            Numbers::Ed25519(key) => ed25519_verifies(key, signed, &self.value),
            Numbers::Ecdsa(curve, point) => curve.verifies(point, signed, &self.value),
            Numbers::Rsa { e, n } => RsaPublicKeyComponents { n, e }
                .verify(&RSA_PKCS1_2048_8192_SHA512, signed, &self.value)
                .is_ok(),
        }
    }
}

/// Each key has one algorithm, so a signature cannot choose how it is checked.
fn algorithm<'a>(key: &KeyFields<'a>) -> &'a [u8] {
    match key.numbers {
        Numbers::Rsa { .. } => b"rsa-sha2-512",
        _ => key.key_type.as_bytes(),
    }
}

/// Keys and `R` of small order never pass.
fn ed25519_verifies(key: &[u8; 32], message: &[u8], signature: &[u8]) -> bool {
    thread_local! {
        // Decompressing a point adds a tenth to a verification, and a log repeats one key.
        static LAST: Cell<Option<VerifyingKey>> = const { Cell::new(None) };
    }
    let last = LAST.get().filter(|last| last.as_bytes() == key);
    let key = last.or_else(|| VerifyingKey::from_bytes(key).ok());
    LAST.set(key);
    let both = key.zip(signature.try_into().ok());
    both.is_some_and(|(key, signature)| key.verify_strict(message, &signature).is_ok())
}

impl PublicKey {
    /// Whether `signature` is this key's plain Ed25519 signature over `message`.
    #[must_use]
    pub fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        self.ed25519().is_some_and(|key| ed25519_verifies(key, message, signature))
    }

    /// The one accepted form of the SSH signature `blob`, if that is this key's over `data`.
    ///
    /// A log's chain and a timestamp cover a signature's bytes, so nobody without the key may be
    /// able to make other bytes that are accepted.
    pub fn checked_ssh_signature(&self, data: &[u8], blob: &[u8]) -> Option<Vec<u8>> {
        let signature = SshSignature::parse(self, blob)?;
        signature.verifies(data).then(|| signature.encode())
    }

    /// Whether this key signed `certificate`. RSA may use SHA-256 here, as Vault does by default.
    pub(crate) fn has_certified(&self, certificate: &SshCertificate) -> bool {
        let (data, mut signature) = (certificate.signed_part(), &certificate.signature[..]);
        match (self.fields().numbers, ssh::take(&mut signature), ssh::take(&mut signature)) {
            (Numbers::Rsa { e, n }, Some(b"rsa-sha2-256"), Some(value)) => {
                let key = RsaPublicKeyComponents { n, e };
                key.verify(&RSA_PKCS1_2048_8192_SHA256, data, value).is_ok()
            }
            _ => self.checked_ssh_signature(data, &certificate.signature).is_some(),
        }
    }

    /// Whether someone touched this FIDO key for the signature `blob`. `None` for other keys.
    pub(crate) fn was_touched(&self, blob: &[u8]) -> Option<bool> {
        Some(SshSignature::parse(self, blob)?.fido.first()? & USER_PRESENT != 0)
    }
}
