//! Public keys as OpenSSL writes them.

use der::Decode;
use der::asn1::UintRef;
use x509_cert::spki::{AlgorithmIdentifierRef, SubjectPublicKeyInfoRef};

use super::curve::Curve;
use super::public::{PublicKey, RSA};
use crate::error::{KeyError, KeyForm};
use crate::ssh;

/// The type of key that an algorithm identifier names.
pub(crate) enum KeyType {
    Ed25519,
    Ecdsa(Curve),
    Rsa,
}

impl KeyType {
    pub(crate) fn of(algorithm: AlgorithmIdentifierRef<'_>) -> Result<Self, KeyError> {
        Err(KeyError::OtherType(match algorithm.oid.to_string().as_str() {
            "1.3.101.112" => return Ok(Self::Ed25519),
            "1.2.840.113549.1.1.1" => return Ok(Self::Rsa),
            "1.2.840.10045.2.1" => {
                let curve = algorithm.parameters_oid().map_err(|_| KeyForm::Layout)?;
                return Curve::of_oid(curve).map(Self::Ecdsa);
            }
            "1.2.840.113549.1.1.10" => "an RSA-PSS key".to_owned(),
            "1.2.840.10040.4.1" => "a DSA key".to_owned(),
            "1.3.101.110" => "an X25519 key".to_owned(),
            "1.3.101.113" => "an Ed448 key".to_owned(),
            other => format!("a key of type {other}"),
        }))
    }
}

/// Reads the content of a `PUBLIC KEY` block, as `openssl pkey -pubout` writes it.
pub(crate) fn public_key(der: &[u8]) -> Result<PublicKey, KeyError> {
    let info = SubjectPublicKeyInfoRef::try_from(der).map_err(|_| KeyError::Damaged)?;
    let key = info.subject_public_key.raw_bytes();
    match KeyType::of(info.algorithm)? {
        KeyType::Ed25519 => {
            key.try_into().map(PublicKey::from_bytes).map_err(|_| KeyError::Damaged)
        }
        // A compressed point.
        KeyType::Ecdsa(_) if matches!(key, [2 | 3, ..]) => Err(KeyForm::Layout.into()),
        KeyType::Ecdsa(curve) => {
            PublicKey::from_ssh_blob(&ssh::join(&[curve.key_type().as_bytes(), curve.name(), key]))
        }
        KeyType::Rsa => {
            let [n, e] = integers(key).ok_or(KeyError::Damaged)?;
            let [e, n] = [e, n].map(ssh::mpint);
            PublicKey::from_ssh_blob(&ssh::join(&[RSA.as_bytes(), &e, &n]))
        }
    }
}

/// The numbers of an RSA key (RFC 8017 appendix A.1).
pub(crate) fn integers<const N: usize>(der: &[u8]) -> Option<[&[u8]; N]> {
    let numbers: [UintRef; N] = Vec::from_der(der).ok()?.try_into().ok()?;
    Some(numbers.map(|number| number.as_bytes()))
}
