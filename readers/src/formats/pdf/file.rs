//! A PDF's objects, loaded when they are asked for.

use std::cell::Cell;
use std::collections::HashMap;

use lopdf::{DecompressError, Dictionary, Object, Stream};

use super::syntax::{Parser, damaged};
use crate::ReadError;
use crate::container::limits::{CODINGS, PDF_DEPTH, PDF_OBJECTS, PDF_STREAM_BYTES};
use crate::container::{Budget, Held};
use crate::limits::Exceeded;

/// Viewers look this far for the header, and count offsets from it.
const HEADER_WITHIN: usize = 1024;

/// Where an object is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    Free,
    /// At this offset of the file.
    At(u64),
    /// In the object stream of this number.
    Within(u32),
}

pub(super) fn damaged_table() -> ReadError {
    ReadError::damaged("its cross-references are damaged")
}

pub(super) struct File<'a> {
    pub bytes: &'a [u8],
    pub steps: Cell<u64>,
    pub table: HashMap<u32, Entry>,
    budget: &'a Budget,
    /// The decoded object streams, and where in its stream each of their objects is.
    streams: HashMap<u32, Held<'a>>,
    packed: HashMap<u32, u64>,
    /// A stream's length may be an object in another stream, and so on.
    loading: u32,
}

impl<'a> File<'a> {
    /// It has no objects until its cross-references are read.
    pub(crate) fn new(bytes: &'a [u8], budget: &'a Budget) -> Result<Self, ReadError> {
        let start = memchr::memmem::find(&bytes[..bytes.len().min(HEADER_WITHIN)], b"%PDF-");
        let bytes = &bytes[start.ok_or_else(|| ReadError::damaged("it is not a PDF"))?..];
        let (steps, table, streams, packed) = Default::default();
        Ok(Self { bytes, steps, table, budget, streams, packed, loading: 0 })
    }

    pub(crate) fn has(&self, id: u32) -> bool {
        self.table.contains_key(&id)
    }

    /// The value of `key`, with references followed. It is null if there is none.
    pub(crate) fn get(&mut self, dictionary: &Dictionary, key: &[u8]) -> Result<Object, ReadError> {
        let mut value = dictionary.get(key).cloned().unwrap_or(Object::Null);
        for hops in 0.. {
            let Object::Reference((id, _)) = value else { break };
            PDF_DEPTH.check(hops).map_err(|_| damaged())?;
            value = self.load(id)?;
        }
        Ok(value)
    }

    /// Object `id`, or only the dictionary if it is a stream. An undefined one is null (§7.3.10).
    pub(crate) fn load(&mut self, id: u32) -> Result<Object, ReadError> {
        match self.table.get(&id).copied() {
            None | Some(Entry::Free) => Ok(Object::Null),
            Some(Entry::At(offset)) => self.object_at(offset, Some(id)).map(|(object, _)| object),
            Some(Entry::Within(stream)) => {
                if !self.streams.contains_key(&stream) {
                    self.unpack(stream)?;
                }
                let offset = *self.packed.get(&id).ok_or_else(damaged)?;
                Parser::at(&self.streams[&stream].bytes, offset, &self.steps).object()
            }
        }
    }

    /// The object at `offset`, and the offset of its end.
    fn object_at(&self, offset: u64, id: Option<u32>) -> Result<(Object, u64), ReadError> {
        let mut parser = Parser::at(self.bytes, offset, &self.steps);
        let found = parser.object_header()?;
        if found.is_none_or(|found| id.is_some_and(|id| u64::from(id) != found)) {
            return Err(damaged_table());
        }
        let object = if parser.eat(b"endobj")? { Object::Null } else { parser.object()? };
        Ok((object, (self.bytes.len() - parser.rest.len()) as u64))
    }

    /// The dictionary and the decoded content of the stream at `offset`.
    pub(crate) fn stream_at(
        &mut self,
        offset: u64,
        id: Option<u32>,
    ) -> Result<(Dictionary, Vec<u8>), ReadError> {
        let (Object::Dictionary(dictionary), end) = self.object_at(offset, id)? else {
            return Err(damaged());
        };
        let length = self.get(&dictionary, b"Length")?.as_i64().ok();
        let mut coding = Dictionary::new();
        for key in ["Filter", "DecodeParms"] {
            let value = self.get(&dictionary, key.as_bytes())?;
            CODINGS.check(value.as_array().map_or(0, Vec::len))?;
            if !value.is_null() {
                coding.set(key, value);
            }
        }
        let mut parser = Parser::at(self.bytes, end, &self.steps);
        let length = length.and_then(|length| usize::try_from(length).ok());
        let (true, Some(length)) = (parser.eat(b"stream")?, length) else { return Err(damaged()) };
        parser.take(if parser.rest.starts_with(b"\r\n") { 2 } else { 1 })?;
        PDF_STREAM_BYTES.check(length)?;
        let layers = coding.get(b"Filter").and_then(Object::as_array).map_or(1, Vec::len);
        let stream = Stream::new(coding, parser.take(length)?.to_vec());
        let content = stream.get_plain_content_with_limit(PDF_STREAM_BYTES.most as usize);
        let content = content.map_err(|error| match error {
            lopdf::Error::Decompress(DecompressError::MemoryLimitExceeded { .. }) => {
                Exceeded(PDF_STREAM_BYTES).into()
            }
            _ => ReadError::damaged("a stream in it cannot be decoded"),
        })?;
        // What one filter hands the next cannot be seen, so it counts as the most that it can be.
        let unseen = length.saturating_mul(1032).min(PDF_STREAM_BYTES.most as usize);
        self.budget.spend(content.len() + layers.saturating_sub(1) * unseen)?;
        Ok((dictionary, content))
    }

    /// Decodes object stream `id` (§7.5.7), and notes where those of its objects lie that no later
    /// update has replaced.
    fn unpack(&mut self, id: u32) -> Result<(), ReadError> {
        let Some(&Entry::At(offset)) = self.table.get(&id) else { return Err(damaged()) };
        self.loading += 1;
        PDF_DEPTH.check(self.loading).map_err(|_| damaged())?;
        let (dictionary, content) = self.stream_at(offset, Some(id))?;
        let mut number = |key: &[u8]| -> Result<u64, ReadError> {
            let number = self.get(&dictionary, key)?.as_i64().ok();
            number.and_then(|number| number.try_into().ok()).ok_or_else(damaged)
        };
        let (count, first) = (number(b"N")?, number(b"First")?);
        self.loading -= 1;
        PDF_OBJECTS.check(count)?;
        let mut index = Parser::at(&content, 0, &self.steps);
        for _ in 0..count {
            let (object, offset) = index.number()?.zip(index.number()?).ok_or_else(damaged)?;
            if let Ok(object) = u32::try_from(object)
                && self.table.get(&object) == Some(&Entry::Within(id))
            {
                self.packed.insert(object, first.saturating_add(offset));
            }
        }
        if !self.streams.contains_key(&id) {
            self.streams.insert(id, self.budget.keep(content)?);
        }
        Ok(())
    }
}
