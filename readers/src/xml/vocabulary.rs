//! Where XML vocabularies other than XHTML and SVG keep their references.

use roxmltree::{Attribute, Node};

use crate::Role;

pub const ATOM: &str = "http://www.w3.org/2005/Atom";
pub const ATOM_03: &str = "http://purl.org/atom/ns#";
pub const RSS_1: &str = "http://purl.org/rss/1.0/";
pub const XLINK: &str = "http://www.w3.org/1999/xlink";
const RSS_CONTENT: &str = "http://purl.org/rss/1.0/modules/content/";
const COMMENT_API: &str = "http://wellformedweb.org/CommentAPI/";
const MEDIA_RSS: &str = "http://search.yahoo.com/mrss/";
const ITUNES: &str = "http://www.itunes.com/dtds/podcast-1.0.dtd";
const XINCLUDE: &str = "http://www.w3.org/2001/XInclude";
const XSLT: &str = "http://www.w3.org/1999/XSL/Transform";
const EPUB: &str = "http://www.idpf.org/2007/ops";
const EPUB_PACKAGE: &str = "http://www.idpf.org/2007/opf";
const EPUB_CONTAINER: &str = "urn:oasis:names:tc:opendocument:xmlns:container";
const NCX: &str = "http://www.daisy.org/z3986/2005/ncx/";
const SMIL: &str = "http://www.w3.org/ns/SMIL";
const ENCRYPTION: &str = "http://www.w3.org/2001/04/xmlenc#";
const SIGNATURE: &str = "http://www.w3.org/2000/09/xmldsig#";

/// RSS 2.0 has no namespace. Its elements are looked up under this one, which some feeds give it.
const RSS_2: &str = "http://backend.userland.com/rss2";

/// The namespace whose vocabulary `element` has, in a document with this root. Feed readers allow
/// for these older and misspelt ones.
pub fn of<'a>(element: Node<'a, '_>, root: Node) -> &'a str {
    let [own, roots] =
        [element.tag_name(), root.tag_name()].map(|name| name.namespace().unwrap_or(""));
    match (own, root.tag_name().name()) {
        (_, "rss") if own.is_empty() || own == roots => RSS_2,
        ("", "feed") => ATOM,
        ("http://my.netscape.com/rdf/simple/0.9/", _) => RSS_1,
        ("http://search.yahoo.com/mrss", _) => MEDIA_RSS,
        _ if own.eq_ignore_ascii_case(ITUNES) => ITUNES,
        _ => element.tag_name().namespace().unwrap_or(""),
    }
}

/// What an element holds.
pub enum Content {
    Url(Role),
    /// Escaped HTML, or elements that are meant as HTML.
    Html,
    /// Only such elements.
    Xhtml,
}

/// The attributes of this element that are references.
pub fn references<'a, 'i>(
    namespace: &str,
    element: Node<'a, 'i>,
) -> impl Iterator<Item = (Attribute<'a, 'i>, Role)> {
    let is_link = element.attribute((XLINK, "type")) != Some("none");
    let xlink = element.attribute_node((XLINK, "href")).filter(|_| is_link);
    let links = xlink.into_iter().chain(element.attribute_node((EPUB, "textref")));
    let own = own_attribute(namespace, element.tag_name().name())
        .and_then(|(name, role)| Some((plain(element, name)?, role)));
    links.map(|link| (link, Role::Link)).chain(own)
}

/// An attribute without a namespace. The parser's own look-up by name takes any namespace.
pub fn plain<'a, 'i>(element: Node<'a, 'i>, name: &str) -> Option<Attribute<'a, 'i>> {
    element.attributes().find(|found| found.namespace().is_none() && found.name() == name)
}

fn own_attribute(namespace: &str, name: &str) -> Option<(&'static str, Role)> {
    Some(match (namespace, name) {
        (XINCLUDE, "include") | (XSLT, "import" | "include") | (ITUNES, "image") => {
            ("href", Role::Resource)
        }
        (ATOM | ATOM_03, "link") => ("href", Role::Link),
        (ATOM, "content") => ("src", Role::Resource),
        (ATOM, "generator") => ("uri", Role::Link),
        (ATOM_03, "generator") => ("url", Role::Link),
        (RSS_2, "enclosure" | "source") | (MEDIA_RSS, "content" | "player") => ("url", Role::Link),
        (MEDIA_RSS, "thumbnail") => ("url", Role::Resource),
        (EPUB_PACKAGE, "item") => ("href", Role::Resource),
        (EPUB_PACKAGE, "link" | "reference" | "site") | (EPUB_CONTAINER, "link") => {
            ("href", Role::Link)
        }
        (EPUB_CONTAINER, "rootfile") => ("full-path", Role::Resource),
        (NCX, "content") | (SMIL, "text") => ("src", Role::Link),
        (NCX, "audio" | "img") | (SMIL, "audio") => ("src", Role::Resource),
        (ENCRYPTION, "CipherReference") => ("URI", Role::Resource),
        (SIGNATURE, "Reference") => ("URI", Role::Link),
        _ => return None,
    })
}

/// What this element holds, if there are references in that.
pub fn content(namespace: &str, element: Node) -> Option<Content> {
    let is = |name, values: &[&str]| {
        let found = element
            .attributes()
            .find(|found| found.namespace().is_none() && found.name().eq_ignore_ascii_case(name));
        let word = found.and_then(|found| found.value().split(';').next());
        word.is_some_and(|word| values.iter().any(|one| one.eq_ignore_ascii_case(word.trim())))
    };
    Some(match (namespace, element.tag_name().name()) {
        (ATOM, "icon" | "logo") | (RSS_1 | RSS_2, "url") => Content::Url(Role::Resource),
        (ATOM, "uri") | (RSS_1 | RSS_2, "link") | (RSS_2, "comments" | "docs") => {
            Content::Url(Role::Link)
        }
        (RSS_2, "guid") if !is("isPermaLink", &["false"]) => Content::Url(Role::Link),
        (ATOM_03, "url") | (COMMENT_API, "comment" | "commentRss") => Content::Url(Role::Link),
        (ATOM | ATOM_03, "title" | "summary" | "content")
        | (ATOM, "subtitle" | "rights")
        | (ATOM_03, "tagline" | "copyright" | "info") => {
            let xhtml =
                || is("type", &["xhtml", "application/xhtml+xml"]).then_some(Content::Xhtml);
            is("type", &["html", "text/html"]).then_some(Content::Html).or_else(xhtml)?
        }
        (RSS_1 | RSS_2, "description") | (RSS_CONTENT, "encoded") => Content::Html,
        _ => return None,
    })
}
