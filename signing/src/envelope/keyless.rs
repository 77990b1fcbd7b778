//! The part of a keyless signature that needs no trust: a key, and its signature over the message.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use der::{Decode, Encode};
use ring::signature::{ECDSA_P256_SHA256_ASN1, UnparsedPublicKey};
use serde_json::Value;

use crate::key::curve::Curve;
use crate::key::public::Numbers;
use crate::key::{PublicKey, pem};

/// The key in the certificate of a Sigstore bundle.
pub(crate) fn key_of(bundle: &[u8]) -> Option<PublicKey> {
    let der = field(bundle, "/verificationMaterial/certificate/rawBytes")?;
    let certificate = x509_cert::Certificate::from_der(&der).ok()?;
    pem::public_key(&certificate.tbs_certificate().subject_public_key_info().to_der().ok()?).ok()
}

/// Whether the bundle's signature is that of `key` over `message`.
pub(crate) fn verifies(key: &PublicKey, message: &[u8], bundle: &[u8]) -> bool {
    let Numbers::Ecdsa(Curve::P256, point) = key.fields().numbers else { return false };
    let key = UnparsedPublicKey::new(&ECDSA_P256_SHA256_ASN1, point);
    field(bundle, "/messageSignature/signature")
        .is_some_and(|value| key.verify(message, &value).is_ok())
}

fn field(bundle: &[u8], pointer: &str) -> Option<Vec<u8>> {
    STANDARD.decode(serde_json::from_slice::<Value>(bundle).ok()?.pointer(pointer)?.as_str()?).ok()
}
