//! The text that the XML parser reads: the document, with the text of each entity that is being
//! expanded in front of the rest.

use std::borrow::Cow;
use std::io::{self, BufRead, Cursor, Read};
use std::rc::Rc;

use crate::ReadError;
use crate::limits::XML_BUFFERED_BYTES;

pub(super) struct XmlInput<'a> {
    /// All of the document, or else the latest piece of `stream`. Both are in UTF-8.
    piece: Cow<'a, [u8]>,
    stream: Option<Box<dyn BufRead + 'a>>,
    piece_start: TextPosition,
    /// How much of the piece has been read.
    consumed: usize,
    /// The offset whose line and column can be asked for, and those if its piece is gone.
    mark: usize,
    earlier_mark: TextPosition,
    pub entities: Vec<Cursor<Rc<[u8]>>>,
    /// The offset from which the parser still keeps the text in memory.
    pub kept_from: usize,
    /// Why reading failed. The parser hands on only that it did.
    pub failure: Option<ReadError>,
}

/// A place in the document.
#[derive(Clone, Copy)]
pub(super) struct TextPosition {
    offset: usize,
    pub line: usize,
    pub column: usize,
}

impl<'a> XmlInput<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let start = TextPosition { offset: 0, line: 1, column: 1 };
        Self {
            piece: text.as_bytes().into(),
            stream: None,
            piece_start: start,
            consumed: 0,
            mark: 0,
            earlier_mark: start,
            entities: Vec::new(),
            kept_from: 0,
            failure: None,
        }
    }

    pub(super) fn of_stream(text: impl BufRead + 'a) -> Self {
        Self { stream: Some(Box::new(text)), ..Self::new("") }
    }

    /// How much of the document has been read.
    #[inline]
    pub(super) fn offset(&self) -> usize {
        self.piece_start.offset + self.consumed
    }

    /// Marks the present offset, and gives it.
    #[inline]
    pub(super) fn mark(&mut self) -> usize {
        self.mark = self.offset();
        self.mark
    }

    /// Where the latest mark is. Lines are counted only when a message needs them, or a piece is dropped.
    pub(super) fn marked(&self) -> TextPosition {
        match self.mark.checked_sub(self.piece_start.offset) {
            Some(length) => self.piece_start.after(&self.piece[..length]),
            None => self.earlier_mark,
        }
    }

    #[cold]
    fn fill_slowly(&mut self) -> io::Result<&[u8]> {
        while self.entities.pop_if(|text| text.position() == text.get_ref().len() as u64).is_some()
        {
        }
        if self.entities.is_empty()
            && let Err(error) = self.refill()
        {
            self.failure = Some(error);
            return Err(io::ErrorKind::Other.into());
        }
        match self.entities.last_mut() {
            Some(text) => text.fill_buf(),
            None => Ok(&self.piece[self.consumed..]),
        }
    }

    /// Takes the next piece, if all of this one has been read.
    fn refill(&mut self) -> Result<(), ReadError> {
        XML_BUFFERED_BYTES.check(self.offset() - self.kept_from)?;
        if self.consumed < self.piece.len() || self.stream.is_none() {
            return Ok(());
        }
        self.earlier_mark = self.marked();
        self.piece_start = match self.mark.checked_sub(self.piece_start.offset) {
            Some(length) => self.earlier_mark.after(&self.piece[length..]),
            None => self.piece_start.after(&self.piece),
        };
        let piece = self.piece.to_mut();
        piece.clear();
        self.consumed = 0;
        if let Some(stream) = &mut self.stream {
            piece.extend_from_slice(stream.fill_buf()?);
            stream.consume(piece.len());
        }
        Ok(())
    }
}

impl TextPosition {
    fn after(mut self, mut text: &[u8]) -> Self {
        self.offset += text.len();
        if let Some(last) = memchr::memrchr(b'\n', text) {
            self.line += memchr::memchr_iter(b'\n', text).count();
            (self.column, text) = (1, &text[last + 1..]);
        }
        // Sums of single bytes can be taken in vectors.
        let starts_character = |byte: &u8| u8::from(!matches!(byte, 0x80..0xC0));
        let characters = |chunk: &[u8]| usize::from(chunk.iter().map(starts_character).sum::<u8>());
        self.column += text.chunks(128).map(characters).sum::<usize>();
        self
    }
}

impl BufRead for XmlInput<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let is_within_limit = XML_BUFFERED_BYTES.check(self.offset() - self.kept_from).is_ok();
        if self.entities.is_empty() && self.consumed < self.piece.len() && is_within_limit {
            return Ok(&self.piece[self.consumed..]);
        }
        self.fill_slowly()
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        match self.entities.last_mut() {
            Some(text) => text.consume(count),
            None => self.consumed += count,
        }
    }
}

impl Read for XmlInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(buffer).inspect(|&count| self.consume(count))
    }
}
