//! Signs with a private key of another type than Ed25519.

use crypto_bigint::{BoxedUint, NonZero};
use ring::rsa::{KeyPair, KeyPairComponents, PublicKeyComponents};
use ring::signature::RSA_PKCS1_SHA512;
use ssh_key::private::{KeypairData, RsaKeypair};
use zeroize::Zeroizing;

use crate::error::SignError;
use crate::key::public::{Numbers, PublicKey};
use crate::key::signature::SshSignature;

pub(super) struct OtherPair {
    pub data: KeypairData,
    rsa: Option<KeyPair>,
}

impl OtherPair {
    pub(super) fn new(data: KeypairData) -> Self {
        Self { rsa: data.rsa().and_then(for_ring), data }
    }

    pub(super) fn can_sign(&self) -> bool {
        self.rsa.is_some() || self.data.is_ecdsa()
    }

    /// The SSH signature of `data`, which is the same each time.
    pub(super) fn sign(&self, public: &PublicKey, data: &[u8]) -> Result<Vec<u8>, SignError> {
        let key = public.fields();
        let value = match (&key.numbers, self.data.ecdsa(), &self.rsa) {
            (Numbers::Ecdsa(curve, _), Some(pair), _) => curve.sign(pair.private_key_bytes(), data),
            (_, _, Some(pair)) => {
                let mut value = vec![0; pair.public().modulus_len()];
                let random = ring::rand::SystemRandom::new();
                pair.sign(&RSA_PKCS1_SHA512, &random, data, &mut value).ok().map(|()| value)
            }
            _ => return Err(SignError::Signer("this key signs only through OpenSSH".to_owned())),
        };
        let signature = value.and_then(|value| SshSignature::new(key, &value, &[]));
        signature
            .map(|signature| signature.encode())
            .ok_or_else(|| SignError::Signer("the key is damaged".to_owned()))
    }
}

/// `ring` wants the two exponents of RFC 8017 §3.2 that OpenSSH does not store.
fn for_ring(pair: &RsaKeypair) -> Option<KeyPair> {
    let (public, private) = (pair.public(), pair.private());
    let [n, e, d, p, q, inverse] =
        [public.n(), public.e(), private.d(), private.p(), private.q(), private.iqmp()]
            .map(|number| crate::ssh::unsigned(number.as_bytes()));
    let wide = |number| BoxedUint::from_be_slice(number, 8 * n.len() as u32).ok();
    let exponent = |prime| {
        let order = NonZero::new(wide(prime)?.wrapping_sub(BoxedUint::one())).into_option()?;
        Some(Zeroizing::new(wide(d)?.rem(&order).to_be_bytes_trimmed_vartime()))
    };
    let (of_p, of_q) = (exponent(p)?, exponent(q)?);
    let public_key = PublicKeyComponents { n, e };
    let parts = KeyPairComponents { public_key, d, p, q, dP: &**of_p, dQ: &**of_q, qInv: inverse };
    KeyPair::from_components(&parts).ok()
}
