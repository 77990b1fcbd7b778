//! The text that the XML parser reads: the document, with the text of each entity that is being
//! expanded in front of the rest.

use std::io::{self, BufRead, Cursor, Read};
use std::rc::Rc;

use crate::ReadError;
use crate::limits::XML_BUFFERED_BYTES;

pub(super) struct XmlInput<'a> {
    /// In UTF-8.
    text: Box<dyn BufRead + 'a>,
    pub entities: Vec<Cursor<Rc<[u8]>>>,
    pub position: TextPosition,
    /// The offset from which the parser still keeps the text in memory.
    pub kept_from: usize,
    /// Why reading failed. The parser hands on only that it did.
    pub failure: Option<ReadError>,
}

/// A place in the document.
#[derive(Clone, Copy)]
pub(super) struct TextPosition {
    pub offset: usize,
    pub line: usize,
    pub column: usize,
}

impl<'a> XmlInput<'a> {
    pub(super) fn new(text: impl BufRead + 'a) -> Self {
        let position = TextPosition { offset: 0, line: 1, column: 1 };
        Self { text: Box::new(text), entities: Vec::new(), position, kept_from: 0, failure: None }
    }
}

impl TextPosition {
    fn pass(&mut self, mut text: &[u8]) {
        self.offset += text.len();
        if let Some(last) = memchr::memrchr(b'\n', text) {
            self.line += memchr::memchr_iter(b'\n', text).count();
            (self.column, text) = (1, &text[last + 1..]);
        }
        let starts_character = |byte: &&u8| !matches!(byte, 0x80..0xC0);
        self.column += text.iter().filter(starts_character).count();
    }
}

impl BufRead for XmlInput<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.entities.pop_if(|text| text.position() == text.get_ref().len() as u64).is_some()
        {
        }
        if let Some(text) = self.entities.last_mut() {
            return text.fill_buf();
        }
        let pending = XML_BUFFERED_BYTES.check(self.position.offset - self.kept_from);
        pending.map_err(ReadError::from).and_then(|()| Ok(self.text.fill_buf()?)).map_err(|error| {
            self.failure = Some(error);
            io::ErrorKind::Other.into()
        })
    }

    fn consume(&mut self, count: usize) {
        if let Some(text) = self.entities.last_mut() {
            text.consume(count);
        } else if count > 0 {
            self.position.pass(&self.text.fill_buf().expect("it has been filled")[..count]);
            self.text.consume(count);
        }
    }
}

impl Read for XmlInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(buffer).inspect(|&count| self.consume(count))
    }
}
