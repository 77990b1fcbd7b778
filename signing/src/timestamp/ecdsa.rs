//! The pairings of curve and hash that `ring` lacks, offered to `webpki`.

use p256::ecdsa::Error;
use p256::ecdsa::signature::hazmat::PrehashVerifier;
use ring::digest;
use rustls_pki_types::{
    AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm, alg_id,
};

use self::Curve::{P256, P384, P521};

pub(super) static ALGORITHMS: [Ecdsa; 5] = [
    Ecdsa(P256, &digest::SHA512, alg_id::ECDSA_SHA512),
    Ecdsa(P384, &digest::SHA512, alg_id::ECDSA_SHA512),
    Ecdsa(P521, &digest::SHA256, alg_id::ECDSA_SHA256),
    Ecdsa(P521, &digest::SHA384, alg_id::ECDSA_SHA384),
    Ecdsa(P521, &digest::SHA512, alg_id::ECDSA_SHA512),
];

#[derive(Clone, Copy, Debug)]
enum Curve {
    P256,
    P384,
    P521,
}

impl Curve {
    fn verify(self, key: &[u8], hash: &[u8], signature: &[u8]) -> Result<(), Error> {
        match self {
            P256 => p256::ecdsa::VerifyingKey::from_sec1_bytes(key)?
                .verify_prehash(hash, &p256::ecdsa::Signature::from_der(signature)?),
            P384 => p384::ecdsa::VerifyingKey::from_sec1_bytes(key)?
                .verify_prehash(hash, &p384::ecdsa::Signature::from_der(signature)?),
            P521 => p521::ecdsa::VerifyingKey::from_sec1_bytes(key)?
                .verify_prehash(hash, &p521::ecdsa::Signature::from_der(signature)?),
        }
    }
}

#[derive(Debug)]
pub(super) struct Ecdsa(Curve, &'static digest::Algorithm, AlgorithmIdentifier);

impl SignatureVerificationAlgorithm for Ecdsa {
    fn verify_signature(
        &self,
        key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        let hash = digest::digest(self.1, message);
        self.0.verify(key, hash.as_ref(), signature).map_err(|_| InvalidSignature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        match self.0 {
            P256 => alg_id::ECDSA_P256,
            P384 => alg_id::ECDSA_P384,
            P521 => alg_id::ECDSA_P521,
        }
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.2
    }
}
