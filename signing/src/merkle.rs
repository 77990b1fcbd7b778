//! Merkle trees and inclusion proofs, as RFC 9162 §2.1 defines them over SHA-256.

use refseal_common::Digest;

/// A tree that is hashed while its leaves stream by. It keeps one hash for each level, and the audit
/// paths that were asked for, so a log of any size fits in memory.
#[derive(Clone, Default)]
pub struct Tree {
    size: u64,
    /// The perfect subtrees that are not yet joined, from left to right.
    subtrees: Vec<Subtree>,
    /// The audit path of each proven leaf, as far as the root of its subtree.
    paths: Vec<Vec<Digest>>,
}

#[derive(Clone, Copy)]
struct Subtree {
    root: Digest,
    /// How many of the proven leaves are to its left.
    paths_before: usize,
}

impl Tree {
    /// The tree over `leaves`.
    pub fn new(leaves: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut tree = Self::default();
        leaves.into_iter().for_each(|leaf| tree.push(leaf.as_ref()));
        tree
    }

    /// Adds a leaf.
    pub fn push(&mut self, leaf: &[u8]) {
        self.add(Subtree { root: leaf_hash(leaf), paths_before: self.paths.len() });
    }

    /// Adds a leaf whose audit path is to be among the [`proofs`](Self::proofs).
    pub fn push_proven(&mut self, leaf: &[u8]) {
        let paths_before = self.paths.len();
        self.paths.push(Vec::new());
        self.add(Subtree { root: leaf_hash(leaf), paths_before });
    }

    /// Subtrees of one size are joined, as digits carry when a binary number grows by one.
    fn add(&mut self, mut right: Subtree) {
        let kept = self.subtrees.len() - self.size.trailing_ones() as usize;
        for left in self.subtrees.drain(kept..).rev() {
            right = join(left, right, &mut self.paths);
        }
        self.subtrees.push(right);
        self.size += 1;
    }

    /// The number of leaves.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The root hash of the leaves so far.
    pub fn root(&self) -> Digest {
        let roots = self.subtrees.iter().rev().map(|subtree| subtree.root);
        roots.reduce(|right, left| node_hash(&left, &right)).unwrap_or_else(|| Digest::of(b""))
    }

    /// The audit path of each leaf that [`push_proven`](Self::push_proven) added, in that order.
    pub fn proofs(&self) -> Vec<Vec<Digest>> {
        let mut paths = self.paths.clone();
        self.subtrees.iter().copied().rev().reduce(|right, left| join(left, right, &mut paths));
        paths
    }
}

/// Joins the last two subtrees. The root of each is the next step in the paths of the other.
fn join(left: Subtree, right: Subtree, paths: &mut [Vec<Digest>]) -> Subtree {
    paths[left.paths_before..right.paths_before].iter_mut().for_each(|path| path.push(right.root));
    paths[right.paths_before..].iter_mut().for_each(|path| path.push(left.root));
    Subtree { root: node_hash(&left.root, &right.root), ..left }
}

/// The hash of one leaf.
fn leaf_hash(leaf: &[u8]) -> Digest {
    Digest::of_parts(&[&[0], leaf])
}

/// The hash of the node above two others.
fn node_hash(left: &Digest, right: &Digest) -> Digest {
    Digest::of_parts(&[&[1], &left.0, &right.0])
}

/// Whether `path` proves that `leaf` is at `index` in the tree of `size` leaves with this `root`.
pub fn includes(root: Digest, size: u64, leaf: &[u8], index: u64, path: &[Digest]) -> bool {
    if index >= size {
        return false;
    }
    let (mut hash, mut siblings) = (leaf_hash(leaf), path.iter());
    // The places of this node and of the last node on their level.
    let (mut place, mut last) = (index, size - 1);
    while last > 0 {
        let is_right_child = place % 2 == 1;
        // A last node with no sibling moves up unchanged.
        if is_right_child || place < last {
            let Some(sibling) = siblings.next() else { return false };
            let (left, right) = if is_right_child { (sibling, &hash) } else { (&hash, sibling) };
            hash = node_hash(left, right);
        }
        (place, last) = (place / 2, last / 2);
    }
    siblings.next().is_none() && hash == root
}

#[cfg(test)]
mod tests {
    use ct_merkle::mem_backed_tree::MemoryBackedTree;

    use super::*;

    #[test]
    fn roots_and_proofs_are_those_of_an_independent_tree() {
        for (size, step) in (0..35u8).flat_map(|size| [(size, 1), (size, 3)]) {
            let (mut ours, mut theirs) =
                (Tree::default(), MemoryBackedTree::<sha2::Sha256, _>::new());
            for leaf in 0..size {
                theirs.push([leaf]);
                if leaf % step == 0 { ours.push_proven(&[leaf]) } else { ours.push(&[leaf]) }
            }
            assert_eq!(ours.root().0[..], theirs.root().as_bytes()[..]);
            assert_eq!(ours.proofs().len(), usize::from(size.div_ceil(step)));
            for (leaf, path) in (0..size).step_by(step.into()).zip(ours.proofs()) {
                let bytes: Vec<_> = path.iter().flat_map(|node| node.0).collect();
                assert_eq!(bytes, theirs.prove_inclusion(leaf.into()).as_bytes());
                let proves = |leaf: u8, index: u8, path: &[Digest]| {
                    includes(ours.root(), size.into(), &[leaf], index.into(), path)
                };
                assert!((0..=size).all(|index| proves(leaf, index, &path) == (index == leaf)));
                assert!(!proves(leaf + 1, leaf, &path));
                assert!(!proves(leaf, leaf, &[&path[..], &[ours.root()]].concat()));
                assert!(path.split_last().is_none_or(|(_, short)| !proves(leaf, leaf, short)));
            }
        }
    }
}
