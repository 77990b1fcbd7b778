//! The boundaries of tags, attributes, comments and raw text, as HTML §13.2.5 draws them. It works
//! on bytes of any ASCII-compatible encoding, and leaves to its caller which state comes next.

use std::ops::Range;

use memchr::{memchr, memchr_iter};
use wide::u8x16;

/// What a `<` opens.
pub(crate) enum MarkupStart {
    /// A start tag with this name. Its attributes follow.
    Start(Range<usize>),
    /// An end tag with this name. It too may have attributes.
    End(Range<usize>),
    /// A comment, a doctype or just text. The data state resumes at this offset.
    Other(usize),
}

/// Reads what the `<` at `at` opens.
#[inline]
pub(crate) fn markup(bytes: &[u8], at: usize) -> MarkupStart {
    let name = |start| start..find(bytes, start, |b| ends_value(b) | is(b, b'/'));
    match &bytes[at + 1..] {
        [letter, ..] if letter.is_ascii_alphabetic() => MarkupStart::Start(name(at + 1)),
        [b'/', letter, ..] if letter.is_ascii_alphabetic() => MarkupStart::End(name(at + 2)),
        [b'!', b'-', b'-', body @ ..] => MarkupStart::Other(at + 4 + comment_length(body)),
        [b'!' | b'/' | b'?', body @ ..] => {
            MarkupStart::Other(memchr(b'>', body).map_or(bytes.len(), |end| at + 3 + end))
        }
        _ => MarkupStart::Other(at + 1),
    }
}

/// The length of a comment after its `<!--`.
fn comment_length(body: &[u8]) -> usize {
    let closes = |&end: &usize| {
        matches!(&body[..end], [] | [b'-'] | [.., b'-', b'-'] | [.., b'-', b'-', b'!'])
    };
    memchr_iter(b'>', body).find(closes).map_or(body.len(), |end| end + 1)
}

/// The offset of the first end tag `name` from `from` on, or else of the end.
pub(crate) fn raw_text_end(bytes: &[u8], from: usize, name: &[u8]) -> usize {
    let text = &bytes[from..];
    let closes = |&at: &usize| text[at + 1..].strip_prefix(b"/").is_some_and(|t| is_named(t, name));
    memchr_iter(b'<', text).find(closes).map_or(bytes.len(), |at| from + at)
}

/// Whether `text` starts with the whole tag name `name`, in any letter case.
pub(crate) fn is_named(text: &[u8], name: &[u8]) -> bool {
    text.get(name.len()).is_some_and(|&next| ends_name(next))
        && text[..name.len()].eq_ignore_ascii_case(name)
}

#[inline]
fn ends_name(byte: u8) -> bool {
    matches!(byte, b'\t' | b'\n' | b'\x0C' | b'\r' | b' ' | b'/' | b'>')
}

#[inline]
fn skip(bytes: &[u8], mut at: usize, skipped: impl Fn(u8) -> bool) -> usize {
    while bytes.get(at).is_some_and(|&byte| skipped(byte)) {
        at += 1;
    }
    at
}

/// The offset of the first byte from `at` on that `wanted` marks, or else of the end. Most runs in
/// markup are shorter than one vector, where a call to `memchr` costs more than the search.
#[inline(always)]
pub(crate) fn find(bytes: &[u8], mut at: usize, wanted: impl Fn(u8x16) -> u8x16) -> usize {
    while let Some(&chunk) = bytes[at..].first_chunk() {
        match wanted(u8x16::from_array(chunk)).to_bitmask() {
            0 => at += 16,
            found => return at + found.trailing_zeros() as usize,
        }
    }
    skip(bytes, at, |byte| wanted(u8x16::splat(byte)).to_bitmask() == 0)
}

/// Marks the bytes that are `byte`.
#[inline(always)]
pub(crate) fn is(bytes: u8x16, byte: u8) -> u8x16 {
    bytes.simd_eq(u8x16::splat(byte))
}

/// Marks the bytes from `low` to `high`.
#[inline(always)]
pub(crate) fn within(bytes: u8x16, low: u8, high: u8) -> u8x16 {
    is((bytes - u8x16::splat(low)).max(u8x16::splat(high - low)), high - low)
}

/// Marks whitespace and `>`, which end a value without quotes.
#[inline(always)]
fn ends_value(bytes: u8x16) -> u8x16 {
    within(bytes, b'\t', b'\n') | within(bytes, b'\x0C', b'\r') | is(bytes, b' ') | is(bytes, b'>')
}

/// Where an attribute's name and value are written.
pub(crate) struct AttributeSpan {
    pub name: Range<usize>,
    pub value: Range<usize>,
}

/// The attributes of one tag, repeated names included.
pub(crate) struct Attributes<'a> {
    bytes: &'a [u8],
    at: usize,
    after_slash: bool,
}

/// How a tag ends.
#[derive(Clone, Copy)]
pub(crate) struct Close {
    /// The offset after its `>`.
    pub end: usize,
    pub self_closing: bool,
}

impl<'a> Attributes<'a> {
    /// The attributes of the tag whose name ends at `at`.
    #[inline]
    pub(crate) fn new(bytes: &'a [u8], at: usize) -> Self {
        Self { bytes, at, after_slash: false }
    }

    /// Passes the remaining attributes. A tag that the input cuts short is no tag.
    #[inline]
    pub(crate) fn close(mut self) -> Option<Close> {
        while self.bytes.get(self.at) != Some(&b'>') && self.next().is_some() {}
        let close = Close { end: self.at + 1, self_closing: self.after_slash };
        (self.at < self.bytes.len()).then_some(close)
    }

    #[inline(always)]
    fn value(&mut self, start: usize) -> Range<usize> {
        let bytes = self.bytes;
        let Some(&quote @ (b'"' | b'\'')) = bytes.get(start) else {
            self.at = find(bytes, start, ends_value);
            return start..self.at;
        };
        let end = find(bytes, start + 1, |bytes| is(bytes, quote));
        self.at = bytes.len().min(end + 1);
        start + 1..end
    }
}

impl Iterator for Attributes<'_> {
    type Item = AttributeSpan;

    #[inline(always)]
    fn next(&mut self) -> Option<AttributeSpan> {
        let bytes = self.bytes;
        let start = skip(bytes, self.at, |byte| byte.is_ascii_whitespace() || byte == b'/');
        if bytes.get(start).is_none_or(|&byte| byte == b'>') {
            self.after_slash |= start > self.at && bytes[start - 1] == b'/';
            self.at = start;
            return None;
        }
        let name = start..find(bytes, start + 1, |b| ends_value(b) | is(b, b'/') | is(b, b'='));
        self.at = skip(bytes, name.end, |byte| byte.is_ascii_whitespace());
        let value = match bytes.get(self.at) {
            Some(b'=') => self.value(skip(bytes, self.at + 1, |byte| byte.is_ascii_whitespace())),
            _ => name.end..name.end,
        };
        Some(AttributeSpan { name, value })
    }
}
