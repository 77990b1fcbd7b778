//! Text that a reader walks, and the way back from its offsets to the document's lines.

use memchr::memchr2_iter;

/// After this many lines the rest go unnumbered, which bounds the memory that they take.
const MOST_MARKS: usize = 4_000_000;
const UNKNOWN: u32 = 0;

/// A value is sought in this many bytes of the document for each of its own. Without a bound, each
/// of many oddly escaped values could be sought to the document's end.
const LONGEST_ESCAPE: usize = "&#x0000;".len();

/// Some text of a document: all of it, one unescaped value, or what it was expanded to.
pub(crate) struct Source<'a> {
    pub text: &'a str,
    lines: Lines,
}

/// The offsets at which the document's line changes, in order. Empty unless lines are wanted.
#[derive(Clone, Default)]
pub(crate) struct Lines(Vec<(u32, u32)>);

impl Lines {
    /// The lines of a whole document.
    pub(crate) fn of(text: &str, wanted: bool) -> Self {
        let mut lines = Self::default();
        if wanted {
            lines.copy(0, 1, text);
        }
        lines
    }

    /// From `offset` on, the text comes from `line`.
    pub(crate) fn mark(&mut self, offset: usize, line: u32) {
        let line = if self.0.len() < MOST_MARKS { line } else { UNKNOWN };
        match self.0.last_mut() {
            Some((_, UNKNOWN)) => {}
            Some(last) if last.0 as usize == offset => last.1 = line,
            Some(last) if last.1 == line => {}
            _ => self.0.push((offset as u32, line)),
        }
    }

    /// At `offset` stands `text`, just as the document has it from `line` on.
    pub(crate) fn copy(&mut self, offset: usize, mut line: u32, text: &str) {
        let bytes = text.as_bytes();
        self.mark(offset, line);
        for at in memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"))
        {
            line += 1;
            // Nothing is found on an empty line, and a mark for each would take much memory.
            if !matches!(bytes.get(at + 1), Some(b'\n' | b'\r')) {
                self.mark(offset + at + 1, line);
            }
        }
    }

    #[inline]
    pub(crate) fn at(&self, offset: usize) -> Option<u32> {
        let after = self.0.partition_point(|&(start, _)| start as usize <= offset);
        Some(self.0.get(after.wrapping_sub(1))?.1).filter(|&line| line != UNKNOWN)
    }
}

impl<'a> Source<'a> {
    pub(crate) fn new(text: &'a str, lines: Lines) -> Self {
        Self { text, lines }
    }

    /// A whole document, with its lines if they are wanted.
    pub(crate) fn whole(text: &'a str, with_lines: bool) -> Self {
        Self::new(text, Lines::of(text, with_lines))
    }

    /// The line of the document that `offset` comes from, if lines are wanted.
    #[inline]
    pub(crate) fn line(&self, offset: usize) -> Option<u32> {
        self.lines.at(offset)
    }

    /// A value that was unescaped from the text at `offset`. Unescaping changes lengths but keeps
    /// each whitespace character, so the two are aligned on those.
    pub(crate) fn part<'v>(&self, offset: usize, value: &'v str) -> Source<'v> {
        let mut lines = Lines::default();
        if let Some(first) = self.line(offset) {
            lines.mark(0, first);
            let rest = self.text.as_bytes().get(offset..).unwrap_or_default();
            let written = &rest[..rest.len().min(value.len() * LONGEST_ESCAPE)];
            let written_ends = (0..written.len()).filter_map(|at| whitespace_end(written, at));
            let spaces = (0..value.len()).filter(|&at| is_whitespace(value.as_bytes(), at));
            for (space, end) in spaces.zip(written_ends) {
                lines.mark(space + 1, self.line(offset + end).unwrap_or(first));
            }
        }
        Source { text: value, lines }
    }
}

fn is_whitespace(bytes: &[u8], at: usize) -> bool {
    bytes[at].is_ascii_whitespace() && !bytes[at..].starts_with(b"\r\n")
}

/// Where the whitespace character at `at` ends, be it written plainly or as a character reference.
fn whitespace_end(bytes: &[u8], at: usize) -> Option<usize> {
    const ESCAPED: [&[u8]; 6] = [b"&#10;", b"&#xa;", b"&#32;", b"&#x20;", b"&#9;", b"&#x9;"];
    if bytes[at] != b'&' {
        return is_whitespace(bytes, at).then_some(at + 1);
    }
    let matches = |escape: &&[u8]| {
        bytes.get(at..at + escape.len()).is_some_and(|text| text.eq_ignore_ascii_case(escape))
    };
    ESCAPED.into_iter().find(matches).map(|escape| at + escape.len())
}
