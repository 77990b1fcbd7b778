//! JSON and YAML, parsed to one kind of tree in which each string knows where it is written.

mod json;
mod pointers;
mod tree;
mod yaml;

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use encoding_rs::{Encoding, UTF_8};
pub(super) use json::parse as json;
pub use pointers::JsonPointers;
pub(crate) use pointers::NodeId;
pub(super) use tree::{DataNode, ParsedData};
pub(super) use yaml::parse as yaml;

use crate::Revision;

/// Words that show what a file may be, each with the revision that began to look for it.
pub(super) struct Keywords {
    words: &'static [(&'static str, u64)],
    searcher: OnceLock<AhoCorasick>,
}

impl Keywords {
    pub(super) const fn new(words: &'static [(&'static str, u64)]) -> Self {
        Self { words, searcher: OnceLock::new() }
    }

    /// Searches for them all in one pass. In UTF-16 only the file's reader can tell.
    pub(super) fn may_be_in(&self, bytes: &[u8], revision: Revision) -> bool {
        let searcher = self.searcher.get_or_init(|| {
            AhoCorasick::new(self.words.iter().map(|(word, _)| word))
                .expect("they are few and short")
        });
        let counts =
            |found: aho_corasick::Match| revision.has(self.words[found.pattern().as_usize()].1);
        Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
            || searcher.find_iter(bytes).any(counts)
    }
}
