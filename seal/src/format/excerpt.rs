//! The body of an excerpt: the entries of chosen files, each with its Merkle proof.

use std::io::Read;

use refseal_common::Digest;
use refseal_signing::{cbor, merkle};
use serde::{Deserialize, Serialize};

use super::leaf::{Commitment, Leaf, SALT_BYTES};
use super::statement::Statement;
use crate::{SealError, limits};

/// One leaf with its audit path. It is stored uncompressed: no signature covers an excerpt's own
/// bytes, and zstd would let some of them change unnoticed.
#[derive(Serialize, Deserialize)]
pub(crate) struct ProvenLeaf {
    #[serde(with = "serde_bytes")]
    pub salt: [u8; SALT_BYTES],
    #[serde(with = "serde_bytes")]
    pub entry: Vec<u8>,
    pub index: u64,
    pub proof: Vec<Digest>,
}

/// Whether a seal whose body starts with this byte is an excerpt: an array, where a block is a
/// byte string.
pub(crate) fn starts_with(byte: u8) -> bool {
    byte >> 5 == 4
}

/// Reads the body of an excerpt, and checks each entry against the signed root.
pub(crate) fn read(
    body: impl Read,
    statement: &Statement,
) -> Result<Vec<(Commitment, Vec<u8>)>, SealError> {
    let mut bytes = Vec::new();
    body.take(limits::EXCERPT_BYTES.most + 1).read_to_end(&mut bytes)?;
    limits::EXCERPT_BYTES.check(bytes.len())?;
    let leaves: Vec<ProvenLeaf> = cbor::decode(&bytes)?;
    if leaves.first().is_none_or(|first| first.index == 0)
        || !leaves.is_sorted_by(|a, b| a.index < b.index)
    {
        return Err(SealError::malformed("the excerpt has no entries, or has them out of order"));
    }
    let check = |leaf: ProvenLeaf| {
        let commitment = Commitment::of(Leaf(leaf.salt, &leaf.entry));
        if merkle::includes(
            statement.root,
            statement.leaves,
            &commitment.to_bytes(),
            leaf.index,
            &leaf.proof,
        ) {
            Ok((commitment, leaf.entry))
        } else {
            Err(SealError::Altered(
                "an entry of the excerpt is not under the signed root".to_owned(),
            ))
        }
    };
    leaves.into_iter().map(check).collect()
}
