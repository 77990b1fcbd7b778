//! The `Name: value` header that MIME, HTTP and WARC share. Captures and old messages break the
//! grammar of each, so a line that is no field is passed over, as browsers do. The header is split
//! here since mail-parser needs the whole message in memory, and httparse refuses folded lines.

use std::io::{BufRead, Read};

use encoding_rs::Encoding;
use mail_parser::ContentType;
use mail_parser::parsers::MessageStream;

use super::limits::HEADER_BYTES;
use crate::ReadError;

pub(crate) struct MessageHeader {
    /// The header as it stands, with the empty line that ends it.
    pub bytes: Vec<u8>,
    /// Whether that line was there.
    pub is_whole: bool,
}

impl MessageHeader {
    /// Reads up to and including the first empty line.
    pub(crate) fn read(input: &mut dyn BufRead) -> Result<Self, ReadError> {
        let (mut input, mut bytes) = (input.take(HEADER_BYTES.most + 1), Vec::new());
        loop {
            let start = bytes.len();
            input.read_until(b'\n', &mut bytes)?;
            HEADER_BYTES.check(bytes.len())?;
            if let line @ (b"" | b"\n" | b"\r\n") = &bytes[start..] {
                return Ok(Self { is_whole: !line.is_empty(), bytes });
            }
        }
    }

    /// Each line with its folds and its last line break.
    pub(crate) fn fields(&self) -> impl Iterator<Item = &[u8]> {
        let bytes = &*self.bytes;
        let is_fold = |end: usize| matches!(bytes.get(end), Some(b' ' | b'\t'));
        let ends =
            memchr::memchr_iter(b'\n', bytes).map(|at| at + 1).filter(move |&end| !is_fold(end));
        ends.chain([bytes.len()])
            .scan(0, |start, end| Some(&bytes[std::mem::replace(start, end)..end]))
    }

    /// The value of each field called `name`, with its folds and its last line break.
    pub(crate) fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a [u8]> {
        self.fields().filter_map(move |field| {
            let (found, rest) = field.split_at_checked(name.len())?;
            rest.trim_ascii_start()
                .strip_prefix(b":")
                .filter(|_| found.eq_ignore_ascii_case(name.as_bytes()))
        })
    }

    /// The first value of `name` as [`text`], unless it is empty.
    pub(crate) fn get(&self, name: &str) -> Option<String> {
        self.all(name).next().map(text).filter(|value| !value.is_empty())
    }

    /// The last value of a field that has parameters.
    pub(crate) fn structured(&self, name: &str) -> Structured {
        let line = [self.all(name).last().unwrap_or_default().trim_ascii(), b"\n"].concat();
        let value = MessageStream::new(&line).parse_content_type();
        Structured(value.into_owned().into_content_type())
    }
}

/// A value that is a URL or a token, with nothing left of its folds (RFC 2557 §4.4.2).
pub(crate) fn text(value: &[u8]) -> String {
    value
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .flat_map(escape_undecodable)
        .collect()
}

/// A URL as text. Bytes that are not UTF-8 are percent-encoded, as browsers send them: a decoder
/// would replace them, and so change the target.
pub(crate) fn escape_undecodable(url: &[u8]) -> impl Iterator<Item = &str> {
    let encode = |bytes| percent_encoding::percent_encode(bytes, percent_encoding::CONTROLS);
    url.utf8_chunks()
        .flat_map(move |chunk| [chunk.valid()].into_iter().chain(encode(chunk.invalid())))
}

/// The path of an absolute URL.
pub(crate) fn path_in(url: &str) -> &str {
    refseal_core::Components::split(url).path
}

/// `text` without the angle brackets or quotes around it.
pub(crate) fn unwrapped(text: &str) -> &str {
    let inside = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    [('<', '>'), ('"', '"')].into_iter().find_map(inside).unwrap_or(text).trim()
}

/// A `Content-Type` or `Content-Disposition`, which may be absent.
pub(crate) struct Structured(Option<ContentType<'static>>);

impl Structured {
    /// `type/subtype` in lower case, or nothing.
    pub(crate) fn essence(&self) -> String {
        let essence = |value: &ContentType| Some(format!("{}/{}", value.ctype(), value.subtype()?));
        self.0.as_ref().and_then(essence).unwrap_or_default().to_ascii_lowercase()
    }

    pub(crate) fn parameter(&self, name: &str) -> Option<&str> {
        self.0.as_ref()?.attribute(name)
    }

    pub(crate) fn charset(&self) -> Option<&'static Encoding> {
        Encoding::for_label(self.parameter("charset")?.as_bytes())
    }
}
