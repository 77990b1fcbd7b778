//! The leaves of a seal's Merkle tree. Each is salted, so that the proof for one file lets nobody
//! confirm a guess at its neighbours.

use refseal_bundle::{Exclusions, Globs};
use refseal_common::Digest;
use refseal_signing::cbor;
use serde::{Deserialize, Serialize};

use crate::{SealError, limits};

pub(crate) const SALT_BYTES: usize = 16;

/// A leaf as it is stored: its salt, and an encoded entry or the exclusions.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Leaf<'a>(
    #[serde(with = "serde_bytes")] pub [u8; SALT_BYTES],
    #[serde(with = "serde_bytes")] pub &'a [u8],
);

/// Calls `each` with every leaf of a block and the offset of its end.
pub(crate) fn for_each_leaf(
    block: &[u8],
    mut each: impl FnMut(Leaf, usize) -> Result<(), SealError>,
) -> Result<(), SealError> {
    let mut rest = block;
    while !rest.is_empty() {
        let leaf;
        (leaf, rest) = cbor::decode_first(rest)?;
        each(leaf, block.len() - rest.len())?;
    }
    Ok(())
}

/// A leaf as the tree takes it: its salt and the digest of its bytes.
#[derive(Clone, Copy)]
pub(crate) struct Commitment {
    pub salt: [u8; SALT_BYTES],
    pub digest: Digest,
}

impl Commitment {
    pub(crate) fn of(Leaf(salt, bytes): Leaf) -> Self {
        Self { salt, digest: Digest::of(bytes) }
    }

    pub(crate) fn to_bytes(self) -> [u8; SALT_BYTES + 32] {
        let mut bytes = [0; SALT_BYTES + 32];
        bytes[..SALT_BYTES].copy_from_slice(&self.salt);
        bytes[SALT_BYTES..].copy_from_slice(&self.digest.0);
        bytes
    }
}

/// The first leaf. Exclusions name files, so they stand apart, and excerpts leave them out.
#[derive(Serialize, Deserialize)]
struct StoredExclusions {
    names: Vec<String>,
    patterns: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unserved: Vec<String>,
}

#[cfg(feature = "system")]
pub(crate) fn encode_exclusions(exclusions: &Exclusions, unserved: &Globs) -> Vec<u8> {
    cbor::encode(&StoredExclusions {
        patterns: exclusions.globs().patterns().to_vec(),
        names: exclusions.names().to_vec(),
        unserved: unserved.patterns().to_vec(),
    })
}

/// The exclusions, and the patterns of the files that a host need not serve.
pub(crate) fn decode_exclusions(bytes: &[u8]) -> Result<(Exclusions, Globs), SealError> {
    limits::EXCLUSION_BYTES.check(bytes.len())?;
    let StoredExclusions { patterns, names, unserved } = cbor::decode(bytes)?;
    let compile = |patterns| Globs::new(patterns).map_err(SealError::malformed);
    Ok((Exclusions::from_parts(compile(patterns)?, names), compile(unserved)?))
}
