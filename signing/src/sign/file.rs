//! The files that name a key to sign with.

use der::asn1::OctetString;
use der::{Decode, Reader, SliceReader};
use pkcs8::{EncryptedPrivateKeyInfo, pkcs5};

use super::private::PrivateKey;
use super::{openssh, pkcs};
use crate::error::{KeyError, KeyForm};
use crate::key::pem;
use crate::key::public::PublicKey;
use crate::key::text::{self, TextPart};

/// What a key file contains.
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
        let (public, private): (Vec<_>, Vec<_>) = text::parts(&text)
            .filter_map(|(_, part)| Self::of_part(part))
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

    fn of_part(part: TextPart<'_>) -> Option<Result<Self, KeyError>> {
        let (label, bytes) = match part {
            TextPart::Line(line) if line.starts_with("PuTTY-User-Key-File-") => {
                return Some(Err(KeyForm::Putty.into()));
            }
            TextPart::Line(line) => {
                return Some(text::ssh_public_key(line)?.0.map(Self::Public));
            }
            TextPart::Block { label, bytes } => (label, bytes),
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

/// The public half of the private key whose binary form `bytes` start with. Anything may follow it.
pub(crate) fn public_key_of(bytes: &[u8]) -> Option<PublicKey> {
    if let Some((_, public)) = openssh::header(bytes) {
        return PublicKey::from_ssh_blob(public).ok();
    }
    let der = SliceReader::new(bytes).ok()?.tlv_bytes().ok()?;
    let key = pkcs::pkcs8(der).or_else(|_| pkcs::pkcs1(der)).or_else(|_| pkcs::sec1(der, None));
    Some(key.ok()?.public)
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
