//! Public keys, which are kept in SSH's wire format.

use std::fmt;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};

use super::certificate::{SshCertificate, certified_type};
use super::curve::Curve;
use crate::error::KeyError;
use crate::ssh;
use refseal_common::Digest;

pub(crate) const ED25519: &str = "ssh-ed25519";
pub(crate) const RSA: &str = "ssh-rsa";
const FIDO_ED25519: &str = "sk-ssh-ed25519@openssh.com";
const FIDO_ECDSA: &str = "sk-ecdsa-sha2-nistp256@openssh.com";

/// Shorter moduli are too weak (NIST SP 800-131A), and `ring` checks no longer ones.
const RSA_BITS: std::ops::RangeInclusive<usize> = 2048..=8192;

/// SSH's name for each type of key that can sign.
pub(crate) fn key_types() -> impl Iterator<Item = &'static str> {
    [ED25519, RSA, FIDO_ED25519, FIDO_ECDSA].into_iter().chain(Curve::ALL.map(Curve::key_type))
}

/// An Ed25519, ECDSA, RSA or FIDO public key, with the SSH certificate that it came in, if any. It
/// prints, and serializes, as its fingerprint.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PublicKey {
    blob: Arc<[u8]>,
    certificate: Option<Arc<SshCertificate>>,
}

/// The fields of a key.
pub(crate) struct KeyFields<'a> {
    pub key_type: &'a str,
    pub numbers: Numbers<'a>,
    /// What a FIDO key was made for, usually `ssh:`.
    pub application: Option<&'a [u8]>,
}

pub(crate) enum Numbers<'a> {
    Ed25519(&'a [u8; 32]),
    Ecdsa(Curve, &'a [u8]),
    Rsa { e: &'a [u8], n: &'a [u8] },
}

impl<'a> KeyFields<'a> {
    /// Accepts one encoding for each key, so that no key has two fingerprints.
    fn parse(mut blob: &'a [u8]) -> Result<Self, KeyError> {
        let mut next = || ssh::take(&mut blob).ok_or(KeyError::Damaged);
        let key_type = str::from_utf8(next()?).map_err(|_| KeyError::Damaged)?;
        let curve = Curve::ALL.into_iter().find(|curve| curve.key_type() == key_type);
        let numbers = match (key_type, curve.or((key_type == FIDO_ECDSA).then_some(Curve::P256))) {
            (_, Some(curve)) => Numbers::ecdsa(curve, next()?, next()?)?,
            (RSA, _) => Numbers::rsa(next()?, next()?)?,
            (ED25519 | FIDO_ED25519, _) => {
                Numbers::Ed25519(next()?.try_into().map_err(|_| KeyError::Damaged)?)
            }
            ("ssh-dss", _) => return Err(KeyError::OtherType("a DSA key".to_owned())),
            _ => return Err(KeyError::OtherType(format!("a key of type {key_type}"))),
        };
        let application = key_type.starts_with("sk-").then(next).transpose()?;
        blob.is_empty().then_some(Self { key_type, numbers, application }).ok_or(KeyError::Damaged)
    }
}

impl<'a> Numbers<'a> {
    fn ecdsa(curve: Curve, name: &[u8], point: &'a [u8]) -> Result<Self, KeyError> {
        let is_uncompressed = point.len() == 1 + 2 * curve.scalar_bytes() && point[0] == 4;
        let is_valid = name == curve.name() && is_uncompressed;
        is_valid.then_some(Self::Ecdsa(curve, point)).ok_or(KeyError::Damaged)
    }

    fn rsa(e: &'a [u8], n: &'a [u8]) -> Result<Self, KeyError> {
        if [e, n].iter().any(|number| number.is_empty() || ssh::mpint(number) != *number) {
            return Err(KeyError::Damaged);
        }
        let (e, n) = (ssh::unsigned(e), ssh::unsigned(n));
        match 8 * n.len() - n[0].leading_zeros() as usize {
            bits if RSA_BITS.contains(&bits) => Ok(Self::Rsa { e, n }),
            bits => Err(KeyError::OtherType(format!("an RSA key of {bits} bits"))),
        }
    }
}

impl PublicKey {
    /// The Ed25519 key with this encoding (RFC 8032 §5.1.5). One that is no usable point verifies
    /// nothing.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self { blob: ssh::join(&[ED25519.as_bytes(), &bytes]).into(), certificate: None }
    }

    /// What a keyless [`Signer`](crate::Signer) gives for its key. It verifies nothing.
    pub fn none() -> Self {
        Self::from_bytes([0; 32])
    }

    /// Reads a key or a certificate in SSH's wire format, as an agent lists it.
    pub fn from_ssh_blob(blob: &[u8]) -> Result<Self, KeyError> {
        let key_type = ssh::strings(blob).next().and_then(|name| str::from_utf8(name).ok());
        let Some(inner_type) = key_type.and_then(certified_type) else {
            return KeyFields::parse(blob).map(|_| Self { blob: blob.into(), certificate: None });
        };
        if !key_types().any(|known| known == inner_type) {
            return Err(KeyError::OtherType(format!(
                "a certificate for a key of type {inner_type}"
            )));
        }
        let (certificate, key) = SshCertificate::parse(blob).ok_or(KeyError::Damaged)?;
        KeyFields::parse(&key)?;
        Ok(Self { blob: key.into(), certificate: Some(certificate.into()) })
    }

    /// The key, or its certificate if it has one, in SSH's wire format.
    pub fn to_ssh_blob(&self) -> Vec<u8> {
        self.certificate()
            .map_or_else(|| self.blob.to_vec(), |certificate| certificate.blob.clone())
    }

    /// Whether both are one key, whatever certificates they have.
    pub fn is_same_key(&self, other: &Self) -> bool {
        self.blob == other.blob
    }

    /// Whether it came in an SSH certificate.
    pub fn is_certified(&self) -> bool {
        self.certificate.is_some()
    }

    /// The time from which its certificate is no longer valid, if it has one that ends.
    pub fn certificate_expiry(&self) -> Option<jiff::Timestamp> {
        jiff::Timestamp::from_second(self.certificate()?.lifetime.1.try_into().ok()?).ok()
    }

    /// The key alone.
    pub fn without_certificate(&self) -> Self {
        Self { blob: self.blob.clone(), certificate: None }
    }

    pub(crate) fn certificate(&self) -> Option<&SshCertificate> {
        self.certificate.as_deref()
    }

    pub(crate) fn fields(&self) -> KeyFields<'_> {
        KeyFields::parse(&self.blob).expect("it was parsed when it was made")
    }

    /// The encoding of an Ed25519 key that is no FIDO key.
    pub fn ed25519(&self) -> Option<&[u8; 32]> {
        match self.fields() {
            KeyFields { numbers: Numbers::Ed25519(bytes), application: None, .. } => Some(bytes),
            _ => None,
        }
    }

    /// Whether it is an RSA key.
    pub fn is_rsa(&self) -> bool {
        self.fields().key_type == RSA
    }

    /// Whether its private half is in a FIDO security key.
    pub fn is_fido(&self) -> bool {
        self.fields().application.is_some()
    }

    /// What its fingerprint spells.
    pub(crate) fn digest(&self) -> Digest {
        Digest::of(&self.blob)
    }

    /// `SHA256:…`, as `ssh-keygen -l` prints it.
    pub fn fingerprint(&self) -> String {
        format!("SHA256:{}", STANDARD_NO_PAD.encode(self.digest()))
    }

    /// `ssh-ed25519 AAAA…`, as in a `.pub` file. It leaves out the certificate.
    pub fn to_openssh(&self) -> String {
        format!("{} {}", self.fields().key_type, STANDARD.encode(&self.blob))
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
