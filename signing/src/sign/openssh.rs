//! Private keys in OpenSSH's own form (its PROTOCOL.key).

use ssh_key::private::{Ed25519Keypair, KeypairData};
use zeroize::Zeroizing;

use super::pair::OtherPair;
use super::private::{PrivateKey, Secret};
use crate::error::{KeyError, KeyForm};
use crate::key::public::PublicKey;
use crate::limits::KDF_ROUNDS;
use crate::ssh;

impl PrivateKey {
    /// The text of an OpenSSH private key file, with no passphrase.
    pub fn to_openssh(&self, comment: &str) -> Zeroizing<String> {
        let data = match &self.secret {
            Secret::Ed25519(key) => Ed25519Keypair::from_seed(key.as_bytes()).into(),
            Secret::Other(pair) => pair.data.clone(),
        };
        let key = ssh_key::PrivateKey::new(data, comment).expect("the key is not encrypted");
        key.to_openssh(ssh_key::LineEnding::LF).expect("a key that was decoded encodes")
    }
}

/// Decodes a file, encrypted or not, and gives its public key too.
pub(super) fn decode(bytes: &[u8]) -> Result<(PublicKey, ssh_key::PrivateKey), KeyError> {
    let (cipher, public) = header(bytes).ok_or(KeyError::Damaged)?;
    // `ssh-key` cannot name the types that it was built without.
    let public = PublicKey::from_ssh_blob(public)?;
    ssh_key::Cipher::new(cipher).map_err(|_| KeyForm::OpenSshCipher)?;
    let key = ssh_key::PrivateKey::from_bytes(bytes).map_err(|_| KeyError::Damaged)?;
    if let ssh_key::Kdf::Bcrypt { rounds, .. } = key.kdf() {
        KDF_ROUNDS.check(*rounds).map_err(KeyError::Limit)?;
    }
    Ok((public, key))
}

/// The cipher, and the public key that follows the KDF, its options and the number of keys.
pub(super) fn header(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let mut rest = bytes.strip_prefix(b"openssh-key-v1\0")?;
    let [cipher, _, _] = [(); 3].map(|()| ssh::take(&mut rest));
    Some((str::from_utf8(cipher?).ok()?, ssh::take(&mut rest.get(4..)?)?))
}

/// The key in a file that is not encrypted.
pub(super) fn plain(key: &ssh_key::PrivateKey) -> Result<PrivateKey, KeyError> {
    if let KeypairData::Ed25519(pair) = key.key_data() {
        return Ok(PrivateKey::from_seed(pair.private.to_bytes()));
    }
    let blob = key.public_key().to_bytes().map_err(|_| KeyError::Damaged)?;
    let public = PublicKey::from_ssh_blob(&blob)?;
    Ok(PrivateKey { public, secret: Secret::Other(OtherPair::new(key.key_data().clone()).into()) })
}
