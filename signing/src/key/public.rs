//! Public keys, which are held in SSH's wire format.

use std::fmt;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};

use super::curve::Curve;
use crate::error::KeyError;
use crate::ssh;
use refseal_common::Digest;

const ED25519: &str = "ssh-ed25519";
pub(super) const RSA: &str = "ssh-rsa";
const FIDO_ED25519: &str = "sk-ssh-ed25519@openssh.com";
const FIDO_ECDSA: &str = "sk-ecdsa-sha2-nistp256@openssh.com";

/// Shorter moduli are too weak (NIST SP 800-131A), and `ring` checks no longer ones.
const RSA_BITS: std::ops::RangeInclusive<usize> = 2048..=8192;

/// SSH's name for each type of key that can sign.
pub(super) fn key_types() -> impl Iterator<Item = &'static str> {
    [ED25519, RSA, FIDO_ED25519, FIDO_ECDSA].into_iter().chain(Curve::ALL.map(Curve::key_type))
}

/// An Ed25519, ECDSA, RSA or FIDO public key. It prints, and serializes, as its fingerprint.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PublicKey(Arc<[u8]>);

/// The fields of a key.
pub(super) struct Fields<'a> {
    pub key_type: &'a str,
    pub numbers: Numbers<'a>,
    /// What a FIDO key was made for, usually `ssh:`.
    pub application: Option<&'a [u8]>,
}

pub(super) enum Numbers<'a> {
    Ed25519(&'a [u8; 32]),
    Ecdsa(Curve, &'a [u8]),
    Rsa { e: &'a [u8], n: &'a [u8] },
}

impl<'a> Fields<'a> {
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
            _ if key_type.contains("-cert-") => return Err(KeyError::Certificate),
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
        Self(ssh::join(&[ED25519.as_bytes(), &bytes]).into())
    }

    /// Reads a key in SSH's wire format, as an agent lists it.
    pub fn from_ssh_blob(blob: &[u8]) -> Result<Self, KeyError> {
        Fields::parse(blob).map(|_| Self(blob.into()))
    }

    /// The key in SSH's wire format.
    pub fn to_ssh_blob(&self) -> Vec<u8> {
        self.0.to_vec()
    }

    pub(super) fn fields(&self) -> Fields<'_> {
        Fields::parse(&self.0).expect("it was parsed when it was made")
    }

    /// The encoding of an Ed25519 key that is no FIDO key.
    pub fn ed25519(&self) -> Option<&[u8; 32]> {
        match self.fields() {
            Fields { numbers: Numbers::Ed25519(bytes), application: None, .. } => Some(bytes),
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
        Digest::of(&self.0)
    }

    /// `SHA256:…`, as `ssh-keygen -l` prints it.
    pub fn fingerprint(&self) -> String {
        format!("SHA256:{}", STANDARD_NO_PAD.encode(self.digest()))
    }

    /// `ssh-ed25519 AAAA…`, as a `.pub` file holds it.
    pub fn to_openssh(&self) -> String {
        format!("{} {}", self.fields().key_type, STANDARD.encode(&self.0))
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
