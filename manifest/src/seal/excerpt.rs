//! The body of an excerpt: the entries of chosen files, each with its Merkle proof.

use std::io::Read;

use serde::{Deserialize, Serialize};

use super::leaf::{Commitment, Leaf, SALT_BYTES};
use super::{Manifest, SealError, SealedFile, Statement};
use crate::bundle::BundleError;
use crate::merkle::{self, Tree};
use crate::{Digest, Error, cbor, limits};

/// One leaf with its audit path. It is stored uncompressed: no signature covers an excerpt's own
/// bytes, and zstd would let some of them change unnoticed.
#[derive(Serialize, Deserialize)]
struct Proven {
    #[serde(with = "serde_bytes")]
    salt: [u8; SALT_BYTES],
    #[serde(with = "serde_bytes")]
    entry: Vec<u8>,
    index: u64,
    proof: Vec<Digest>,
}

/// Whether a seal whose body starts with this byte is an excerpt: an array, where a block is a
/// byte string.
pub(super) fn starts_with(byte: u8) -> bool {
    byte >> 5 == 4
}

/// Reads the body of an excerpt, and holds each entry against the signed root.
pub(super) fn read(
    body: impl Read,
    statement: &Statement,
) -> Result<Vec<(Commitment, Vec<u8>)>, SealError> {
    let mut bytes = Vec::new();
    body.take(limits::EXCERPT_BYTES.most + 1).read_to_end(&mut bytes)?;
    limits::EXCERPT_BYTES.check(bytes.len())?;
    let leaves: Vec<Proven> = cbor::decode(&bytes)?;
    if leaves.first().is_none_or(|first| first.index == 0)
        || !leaves.is_sorted_by(|a, b| a.index < b.index)
    {
        return Err(SealError::malformed("the excerpt has no entries, or has them out of order"));
    }
    let check = |leaf: Proven| {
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

/// The body of the excerpt that contains `files`, which are in the seal's order.
pub(crate) fn prove(manifest: &Manifest, files: &[&SealedFile]) -> Result<Vec<u8>, Error> {
    let chosen: Vec<_> = files
        .iter()
        .flat_map(|file| file.entries.clone().map(move |number| (file, number)))
        .collect();
    let (mut tree, mut numbers) =
        (Tree::default(), chosen.iter().map(|(_, number)| *number).peekable());
    for (number, leaf) in manifest.leaves.iter().enumerate() {
        match numbers.next_if_eq(&number) {
            Some(_) => tree.push_proven(&leaf.to_bytes()),
            None => tree.push(&leaf.to_bytes()),
        }
    }
    let (mut cursor, mut leaves, mut size) = (manifest.cursor(), Vec::new(), 0);
    for ((file, number), proof) in chosen.into_iter().zip(tree.proofs()) {
        let (salt, entry) = (manifest.leaves[number].salt, cursor.bytes(number)?.to_vec());
        let leaf = Proven { index: number as u64, salt, entry, proof };
        size += cbor::encode(&leaf).len() + 1;
        limits::EXCERPT_BYTES
            .check(size)
            .map_err(|exceeded| BundleError::Limit { path: file.path.to_string(), exceeded })?;
        leaves.push(leaf);
    }
    Ok(cbor::encode(&leaves))
}
