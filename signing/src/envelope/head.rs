//! The start of every signed file: the text `refseal`, the format's version and an envelope.

use std::io::{self, Read};

use super::cose::{self, VERSION};
use super::{Envelope, EnvelopeError, Kind, MAX_ENVELOPE_BYTES};
use crate::cbor::{self, CborError};

/// Why a file has no [`Head`]. The caller knows the path, and adds it.
#[derive(Debug, thiserror::Error)]
pub enum HeadError {
    /// The file cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is empty, not refseal's, damaged or of another kind, as the text says.
    #[error("{0}")]
    Malformed(String),
    /// A signature or its timestamp was altered, or what it signs was.
    #[error("{0}")]
    BadSignature(String),
    /// It is in this later version of the format.
    #[error("it is in format {0}, and this refseal reads only format {VERSION}")]
    Newer(u64),
}

impl From<EnvelopeError> for HeadError {
    fn from(error: EnvelopeError) -> Self {
        match error {
            EnvelopeError::Malformed(reason) => Self::Malformed(reason),
            EnvelopeError::BadSignature(reason) => Self::BadSignature(reason),
        }
    }
}

fn malformed(reason: impl ToString) -> HeadError {
    HeadError::Malformed(reason.to_string())
}

/// The signed start of a seal, an excerpt or a checkpoint.
#[derive(Clone, Debug)]
pub struct Head {
    /// The payload and its signatures.
    pub envelope: Envelope,
    /// Where the file's body starts.
    pub length: u64,
}

impl Head {
    /// The first bytes of every such file: the CBOR text `refseal`.
    pub const MAGIC: &[u8] = b"\x67refseal";

    /// Reads a head of one of these kinds, and checks its signatures. It may read on into the body.
    pub fn read(kinds: &[Kind], file: impl Read) -> Result<Self, HeadError> {
        let mut bytes = Vec::new();
        let most = Self::MAGIC.len() + 1 + MAX_ENVELOPE_BYTES;
        file.take(most as u64 + 1).read_to_end(&mut bytes)?;
        let (envelope, body) = Envelope::decode_any(kinds, after_preamble(&bytes)?)?;
        Ok(Self { envelope, length: (bytes.len() - body.len()) as u64 })
    }

    /// The head that holds `envelope`.
    pub fn encode(envelope: &Envelope) -> Vec<u8> {
        [Self::MAGIC, &cbor::encode(&VERSION), &envelope.encode()].concat()
    }
}

fn after_preamble(bytes: &[u8]) -> Result<&[u8], HeadError> {
    let rest = bytes.strip_prefix(Head::MAGIC).ok_or_else(|| match bytes {
        [] => malformed("it is empty"),
        _ if Head::MAGIC.starts_with(bytes) => malformed(CborError::CutShort),
        _ => malformed("it does not start as a refseal file does"),
    })?;
    let (version, rest) = cbor::decode_first::<u64>(rest).map_err(malformed)?;
    if version == VERSION {
        return Ok(rest);
    }
    // Nothing signs this number, so alone it cannot tell a later format from a damaged file.
    if version > VERSION && cose::signed_version(rest).is_none_or(|signed| signed == version) {
        Err(HeadError::Newer(version))
    } else {
        Err(malformed("its format version is not the one that is signed"))
    }
}
