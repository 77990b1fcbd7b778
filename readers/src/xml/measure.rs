//! Checks the limits that the XML parser has no setting for, before it runs.

use super::pieces::{self, Piece};
use crate::limits::Exceeded;
use crate::limits::{ATTRIBUTES, XML_DEPTH, XML_NAMESPACES, XML_NODES, XML_STEPS};

/// Comparing this many bytes of two names is one step.
const BYTES_PER_STEP: usize = 128;

pub fn measure(text: &str) -> Result<(), Exceeded> {
    let mut tally = Tally::default();
    for (kind, piece) in pieces::all(text) {
        match kind {
            Piece::EndTag => _ = tally.namespaces.pop(),
            Piece::StartTag => tally.start_tag(piece)?,
            _ => tally.nodes += 1,
        }
        XML_NODES.check(tally.nodes)?;
    }
    // The parser sets aside room for an attribute at each `=`, wherever it stands.
    XML_NODES.check(memchr::memchr_iter(b'=', text.as_bytes()).count())
}

#[derive(Default)]
struct Tally {
    /// For each open element, how many namespaces are declared on it and around it.
    namespaces: Vec<usize>,
    /// The length of the longest attribute name, prefix or namespace name so far.
    longest: usize,
    nodes: usize,
    steps: u64,
}

impl Tally {
    fn start_tag(&mut self, tag: &str) -> Result<(), Exceeded> {
        let (mut attributes, mut declared) = (0, 0);
        for (name, value) in pieces::attributes(tag) {
            let declares = name == "xmlns" || name.starts_with("xmlns:");
            self.longest = self.longest.max(name.len()).max(if declares { value.len() } else { 0 });
            attributes += 1;
            declared += usize::from(declares);
        }
        let in_scope = self.namespaces.last().unwrap_or(&0) + declared;
        ATTRIBUTES.check(attributes)?;
        XML_NAMESPACES.check(in_scope)?;
        XML_DEPTH.check(self.namespaces.len() + 1)?;
        self.namespaces.extend((!tag.ends_with("/>")).then_some(in_scope));
        self.nodes += 1 + attributes;
        let comparisons = (attributes + 1) * (attributes + in_scope) + declared * in_scope * 8;
        self.steps += comparisons as u64 * (1 + self.longest / BYTES_PER_STEP) as u64;
        XML_STEPS.check(self.steps)
    }
}
