//! The hashes and signature algorithms that an authority may use.

use std::sync::LazyLock;

use der::asn1::ObjectIdentifier as Oid;
use der::{Encode, Sequence};
use ring::digest;
use rustls_pki_types::{
    AlgorithmIdentifier, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer, alg_id,
};
use x509_cert::spki::{self, AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned};

use crate::error::TimestampError;

pub(crate) const SHA256: Oid = Oid::new_unwrap("2.16.840.1.101.3.4.2.1");
const SHA384: Oid = Oid::new_unwrap("2.16.840.1.101.3.4.2.2");
const SHA512: Oid = Oid::new_unwrap("2.16.840.1.101.3.4.2.3");

const RSA: Oid = Oid::new_unwrap("1.2.840.113549.1.1.1");
const RSA_PSS: Oid = Oid::new_unwrap("1.2.840.113549.1.1.10");
const EC_PUBLIC_KEY: Oid = Oid::new_unwrap("1.2.840.10045.2.1");
const ED25519: Oid = Oid::new_unwrap("1.3.101.112");

/// Every algorithm that is accepted, on a token or on a certificate.
pub(super) static SIGNATURES: LazyLock<Vec<&dyn SignatureVerificationAlgorithm>> =
    LazyLock::new(|| {
        let all = webpki::ALL_VERIFICATION_ALGS.iter().copied();
        let all = all.chain(super::curves::ALGORITHMS.iter().map(|algorithm| algorithm as _));
        all.collect()
    });

/// Whether `oid` is SHA-1, or RSA or ECDSA with it.
pub(super) fn uses_sha1(oid: Oid) -> bool {
    ["1.3.14.3.2.26", "1.3.14.3.2.29", "1.2.840.113549.1.1.5", "1.2.840.10045.4.1"]
        .contains(&oid.to_string().as_str())
}

fn unsupported(what: &str, oid: Oid) -> TimestampError {
    TimestampError::Unsupported(if uses_sha1(oid) {
        "SHA-1".into()
    } else {
        format!("{what} {oid}")
    })
}

/// A hash of the SHA-2 family, with the signature algorithms that use it.
pub(super) struct Hash {
    oid: Oid,
    pub function: &'static digest::Algorithm,
    pkcs1: (Oid, AlgorithmIdentifier),
    ecdsa: (Oid, AlgorithmIdentifier),
    pss: AlgorithmIdentifier,
}

static HASHES: [Hash; 3] = [
    Hash {
        oid: SHA256,
        function: &digest::SHA256,
        pkcs1: (Oid::new_unwrap("1.2.840.113549.1.1.11"), alg_id::RSA_PKCS1_SHA256),
        ecdsa: (Oid::new_unwrap("1.2.840.10045.4.3.2"), alg_id::ECDSA_SHA256),
        pss: alg_id::RSA_PSS_SHA256,
    },
    Hash {
        oid: SHA384,
        function: &digest::SHA384,
        pkcs1: (Oid::new_unwrap("1.2.840.113549.1.1.12"), alg_id::RSA_PKCS1_SHA384),
        ecdsa: (Oid::new_unwrap("1.2.840.10045.4.3.3"), alg_id::ECDSA_SHA384),
        pss: alg_id::RSA_PSS_SHA384,
    },
    Hash {
        oid: SHA512,
        function: &digest::SHA512,
        pkcs1: (Oid::new_unwrap("1.2.840.113549.1.1.13"), alg_id::RSA_PKCS1_SHA512),
        ecdsa: (Oid::new_unwrap("1.2.840.10045.4.3.4"), alg_id::ECDSA_SHA512),
        pss: alg_id::RSA_PSS_SHA512,
    },
];

/// `RSASSA-PSS-params` (RFC 4055 §3.1) with no field left to its SHA-1 default.
#[derive(Sequence)]
struct PssParameters {
    #[asn1(context_specific = "0")]
    hash: AlgorithmIdentifierOwned,
    #[asn1(context_specific = "1")]
    mask: spki::AlgorithmIdentifier<AlgorithmIdentifierOwned>,
    #[asn1(context_specific = "2")]
    salt_length: u16,
}

impl Hash {
    pub(super) fn named(oid: Oid) -> Result<&'static Self, TimestampError> {
        HASHES.iter().find(|hash| hash.oid == oid).ok_or_else(|| unsupported("the hash", oid))
    }

    pub(super) fn of(&self, bytes: &[u8]) -> digest::Digest {
        digest::digest(self.function, bytes)
    }

    /// The scheme of a CMS signature that uses this hash. CMS lets the type of key stand for it.
    fn scheme(
        &self,
        named: &AlgorithmIdentifierOwned,
    ) -> Result<AlgorithmIdentifier, TimestampError> {
        let is_usual = |pss: PssParameters| {
            pss.hash.oid == self.oid
                && pss.mask.parameters.is_some_and(|hash| hash.oid == self.oid)
                && usize::from(pss.salt_length) == self.function.output_len()
        };
        match named.oid {
            oid if oid == RSA || oid == self.pkcs1.0 => Ok(self.pkcs1.1),
            oid if oid == EC_PUBLIC_KEY || oid == self.ecdsa.0 => Ok(self.ecdsa.1),
            ED25519 => Ok(alg_id::ED25519),
            RSA_PSS if named.parameters.iter().any(|any| any.decode_as().is_ok_and(is_usual)) => {
                Ok(self.pss)
            }
            RSA_PSS => Err(TimestampError::Unsupported("RSA-PSS with unusual parameters".into())),
            oid => Err(unsupported("the signature algorithm", oid)),
        }
    }

    /// Checks a CMS signature that uses this hash.
    pub(super) fn verify(
        &self,
        algorithm: &AlgorithmIdentifierOwned,
        key: &SubjectPublicKeyInfoOwned,
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), TimestampError> {
        let scheme = self.scheme(algorithm)?;
        if key.algorithm.oid == RSA && !(2048..=8192).contains(&(signature.len() * 8)) {
            return Err(TimestampError::Unsupported(
                "an RSA key of under 2,048 or over 8,192 bits".into(),
            ));
        }
        let key = SubjectPublicKeyInfoDer::from(key.to_der()?);
        let key = webpki::RawPublicKeyEntity::try_from(&key)
            .map_err(|_| TimestampError::invalid("its authority's key is damaged"))?;
        for algorithm in SIGNATURES.iter().filter(|known| known.signature_alg_id() == scheme) {
            match key.verify_signature(*algorithm, message, signature) {
                Ok(()) => return Ok(()),
                Err(webpki::Error::UnsupportedSignatureAlgorithmForPublicKeyContext(_)) => {}
                Err(_) => {
                    return Err(TimestampError::invalid("its authority's signature is wrong"));
                }
            }
        }
        Err(TimestampError::Unsupported("an uncommon type of key".into()))
    }
}
