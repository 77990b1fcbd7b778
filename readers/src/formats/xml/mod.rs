//! XML: XHTML and SVG as browsers read them, and Atom, RSS and the rest under `xml:base`.

mod checked_tags;
mod doctype;
mod element;
mod input;
mod namespaces;
mod parser;
mod prefixes;
mod tag;
mod tolerance;
mod vocabulary;
mod walk;

use std::io::Read;

pub(crate) use element::XmlElement;
use element::require;
use encoding_rs::{Encoding, UTF_8};
pub(crate) use parser::Wanted;
use parser::{LATE_DECLARATION, XmlParser};
use refseal_core::Rules;

use crate::limits::{DOCUMENT_BYTES, Exceeded};
use crate::reading::{Decoding, Source, decode, xml_encoding};
use crate::{Anchors, ReadError, ReadOptions, Reading, Role, ScopeId};

/// How much of a file shows whether it starts with an XML declaration.
pub(crate) const DECLARATION_BYTES: usize = 14;

pub(crate) fn read(bytes: &[u8], options: ReadOptions, out: &mut Reading) -> Result<(), ReadError> {
    read_as("xml", bytes, options, out)
}

pub(crate) fn read_xhtml(
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    read_as("xhtml", bytes, options, out)
}

pub(crate) fn read_svg(
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    read_as("svg", bytes, options, out)
}

/// `reader` is the one that the file's name or type calls for. Its root element may overrule that.
fn read_as(
    reader: &'static str,
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let text = out.begin_text(reader, bytes, options, declared)?;
    out.anchors = options.detail.then(Anchors::default);
    let (source, start) = (Source::whole(&text, options.detail), out.checkpoint());
    // A `<base>` also governs what came before it, so reading starts again once one is known.
    if let Some(base) = walk::walk(XmlParser::new(&text), &source, None, out)? {
        out.rewind(start);
        walk::walk(XmlParser::new(&text), &source, Some(base), out)?;
    }
    Ok(())
}

/// Reads XML that is too large to keep in memory. It has no lines, and no `<base>`, which takes a second pass.
pub(crate) fn read_large(
    content: &mut dyn Read,
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let text = Decoding::of_stream(content, options.charset, declared)?;
    out.begin("xml", Rules::Whatwg);
    (out.detail, out.lossy) = (options.detail, true);
    out.scopes[0].encoding = text.query_encoding();
    let parser = XmlParser::of_stream(text);
    match walk::walk(parser, &Source::whole("", false), None, out)? {
        Some(_) => Err(Exceeded(DOCUMENT_BYTES).into()),
        None => Ok(()),
    }
}

/// Whether a file starts with an XML declaration, in UTF-8 or UTF-16.
pub(crate) fn is_declared(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(DECLARATION_BYTES)];
    if !matches!(start.first(), Some(b'<' | 0 | 0xef | 0xfe | 0xff)) {
        return false;
    }
    let (text, ..) = xml_encoding(start).unwrap_or(UTF_8).decode(start);
    text.strip_prefix("<?xml").is_some_and(|rest| rest.starts_with([' ', '\t', '\r', '\n']))
}

/// Adds the schemas that a document loads to a reading of it as something else.
pub(crate) fn add_schemas(
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let text = decode(bytes, options.charset, declared)?;
    out.lossy |= text.lossy;
    let source = Source::whole(&text.text, options.detail);
    elements(XmlParser::new(&text.text), "", |element| {
        for (attribute, reference, role) in vocabulary::references(&element.namespace, element, out)
        {
            if role == Role::Schema {
                out.push(&reference, ScopeId::DOCUMENT, role, source.line(attribute.at))?;
            }
        }
        Ok(())
    })
}

/// Feeds may have whitespace before their declaration.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    xml_encoding(bytes.trim_ascii_start())
}

/// As [`for_each_element`], for the `wanted` elements of a part of any size, which is never all in memory.
pub(crate) fn stream_elements(
    content: &mut dyn Read,
    wanted: Wanted,
    with_text: &str,
    each: impl FnMut(&XmlElement) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let text = Decoding::of_stream(content, None, xml_encoding)?;
    let mut parser = XmlParser::of_stream(text);
    parser.wanted = wanted;
    elements(parser, with_text, each)
}

fn elements(
    mut parser: XmlParser,
    with_text: &str,
    mut each: impl FnMut(&XmlElement) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    while let Some(element) = parser.next(|element| *element.name == *with_text)? {
        each(&element)?;
    }
    require(!parser.has_late_declaration, LATE_DECLARATION)
}

/// Calls `each` with every element of a part of a container. Those called `with_text` have their text.
pub(crate) fn for_each_element(
    bytes: &[u8],
    with_text: &str,
    mut each: impl FnMut(&XmlElement),
) -> Result<(), ReadError> {
    let text = decode(bytes, None, xml_encoding)?.text;
    elements(XmlParser::new(&text), with_text, |element| {
        each(element);
        Ok(())
    })
}

/// What `take` makes of each element with the local name `name`.
pub(crate) fn find_all<T>(
    bytes: &[u8],
    name: &str,
    take: impl Fn(&XmlElement) -> Option<T>,
) -> Result<Vec<T>, ReadError> {
    let mut found = Vec::new();
    for_each_element(bytes, name, |element| {
        found.extend((*element.name == *name).then(|| take(element)).flatten())
    })?;
    Ok(found)
}
