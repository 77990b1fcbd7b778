//! The pairs of curve and hash that `ring` lacks. Stored tokens use them, so they must stay.

use p256::ecdsa::signature::hazmat::PrehashVerifier;
use ring::digest;
use rustls_pki_types::alg_id::{
    ECDSA_P256, ECDSA_P384, ECDSA_P521, ECDSA_SHA256, ECDSA_SHA384, ECDSA_SHA512,
};
use rustls_pki_types::{AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm};

pub(super) static ALGORITHMS: [Ecdsa; 5] = [
    Ecdsa(ECDSA_P256, ECDSA_SHA512, &digest::SHA512),
    Ecdsa(ECDSA_P384, ECDSA_SHA512, &digest::SHA512),
    Ecdsa(ECDSA_P521, ECDSA_SHA256, &digest::SHA256),
    Ecdsa(ECDSA_P521, ECDSA_SHA384, &digest::SHA384),
    Ecdsa(ECDSA_P521, ECDSA_SHA512, &digest::SHA512),
];

/// A curve, a signature algorithm, and that algorithm's hash.
#[derive(Debug)]
pub(super) struct Ecdsa(AlgorithmIdentifier, AlgorithmIdentifier, &'static digest::Algorithm);

impl SignatureVerificationAlgorithm for Ecdsa {
    fn verify_signature(
        &self,
        key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        let hash = digest::digest(self.2, message);
        let verify = || match self.0 {
            curve if curve == ECDSA_P256 => p256::ecdsa::VerifyingKey::from_sec1_bytes(key)?
                .verify_prehash(hash.as_ref(), &p256::ecdsa::Signature::from_der(signature)?),
            curve if curve == ECDSA_P384 => p384::ecdsa::VerifyingKey::from_sec1_bytes(key)?
                .verify_prehash(hash.as_ref(), &p384::ecdsa::Signature::from_der(signature)?),
            _ => p521::ecdsa::VerifyingKey::from_sec1_bytes(key)?
                .verify_prehash(hash.as_ref(), &p521::ecdsa::Signature::from_der(signature)?),
        };
        verify().map_err(|_| InvalidSignature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.0
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.1
    }
}
