//! Reads any page, with html5ever's tree builder.

mod parse;
mod sink;

use parse::{TreeElement, parse};
use sink::TreePart;

use super::element::{HtmlAttribute, HtmlElement};
use super::lexer::{self, Attributes, MarkupStart};
use super::name::Attr;
use super::page::HtmlPage;
use crate::AmbiguityCause;
use crate::limits::Exceeded;

/// Reads the elements that the page has with scripts on or off, under the base that it has with
/// scripts on.
pub(crate) fn read(page: &mut HtmlPage) -> Result<(), Exceeded> {
    let text = page.source.text;
    let parsed = parse(text, true, &mut page.out.html_work.tree_steps)?;
    let mut elements = parsed.elements;
    let bases = first_bases(text, &elements);
    bases.iter().try_for_each(|href| page.set_base(href))?;
    if parsed.has_noscript {
        let unscripted = parse(text, false, &mut page.out.html_work.tree_steps)?.elements;
        note_other_base(bases.last(), first_bases(text, &unscripted).last(), page);
        let is_new = |found: &TreeElement| {
            let other = elements.binary_search_by_key(&found.at, |element| element.at);
            !other.is_ok_and(|index| is_same(&elements[index], found))
        };
        let new: Vec<_> = unscripted.into_iter().filter(is_new).collect();
        elements.extend(new);
        elements.sort_by_key(|found| found.at);
    }
    elements.into_iter().try_for_each(|found| {
        with_element(text, &found, |element, end| {
            page.element(element)?;
            found
                .tagged
                .text
                .as_ref()
                .map_or(Ok(()), |text| page.text(element, &text.borrow(), end))
        })
    })
}

/// Each base that was the first in tree order when it was parsed. A table can move a later one
/// ahead of an earlier one.
fn first_bases(text: &str, elements: &[TreeElement]) -> Vec<HtmlAttribute<'static>> {
    let mut first = u32::MAX;
    let candidates = elements.iter().filter(|found| &*found.name == "base");
    let winners = candidates.filter_map(|found| {
        with_element(text, found, |element, _| {
            let href = element.base().filter(|_| found.position.order < first)?;
            first = found.position.order;
            Some(href.to_static())
        })
    });
    winners.collect()
}

fn note_other_base(
    scripted: Option<&HtmlAttribute>,
    unscripted: Option<&HtmlAttribute>,
    page: &mut HtmlPage,
) {
    if scripted.map(|href| &href.value) != unscripted.map(|href| &href.value)
        && let Some(href) = unscripted.or(scripted)
    {
        page.out.ambiguous(AmbiguityCause::ScriptsOff, &href.value, page.source.line(href.at));
    }
}

fn is_same(a: &TreeElement, b: &TreeElement) -> bool {
    (a.tagged.space, a.position.content) == (b.tagged.space, b.position.content)
        && (&a.tagged.attributes, &a.tagged.text) == (&b.tagged.attributes, &b.tagged.text)
}

/// Calls `read` with the element and the offset after its start tag. html5ever gives no offsets
/// inside a tag, so the lexer finds them.
fn with_element<T>(
    text: &str,
    found: &TreeElement,
    read: impl FnOnce(&HtmlElement, usize) -> T,
) -> T {
    let bytes = text.as_bytes();
    let mut offsets = [None; u64::BITS as usize];
    let mut end = found.at;
    if let MarkupStart::Start(name) = lexer::markup(bytes, found.at) {
        let mut spans = Attributes::new(bytes, name.end);
        for span in spans.by_ref() {
            if let Some(name) = Attr::in_any_case(bytes, span.name) {
                offsets[name as usize].get_or_insert(span.value.start);
            }
        }
        end = spans.close().map_or(end, |close| close.end);
    }
    let attributes = found.tagged.attributes.iter().map(|(name, value)| HtmlAttribute {
        name: *name,
        value: (&**value).into(),
        at: offsets[*name as usize].unwrap_or(found.at),
    });
    let element = HtmlElement {
        space: found.tagged.space,
        name: found.name.as_bytes(),
        at: found.at,
        inert: found.position.content != TreePart::Document,
        dormant: found.position.content == TreePart::Template,
        attributes: &attributes.collect::<Vec<_>>(),
    };
    read(&element, end)
}
