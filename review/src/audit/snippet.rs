//! The source around a finding.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::Encoding;

use crate::limits::TEXT_BYTES;

/// How many bytes of its line are shown on each side of a reference, and of the reference.
const CONTEXT: usize = 48;
const MARKED: usize = 120;

/// A part of one line of a document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snippet {
    /// What comes before the reference; or the start of the line, if the reference is spelled there
    /// in a way that was not recognised.
    pub before: String,
    /// The reference.
    pub marked: String,
    /// What comes after it.
    pub after: String,
}

/// A document's text, by line.
pub(super) struct SourceLines<'a> {
    text: Cow<'a, str>,
    starts: Vec<usize>,
}

impl<'a> SourceLines<'a> {
    pub(super) fn new(bytes: &'a [u8], encoding: &'static Encoding) -> Self {
        let text = encoding.decode(bytes).0;
        let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes())
            .filter(|&at| !text[at..].starts_with("\r\n"));
        let starts = std::iter::once(0).chain(ends.map(|at| at + 1)).collect();
        Self { text, starts }
    }

    /// The snippet of `reference` on the line with this number, from 1.
    pub(super) fn snippet(&self, number: u32, reference: &str) -> Option<Snippet> {
        let start = *self.starts.get((number as usize).checked_sub(1)?)?;
        let end = self.starts.get(number as usize).copied().unwrap_or(self.text.len());
        let line = self.text[start..end].trim();
        let spelled = reference.trim().lines().next().unwrap_or_default();
        let Some(found) =
            find(line, spelled).or_else(|| find(line, &spelled.replace('&', "&amp;")))
        else {
            let is_short = line.len() <= 2 * CONTEXT + MARKED;
            return is_short.then(|| Snippet { before: line.to_owned(), ..Snippet::default() });
        };
        let from = line.floor_char_boundary(found.start.saturating_sub(CONTEXT));
        Some(Snippet {
            before: [if from > 0 { "…" } else { "" }, &line[from..found.start]].concat(),
            marked: shorten(&line[found.clone()], MARKED),
            after: shorten(&line[found.end..], CONTEXT),
        })
    }
}

/// Where `line` has `reference` as a whole value, and not as a part of a longer one.
fn find(line: &str, reference: &str) -> Option<Range<usize>> {
    let within = |openers: &'static str, closers: &'static str| {
        let mut ranges = line.match_indices(reference).map(|(at, _)| at..at + reference.len());
        ranges.find(|range| {
            line[..range.start].chars().next_back().is_none_or(|before| openers.contains(before))
                && line[range.end..].chars().next().is_none_or(|after| closers.contains(after))
        })
    };
    let found = || within("\"'(", "\"')").or_else(|| within("\"'(=<>,; \t", "\"')<>,; \t"));
    if reference.is_empty() { None } else { found() }
}

/// `text` as a terminal shows it: up to 500 bytes, and then an ellipsis.
pub fn cut(text: &str) -> String {
    shorten(text, TEXT_BYTES.most as usize)
}

/// `text`, cut to about `most` bytes.
fn shorten(text: &str, most: usize) -> String {
    let kept = &text[..text.floor_char_boundary(most)];
    [kept, if kept.len() < text.len() { "…" } else { "" }].concat()
}
