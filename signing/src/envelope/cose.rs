//! The structures of COSE_Sign (RFC 9052 §4), as far as refseal uses them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};

use super::keyless;
use crate::cbor::{self, Tagged};
use crate::error::KeyError;
use crate::key::PublicKey;
use crate::ssh;
use refseal_common::Digest;

/// The version of every format that an envelope signs.
pub(crate) const VERSION: u64 = 1;

const VERSION_LABEL: &str = "refseal";

pub(crate) const TAG: u64 = 98;

/// The tag, and the head of an array of four.
pub(crate) const START: &[u8] = b"\xd8\x62\x84";

/// What an envelope's payload is. The signatures cover this, so no kind can stand in for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The statement of a seal, or of an excerpt from one.
    Seal,
    /// One record of a log.
    Record,
    /// The size and root of a log.
    Checkpoint,
}

impl Kind {
    const ALL: [Self; 3] = [Self::Seal, Self::Record, Self::Checkpoint];

    /// The protected header of an envelope of this kind.
    pub(crate) fn header(self) -> &'static [u8] {
        static HEADERS: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
            Kind::ALL.map(|kind| {
                let content_type = Scalar::Text(format!("application/vnd.refseal.{kind}+cbor"));
                cbor::encode(&BTreeMap::from([
                    (Scalar::Number(3), content_type),
                    (Scalar::Text(VERSION_LABEL.to_owned()), Scalar::Number(VERSION)),
                ]))
            })
        });
        &HEADERS[self as usize]
    }

    pub(crate) fn of_header(header: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.header() == header)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Seal => "seal",
            Self::Record => "record",
            Self::Checkpoint => "checkpoint",
        })
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
enum Scalar {
    Number(u64),
    Text(String),
}

/// The protected header of the envelope that `bytes` start with, and the bytes after that header, if
/// they start as a COSE_Sign does.
pub(crate) fn split_header(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (header, rest) = cbor::decode_first::<&Bytes>(bytes.strip_prefix(START)?).ok()?;
    Some((header, rest))
}

/// The version in that header, whatever else a later format has put there.
pub(crate) fn signed_version(bytes: &[u8]) -> Option<u64> {
    cbor::number_in_map(split_header(bytes)?.0, VERSION_LABEL)
}

pub(crate) type Message<'a> = Tagged<Sign<'a>>;

/// The protected header, the unprotected header, the payload and the signatures.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sign<'a>(
    #[serde(borrow)] pub &'a Bytes,
    pub Empty,
    pub &'a Bytes,
    pub Vec<StoredSignature>,
);

#[derive(Serialize, Deserialize)]
pub(crate) struct Empty {}

/// The protected header, the unprotected header and the signature.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "(ByteBuf, Tokens, ByteBuf)")]
pub(crate) struct StoredSignature(
    pub SignerHeader,
    pub Tokens,
    #[serde(with = "serde_bytes")] pub Vec<u8>,
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Algorithm {
    /// -8. Fewer libraries know the next.
    EdDsa,
    /// -19, the same as RFC 9864 names it.
    Ed25519,
    /// `"sshsig"`: what `ssh-keygen -Y sign` makes, with a key of any type.
    Ssh,
    /// `"sigstore"`: what `cosign sign-blob` makes. Its key is in the signature, and not in the header.
    Sigstore,
}

impl Algorithm {
    /// The encoding of `{1: alg, 4: kid}` up to the `kid`, or of `{1: alg}`.
    fn header_start(self) -> &'static [u8] {
        match self {
            Self::EdDsa => b"\xa2\x01\x27\x04",
            Self::Ed25519 => b"\xa2\x01\x32\x04",
            Self::Ssh => b"\xa2\x01\x66sshsig\x04",
            Self::Sigstore => b"\xa1\x01\x68sigstore",
        }
    }
}

/// A signature's protected header. The signature covers it, so it verifies under no other key or
/// algorithm.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SignerHeader {
    pub algorithm: Algorithm,
    pub key: PublicKey,
}

impl TryFrom<(ByteBuf, Tokens, ByteBuf)> for StoredSignature {
    type Error = String;

    fn try_from((header, tokens, value): (ByteBuf, Tokens, ByteBuf)) -> Result<Self, String> {
        let (algorithm, rest) =
            [Algorithm::EdDsa, Algorithm::Ed25519, Algorithm::Ssh, Algorithm::Sigstore]
                .into_iter()
                .find_map(|known| Some((known, header.strip_prefix(known.header_start())?)))
                .ok_or("one of its signatures is not marked as Ed25519, sshsig or sigstore")?;
        let kid = || cbor::decode::<&Bytes>(rest).map_err(|_| KeyError::Damaged);
        let key = match algorithm {
            Algorithm::Sigstore => keyless::key_of(&value).ok_or(KeyError::Damaged),
            Algorithm::Ssh => kid().and_then(|kid| PublicKey::from_ssh_blob(kid)),
            Algorithm::EdDsa | Algorithm::Ed25519 => kid().and_then(|kid| {
                kid[..].try_into().map(PublicKey::from_bytes).map_err(|_| KeyError::Damaged)
            }),
        };
        let key = key.map_err(|cause| format!("a signer's key: {cause}"))?;
        Ok(Self(SignerHeader { algorithm, key }, tokens, value.into_vec()))
    }
}

impl Serialize for SignerHeader {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut header = Vec::with_capacity(64);
        header.extend(self.algorithm.header_start());
        match (self.algorithm, self.key.ed25519()) {
            (Algorithm::Sigstore, _) => {}
            (Algorithm::EdDsa | Algorithm::Ed25519, Some(key)) => {
                cbor::append(&mut header, &Bytes::new(key))
            }
            _ => cbor::append(&mut header, &ByteBuf::from(self.key.to_ssh_blob())),
        }
        serializer.serialize_bytes(&header)
    }
}

impl SignerHeader {
    /// Whether `signature` is the key's over `message`, in its one accepted form.
    pub(crate) fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        match self.algorithm {
            Algorithm::EdDsa | Algorithm::Ed25519 => self.key.verifies(message, signature),
            Algorithm::Sigstore => keyless::verifies(&self.key, message, signature),
            Algorithm::Ssh => {
                let checked = self.key.checked_ssh_signature(&ssh::signed_data(message), signature);
                checked.is_some_and(|accepted| accepted == signature)
            }
        }
    }

    /// The `Sig_structure` of §4.4.
    pub(crate) fn to_be_signed(&self, kind: Kind, payload: &[u8]) -> Vec<u8> {
        let parts =
            ("Signature", Bytes::new(kind.header()), self, Bytes::new(b""), Bytes::new(payload));
        let mut encoded = Vec::with_capacity(payload.len() + 128);
        cbor::append(&mut encoded, &parts);
        encoded
    }
}

/// A signature's unprotected header: its RFC 3161 tokens, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tokens {
    #[serde(rename = "refseal-timestamps", default, skip_serializing_if = "Vec::is_empty")]
    pub list: Vec<StoredToken>,
}

/// A token's digest, then the token. Parts of a token are under no signature, so without the digest
/// damage to them would not show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct StoredToken(pub Digest, #[serde(with = "serde_bytes")] pub Vec<u8>);
