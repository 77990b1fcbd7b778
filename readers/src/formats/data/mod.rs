//! JSON and YAML, parsed to one kind of tree in which each string knows where it is written.

mod json;
mod pointers;
mod tree;
mod yaml;

use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, MatchKind};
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
            // Only a search for the leftmost match is made with vectors.
            let words = self.words.iter().map(|(word, _)| word);
            let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words);
            searcher.expect("they are few and short")
        });
        // Words may overlap, and a later revision's must not hide an earlier one's.
        let find_from = |at: usize| searcher.find(&bytes[at..]).map(|found| at + found.start());
        let starts_word = |at: usize| {
            let mut words = self.words.iter().filter(|(_, since)| revision.has(*since));
            words.any(|(word, _)| bytes[at..].starts_with(word.as_bytes()))
        };
        Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
            || std::iter::successors(find_from(0), |at| find_from(at + 1)).any(starts_word)
    }
}
