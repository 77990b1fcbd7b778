//! Bytes to text: the byte order mark, else the container's word, else the document's, else UTF-8.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::ops::Range;

use encoding_rs::{Decoder, DecoderResult, Encoding, REPLACEMENT, UTF_8, UTF_16BE, UTF_16LE};

use crate::ReadError;
use crate::limits::TEXT_BYTES;

/// Stands in decoded text for what could not be decoded, because U+FFFD may be the document's own.
/// Unicode sets this noncharacter aside for such use.
pub(crate) const UNDECODED: char = '\u{FDEF}';

/// How much of a stream is searched for its encoding, and is decoded at a time.
const PIECE_BYTES: usize = 64 << 10;

/// Finds the encoding that a document itself names.
type Declared = fn(&[u8]) -> Option<&'static Encoding>;

/// A document as text.
pub(crate) struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// The encoding that it was in.
    pub encoding: &'static Encoding,
    /// Whether [`UNDECODED`] stands in `text` for bytes that the encoding does not define.
    pub lossy: bool,
}

/// Decodes a document.
pub(crate) fn decode<'a>(
    bytes: &'a [u8],
    charset: Option<&'static Encoding>,
    declared: Declared,
) -> Result<Decoded<'a>, ReadError> {
    let (encoding, mark) = choose(bytes, charset, declared)?;
    let bytes = &bytes[mark..];
    let clean = encoding.decode_without_bom_handling_and_without_replacement(bytes);
    let lossy = clean.is_none();
    let text = clean.map_or_else(|| Decoding::new(encoding, bytes).all().map(Cow::from), Ok)?;
    TEXT_BYTES.check(text.len())?;
    Ok(Decoded { text, encoding, lossy })
}

/// The encoding of a document that begins with `start`, and the length of its byte order mark.
fn choose(
    start: &[u8],
    charset: Option<&'static Encoding>,
    declared: Declared,
) -> Result<(&'static Encoding, usize), ReadError> {
    let (encoding, mark) = Encoding::for_bom(start)
        .unwrap_or_else(|| (charset.or_else(|| declared(start)).unwrap_or(UTF_8), 0));
    if encoding == REPLACEMENT {
        return Err(ReadError::Unsupported("its encoding is one that browsers refuse".into()));
    }
    Ok((encoding, mark))
}

/// Yields a document in UTF-8, with [`UNDECODED`] for each error. The one-call decoder would hide
/// which U+FFFD are errors, and a reference with an error must get no target.
pub(crate) struct Decoding<'a> {
    bytes: Box<dyn BufRead + 'a>,
    decoder: Decoder,
    buffer: Vec<u8>,
    unread: Range<usize>,
    has_ended: bool,
}

impl<'a> Decoding<'a> {
    fn new(encoding: &'static Encoding, bytes: impl BufRead + 'a) -> Self {
        Self {
            bytes: Box::new(bytes),
            decoder: encoding.new_decoder_without_bom_handling(),
            buffer: vec![0; PIECE_BYTES + UNDECODED.len_utf8()],
            unread: 0..0,
            has_ended: false,
        }
    }

    /// Begins to decode a document that is not all in memory.
    pub(crate) fn of_stream(
        content: &'a mut dyn Read,
        charset: Option<&'static Encoding>,
        declared: Declared,
    ) -> Result<Self, ReadError> {
        let mut start = Cursor::new(Vec::new());
        content.take(PIECE_BYTES as u64).read_to_end(start.get_mut())?;
        let (encoding, mark) = choose(start.get_ref(), charset, declared)?;
        start.consume(mark);
        Ok(Self::new(encoding, start.chain(BufReader::with_capacity(PIECE_BYTES, content))))
    }

    /// The encoding in which a browser writes the queries of this document's URLs.
    pub(crate) fn query_encoding(&self) -> &'static Encoding {
        self.decoder.encoding().output_encoding()
    }

    fn all(self) -> Result<String, ReadError> {
        let mut text = Vec::new();
        self.take(TEXT_BYTES.most + 1).read_to_end(&mut text)?;
        TEXT_BYTES.check(text.len())?;
        Ok(String::from_utf8(text).expect("a decoder writes UTF-8"))
    }
}

impl BufRead for Decoding<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.unread.is_empty() && !self.has_ended {
            let (bytes, room) = (self.bytes.fill_buf()?, &mut self.buffer[..PIECE_BYTES]);
            let is_last = bytes.is_empty();
            let (result, read, mut written) =
                self.decoder.decode_to_utf8_without_replacement(bytes, room, is_last);
            self.bytes.consume(read);
            if let DecoderResult::Malformed(..) = result {
                written += UNDECODED.encode_utf8(&mut self.buffer[written..]).len();
            }
            self.has_ended = is_last && result == DecoderResult::InputEmpty;
            self.unread = 0..written;
        }
        Ok(&self.buffer[self.unread.clone()])
    }

    fn consume(&mut self, count: usize) {
        self.unread.start += count;
    }
}

impl Read for Decoding<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(buffer).inspect(|&count| self.consume(count))
    }
}

/// The encoding that a label inside a document means. A label that could be read as ASCII is
/// wrong about UTF-16, and HTML and CSS then take UTF-8.
pub(crate) fn declared_encoding(label: &[u8]) -> Option<&'static Encoding> {
    let encoding = Encoding::for_label(label)?;
    Some(if encoding == UTF_16LE || encoding == UTF_16BE { UTF_8 } else { encoding })
}

/// The label in the XML declaration that `bytes` start with, as HTML's "get an XML encoding" finds it.
fn xml_label(bytes: &[u8]) -> Option<&[u8]> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let after = memchr::memmem::find(declaration, b"encoding")? + "encoding".len();
    let value = declaration[after..].trim_ascii_start().strip_prefix(b"=")?.trim_ascii_start();
    let (quote, label) = value.split_first().filter(|(quote, _)| matches!(quote, b'"' | b'\''))?;
    Some(&label[..memchr::memchr(*quote, label)?])
}

/// The encoding that an XML declaration names, or that its own first bytes are in.
pub fn xml_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [b'<', 0, b'?', 0, b'x', 0, ..] => Some(UTF_16LE),
        [0, b'<', 0, b'?', 0, b'x', ..] => Some(UTF_16BE),
        _ => declared_encoding(xml_label(bytes)?),
    }
}
