//! Where XML vocabularies other than XHTML and SVG keep their references.

use std::rc::Rc;

use super::element::{Attribute, Element};
use crate::Role;

pub(crate) const XHTML: &str = "http://www.w3.org/1999/xhtml";
pub(crate) const SVG: &str = "http://www.w3.org/2000/svg";
pub(crate) const MATHML: &str = "http://www.w3.org/1998/Math/MathML";
pub(crate) const ATOM: &str = "http://www.w3.org/2005/Atom";
pub(crate) const ATOM_03: &str = "http://purl.org/atom/ns#";
pub(crate) const RSS_1: &str = "http://purl.org/rss/1.0/";
pub(crate) const XLINK: &str = "http://www.w3.org/1999/xlink";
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

/// The elements of a sitemap are looked up under this, which no document can name as a namespace.
const SITEMAP: &str = "\0sitemap";

/// The name of a document's root element.
pub(crate) struct Root {
    pub namespace: Rc<str>,
    pub name: Box<str>,
    /// Whether the document is read as a sitemap.
    pub is_sitemap: bool,
}

impl Root {
    pub(crate) fn of(element: &Element) -> Self {
        Self { namespace: element.namespace.clone(), name: element.name.clone(), is_sitemap: false }
    }

    /// The namespace whose vocabulary `element` has under this root. Feed readers allow for these
    /// older and misspelt ones.
    pub(crate) fn vocabulary<'a>(&self, element: &'a Element) -> &'a str {
        match (&*element.namespace, &*self.name) {
            (own, "rss") if own.is_empty() || Rc::ptr_eq(&element.namespace, &self.namespace) => {
                RSS_2
            }
            (own, _) if self.is_sitemap && is_sitemap(own) => SITEMAP,
            ("", "feed") => ATOM,
            ("http://my.netscape.com/rdf/simple/0.9/", _) => RSS_1,
            ("http://search.yahoo.com/mrss", _) => MEDIA_RSS,
            (own, _) if own.eq_ignore_ascii_case(ITUNES) => ITUNES,
            (own, _) => own,
        }
    }
}

/// Sitemaps have had several namespaces, and their images and videos have their own.
pub(crate) fn is_sitemap(namespace: &str) -> bool {
    namespace.is_empty() || namespace.contains("/schemas/sitemap")
}

/// What an element holds.
pub(crate) enum Content {
    Url(Role),
    /// Escaped HTML, or elements that are meant as HTML.
    Html,
    /// Only such elements.
    Xhtml,
}

/// The attributes of this element that are references.
pub(crate) fn references<'a>(
    namespace: &str,
    element: &'a Element,
) -> impl Iterator<Item = (&'a Attribute, Role)> {
    let is_link = element.attribute(Some(XLINK), "type").is_none_or(|kind| kind.value != "none");
    let xlink = element.attribute(Some(XLINK), "href").filter(|_| is_link);
    let links = xlink.into_iter().chain(element.attribute(Some(EPUB), "textref"));
    let own = own_attribute(namespace, &element.name)
        .and_then(|(name, role)| Some((element.attribute(None, name)?, role)));
    links.map(|link| (link, Role::Link)).chain(own)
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
pub(crate) fn content(namespace: &str, element: &Element) -> Option<Content> {
    let is = |name, values: &[&str]| {
        let mut plain = element.attributes.iter().filter(|found| found.namespace.is_none());
        let found = plain.find(|found| found.name.eq_ignore_ascii_case(name));
        let word = found.and_then(|found| found.value.split(';').next());
        word.is_some_and(|word| values.iter().any(|one| one.eq_ignore_ascii_case(word.trim())))
    };
    Some(match (namespace, &*element.name) {
        (ATOM, "icon" | "logo") | (RSS_1 | RSS_2, "url") => Content::Url(Role::Resource),
        (ATOM, "uri") | (RSS_1 | RSS_2, "link") | (RSS_2, "comments" | "docs") => {
            Content::Url(Role::Link)
        }
        (SITEMAP, "loc" | "thumbnail_loc" | "content_loc" | "player_loc") => {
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
