//! Private keys as OpenSSL writes them: PKCS #8, and the older PKCS #1 and SEC 1.

use der::Decode;
use der::asn1::AnyRef;
use ed25519_dalek::SigningKey;
use pkcs8::PrivateKeyInfoRef;
use sec1::EcPrivateKey;
use ssh_key::encoding::{Decode as _, Decoder};
use ssh_key::private::KeypairData;
use zeroize::Zeroizing;

use super::openssh;
use super::private::PrivateKey;
use crate::error::{KeyError, KeyForm};
use crate::key::curve::Curve;
use crate::key::pem::{self, KeyType};
use crate::key::public::RSA;
use crate::ssh;

/// How 1Password starts an Ed25519 key. The seed follows, and then the public key under a tag that
/// RFC 5958 does not allow.
const ONE_PASSWORD: &[u8] = b"\x30\x53\x02\x01\x01\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";

pub(super) fn pkcs8(der: &[u8]) -> Result<PrivateKey, KeyError> {
    if let Some((seed, rest)) = der.strip_prefix(ONE_PASSWORD).and_then(<[u8]>::split_first_chunk) {
        let key = PrivateKey::from_seed(*seed);
        let is_whole = key.public.ed25519().is_some_and(|public| rest.ends_with(public));
        return is_whole.then_some(key).ok_or(KeyError::Damaged);
    }
    let info = PrivateKeyInfoRef::try_from(der).map_err(|_| not_understood(der))?;
    match KeyType::of(info.algorithm)? {
        KeyType::Ed25519 => {
            let key = SigningKey::try_from(info).map_err(|_| KeyError::Damaged)?;
            Ok(PrivateKey::from_seed(key.to_bytes()))
        }
        KeyType::Ecdsa(curve) => sec1(info.private_key.as_bytes(), Some(curve)),
        KeyType::Rsa => pkcs1(info.private_key.as_bytes()),
    }
}

pub(super) fn pkcs1(der: &[u8]) -> Result<PrivateKey, KeyError> {
    let [_version, n, e, d, p, q, _, _, inverse] =
        pem::integers(der).ok_or_else(|| not_understood(der))?;
    let [n, e, d, inverse, p, q] =
        [n, e, d, inverse, p, q].map(|number| Zeroizing::new(ssh::mpint(number)));
    of_ssh_fields(&[RSA.as_bytes(), &n, &e, &d, &inverse, &p, &q])
}

/// `curve` is the one that PKCS #8 names around the key.
pub(super) fn sec1(der: &[u8], curve: Option<Curve>) -> Result<PrivateKey, KeyError> {
    let key = EcPrivateKey::from_der(der).map_err(|_| not_understood(der))?;
    let named = key.parameters.and_then(|parameters| parameters.named_curve());
    let curve = curve.map_or_else(|| Curve::of_oid(named.ok_or(KeyForm::Layout)?), Ok)?;
    let point = curve.point(key.private_key).ok_or(KeyError::Damaged)?;
    let scalar = Zeroizing::new(ssh::mpint(key.private_key));
    of_ssh_fields(&[curve.key_type().as_bytes(), curve.name(), &point, &scalar])
}

fn of_ssh_fields(fields: &[&[u8]]) -> Result<PrivateKey, KeyError> {
    let bytes = Zeroizing::new(ssh::join(fields));
    let decode =
        || ssh_key::PrivateKey::try_from(KeypairData::decode(&mut Decoder::from_bytes(&bytes)?)?);
    openssh::plain(&decode().map_err(|_| KeyError::Damaged)?)
}

/// DER that is whole was written so by some program, and is not damaged.
fn not_understood(der: &[u8]) -> KeyError {
    AnyRef::from_der(der).map_or(KeyError::Damaged, |_| KeyForm::Layout.into())
}
