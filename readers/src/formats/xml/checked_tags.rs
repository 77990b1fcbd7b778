//! The latest tags that passed every check and were not wanted. Office repeats a few hundred tags
//! over a whole document, and the same text under the same prefixes has the same result.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

const SLOTS: usize = 512;

/// A longer tag is rarely repeated.
const LONGEST_TAG: usize = 200;

/// Each tag has one slot, which it shares with others. A slot has a tag's text, and the
/// [version](super::prefixes::Prefixes::version) of the prefixes under which it was checked.
#[derive(Default)]
pub(super) struct CheckedTags(Vec<(String, u64)>);

impl CheckedTags {
    #[inline]
    pub(super) fn contains(&self, tag: &str, version: u64) -> bool {
        !self.0.is_empty()
            && matches!(&self.0[slot(tag)], (text, at) if *at == version && text == tag)
    }

    pub(super) fn insert(&mut self, tag: &str, version: u64) {
        if tag.len() <= LONGEST_TAG {
            self.0.resize(SLOTS, Default::default());
            let (text, at) = &mut self.0[slot(tag)];
            tag.clone_into(text);
            *at = version;
        }
    }
}

#[inline]
fn slot(tag: &str) -> usize {
    FixedState::default().hash_one(tag) as usize % SLOTS
}
