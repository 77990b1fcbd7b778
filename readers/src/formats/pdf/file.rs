//! A PDF's objects, loaded when they are asked for.

use foldhash::HashMap;

use super::cipher::{Cipher, Ciphers};
use super::object::{Dictionary, Object, ObjectId};
use super::source::{PdfSource, find};
use super::stream::Stream;
use super::syntax::{PdfParser, damaged};
use crate::ReadError;
use crate::archive::Span;
use crate::container::Buffered;
use crate::container::limits::{CODINGS, PDF_DEPTH, PDF_OBJECTS};

const BYTES_SEARCHED_PER_STEP: u64 = 16;

/// Where an object is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum XrefEntry {
    Free,
    /// At this offset of the file.
    At(u64),
    /// In the object stream of this number.
    Within(u32),
}

pub(super) fn damaged_table() -> ReadError {
    ReadError::damaged("its cross-references are damaged")
}

pub(super) struct PdfFile<'a> {
    pub source: &'a PdfSource<'a>,
    pub table: HashMap<u32, XrefEntry>,
    pub ciphers: Ciphers,
    /// The decoded object streams, and where in its stream each of their objects is.
    streams: HashMap<u32, Buffered<'a>>,
    packed: HashMap<u32, u64>,
    /// A stream's length may be an object in another stream, and so on.
    loading: u32,
}

impl<'a> PdfFile<'a> {
    /// It has no objects until its table is filled.
    pub(crate) fn new(source: &'a PdfSource<'a>) -> Self {
        let (table, ciphers, streams, packed) = Default::default();
        Self { source, table, ciphers, streams, packed, loading: 0 }
    }

    /// The value of `key`, with references followed. It is null if there is none.
    pub(crate) fn get(&mut self, dictionary: &Dictionary, key: &[u8]) -> Result<Object, ReadError> {
        self.follow(dictionary.get(key).clone())
    }

    pub(crate) fn follow(&mut self, mut value: Object) -> Result<Object, ReadError> {
        for hops in 0.. {
            let Object::Reference(id) = value else { break };
            PDF_DEPTH.check(hops).map_err(|_| damaged())?;
            value = self.load(id)?;
        }
        Ok(value)
    }

    /// The bytes of `value`, decrypted, if it is a string.
    pub(crate) fn string(&self, value: Object) -> Result<Option<Vec<u8>>, ReadError> {
        Ok(match value {
            Object::String(stored, Some(owner)) => {
                Some(self.ciphers.strings.for_object(owner).decrypt(&stored)?)
            }
            Object::String(bytes, None) => Some(bytes),
            _ => None,
        })
    }

    pub(crate) fn string_of(
        &mut self,
        dictionary: &Dictionary,
        key: &[u8],
    ) -> Result<Option<Vec<u8>>, ReadError> {
        self.get(dictionary, key).and_then(|value| self.string(value))
    }

    /// The names that a file specification gives its file (§7.11.3), the preferred one first.
    pub(crate) fn names_in(
        &mut self,
        specification: &Dictionary,
    ) -> Result<Vec<Vec<u8>>, ReadError> {
        let keys = [&b"UF"[..], b"F", b"Unix", b"Mac", b"DOS"];
        keys.iter().filter_map(|key| self.string_of(specification, key).transpose()).collect()
    }

    /// Object `id`, or only the dictionary if it is a stream. An undefined one is null (§7.3.10).
    pub(crate) fn load(&mut self, id: u32) -> Result<Object, ReadError> {
        match self.table.get(&id).copied() {
            None | Some(XrefEntry::Free) => Ok(Object::Null),
            Some(XrefEntry::At(offset)) => Ok(self.object_at(offset, Some(id))?.0),
            Some(XrefEntry::Within(stream)) => {
                if !self.streams.contains_key(&stream) {
                    self.unpack(stream)?;
                }
                let offset = *self.packed.get(&id).ok_or_else(damaged)?;
                PdfParser::at(&self.streams[&stream].bytes, offset, &self.source.steps).object()
            }
        }
    }

    /// The object at `offset`, its own numbers, and the offset of its end.
    pub(crate) fn object_at(
        &self,
        offset: u64,
        id: Option<u32>,
    ) -> Result<(Object, ObjectId, u64), ReadError> {
        let ((object, owner), end) = self.source.parse(offset, |parser| {
            let found = parser.object_header()?;
            if found.is_none_or(|(found, _)| id.is_some_and(|id| u64::from(id) != found)) {
                return Err(damaged_table());
            }
            let object = if parser.eat(b"endobj")? { Object::Null } else { parser.object()? };
            Ok((object, parser.owner.unwrap_or_default()))
        })?;
        Ok((object, owner, end))
    }

    /// The stream at `offset`, and its dictionary.
    pub(crate) fn stream_at(
        &mut self,
        offset: u64,
        id: Option<u32>,
    ) -> Result<(Dictionary, Stream<'a>), ReadError> {
        let (Object::Dictionary(dictionary), owner, end) = self.object_at(offset, id)? else {
            return Err(damaged());
        };
        let length = self.get(&dictionary, b"Length")?.whole_number();
        let mut filters = self.filters(&dictionary)?;
        let (stored, _) = self.data_after(end, length)?.ok_or_else(damaged)?;
        // §7.4.10: a stream may name its own cipher, and by default that is none.
        let cipher = match filters.first() {
            Some((name, _)) if name == b"Crypt" => {
                let (_, parameters) = filters.remove(0);
                self.ciphers.named.get(parameters.get(b"Name").name()).unwrap_or(&Cipher::None)
            }
            _ if dictionary.get(b"Type").name() == b"EmbeddedFile" => &self.ciphers.attachments,
            _ => &self.ciphers.streams,
        };
        Ok((dictionary, Stream { stored, cipher: cipher.for_object(owner), filters }))
    }

    /// The name and the parameters of each filter of a stream.
    fn filters(&mut self, stream: &Dictionary) -> Result<Vec<(Vec<u8>, Dictionary)>, ReadError> {
        let (names, parameters) = (self.get(stream, b"Filter")?, self.get(stream, b"DecodeParms")?);
        let names = match names {
            Object::Array(names) => names,
            Object::Name(_) => vec![names],
            _ => Vec::new(),
        };
        CODINGS.check(names.len())?;
        let parameters = match parameters {
            Object::Array(each) => each,
            shared => vec![shared; names.len()],
        };
        let parameters = parameters.into_iter().chain(std::iter::repeat(Object::Null));
        let filter = |(name, parameters): (Object, Object)| {
            (name.name().to_vec(), parameters.into_dictionary())
        };
        Ok(names.into_iter().zip(parameters).map(filter).collect())
    }

    /// The data of a stream and the offset of its end, if one follows the dictionary that ends at `end`.
    pub(crate) fn data_after(
        &self,
        end: u64,
        length: Option<u64>,
    ) -> Result<Option<(Span<'a>, u64)>, ReadError> {
        let (is_stream, start) = self.source.parse(end, |parser| {
            let is_stream = parser.eat(b"stream")?;
            parser.take(if parser.rest.starts_with(b"\r\n") { 2 } else { 1 }).map(|_| is_stream)
        })?;
        let (rest, mut length) = (self.source.after(start), length.filter(|_| is_stream));
        let is_right = |length: u64| {
            let after = rest.part(length..u64::MAX).bytes_in(0..32);
            after.map(|after| after.trim_ascii_start().starts_with(b"endstream"))
        };
        // Viewers end a stream at its keyword if its `Length` is wrong.
        if is_stream && !length.map_or(Ok(false), is_right)? {
            let found = find(rest, b"endstream")?;
            self.source.spend(found.unwrap_or(rest.size()) / BYTES_SEARCHED_PER_STEP)?;
            let Some(at) = found else { return Ok(None) };
            length = Some(match rest.bytes_in(at.saturating_sub(2)..at)?[..] {
                [b'\r', b'\n'] => at - 2,
                [.., b'\r' | b'\n'] => at - 1,
                _ => at,
            });
        }
        Ok(length.map(|length| (rest.part(0..length), start + length)))
    }

    /// The content of object stream `id` (§7.5.7). `each` gets the number and offset of each object.
    pub(crate) fn index_of(
        &mut self,
        id: u32,
        mut each: impl FnMut(&mut Self, u32, u64),
    ) -> Result<Vec<u8>, ReadError> {
        let Some(&XrefEntry::At(offset)) = self.table.get(&id) else { return Err(damaged()) };
        let (source, (dictionary, stream)) = (self.source, self.stream_at(offset, Some(id))?);
        let mut number =
            |key: &[u8]| self.get(&dictionary, key)?.whole_number().ok_or_else(damaged);
        let (count, first) = (number(b"N")?, number(b"First")?);
        PDF_OBJECTS.check(count)?;
        let content = stream.content(source.budget)?;
        let mut index = PdfParser::at(&content, 0, &source.steps);
        for _ in 0..count {
            let (object, offset) = index.number()?.zip(index.number()?).ok_or_else(damaged)?;
            if let Ok(object) = u32::try_from(object) {
                each(self, object, first.saturating_add(offset));
            }
        }
        Ok(content)
    }

    /// Keeps object stream `id`, and notes where those of its objects lie that no later update has replaced.
    fn unpack(&mut self, id: u32) -> Result<(), ReadError> {
        PDF_DEPTH.check(self.loading + 1).map_err(|_| damaged())?;
        self.loading += 1;
        let content = self.index_of(id, |file, object, offset| {
            if file.table.get(&object) == Some(&XrefEntry::Within(id)) {
                file.packed.insert(object, offset);
            }
        });
        self.loading -= 1;
        self.streams.insert(id, self.source.budget.keep(content?)?);
        Ok(())
    }
}
