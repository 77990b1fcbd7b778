//! The encoding that an HTML page declares.

use std::borrow::Cow;

use encoding_rs::{Encoding, WINDOWS_1252, X_USER_DEFINED};
use memchr::memchr;

use super::lexer::{self, Attributes, MarkupStart};
use super::unescape;
use crate::reading::{declared_encoding, xml_encoding};

/// A `<meta>` counts within this many bytes, and after them for as long as the head lasts.
const PRESCAN_BYTES: usize = 1024;

const IN_HEAD: [&[u8]; 9] =
    [b"meta", b"link", b"script", b"style", b"title", b"base", b"noscript", b"object", b"template"];

const RAW_TEXT: [&[u8]; 8] =
    [b"script", b"style", b"title", b"textarea", b"xmp", b"iframe", b"noembed", b"noframes"];

/// The first `<meta>` that names a known encoding, else the XML declaration.
pub(crate) fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    from_meta(bytes).or_else(|| xml_encoding(bytes))
}

fn from_meta(bytes: &[u8]) -> Option<&'static Encoding> {
    let is_any = |name: &[u8], set: &[&[u8]]| set.iter().any(|one| one.eq_ignore_ascii_case(name));
    let (mut at, mut in_head) = (0, true);
    while in_head || at < PRESCAN_BYTES {
        at += memchr(b'<', &bytes[at..])?;
        let (span, opens) = match lexer::markup(bytes, at) {
            _ if !in_head && at >= PRESCAN_BYTES => break,
            MarkupStart::Start(name) => (name, true),
            MarkupStart::End(name) => (name, false),
            MarkupStart::Other(end) => {
                at = end;
                continue;
            }
        };
        let name = &bytes[span.clone()];
        if opens
            && name.eq_ignore_ascii_case(b"meta")
            && let Some(encoding) = of_meta(bytes, span.end)
        {
            return Some(if encoding == X_USER_DEFINED { WINDOWS_1252 } else { encoding });
        }
        at = Attributes::new(bytes, span.end).close()?.end;
        in_head &= is_any(name, &IN_HEAD) || opens && is_any(name, &[b"html", b"head"]);
        if opens && is_any(name, &RAW_TEXT) {
            at = lexer::raw_text_end(bytes, at, name);
        }
    }
    None
}

fn of_meta(bytes: &[u8], at: usize) -> Option<&'static Encoding> {
    let value = |name: &[u8]| {
        let mut attributes = Attributes::new(bytes, at);
        let span = attributes.find(|span| bytes[span.name.clone()].eq_ignore_ascii_case(name));
        Some(match String::from_utf8_lossy(&bytes[span?.value]) {
            Cow::Borrowed(written) => unescape::attribute(written, 0..written.len()),
            damaged => damaged,
        })
    };
    if let Some(label) = value(b"charset") {
        return declared_encoding(label.as_bytes());
    }
    value(b"http-equiv").filter(|header| header.eq_ignore_ascii_case("content-type"))?;
    declared_encoding(label_in_content(value(b"content")?.as_bytes())?)
}

/// HTML's "algorithm for extracting a character encoding from a meta element".
fn label_in_content(content: &[u8]) -> Option<&[u8]> {
    let mut keywords =
        content.windows(7).enumerate().filter(|(_, word)| word.eq_ignore_ascii_case(b"charset"));
    let value =
        keywords.find_map(|(at, _)| content[at + 7..].trim_ascii_start().strip_prefix(b"="))?;
    match value.trim_ascii_start() {
        [quote @ (b'"' | b'\''), label @ ..] => Some(&label[..memchr(*quote, label)?]),
        bare => bare.split(|&byte| byte.is_ascii_whitespace() || byte == b';').next(),
    }
}
