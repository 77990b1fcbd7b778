//! Finds the references of a parsed XML document.

use roxmltree::{Document, NS_XML_URI, Node};

use super::doctype::with_characters;
use super::pieces::{self, unquoted};
use super::vocabulary::{self, Content, XLINK, plain};
use super::{MATHML, SVG, XHTML};
use crate::html::{self, Attribute, Element, Kind, Name, Page, Space};
use crate::limits::Exceeded;
use crate::{AmbiguityCause, Declaration, Role, ScopeId};

/// What an element hands down to its children.
#[derive(Clone, Copy)]
struct Context<'a> {
    scope: ScopeId,
    inert: bool,
    /// Inside a feed's HTML, the vocabulary that elements fall into if their author left out XHTML's
    /// namespace. Feed readers show them as HTML all the same.
    meant_as_html: Option<&'a str>,
}

/// Reads every node. The page is a [`Kind::Document`] if browsers read it, so that `<base>` holds
/// and `xml:base` does not. Otherwise it is the other way round.
pub fn walk(document: &Document, page: &mut Page) -> Result<(), Exceeded> {
    if let Some(href) = first_base(document) {
        page.set_base(&href)?;
    }
    let root = document.root_element();
    // The standard allows it only before the root, but Chromium also follows one after it.
    document.root().children().try_for_each(|node| stylesheet_instruction(node, page))?;
    let outermost = Context { scope: ScopeId::DOCUMENT, inert: false, meant_as_html: None };
    let mut pending = vec![(root, outermost)];
    while let Some((node, outer)) = pending.pop() {
        pending.extend(node.next_sibling_element().map(|next| (next, outer)));
        let mut inner = Context { scope: xml_base(node, outer.scope, page)?, ..outer };
        page.own = inner.scope;
        let namespace = vocabulary::of(node, root);
        let is_html = outer.meant_as_html.is_some_and(|stray| [stray, ""].contains(&namespace));
        if let Some(space) = space(node).or(is_html.then_some(Space::Html)) {
            web_element(node, space, outer.inert, page)?;
        } else {
            let content = vocabulary::content(namespace, node);
            if matches!(content, Some(Content::Html | Content::Xhtml)) {
                inner.meant_as_html = Some(namespace);
            }
            other_element(node, namespace, content, page)?;
        }
        if let Some(id) = node.attribute((NS_XML_URI, "id")) {
            page.out.anchor(id);
        }
        inner.inert |= node.has_tag_name((XHTML, "template"));
        pending.extend(node.first_element_child().map(|child| (child, inner)));
    }
    Ok(())
}

fn space(node: Node) -> Option<Space> {
    match node.tag_name().namespace()? {
        XHTML => Some(Space::Html),
        SVG => Some(Space::Svg),
        MATHML => Some(Space::MathMl),
        _ => None,
    }
}

fn first_base<'a>(document: &'a Document) -> Option<Attribute<'a>> {
    let mut pending = vec![document.root_element()];
    while let Some(node) = pending.pop() {
        if node.has_tag_name((XHTML, "base"))
            && let Some(href) = plain(node, "href")
        {
            let at = href.range().start;
            return Some(Attribute { name: Name::Href, value: href.value().into(), at });
        }
        pending.extend(node.next_sibling_element());
        pending
            .extend(node.first_element_child().filter(|_| !node.has_tag_name((XHTML, "template"))));
    }
    None
}

fn xml_base(node: Node, outer: ScopeId, page: &mut Page) -> Result<ScopeId, Exceeded> {
    let Some(base) = node.attribute_node((NS_XML_URI, "base")) else { return Ok(outer) };
    let line = page.source.line(base.range().start);
    if page.kind == Kind::Document {
        page.out.ambiguous(AmbiguityCause::XmlBaseIgnored, base.value(), line);
        return Ok(outer);
    }
    page.out.declare_base(outer, Declaration::Strict, base.value(), line)
}

fn stylesheet_instruction(node: Node, page: &mut Page) -> Result<(), Exceeded> {
    if node.pi().is_none_or(|instruction| instruction.target != "xml-stylesheet") {
        return Ok(());
    }
    let mut words = pieces::words(&page.source.text[node.range()]);
    let Some(href) = words.find(|&word| word == "href").and_then(|_| unquoted(words.next()?))
    else {
        return Ok(());
    };
    let predefined = [
        ("&lt;", "&#60;"),
        ("&gt;", "&#62;"),
        ("&quot;", "&#34;"),
        ("&apos;", "&#39;"),
        ("&amp;", "&#38;"),
    ];
    let href =
        predefined.iter().fold(href.to_owned(), |text, (name, number)| text.replace(name, number));
    let at = node.range().start;
    let (scope, line) = (page.scope_at(at), page.source.line(at));
    page.out.push_at(&with_characters(&href), scope, Role::Resource, line)
}

fn web_element(node: Node, space: Space, inert: bool, page: &mut Page) -> Result<(), Exceeded> {
    let known = node.attributes().filter_map(|attribute| {
        let name = match (attribute.namespace(), attribute.name()) {
            (None, name) => Name::of(name)?,
            (Some(XLINK), "href") => Name::XlinkHref,
            _ => return None,
        };
        Some(Attribute { name, value: attribute.value().into(), at: attribute.range_value().start })
    });
    let attributes: Vec<_> = known.collect();
    let name = node.tag_name().name().as_bytes();
    let at = node.range().start;
    let element = Element { space, name, at, inert, dormant: inert, attributes: &attributes };
    page.element(&element)?;
    if element.is_stylesheet() {
        let (text, at) = text_of(node);
        page.style(&element, &text, at)?;
    }
    Ok(())
}

fn other_element(
    node: Node,
    namespace: &str,
    content: Option<Content>,
    page: &mut Page,
) -> Result<(), Exceeded> {
    for (attribute, role) in vocabulary::references(namespace, node) {
        let line = page.source.line(attribute.range().start);
        page.out.push_at(attribute.value(), page.own, role, line)?;
    }
    if let Some(id) = plain(node, "id") {
        page.out.anchor(id.value());
    }
    let Some(content) = content else { return Ok(()) };
    let (text, at) = text_of(node);
    let source = page.source.part(at, &text);
    match content {
        Content::Html => html::read_fragment(&source, page.own, page.out),
        Content::Xhtml => Ok(()),
        Content::Url(_) if text.trim_ascii().is_empty() => Ok(()),
        // The whitespace around a URL in element text is layout, as in `xs:anyURI`.
        Content::Url(role) => {
            let line = source.line(text.len() - text.trim_ascii_start().len());
            page.out.push_at(text.trim_ascii(), page.own, role, line)
        }
    }
}

/// The text directly inside an element, and the offset at which it starts.
fn text_of(node: Node) -> (String, usize) {
    let texts = node.children().filter(Node::is_text);
    let at = texts.clone().next().unwrap_or(node).range().start;
    (texts.filter_map(|text| text.text()).collect(), at)
}
