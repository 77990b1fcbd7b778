//! The structures of COSE_Sign (RFC 9052 §4), as far as refseal uses them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

use crate::cbor::{self, Tagged};
use crate::digest::Digest;
use crate::key::PublicKey;

/// The version of every format that an envelope signs.
pub(super) const VERSION: u64 = 1;

pub(super) const TAG: u64 = 98;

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
    pub(super) fn header(self) -> &'static [u8] {
        static HEADERS: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
            Kind::ALL.map(|kind| {
                let content_type = Scalar::Text(format!("application/vnd.refseal.{kind}+cbor"));
                cbor::encode(&BTreeMap::from([
                    (Scalar::Number(3), content_type),
                    (version_label(), Scalar::Number(VERSION)),
                ]))
            })
        });
        &HEADERS[self as usize]
    }

    pub(super) fn of_header(header: &[u8]) -> Option<Self> {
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

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
enum Scalar {
    Number(u64),
    Text(String),
}

fn version_label() -> Scalar {
    Scalar::Text("refseal".to_owned())
}

/// The version in the protected header of the envelope that `bytes` start with, if they start as a
/// COSE_Sign does and the header has one.
pub(super) fn signed_version(bytes: &[u8]) -> Option<u64> {
    let (header, _) = cbor::decode_first::<&Bytes>(bytes.strip_prefix(b"\xd8\x62\x84")?).ok()?;
    match cbor::decode::<BTreeMap<Scalar, Scalar>>(header).ok()?.remove(&version_label())? {
        Scalar::Number(version) => Some(version),
        Scalar::Text(_) => None,
    }
}

pub(super) type Message<'a> = Tagged<Sign<'a>>;

/// The protected header, the unprotected header, the payload and the signatures.
#[derive(Serialize, Deserialize)]
pub(super) struct Sign<'a>(
    #[serde(borrow)] pub &'a Bytes,
    pub Empty,
    pub &'a Bytes,
    pub Vec<Signature>,
);

#[derive(Serialize, Deserialize)]
pub(super) struct Empty {}

/// The protected header, the unprotected header and the signature.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Signature(
    pub SignerHeader,
    pub Tokens,
    #[serde(with = "serde_bytes")] pub [u8; 64],
);

/// `{1: alg, 4: kid}`, encoded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct SignerHeader(#[serde(with = "serde_bytes")] [u8; 38]);

impl SignerHeader {
    /// Up to the key, with algorithm -8, EdDSA. Fewer libraries know the other.
    const EDDSA: [u8; 6] = [0xa2, 0x01, 0x27, 0x04, 0x58, 0x20];
    /// The same with algorithm -19, Ed25519 (RFC 9864).
    const ED25519: [u8; 6] = [0xa2, 0x01, 0x32, 0x04, 0x58, 0x20];

    pub(super) fn new(key: PublicKey) -> Self {
        let mut header = [0; 38];
        header[..6].copy_from_slice(&Self::EDDSA);
        header[6..].copy_from_slice(key.as_bytes());
        Self(header)
    }

    pub(super) fn is_ed25519(&self) -> bool {
        self.0.starts_with(&Self::EDDSA) || self.0.starts_with(&Self::ED25519)
    }

    pub(super) fn key(&self) -> PublicKey {
        PublicKey::from_bytes(std::array::from_fn(|at| self.0[6 + at]))
    }

    /// The `Sig_structure` of §4.4.
    pub(super) fn to_be_signed(&self, kind: Kind, payload: &[u8]) -> Vec<u8> {
        let parts =
            ("Signature", Bytes::new(kind.header()), self, Bytes::new(b""), Bytes::new(payload));
        let mut encoded = Vec::with_capacity(payload.len() + 128);
        cbor::append(&mut encoded, &parts);
        encoded
    }
}

/// A signature's unprotected header: its RFC 3161 tokens, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Tokens {
    #[serde(rename = "refseal-timestamps", default, skip_serializing_if = "Vec::is_empty")]
    pub list: Vec<Token>,
}

/// A token's digest, then the token. Parts of a token are under no signature, so without the digest
/// damage to them would not show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Token(pub Digest, #[serde(with = "serde_bytes")] pub Vec<u8>);
