//! What a browser fetches ahead of its tree builder (HTML §13.2.8, "speculative HTML parsing").
//!
//! That pass sees only tags. It takes each for HTML, also in SVG, and does not know which the tree
//! builder drops. So it can fetch what is no reference of the page.

use std::collections::HashSet;

use memchr::memchr;
use refseal_core::{Base, BaseSource, Rules};

use super::attributes::{self, Syntax};
use super::element::{HtmlAttribute, HtmlElement, Space};
use super::lexer::{self, Attributes, MarkupStart};
use super::name::Attr;
use super::page::HtmlPage;
use super::tags::{self, TagEffect};
use super::{unescape, values};
use crate::reading::{UnboundKind, UnknownCause, is_inline_content};
use crate::{Destination, Role};

const FETCHED_AHEAD: [&[u8]; 7] =
    [b"img", b"image", b"input", b"link", b"script", b"source", b"video"];

/// Notes what that pass fetches, beside the page's own occurrences from `first` on.
pub(super) fn note(page: &mut HtmlPage, first: usize) {
    let (text, mut at) = (page.source.text, 0);
    let bytes = text.as_bytes();
    let loaded = page.out.occurrences[first..].iter().filter(|found| found.role == Role::Resource);
    let bound: HashSet<_> =
        loaded.map(|found| (page.out.reference(found).to_owned(), found.destination)).collect();
    let mut bases = Vec::new();
    while let Some(distance) = memchr(b'<', &bytes[at..]) {
        let start = at + distance;
        let (span, is_start_tag) = match lexer::markup(bytes, start) {
            MarkupStart::Start(name) => (name, true),
            MarkupStart::End(name) => (name, false),
            MarkupStart::Other(end) => {
                at = end;
                continue;
            }
        };
        let Some(close) = Attributes::new(bytes, span.end).close() else { break };
        at = close.end;
        let name = bytes[span.clone()].to_ascii_lowercase();
        if !is_start_tag {
            continue;
        }
        if name == b"base" || FETCHED_AHEAD.contains(&&*name) {
            let attributes = &known_attributes(text, span.end);
            let name = if name == b"image" { b"img" } else { &*name };
            let element = HtmlElement {
                space: Space::Html,
                name,
                at: start,
                inert: false,
                dormant: false,
                attributes,
            };
            bases.extend(element.base().map(|href| href.value.to_string()));
            note_fetches(&element, &bound, page);
        }
        if matches!(tags::effect(&name), TagEffect::RawText | TagEffect::Noscript) {
            let end = lexer::raw_text_end(bytes, at, &name);
            if name == b"style" && text[at..end].contains('@') {
                page.out.note(
                    UnboundKind::Css,
                    &text[at..end],
                    page.scope_at(start),
                    page.source.line(at),
                );
            }
            at = end;
        }
    }
    // It takes the first base that is a URL, and the tree builder the first that is an HTML element.
    let chosen = bases.iter().find(|href| is_usable_base(href));
    if chosen.is_some_and(|href| Some(&**href) != page.declared_base()) {
        page.out.note(UnboundKind::Unknown(UnknownCause::EarlyBase), "", page.own, None);
    }
}

fn known_attributes(text: &str, at: usize) -> Vec<HtmlAttribute<'_>> {
    let mut known: Vec<HtmlAttribute> = Vec::new();
    for span in Attributes::new(text.as_bytes(), at) {
        let Some(name) = Attr::in_any_case(text.as_bytes(), span.name) else { continue };
        if known.iter().all(|earlier| earlier.name != name) {
            let at = span.value.start;
            known.push(HtmlAttribute { name, value: unescape::attribute(text, span.value), at });
        }
    }
    known
}

fn note_fetches(
    element: &HtmlElement,
    bound: &HashSet<(String, Destination)>,
    page: &mut HtmlPage,
) {
    for attribute in element.attributes {
        let usage =
            attributes::usage(element, attribute).filter(|usage| usage.role == Role::Resource);
        let urls: Vec<_> = match usage.map(|usage| usage.syntax) {
            Some(Syntax::Url) => vec![&*attribute.value],
            Some(Syntax::Srcset) => values::srcset(&attribute.value).map(|(_, url)| url).collect(),
            _ => continue,
        };
        let destination = attributes::destination(element, attribute.name);
        for url in urls {
            if !is_inline_content(url) && !bound.contains(&(url.to_owned(), destination)) {
                let (scope, line) = (page.scope_at(element.at), page.source.line(attribute.at));
                page.out.note(UnboundKind::Url(destination), url, scope, line);
            }
        }
    }
}

fn is_usable_base(href: &str) -> bool {
    let any_page = Base::new("https://page.invalid/", BaseSource::Default, Rules::Whatwg);
    !is_inline_content(href) && any_page.is_ok_and(|page| page.resolve(href).is_ok())
}
