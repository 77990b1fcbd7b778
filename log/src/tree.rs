//! The Merkle tree of RFC 9162 §2.1, computed as the leaves stream by.
//!
//! [`crate::merkle::Tree`] keeps every node. A log has no bound on its size, so this keeps only the
//! roots of the perfect subtrees that are not yet joined.

use std::collections::BTreeMap;

use crate::Digest;
use crate::merkle::{leaf_hash, node_hash};

#[derive(Clone, Copy)]
struct Subtree {
    root: Digest,
    /// Whether it holds the leaf whose audit path is wanted.
    watched: bool,
}

/// A growing tree whose leaves are the ids of records.
#[derive(Default)]
pub(crate) struct GrowingTree {
    size: u64,
    subtrees: Vec<Subtree>,
    path: Vec<Digest>,
    /// The root at each size that is wanted, once the tree has had that size.
    roots: BTreeMap<u64, Option<Digest>>,
}

impl GrowingTree {
    /// An empty tree that will remember its root at each of `sizes`.
    pub(crate) fn remembering(sizes: impl IntoIterator<Item = u64>) -> Self {
        Self { roots: sizes.into_iter().map(|size| (size, None)).collect(), ..Self::default() }
    }

    pub(crate) fn root_at(&self, size: u64) -> Option<Digest> {
        *self.roots.get(&size)?
    }

    /// Adds a leaf. At most one leaf is `watched`.
    pub(crate) fn push(&mut self, id: Digest, watched: bool) {
        let mut right = Subtree { root: leaf_hash(id.as_ref()), watched };
        let kept = self.subtrees.len() - self.size.trailing_ones() as usize;
        for left in self.subtrees.drain(kept..).rev() {
            right = join(left, right, &mut self.path);
        }
        self.subtrees.push(right);
        self.size += 1;
        if self.roots.contains_key(&self.size) {
            self.roots.insert(self.size, Some(self.root_and_path().0));
        }
    }

    pub(crate) fn size(&self) -> u64 {
        self.size
    }

    /// The root of the leaves so far, and the audit path of the watched one.
    pub(crate) fn root_and_path(&self) -> (Digest, Vec<Digest>) {
        let mut path = self.path.clone();
        let subtrees = self.subtrees.iter().copied().rev();
        let whole = subtrees.reduce(|right, left| join(left, right, &mut path));
        (whole.map_or_else(|| Digest::of(&[]), |whole| whole.root), path)
    }
}

fn join(left: Subtree, right: Subtree, path: &mut Vec<Digest>) -> Subtree {
    path.extend(left.watched.then_some(right.root).or(right.watched.then_some(left.root)));
    let root = node_hash(&left.root, &right.root);
    Subtree { root, watched: left.watched || right.watched }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::merkle::Tree;

    #[test]
    fn roots_and_paths_are_those_of_the_whole_tree() {
        let ids: Vec<_> = (0..35).map(|number| Digest::of(&[number])).collect();
        for size in 1..=ids.len() {
            let mut whole = Tree::default();
            ids[..size].iter().for_each(|id| whole.push_proven(id.as_ref()));
            for watched in 0..size {
                let mut growing = GrowingTree::default();
                (0..size).for_each(|index| growing.push(ids[index], index == watched));
                assert_eq!(growing.root_and_path(), (whole.root(), whole.proofs().remove(watched)));
            }
        }
    }
}
