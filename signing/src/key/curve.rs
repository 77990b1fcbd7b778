//! ECDSA on the three curves of SSH, each with its hash (RFC 5656 §6.2.1). A signature here is `r`
//! and then `s`, each as long as a scalar.

use p256::ecdsa::signature::Verifier;
use ring::signature::{ECDSA_P256_SHA256_FIXED, ECDSA_P384_SHA384_FIXED, UnparsedPublicKey};
use x509_cert::spki::ObjectIdentifier;

use crate::error::KeyError;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Curve {
    P256,
    P384,
    P521,
}

/// Evaluates `$body` with `$ecdsa` as the module for `$curve`.
macro_rules! on_curve {
    ($curve:expr, $ecdsa:ident => $body:expr) => {
        match $curve {
            Curve::P256 => {
                use p256::ecdsa as $ecdsa;
                $body
            }
            Curve::P384 => {
                use p384::ecdsa as $ecdsa;
                $body
            }
            Curve::P521 => {
                use p521::ecdsa as $ecdsa;
                $body
            }
        }
    };
}

impl Curve {
    pub(crate) const ALL: [Self; 3] = [Self::P256, Self::P384, Self::P521];

    /// The curve that RFC 5480 §2.1.1.1 names so.
    pub(crate) fn of_oid(oid: ObjectIdentifier) -> Result<Self, KeyError> {
        match oid.to_string().as_str() {
            "1.2.840.10045.3.1.7" => Ok(Self::P256),
            "1.3.132.0.34" => Ok(Self::P384),
            "1.3.132.0.35" => Ok(Self::P521),
            other => Err(KeyError::OtherType(format!("an ECDSA key on the curve {other}"))),
        }
    }

    /// SSH's name for the type of a key on it.
    pub(crate) fn key_type(self) -> &'static str {
        ["ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521"][self as usize]
    }

    /// SSH's name for it.
    pub(crate) fn name(self) -> &'static [u8] {
        &self.key_type().as_bytes()["ecdsa-sha2-".len()..]
    }

    pub(crate) fn scalar_bytes(self) -> usize {
        [32, 48, 66][self as usize]
    }

    /// Anyone can turn `s` into `-s`, and both verify. This gives the signature with the lower one.
    pub(crate) fn with_low_s(self, signature: &[u8]) -> Option<Vec<u8>> {
        on_curve!(self, ecdsa => {
            Some(ecdsa::Signature::from_slice(signature).ok()?.normalize_s().to_bytes().to_vec())
        })
    }

    /// `ring` is several times as fast, but lacks P-521.
    pub(crate) fn verifies(self, point: &[u8], message: &[u8], signature: &[u8]) -> bool {
        let algorithm = match self {
            Self::P256 => &ECDSA_P256_SHA256_FIXED,
            Self::P384 => &ECDSA_P384_SHA384_FIXED,
            Self::P521 => {
                let verified = p521::ecdsa::VerifyingKey::from_sec1_bytes(point).and_then(|key| {
                    key.verify(message, &p521::ecdsa::Signature::from_slice(signature)?)
                });
                return verified.is_ok();
            }
        };
        UnparsedPublicKey::new(algorithm, point).verify(message, signature).is_ok()
    }
}

#[cfg(feature = "key-files")]
impl Curve {
    /// The uncompressed public point of a private scalar.
    pub(crate) fn point(self, scalar: &[u8]) -> Option<Vec<u8>> {
        on_curve!(self, ecdsa => {
            let key = ecdsa::SigningKey::from_slice(scalar).ok()?;
            Some(key.verifying_key().to_sec1_point(false).as_bytes().to_vec())
        })
    }

    /// The same message always gets the same signature (RFC 6979).
    pub(crate) fn sign(self, scalar: &[u8], message: &[u8]) -> Option<Vec<u8>> {
        use p256::ecdsa::signature::Signer;
        on_curve!(self, ecdsa => {
            let key = ecdsa::SigningKey::from_slice(scalar).ok()?;
            let signature: ecdsa::Signature = key.try_sign(message).ok()?;
            Some(signature.to_bytes().to_vec())
        })
    }
}
