//! The files that name a key to sign with.

use der::Decode;
use der::asn1::OctetString;
use ed25519_dalek::SigningKey;
use pkcs8::{EncryptedPrivateKeyInfo, PrivateKeyInfoRef, pkcs5};
use ssh_key::private::Ed25519Keypair;
use zeroize::Zeroizing;

use super::text::{self, Item};
use super::{PrivateKey, PublicKey};
use crate::error::KeyError;
use crate::limits::KDF_ROUNDS;

impl PrivateKey {
    /// The text of an OpenSSH private key file, with no passphrase.
    pub fn to_openssh(&self, comment: &str) -> Zeroizing<String> {
        let mut key = ssh_key::PrivateKey::from(Ed25519Keypair::from_seed(self.0.as_bytes()));
        key.set_comment(comment);
        key.to_openssh(ssh_key::LineEnding::LF).expect("an Ed25519 key encodes")
    }
}

/// What a key file holds.
pub enum KeyFile {
    /// A key that is ready to sign.
    Private(Box<PrivateKey>),
    /// A key behind a passphrase.
    Locked(LockedKey),
    /// The public half alone.
    Public(PublicKey),
}

impl KeyFile {
    /// Reads a private key in OpenSSH's form or PKCS#8 PEM, or else a public key in either's form.
    /// Text around the key is ignored.
    pub fn parse(bytes: &[u8]) -> Result<Self, KeyError> {
        let text = text::decode(bytes);
        let (public, private): (Vec<_>, Vec<_>) = text::items(&text)
            .filter_map(|(_, item)| Self::of_item(item))
            .partition(|found| matches!(found, Ok(Self::Public(_))));
        let mut found = if private.is_empty() { public } else { private };
        match found.pop() {
            Some(key) if found.is_empty() => key,
            Some(_) => Err(KeyError::Several),
            None => Err(KeyError::NoKey),
        }
    }

    /// The public key, unless it is encrypted with the rest.
    pub fn public_key(&self) -> Option<PublicKey> {
        match self {
            Self::Private(key) => Some(super::Signer::public_key(&**key)),
            Self::Locked(key) => key.public_key(),
            Self::Public(key) => Some(*key),
        }
    }

    fn of_item(item: Item<'_>) -> Option<Result<Self, KeyError>> {
        let (label, bytes) = match item {
            Item::Line(line) => {
                return Some(text::ssh_public_key(line)?.map(|(key, _)| Self::Public(key)));
            }
            Item::Block { label, bytes } => (label, bytes.ok_or(KeyError::Damaged)),
        };
        Some(match label {
            "OPENSSH PRIVATE KEY" => bytes.and_then(|bytes| Self::of_openssh(&bytes)),
            "PRIVATE KEY" => {
                bytes.and_then(|der| plain_pkcs8(&der)).map(|key| Self::Private(key.into()))
            }
            "ENCRYPTED PRIVATE KEY" => bytes.and_then(|der| {
                let info = EncryptedPrivateKeyInfo::from_der(&der).map_err(|_| KeyError::Cipher)?;
                Ok(Self::Locked(LockedKey(Encrypted::Pkcs8(info).into())))
            }),
            "PUBLIC KEY" => bytes.and_then(|der| text::pem_public_key(&der)).map(Self::Public),
            "RSA PRIVATE KEY" | "RSA PUBLIC KEY" => Err(text::other_ssh_type("ssh-rsa")),
            "DSA PRIVATE KEY" => Err(text::other_ssh_type("ssh-dss")),
            "EC PRIVATE KEY" => Err(text::other_ssh_type("ecdsa-")),
            _ => return None,
        })
    }

    fn of_openssh(bytes: &[u8]) -> Result<Self, KeyError> {
        // `ssh-key` cannot name the types that it was built without.
        match openssh_algorithm(bytes).ok_or(KeyError::Damaged)? {
            "ssh-ed25519" => {}
            other => return Err(text::other_ssh_type(other)),
        }
        let key = ssh_key::PrivateKey::from_bytes(bytes).map_err(|_| KeyError::Damaged)?;
        if let ssh_key::Kdf::Bcrypt { rounds, .. } = key.kdf() {
            KDF_ROUNDS.check(*rounds).map_err(KeyError::Limit)?;
        }
        if key.is_encrypted() {
            Ok(Self::Locked(LockedKey(Encrypted::OpenSsh(key).into())))
        } else {
            Ok(Self::Private(plain_openssh(&key)?.into()))
        }
    }
}

/// A private key that a passphrase protects.
pub struct LockedKey(Box<Encrypted>);

enum Encrypted {
    OpenSsh(ssh_key::PrivateKey),
    Pkcs8(EncryptedPrivateKeyInfo<OctetString>),
}

impl LockedKey {
    /// The public key, unless it is encrypted with the rest.
    pub fn public_key(&self) -> Option<PublicKey> {
        let Encrypted::OpenSsh(key) = &*self.0 else { return None };
        key.public_key().key_data().ed25519().map(|key| PublicKey::from_bytes(key.0))
    }

    /// Decrypts the key.
    pub fn unlock(&self, passphrase: &[u8]) -> Result<PrivateKey, KeyError> {
        match &*self.0 {
            Encrypted::OpenSsh(key) => {
                plain_openssh(&key.decrypt(passphrase).map_err(|_| KeyError::WrongPassphrase)?)
            }
            Encrypted::Pkcs8(info) => match info.decrypt(passphrase) {
                Ok(document) => plain_pkcs8(document.as_bytes()),
                Err(pkcs8::Error::EncryptedPrivateKey(
                    pkcs5::Error::UnsupportedAlgorithm { .. } | pkcs5::Error::NoPbes1CryptSupport,
                )) => Err(KeyError::Cipher),
                Err(_) => Err(KeyError::WrongPassphrase),
            },
        }
    }
}

/// The type of the public key that follows the cipher, the KDF, its options and the number of keys
/// (OpenSSH's PROTOCOL.key).
fn openssh_algorithm(bytes: &[u8]) -> Option<&str> {
    let mut rest = bytes.strip_prefix(b"openssh-key-v1\0")?;
    for _ in 0..3 {
        rest = text::ssh_string(rest)?.1;
    }
    text::ssh_algorithm(text::ssh_string(rest.get(4..)?)?.0)
}

fn plain_openssh(key: &ssh_key::PrivateKey) -> Result<PrivateKey, KeyError> {
    let pair = key.key_data().ed25519().ok_or(KeyError::Damaged)?;
    Ok(PrivateKey::from_seed(pair.private.to_bytes()))
}

fn plain_pkcs8(der: &[u8]) -> Result<PrivateKey, KeyError> {
    let info = PrivateKeyInfoRef::try_from(der).map_err(|_| KeyError::Damaged)?;
    text::expect_ed25519(info.algorithm.oid)?;
    let key = SigningKey::try_from(info).map_err(|_| KeyError::Damaged)?;
    Ok(PrivateKey::from_seed(key.to_bytes()))
}
