//! Finds the references among the elements of an XML document.

use std::rc::Rc;

use encoding_rs::UTF_8;
use quick_xml::escape::resolve_xml_entity;
use refseal_core::Rules;

use super::doctype::{replace_references, unquoted, words};
use super::element::{XML_NAMESPACE, XmlElement, require};
use super::namespaces::{
    self, ATOM, ATOM_03, CATALOG, MATHML, RSS_1, SCHEMA_INSTANCE, SVG, XHTML, XLINK, XmlRoot,
};
use super::parser::{LATE_DECLARATION, XmlParser};
use super::vocabulary::{self, ElementContent};
use crate::formats::changes;
use crate::formats::html::{self, Attr, HtmlAttribute, HtmlPage, PageKind, Space};
use crate::limits::{BASE_OVERHEAD, BINDING_BYTES, Exceeded};
use crate::reading::Source;
use crate::{AmbiguityCause, Declaration, ReadError, Reading, Remapping, Role, ScopeId};

/// What an element hands down to its children.
#[derive(Clone)]
struct XmlContext {
    scope: ScopeId,
    inert: bool,
    /// Inside a feed's HTML, the vocabulary that elements fall into if their author left out XHTML's
    /// namespace. Feed readers show them as HTML all the same.
    meant_as_html: Option<Rc<str>>,
}

/// Reads every element, under `base` if one is known. Otherwise it stops at the first `<base>` that
/// browsers would follow, and returns it.
pub(super) fn walk(
    mut parser: XmlParser,
    source: &Source,
    base: Option<HtmlAttribute<'static>>,
    out: &mut Reading,
) -> Result<Option<HtmlAttribute<'static>>, ReadError> {
    let mut next = parser.next(|first| wants_text(first, &XmlRoot::of(first, ""), out))?;
    let Some(first) = &next else { return Ok(None) };
    let mut root = XmlRoot::of(first, &parser.doctype.public_id);
    let kind = choose_reader(&root, out)?;
    root.is_sitemap = out.reader == "sitemap";
    let mut page = html::page(source, ScopeId::DOCUMENT, kind, out);
    let mut has_base = base.map(|href| page.set_base(&href)).transpose()?.is_some();
    let mut around =
        vec![XmlContext { scope: ScopeId::DOCUMENT, inert: false, meant_as_html: None }];
    while let Some(element) = next {
        around.truncate(element.depth + 1);
        let outer = &around[element.depth];
        page.out.lossy |= parser.doctype.lossy;
        if !has_base
            && !outer.inert
            && element.is(XHTML, "base")
            && let Some(href) = element.attribute(None, "href")
        {
            let href =
                HtmlAttribute { name: Attr::Href, value: href.value.clone().into(), at: href.at };
            if kind == PageKind::Document {
                return Ok(Some(href));
            }
            has_base = page.set_base(&href).map(|()| true)?;
        }
        match read_element(&element, &root, outer, &mut page) {
            Ok(inner) => around.push(inner),
            Err(exceeded) => {
                // No limit on references applies to a document that turns out to have none.
                while parser.next(|_| false)?.is_some() {}
                return Err(exceeded.into());
            }
        }
        next = parser.next(|element| wants_text(element, &root, page.out))?;
    }
    require(!parser.has_late_declaration || is_feed(page.out.reader), LATE_DECLARATION)?;
    if let Some(flaw) = parser.doctype.tolerance.flaw.take()
        && page.out.since(changes::STRICT_XML)
    {
        return Err(flaw);
    }
    for (file, role) in &parser.doctype.files {
        if page.out.since(changes::DOCTYPE_FILES) {
            let role = if is_for_xml_tools(page.out.reader) { *role } else { Role::Name };
            page.out.push(file, ScopeId::DOCUMENT, role, source.line(parser.doctype.at))?;
        }
    }
    // The standard allows these only before the root, but Chromium also follows one after it.
    page.own = ScopeId::DOCUMENT;
    for (instruction, at) in &parser.stylesheets {
        let value = |name| {
            let written = words(instruction).skip_while(|&word| word != name).nth(1);
            Some(replace_references(unquoted(written?)?, resolve_xml_entity))
        };
        if let Some(href) = value("href") {
            page.stylesheet_instruction(&href, &value("type").unwrap_or_default(), *at)?;
        }
    }
    page.finish();
    Ok(None)
}

/// Browsers read a [`PageKind::Document`], so `<base>` applies in it and `xml:base` does not. In any other
/// it is the other way round.
fn choose_reader(root: &XmlRoot, out: &mut Reading) -> Result<PageKind, ReadError> {
    out.reader = match (&*root.namespace, &*root.name, out.reader) {
        (XHTML, ..) => "xhtml",
        (SVG, ..) => "svg",
        // Browsers draw nothing for these, but pasted into a page their references would be live.
        ("", "svg" | "html", "xhtml" | "svg") => {
            return Err(ReadError::damaged("its root element has no namespace (xmlns)"));
        }
        (.., named @ ("xhtml" | "svg")) => named,
        (ATOM | ATOM_03, ..) | ("", "feed", _) => "atom",
        (_, "rss", _) => "rss",
        (namespace, "urlset" | "sitemapindex", _)
            if namespaces::is_sitemap(namespace) && out.since(changes::SITEMAPS) =>
        {
            "sitemap"
        }
        ("", "opml", _) if out.since(changes::KML_AND_OPML) => "opml",
        (namespace, "kml", _)
            if namespaces::is_kml(namespace) && out.since(changes::KML_AND_OPML) =>
        {
            "kml"
        }
        _ => "xml",
    };
    if matches!(out.reader, "xhtml" | "svg") {
        return Ok(PageKind::Document);
    }
    (out.rules, out.scopes[0].encoding) = (rules(out), UTF_8);
    Ok(PageKind::Fragment)
}

/// Whether its links are opened by a browser or a crawler, and not by XML tools.
fn is_feed(reader: &str) -> bool {
    matches!(reader, "atom" | "rss" | "sitemap" | "opml" | "kml")
}

/// Whether its readers load the DTD or the schema that it names. Browsers and feed readers do not.
fn is_for_xml_tools(reader: &str) -> bool {
    reader == "xml"
}

fn rules(out: &Reading) -> Rules {
    if is_feed(out.reader) && out.since(changes::BROWSER_RULES) {
        Rules::Whatwg
    } else {
        Rules::Rfc3986
    }
}

fn wants_text(element: &XmlElement, root: &XmlRoot, out: &Reading) -> bool {
    matches!(&*element.name, "style" | "script")
        || vocabulary::content(root.vocabulary(element), element, out).is_some()
}

fn read_element(
    element: &XmlElement,
    root: &XmlRoot,
    outer: &XmlContext,
    page: &mut HtmlPage,
) -> Result<XmlContext, Exceeded> {
    let mut inner = XmlContext { scope: xml_base(element, outer.scope, page)?, ..outer.clone() };
    page.own = inner.scope;
    let namespace = root.vocabulary(element);
    if (page.out.reader, &*root.name, element.depth, namespace) == ("xml", "RDF", 1, RSS_1) {
        page.out.reader = "rss";
        page.out.rules = rules(page.out);
    }
    let is_html =
        outer.meant_as_html.as_deref().is_some_and(|stray| [stray, ""].contains(&namespace));
    match &*element.namespace {
        SVG => web_element(element, Space::Svg, outer.inert, page)?,
        MATHML => web_element(element, Space::MathMl, outer.inert, page)?,
        own if own == XHTML || is_html => web_element(element, Space::Html, outer.inert, page)?,
        _ => {
            let content = vocabulary::content(namespace, element, page.out);
            if matches!(content, Some(ElementContent::Html | ElementContent::Xhtml)) {
                inner.meant_as_html = Some(namespace.into());
            }
            other_element(element, namespace, content, page)?;
        }
    }
    if let Some(id) = element.attribute(Some(XML_NAMESPACE), "id") {
        page.out.anchor(&id.value);
    }
    inner.inert |= element.is(XHTML, "template");
    Ok(inner)
}

fn xml_base(
    element: &XmlElement,
    outer: ScopeId,
    page: &mut HtmlPage,
) -> Result<ScopeId, Exceeded> {
    let Some(base) = element.attribute(Some(XML_NAMESPACE), "base") else { return Ok(outer) };
    let line = page.source.line(base.at);
    if page.kind == PageKind::Document {
        page.out.ambiguous(AmbiguityCause::XmlBaseIgnored, &base.value, line);
        return Ok(outer);
    }
    // The limit on bases would be met when they are resolved, but a large file has too many to keep.
    BINDING_BYTES.check(page.out.scopes.len() * BASE_OVERHEAD)?;
    page.out.declare_base(outer, Declaration::Strict, &base.value, line)
}

fn web_element(
    element: &XmlElement,
    space: Space,
    inert: bool,
    page: &mut HtmlPage,
) -> Result<(), Exceeded> {
    let known = element.attributes.iter().filter_map(|attribute| {
        let name = match (attribute.namespace.as_deref(), &*attribute.name) {
            (None, name) => Attr::of(name)?,
            (Some(XLINK), "href") => Attr::XlinkHref,
            _ => return None,
        };
        Some(HtmlAttribute { name, value: (&attribute.value).into(), at: attribute.at })
    });
    let (name, attributes) = (element.name.as_bytes(), &known.collect::<Vec<_>>());
    let web = html::HtmlElement { space, name, at: element.at, inert, dormant: inert, attributes };
    page.element(&web)?;
    element.text.as_ref().map_or(Ok(()), |text| page.text(&web, &text.all, text.at))
}

fn other_element(
    element: &XmlElement,
    namespace: &str,
    content: Option<ElementContent>,
    page: &mut HtmlPage,
) -> Result<(), Exceeded> {
    let first = page.out.occurrences.len();
    attribute_references(element, namespace, page)?;
    if namespace == CATALOG && page.out.detail && page.out.occurrences.len() > first {
        note_remapping(element, first, page.out);
    }
    if let Some(id) = element.attribute(None, "id") {
        page.out.anchor(&id.value);
    }
    let Some((content, text)) = content.zip(element.text.as_ref()) else { return Ok(()) };
    let (source, text) = (page.source.part(text.at, &text.all), &text.all);
    match content {
        ElementContent::Html => html::read_fragment(&source, page.own, page.out),
        ElementContent::Xhtml => Ok(()),
        ElementContent::Url(_) if text.trim_ascii().is_empty() => Ok(()),
        // The whitespace around a URL in element text is layout, as in `xs:anyURI`.
        ElementContent::Url(role) => {
            let line = source.line(text.len() - text.trim_ascii_start().len());
            page.out.push(text.trim_ascii(), page.own, role, line)
        }
    }
}

fn attribute_references(
    element: &XmlElement,
    namespace: &str,
    page: &mut HtmlPage,
) -> Result<(), Exceeded> {
    for (attribute, reference, role) in vocabulary::references(namespace, element, page.out) {
        let is_hint = attribute.namespace.as_deref() == Some(SCHEMA_INSTANCE);
        let role = if is_hint && !is_for_xml_tools(page.out.reader) { Role::Name } else { role };
        page.out.push(&reference, page.own, role, page.source.line(attribute.at))?;
    }
    Ok(())
}

/// XML Catalogs §6.5: notes which addresses an entry sends to the reference at `position`.
fn note_remapping(entry: &XmlElement, position: usize, out: &mut Reading) {
    let (attribute, is_prefix) = match &*entry.name {
        "rewriteURI" => ("uriStartString", true),
        "rewriteSystem" => ("systemIdStartString", true),
        "uri" => ("name", false),
        "system" => ("systemId", false),
        _ => return,
    };
    let from = entry.value(attribute).map(str::to_owned);
    out.remappings.extend(from.map(|from| Remapping { from, is_prefix, position }));
}
