//! What parsing some Markdown will take, counted before the parser is given it.

use pulldown_cmark::Options;

use crate::limits::{Exceeded, MARKDOWN_CELLS, MARKDOWN_DEFINITION_BYTES, MARKDOWN_STEPS};

/// pulldown-cmark stops resolving reference links, without a word, once they have expanded to the
/// length of its input, or to this if that is more.
pub(super) const LEAST_ALLOWANCE: usize = 100_000;

/// What one dialect has taken for all the Markdown of a document.
#[derive(Default)]
pub(super) struct Work {
    steps: u64,
    cells: usize,
    /// The bytes that links took from definitions.
    pub expanded: usize,
}

impl Work {
    pub(super) fn admit(&mut self, text: &str, options: Options) -> Result<(), Exceeded> {
        self.steps += container_steps(text, options.contains(Options::ENABLE_FOOTNOTES));
        MARKDOWN_STEPS.check(self.steps)?;
        self.cells += if options.contains(Options::ENABLE_TABLES) { table_cells(text) } else { 0 };
        MARKDOWN_CELLS.check(self.cells)
    }

    /// Whether any text so far may have a table.
    pub(super) fn has_table(&self) -> bool {
        self.cells > 0
    }

    /// A last line of spaces means nothing, but raises what the parser lets reference links expand to.
    pub(super) fn widen_allowance(
        &self,
        text: &mut String,
        allowance: usize,
    ) -> Result<(), Exceeded> {
        MARKDOWN_DEFINITION_BYTES.check(self.expanded + allowance + 1)?;
        let wanted =
            (allowance * 8).min(MARKDOWN_DEFINITION_BYTES.most as usize).max(LEAST_ALLOWANCE);
        let padding = " ".repeat(wanted);
        text.reserve_exact(wanted + 1);
        text.extend(["\n", &padding]);
        Ok(())
    }
}

/// How many of its characters may each become a node.
pub(super) fn marks(text: &str) -> usize {
    text.bytes().filter(|&byte| is_mark(byte)).count()
}

fn is_mark(byte: u8) -> bool {
    matches!(byte, 0 | b'\n' | b'\r' | b'*' | b'_' | b'`' | b'[' | b']' | b'<' | b'>')
        | matches!(byte, b'&' | b'\\' | b'-' | b'+' | b'.' | b')' | b'"')
}

/// For each line, how many lists and quotes may be open. A line that opens one gives a column to each
/// that is around it. Counting ends where none is open: at an unindented line after a blank one.
fn container_steps(text: &str, has_footnotes: bool) -> u64 {
    let (mut open, mut after_blank) = (0, false);
    let has_footnotes = has_footnotes && memchr::memmem::find(text.as_bytes(), b"[^").is_some();
    let steps = lines(text).map(|line| {
        if after_blank && line.starts_with(|c| c > ' ') {
            open = 0;
        }
        after_blank = line.bytes().all(|byte| matches!(byte, b' ' | b'\t'));
        // More may open after the label of a footnote.
        open = open.max(if has_footnotes && line.contains("[^") {
            line.split("]:").map(|start| columns_to_last_marker(start.as_bytes())).sum()
        } else {
            columns_to_last_marker(line.as_bytes())
        });
        open
    });
    steps.sum()
}

/// As [`str::lines`] for a normalized text, and faster.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let last = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain(last);
    ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end + 1)..end]))
}

/// The width of a line up to the last of the list and quote markers that it may start with.
fn columns_to_last_marker(line: &[u8]) -> u64 {
    let (mut columns, mut marked) = (0, 0);
    for (at, byte) in line.iter().enumerate() {
        columns += if *byte == b'\t' { 4 } else { 1 };
        match (byte, line.get(at + 1)) {
            (b' ' | b'\t' | b'0'..=b'9', _) => {}
            (b'>', _) => marked = columns,
            (b'-' | b'+' | b'*' | b'.' | b')', next) if next.is_none_or(|&next| next <= b' ') => {
                marked = columns;
            }
            _ => break,
        }
    }
    marked
}

/// Whether this may be the line under the head of a table.
pub(super) fn is_table_rule(line: &str) -> bool {
    line.bytes().all(|byte| b"|-:> \t\n".contains(&byte))
        && line.contains('|')
        && line.contains('-')
}

/// The parser fills each short row up to the width of its table.
fn table_cells(text: &str) -> usize {
    if memchr::memchr(b'|', text.as_bytes()).is_none() {
        return 0;
    }
    let mut width = 0;
    let rows = lines(text).map(|line| {
        if line.bytes().all(|byte| matches!(byte, b' ' | b'\t')) {
            width = 0;
        } else if is_table_rule(line) {
            width = width.max(line.split('|').filter(|cell| cell.contains('-')).count());
        }
        width
    });
    rows.fold(0, usize::saturating_add).min(u32::MAX as usize / 2)
}
