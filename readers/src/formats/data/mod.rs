//! JSON and YAML, parsed to one kind of tree in which each string knows where it is written.

mod json;
mod tree;
mod yaml;

use encoding_rs::{Encoding, UTF_8};
pub(super) use json::parse as json;
use memchr::memmem;
pub(super) use tree::{Node, Parsed};
pub(super) use yaml::parse as yaml;

/// Whether a file may have one of these words. In UTF-16 only its reader can tell.
pub(super) fn may_have(bytes: &[u8], words: &[&str]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
        || words.iter().any(|word| memmem::find(bytes, word.as_bytes()).is_some())
}
