//! Counts what today's readers find in a bundle beyond the entries of an older seal.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash};
use std::ops::AddAssign;

use foldhash::fast::FixedState;
use serde::Serialize;

use crate::entry::{Entry, Treatment};

/// What revisions of the readers later than a seal's own find in its files. It is neither a problem
/// nor a note, because signed bytes at a signed address already fix those targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Later {
    /// The bindings that the seal does not have, or has with another target.
    pub bindings: u64,
    /// The documents that a new seal would have as unread, or would refuse.
    pub unread: u64,
}

impl AddAssign for Later {
    fn add_assign(&mut self, other: Self) {
        self.bindings += other.bindings;
        self.unread += other.unread;
    }
}

/// What one file has at the seal's revision. Hashes are enough, as no verdict rests on the count.
#[derive(Default)]
pub(super) struct SealedBindings(HashSet<u64>);

impl SealedBindings {
    pub(super) fn add(&mut self, entry: &Entry) {
        self.0.extend(bindings(entry).chain(unread(entry)));
    }

    /// What only `today` has.
    pub(super) fn lacks(&self, today: &Entry) -> Later {
        let is_new = |hash: &u64| !self.0.contains(hash);
        Later {
            bindings: bindings(today).filter(is_new).count() as u64,
            unread: unread(today).filter(is_new).into_iter().count() as u64,
        }
    }
}

fn bindings(entry: &Entry) -> impl Iterator<Item = u64> {
    entry
        .bindings()
        .map(|binding| hash((entry.header.member, binding.reference, binding.target.uri())))
}

fn unread(entry: &Entry) -> Option<u64> {
    matches!(entry.header.treatment, Treatment::Unread(_)).then(|| hash(entry.header.member))
}

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}
