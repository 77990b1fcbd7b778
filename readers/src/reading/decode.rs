//! Bytes to text: the byte order mark, else the container's word, else the document's, else UTF-8.

use std::borrow::Cow;

use encoding_rs::{DecoderResult, Encoding, REPLACEMENT, UTF_8, UTF_16BE, UTF_16LE};

use crate::ReadError;
use crate::limits::TEXT_BYTES;

/// Stands in decoded text for what could not be decoded, because U+FFFD may be the document's own.
/// Unicode sets this noncharacter aside for such use.
pub(crate) const UNDECODED: char = '\u{FDEF}';

/// A document as text.
pub(crate) struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// The encoding in which a browser writes the queries of this document's URLs.
    pub query_encoding: &'static Encoding,
    /// Whether [`UNDECODED`] stands in `text` for bytes that the encoding does not define.
    pub lossy: bool,
}

/// Decodes a document. `declared` finds the encoding that the document itself names.
pub(crate) fn decode<'a>(
    bytes: &'a [u8],
    charset: Option<&'static Encoding>,
    declared: fn(&[u8]) -> Option<&'static Encoding>,
) -> Result<Decoded<'a>, ReadError> {
    let (encoding, mark) = Encoding::for_bom(bytes)
        .unwrap_or_else(|| (charset.or_else(|| declared(bytes)).unwrap_or(UTF_8), 0));
    if encoding == REPLACEMENT {
        return Err(ReadError::Unsupported("its encoding is one that browsers refuse".into()));
    }
    let bytes = &bytes[mark..];
    let clean = encoding.decode_without_bom_handling_and_without_replacement(bytes);
    let lossy = clean.is_none();
    let text = clean.unwrap_or_else(|| decode_marking_errors(encoding, bytes).into());
    TEXT_BYTES.check(text.len())?;
    Ok(Decoded { text, query_encoding: encoding.output_encoding(), lossy })
}

/// The one-call decoder would hide which U+FFFD are errors, and a reference with an error must get
/// no target. It stops short once the text is past the limit.
fn decode_marking_errors(encoding: &'static Encoding, mut bytes: &[u8]) -> String {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut text = String::with_capacity(bytes.len());
    let mut buffer = " ".repeat(256);
    loop {
        let (result, read, written) =
            decoder.decode_to_str_without_replacement(bytes, &mut buffer, true);
        text.push_str(&buffer[..written]);
        bytes = &bytes[read..];
        match result {
            DecoderResult::InputEmpty => return text,
            _ if TEXT_BYTES.check(text.len()).is_err() => return text,
            DecoderResult::Malformed(..) => text.push(UNDECODED),
            DecoderResult::OutputFull => {}
        }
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
pub(crate) fn xml_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [b'<', 0, b'?', 0, b'x', 0, ..] => Some(UTF_16LE),
        [0, b'<', 0, b'?', 0, b'x', ..] => Some(UTF_16BE),
        _ => declared_encoding(xml_label(bytes)?),
    }
}
