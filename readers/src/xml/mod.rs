//! XML: XHTML and SVG as browsers read them, and Atom, RSS and the rest under `xml:base`.

mod doctype;
mod expand;
mod measure;
mod pieces;
mod text;
mod vocabulary;
mod walk;

use std::collections::BTreeSet;

use refseal_core::Rules;
use roxmltree::Node;
pub use text::XmlText;

use super::html::{Kind, Page};
use super::source::{Lines, Source};
use super::{Format, ReadError, ReadOptions, Reading, ScopeId};

const XHTML: &str = "http://www.w3.org/1999/xhtml";
const SVG: &str = "http://www.w3.org/2000/svg";
const MATHML: &str = "http://www.w3.org/1998/Math/MathML";

/// Reads an XML file. An XHTML or SVG root element says what it is, and otherwise `format` does.
pub(super) fn read(
    format: Format,
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let xml = XmlText::new(bytes, options.charset)?;
    let expanded_lines = xml.lines.as_ref().filter(|_| options.detail).cloned();
    let document = xml.parse()?;
    let (reader, rules) = reader(format, document.root_element())?;
    out.begin(reader, rules);
    (out.detail, out.lossy) = (options.detail, xml.lossy);
    out.anchors = options.detail.then(BTreeSet::new);
    let kind = if rules == Rules::Whatwg { Kind::Document } else { Kind::Fragment };
    if kind == Kind::Document {
        out.scopes[0].encoding = xml.query_encoding;
    }
    let lines = expanded_lines.unwrap_or_else(|| Lines::of(&xml.text, options.detail));
    let source = Source::new(&xml.text, lines);
    let mut page = Page::new(&source, ScopeId::DOCUMENT, kind, out);
    walk::walk(&document, &mut page)?;
    page.finish();
    Ok(())
}

fn reader(format: Format, root: Node) -> Result<(&'static str, Rules), ReadError> {
    let is_rss_1 = || root.children().any(|child| vocabulary::of(child, root) == vocabulary::RSS_1);
    Ok(match (root.tag_name().namespace().unwrap_or_default(), root.tag_name().name()) {
        (XHTML, _) => ("xhtml", Rules::Whatwg),
        (SVG, _) => ("svg", Rules::Whatwg),
        // Browsers draw nothing for these, but pasted into a page their references would be live.
        ("", "svg" | "html") if format != Format::Xml => {
            return Err(ReadError::Unreadable("its root element has no namespace (xmlns)".into()));
        }
        _ if format == Format::Xhtml => ("xhtml", Rules::Whatwg),
        _ if format == Format::Svg => ("svg", Rules::Whatwg),
        (vocabulary::ATOM | vocabulary::ATOM_03, _) | ("", "feed") => ("atom", Rules::Rfc3986),
        (_, "rss") => ("rss", Rules::Rfc3986),
        (_, "RDF") if is_rss_1() => ("rss", Rules::Rfc3986),
        _ => ("xml", Rules::Rfc3986),
    })
}
