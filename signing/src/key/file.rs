//! The files that name a key to sign with.

use der::Decode;
use der::asn1::OctetString;
use pkcs8::{EncryptedPrivateKeyInfo, pkcs5};

use super::private::PrivateKey;
use super::public::PublicKey;
use super::text::{self, Item};
use super::{openssh, pem, pkcs};
use crate::error::{KeyError, KeyForm};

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
    /// Reads a private key in OpenSSH's form or in PEM, or else a public key in either's form. Text
    /// around the key is ignored.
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
            Self::Private(key) => Some(key.public.clone()),
            Self::Locked(key) => key.public_key(),
            Self::Public(key) => Some(key.clone()),
        }
    }

    fn of_item(item: Item<'_>) -> Option<Result<Self, KeyError>> {
        let (label, bytes) = match item {
            Item::Line(line) if line.starts_with("PuTTY-User-Key-File-") => {
                return Some(Err(KeyForm::Putty.into()));
            }
            Item::Line(line) => {
                return Some(text::ssh_public_key(line)?.map(|(key, _)| Self::Public(key)));
            }
            Item::Block { label, bytes } => (label, bytes),
        };
        let private = |key: PrivateKey| Self::Private(key.into());
        Some(match label {
            "OPENSSH PRIVATE KEY" => bytes.and_then(|bytes| match openssh::decode(&bytes)? {
                (public, key) if key.is_encrypted() => {
                    Ok(Self::Locked(LockedKey(Encrypted::OpenSsh(public, key.into()))))
                }
                (_, key) => openssh::plain(&key).map(private),
            }),
            "ENCRYPTED PRIVATE KEY" => bytes.and_then(|der| {
                let info =
                    EncryptedPrivateKeyInfo::from_der(&der).map_err(|_| KeyForm::Pkcs8Cipher)?;
                Ok(Self::Locked(LockedKey(Encrypted::Pkcs8(info.into()))))
            }),
            "PRIVATE KEY" => bytes.and_then(|der| pkcs::pkcs8(&der)).map(private),
            "RSA PRIVATE KEY" => bytes.and_then(|der| pkcs::pkcs1(&der)).map(private),
            "EC PRIVATE KEY" => bytes.and_then(|der| pkcs::sec1(&der, None)).map(private),
            "PUBLIC KEY" => bytes.and_then(|der| pem::public_key(&der)).map(Self::Public),
            "DSA PRIVATE KEY" => Err(KeyError::OtherType("a DSA key".to_owned())),
            "PGP PRIVATE KEY BLOCK" | "PGP PUBLIC KEY BLOCK" => Err(KeyForm::OpenPgp.into()),
            _ => return None,
        })
    }
}

/// A private key that a passphrase protects.
pub struct LockedKey(Encrypted);

enum Encrypted {
    OpenSsh(PublicKey, Box<ssh_key::PrivateKey>),
    Pkcs8(Box<EncryptedPrivateKeyInfo<OctetString>>),
}

impl LockedKey {
    /// The public key, unless it is encrypted with the rest.
    pub fn public_key(&self) -> Option<PublicKey> {
        let Encrypted::OpenSsh(public, _) = &self.0 else { return None };
        Some(public.clone())
    }

    /// Fails if it is known, without a passphrase, that [`unlock`](Self::unlock) would.
    pub fn check_cipher(&self) -> Result<(), KeyError> {
        match &self.0 {
            Encrypted::OpenSsh(_, key) if key.cipher().as_str() == "3des-cbc" => {
                Err(KeyForm::OpenSshCipher.into())
            }
            _ => Ok(()),
        }
    }

    /// Decrypts the key.
    pub fn unlock(&self, passphrase: &[u8]) -> Result<PrivateKey, KeyError> {
        self.check_cipher()?;
        match &self.0 {
            Encrypted::OpenSsh(_, key) => {
                openssh::plain(&key.decrypt(passphrase).map_err(|_| KeyError::WrongPassphrase)?)
            }
            Encrypted::Pkcs8(info) => match info.decrypt(passphrase) {
                Ok(document) => pkcs::pkcs8(document.as_bytes()),
                Err(pkcs8::Error::EncryptedPrivateKey(
                    pkcs5::Error::UnsupportedAlgorithm { .. } | pkcs5::Error::NoPbes1CryptSupport,
                )) => Err(KeyForm::Pkcs8Cipher.into()),
                Err(_) => Err(KeyError::WrongPassphrase),
            },
        }
    }
}
