//! Merkle trees and inclusion proofs, as RFC 9162 §2.1 defines them over SHA-256.

use ct_merkle::{InclusionProof, RootHash};
use sha2::{Digest as _, Sha256};

use refseal_common::Digest;

/// Every level of a tree, from the leaf hashes up. It is built with one hash a node, where
/// `ct_merkle` would hash a whole path for each leaf.
pub struct Tree(Vec<Vec<Digest>>);

impl Tree {
    /// The tree over `leaves`.
    pub fn new(leaves: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut levels =
            vec![leaves.into_iter().map(|leaf| leaf_hash(leaf.as_ref())).collect::<Vec<_>>()];
        // Carrying an odd node up unchanged gives the tree that §2.1.1 gets by splitting.
        while let Some(level) = levels.last().filter(|level| level.len() > 1) {
            let join = |pair: &[Digest]| {
                if let [left, right] = pair { node_hash(left, right) } else { pair[0] }
            };
            levels.push(level.chunks(2).map(join).collect());
        }
        Self(levels)
    }

    /// The tree's root hash.
    pub fn root(&self) -> Digest {
        self.0.last().and_then(|top| top.first()).copied().unwrap_or_else(|| Digest::of(b""))
    }

    /// The audit path of the leaf at `index`.
    pub fn prove(&self, index: usize) -> Vec<Digest> {
        self.0
            .iter()
            .enumerate()
            .filter_map(|(height, level)| level.get((index >> height) ^ 1))
            .copied()
            .collect()
    }
}

/// The hash of one leaf.
pub fn leaf_hash(leaf: &[u8]) -> Digest {
    Digest(Sha256::new_with_prefix([0]).chain_update(leaf).finalize().into())
}

/// The hash of the node above two others.
pub fn node_hash(left: &Digest, right: &Digest) -> Digest {
    Digest(Sha256::new_with_prefix([1]).chain_update(left).chain_update(right).finalize().into())
}

/// Whether `path` proves that `leaf` is at `index` in the tree of `size` leaves with this `root`.
pub fn includes(root: Digest, size: u64, leaf: &[u8], index: u64, path: &[Digest]) -> bool {
    let proof = InclusionProof::from_bytes(path.iter().flat_map(|node| node.0).collect());
    // `ct_merkle` numbers inner nodes too, and panics where those numbers would overflow.
    size <= u64::MAX / 4
        && RootHash::<Sha256>::new(root.0.into(), size)
            .verify_inclusion(&leaf, index, &proof)
            .is_ok()
}

#[cfg(test)]
mod tests {
    use ct_merkle::mem_backed_tree::MemoryBackedTree;

    use super::*;

    #[test]
    fn roots_and_proofs_agree_with_an_independent_tree() {
        let mut theirs = MemoryBackedTree::<Sha256, [u8; 1]>::new();
        for size in 0..35u8 {
            let ours = Tree::new((0..size).map(|leaf| [leaf]));
            assert_eq!(ours.root().0[..], theirs.root().as_bytes()[..]);
            for leaf in 0..size {
                let proof = ours.prove(leaf.into());
                assert!(includes(ours.root(), size.into(), &[leaf], leaf.into(), &proof));
                assert!(!includes(ours.root(), size.into(), &[leaf + 1], leaf.into(), &proof));
            }
            theirs.push([size]);
        }
    }
}
