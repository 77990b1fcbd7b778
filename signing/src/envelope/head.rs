//! The start of every signed file: the text `refseal`, the format's version and an envelope.

use std::io::Read;

use super::cose::{self, VERSION};
use super::{Envelope, Kind};
use crate::cbor::{self, CborError};
use crate::error::EnvelopeError;
use crate::limits::MAX_ENVELOPE_BYTES;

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
    pub fn read(kinds: &[Kind], file: impl Read) -> Result<Self, EnvelopeError> {
        let mut bytes = Vec::new();
        let most = Self::MAGIC.len() + 1 + MAX_ENVELOPE_BYTES;
        file.take(most as u64 + 1).read_to_end(&mut bytes)?;
        let (envelope, body) = Envelope::decode_current(kinds, after_preamble(&bytes)?)?;
        Ok(Self { envelope, length: (bytes.len() - body.len()) as u64 })
    }

    /// The head that contains `envelope`.
    pub fn encode(envelope: &Envelope) -> Vec<u8> {
        [Self::MAGIC, &cbor::encode(&VERSION), &envelope.encode()].concat()
    }
}

fn after_preamble(bytes: &[u8]) -> Result<&[u8], EnvelopeError> {
    let rest = bytes.strip_prefix(Head::MAGIC).ok_or_else(|| match bytes {
        [] => EnvelopeError::malformed("it is empty"),
        _ if Head::MAGIC.starts_with(bytes) => EnvelopeError::malformed(CborError::CutShort),
        _ => EnvelopeError::malformed("it does not start as a refseal file does"),
    })?;
    let (version, rest) = cbor::decode_first::<u64>(rest).map_err(EnvelopeError::malformed)?;
    if version == VERSION {
        return Ok(rest);
    }
    // Nothing signs this number, so alone it cannot tell a later format from a damaged file.
    if version > VERSION && cose::signed_version(rest).is_none_or(|signed| signed == version) {
        Err(EnvelopeError::Newer(version))
    } else {
        Err(EnvelopeError::malformed("its format version is not the one that is signed"))
    }
}
