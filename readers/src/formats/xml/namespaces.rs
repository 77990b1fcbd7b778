//! Which vocabulary an element belongs to. Some have several namespaces, and some have none.

use std::rc::Rc;

use super::element::XmlElement;

pub(super) const XHTML: &str = "http://www.w3.org/1999/xhtml";
pub(super) const SVG: &str = "http://www.w3.org/2000/svg";
pub(super) const MATHML: &str = "http://www.w3.org/1998/Math/MathML";
pub(super) const XLINK: &str = "http://www.w3.org/1999/xlink";
pub(super) const ATOM: &str = "http://www.w3.org/2005/Atom";
pub(super) const ATOM_03: &str = "http://purl.org/atom/ns#";
pub(super) const RSS_1: &str = "http://purl.org/rss/1.0/";
pub(super) const MEDIA_RSS: &str = "http://search.yahoo.com/mrss/";
pub(super) const ITUNES: &str = "http://www.itunes.com/dtds/podcast-1.0.dtd";
pub(super) const KML: &str = "http://www.opengis.net/kml/2.2";
pub(super) const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
pub(super) const CATALOG: &str = "urn:oasis:names:tc:entity:xmlns:xml:catalog";
pub(super) const SCHEMA_INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";

/// RSS 2.0 has no namespace. Its elements are looked up under this one, which some feeds give it.
pub(super) const RSS_2: &str = "http://backend.userland.com/rss2";

// These are looked up under names that no document can give as a namespace.
pub(super) const SITEMAP: &str = "\0sitemap";
pub(super) const OPML: &str = "\0opml";
pub(super) const DITA: &str = "\0dita";

const DITA_ROOTS: [&str; 11] = [
    "dita",
    "topic",
    "concept",
    "task",
    "reference",
    "troubleshooting",
    "glossentry",
    "glossgroup",
    "map",
    "bookmap",
    "subjectScheme",
];

/// The name of a document's root element.
pub(super) struct XmlRoot {
    pub namespace: Rc<str>,
    pub name: Box<str>,
    /// Whether the document is read as a sitemap.
    pub is_sitemap: bool,
    is_dita: bool,
}

impl XmlRoot {
    /// A specialisation of DITA has a root of its own, and says what it is in its doctype or an attribute.
    pub(super) fn of(element: &XmlElement, public_id: &str) -> Self {
        let is_dita = public_id.contains("DITA")
            || element.value("DITAArchVersion").is_some()
            || element.namespace.is_empty() && DITA_ROOTS.contains(&&*element.name);
        let (namespace, name) = (element.namespace.clone(), element.name.clone());
        Self { namespace, name, is_sitemap: false, is_dita }
    }

    /// The namespace whose vocabulary `element` has under this root. Feed readers allow for these
    /// older and misspelt ones.
    pub(super) fn vocabulary<'a>(&self, element: &'a XmlElement) -> &'a str {
        match (&*element.namespace, &*self.name) {
            (own, "rss") if own.is_empty() || Rc::ptr_eq(&element.namespace, &self.namespace) => {
                RSS_2
            }
            (own, _) if self.is_sitemap && is_sitemap(own) => SITEMAP,
            ("", "feed") => ATOM,
            ("", "opml") => OPML,
            ("", "kml") => KML,
            // DocBook has a root `reference` too.
            ("", _) if self.is_dita && !is_docbook_link(element) => DITA,
            ("http://my.netscape.com/rdf/simple/0.9/", _) => RSS_1,
            ("http://search.yahoo.com/mrss", _) => MEDIA_RSS,
            (own, _) if !own.is_empty() && is_kml(own) => KML,
            (own, _) if own.eq_ignore_ascii_case(ITUNES) => ITUNES,
            (own, _) => own,
        }
    }
}

fn is_docbook_link(element: &XmlElement) -> bool {
    &*element.name == "ulink" || element.attribute(None, "fileref").is_some()
}

/// Sitemaps have had several namespaces, and their images and videos have their own.
pub(super) fn is_sitemap(namespace: &str) -> bool {
    namespace.is_empty() || namespace.contains("/schemas/sitemap")
}

pub(super) fn is_kml(namespace: &str) -> bool {
    namespace.is_empty()
        || namespace == KML
        || namespace.starts_with("http://earth.google.com/kml/")
}
