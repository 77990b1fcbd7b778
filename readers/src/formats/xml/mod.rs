//! XML: XHTML and SVG as browsers read them, and Atom, RSS and the rest under `xml:base`.

mod doctype;
mod element;
mod parser;
mod vocabulary;
mod walk;

use std::collections::BTreeSet;

pub(crate) use element::Element;
use parser::Parser;

use crate::reading::{Source, decode, xml_encoding};
use crate::{ReadError, ReadOptions, Reading};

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
    let text = out.begin_text(reader, bytes, options, xml_encoding)?;
    out.anchors = options.detail.then(BTreeSet::new);
    let (source, start) = (Source::whole(&text, options.detail), out.checkpoint());
    // A `<base>` also governs what came before it, so reading starts again once one is known.
    if let Some(base) = walk::walk(&source, None, out)? {
        out.rewind(start);
        walk::walk(&source, Some(base), out)?;
    }
    Ok(())
}

/// Calls `each` with every element of a part of a container. Those called `with_text` have their text.
pub(crate) fn for_each_element(
    bytes: &[u8],
    with_text: &str,
    mut each: impl FnMut(&Element),
) -> Result<(), ReadError> {
    let text = decode(bytes, None, xml_encoding)?.text;
    let mut parser = Parser::new(&text);
    while let Some(element) = parser.next(|element| *element.name == *with_text)? {
        each(&element);
    }
    Ok(())
}

/// What `take` makes of each element with the local name `name`.
pub(crate) fn find_all<T>(
    bytes: &[u8],
    name: &str,
    take: impl Fn(&Element) -> Option<T>,
) -> Result<Vec<T>, ReadError> {
    let mut found = Vec::new();
    for_each_element(bytes, name, |element| {
        found.extend((*element.name == *name).then(|| take(element)).flatten())
    })?;
    Ok(found)
}
