//! A PDF's bytes, of which only a window is in memory at a time.

use std::cell::Cell;

use memchr::memmem;

use super::syntax::PdfParser;
use crate::ReadError;
use crate::archive::Span;
use crate::container::Budget;
use crate::container::limits::{BUFFERED_BYTES, PDF_STEPS};

/// Viewers look this far for the header, and count offsets from it.
const HEADER_WITHIN: u64 = 1024;

/// Most objects fit in this.
const FIRST_WINDOW: u64 = 1024;

/// How much is searched at once.
const LARGEST_SEARCH: u64 = 1 << 16;

pub(super) struct PdfSource<'a> {
    pub span: Span<'a>,
    pub budget: &'a Budget,
    /// The work of parsing so far.
    pub steps: Cell<u64>,
}

impl<'a> PdfSource<'a> {
    pub(crate) fn new(file: Span<'a>, budget: &'a Budget) -> Result<Self, ReadError> {
        let start = find(file.part(0..HEADER_WITHIN), b"%PDF-")?;
        let start = start.ok_or_else(|| ReadError::damaged("it is not a PDF"))?;
        Ok(Self { span: file.part(start..u64::MAX), budget, steps: Cell::new(0) })
    }

    /// What `read` makes of the bytes at `offset`, and the offset at which it stopped. It is run again
    /// on a larger window for as long as it meets the window's end.
    pub(crate) fn parse<T>(
        &self,
        offset: u64,
        mut read: impl FnMut(&mut PdfParser) -> Result<T, ReadError>,
    ) -> Result<(T, u64), ReadError> {
        let (rest, steps, mut size) = (self.after(offset), self.steps.get(), FIRST_WINDOW);
        loop {
            let window = rest.part(0..size);
            let buffered = self.budget.buffer(window, Some(window.size()), BUFFERED_BYTES)?;
            let mut parser = PdfParser::at(&buffered.bytes, 0, &self.steps);
            let result = read(&mut parser);
            if !parser.has_met_the_end() || window.size() == rest.size() {
                return Ok((result?, offset + window.size() - parser.rest.len() as u64));
            }
            self.steps.set(steps);
            size *= 4;
        }
    }

    /// Counts work other than the parser's.
    pub(crate) fn spend(&self, steps: u64) -> Result<(), ReadError> {
        self.steps.update(|spent| spent + steps);
        Ok(PDF_STEPS.check(self.steps.get())?)
    }

    pub(crate) fn after(&self, offset: u64) -> Span<'a> {
        self.span.part(offset..u64::MAX)
    }

    /// The offset of the last `keyword`, unless an object follows. A later update that has lost its
    /// end must not pass for the earlier document.
    pub(crate) fn closing(&self, keyword: &[u8]) -> Result<Option<u64>, ReadError> {
        let Some(at) = find_last(self.span, keyword)? else { return Ok(None) };
        Ok(find(self.after(at), b" obj")?.is_none().then_some(at))
    }
}

/// The offset in `span` of the first `text`.
pub(super) fn find(span: Span, text: &[u8]) -> Result<Option<u64>, ReadError> {
    let (mut start, mut size) = (0, FIRST_WINDOW);
    while start < span.size() {
        let window = span.bytes_in(start..start + size + text.len() as u64)?;
        if let Some(at) = memmem::find(&window, text) {
            return Ok(Some(start + at as u64));
        }
        (start, size) = (start + size, LARGEST_SEARCH.min(size * 2));
    }
    Ok(None)
}

fn find_last(span: Span, text: &[u8]) -> Result<Option<u64>, ReadError> {
    for start in (0..span.size().div_ceil(LARGEST_SEARCH)).rev().map(|n| n * LARGEST_SEARCH) {
        let window = span.bytes_in(start..start + LARGEST_SEARCH + text.len() as u64)?;
        if let Some(at) = memmem::find_iter(&window, text).last() {
            return Ok(Some(start + at as u64));
        }
    }
    Ok(None)
}
