//! Where XML vocabularies other than XHTML and SVG keep their references. A new kind is one row.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::element::{XmlAttribute, XmlElement};
use super::namespaces::*;
use crate::Reading;
use crate::Role::{self, FormAction, Link, Name, Resource, Schema};

use XmlPlace::*;

/// Where on an element a reference is.
#[derive(Clone, Copy)]
pub(super) enum XmlPlace {
    /// In the attribute of this name, which has no namespace.
    Plain(&'static str, Role),
    /// In the attribute with this namespace and name.
    Qualified(&'static str, &'static str, Role),
    /// The same, where it is every second word.
    Pairs(&'static str, &'static str, Role),
    /// The same, where it is a fragment without its `#`.
    Fragment(&'static str, &'static str),
    /// Its text is a URL.
    Text(Role),
    /// The same, unless its `isPermaLink` is false.
    Permalink,
    /// Its text is escaped HTML, and elements in it are meant as HTML.
    Html,
    /// Its `type` says whether it has HTML, as in Atom.
    Typed,
}

/// The revision that brought it, the names of the elements, and the place. No names stand for any
/// element. Of several rows for one attribute, the first counts.
type VocabularyRow = (u64, &'static [&'static str], XmlPlace);

#[rustfmt::skip]
const VOCABULARIES: &[(&[&str], &[VocabularyRow])] = &[
    // Feeds and sitemaps
    (&[ATOM], &[
        (1, &["link"], Plain("href", Link)),
        (1, &["content"], Plain("src", Resource)),
        (1, &["generator"], Plain("uri", Link)),
        (1, &["icon", "logo"], Text(Resource)),
        (1, &["uri"], Text(Link)),
        (1, &["title", "subtitle", "summary", "content", "rights"], Typed),
    ]),
    (&[ATOM_03], &[
        (1, &["link"], Plain("href", Link)),
        (1, &["generator"], Plain("url", Link)),
        (1, &["url"], Text(Link)),
        (1, &["title", "tagline", "summary", "content", "copyright", "info"], Typed),
    ]),
    (&[RSS_1, RSS_2], &[
        (1, &["url"], Text(Resource)),
        (1, &["link"], Text(Link)),
        (1, &["description"], Html),
    ]),
    (&[RSS_2], &[
        (1, &["enclosure", "source"], Plain("url", Link)),
        (1, &["comments", "docs"], Text(Link)),
        (1, &["guid"], Permalink),
    ]),
    (&["http://purl.org/rss/1.0/modules/content/"], &[(1, &["encoded"], Html)]),
    (&["http://wellformedweb.org/CommentAPI/"], &[(1, &["comment", "commentRss"], Text(Link))]),
    (&[MEDIA_RSS], &[
        (1, &["content", "player"], Plain("url", Link)),
        (1, &["thumbnail"], Plain("url", Resource)),
    ]),
    (&[ITUNES], &[(1, &["image"], Plain("href", Resource))]),
    (&[SITEMAP], &[(2, &["loc", "thumbnail_loc", "content_loc", "player_loc"], Text(Link))]),
    (&[OPML], &[
        (3, &["outline"], Plain("xmlUrl", Link)),
        (3, &["outline"], Plain("htmlUrl", Link)),
        (3, &["outline"], Plain("url", Link)),
    ]),
    // XML's own tools
    (&["http://www.w3.org/2001/XInclude"], &[(1, &["include"], Plain("href", Resource))]),
    (&["http://www.w3.org/1999/XSL/Transform"], &[(1, &["import", "include"], Plain("href", Resource))]),
    (&["http://www.w3.org/2001/04/xmlenc#"], &[(1, &["CipherReference"], Plain("URI", Resource))]),
    (&["http://www.w3.org/2000/09/xmldsig#"], &[(1, &["Reference"], Plain("URI", Link))]),
    (&[CATALOG], &[
        (3, &["public", "system", "uri", "systemSuffix", "uriSuffix"], Plain("uri", Schema)),
        (3, &["nextCatalog", "delegatePublic", "delegateSystem", "delegateURI"], Plain("catalog", Schema)),
        (3, &["rewriteSystem", "rewriteURI"], Plain("rewritePrefix", Name)),
    ]),
    // Schemas
    (&["http://www.w3.org/2001/XMLSchema"], &[
        (3, &["import", "include", "redefine", "override"], Plain("schemaLocation", Schema)),
    ]),
    (&["http://relaxng.org/ns/structure/1.0"], &[(3, &["include", "externalRef"], Plain("href", Schema))]),
    (&["http://schemas.xmlsoap.org/wsdl/", "http://www.w3.org/ns/wsdl"], &[
        (3, &["import", "include"], Plain("location", Schema)),
        (3, &["endpoint"], Plain("address", FormAction)),
    ]),
    (&["http://schemas.xmlsoap.org/wsdl/soap/", "http://schemas.xmlsoap.org/wsdl/soap12/", "http://schemas.xmlsoap.org/wsdl/http/"], &[
        (3, &["address"], Plain("location", FormAction)),
    ]),
    // XBRL 2.1 §3.2: these discover a taxonomy. Any XLink has been bound since revision 1.
    (&["http://www.xbrl.org/2003/linkbase"], &[
        (1, &["schemaRef", "linkbaseRef", "roleRef", "arcroleRef", "loc"], Qualified(XLINK, "href", Schema)),
    ]),
    (&["http://xbrl.org/2016/taxonomy-package"], &[(3, &["entryPointDocument"], Plain("href", Schema))]),
    // Books and maps. DocBook 4 has no namespace.
    (&["http://docbook.org/ns/docbook", ""], &[
        (3, &["ulink"], Plain("url", Link)),
        (3, &["imagedata", "videodata", "audiodata", "textdata", "graphic", "inlinegraphic"], Plain("fileref", Resource)),
    ]),
    (&[DITA], &[
        (3, &["image"], Plain("href", Resource)),
        (3, &["object"], Plain("data", Resource)),
        (3, &[], Plain("href", Link)),
        (3, &[], Plain("conref", Resource)),
        (3, &[], Plain("conrefend", Resource)),
    ]),
    (&[KML], &[
        (3, &["href", "styleUrl", "targetHref"], Text(Resource)),
        (3, &["SchemaData"], Plain("schemaUrl", Schema)),
        (3, &["description"], Html),
    ]),
    // EPUB
    (&["http://www.idpf.org/2007/opf"], &[
        (1, &["item"], Plain("href", Resource)),
        (1, &["link", "reference", "site"], Plain("href", Link)),
    ]),
    (&["urn:oasis:names:tc:opendocument:xmlns:container"], &[
        (1, &["link"], Plain("href", Link)),
        (1, &["rootfile"], Plain("full-path", Resource)),
    ]),
    (&["http://www.daisy.org/z3986/2005/ncx/"], &[
        (1, &["content"], Plain("src", Link)),
        (1, &["audio", "img"], Plain("src", Resource)),
    ]),
    (&["http://www.w3.org/ns/SMIL"], &[
        (1, &["text"], Plain("src", Link)),
        (1, &["audio"], Plain("src", Resource)),
    ]),
];

/// The attributes that are references on an element of any of those vocabularies, or of another.
const ANYWHERE: &[VocabularyRow] = &[
    (1, &[], Qualified(XLINK, "href", Link)),
    (1, &[], Qualified("http://www.idpf.org/2007/ops", "textref", Link)),
    (3, &[], Pairs(SCHEMA_INSTANCE, "schemaLocation", Schema)),
    (3, &[], Qualified(SCHEMA_INSTANCE, "noNamespaceSchemaLocation", Schema)),
    (3, &[], Qualified(RDF, "about", Name)),
    (3, &[], Qualified(RDF, "resource", Name)),
    (3, &[], Qualified(RDF, "datatype", Name)),
    (3, &[], Fragment(RDF, "ID")),
];

/// What the content of an element is, if it has references.
#[derive(Clone, Copy)]
pub(super) enum ElementContent {
    Url(Role),
    /// Escaped HTML, or elements that are meant as HTML.
    Html,
    /// Only such elements.
    Xhtml,
}

/// The rows of the vocabulary `namespace` that apply to `element`.
fn rows(
    namespace: &str,
    element: &XmlElement,
) -> impl Iterator<Item = &'static VocabularyRow> + Clone {
    /// No known namespace is longer. Hashing a long one for each element would take too long.
    const LONGEST: usize = 64;
    static BY_NAMESPACE: LazyLock<HashMap<&str, Vec<&VocabularyRow>>> = LazyLock::new(|| {
        let mut all = HashMap::<_, Vec<_>>::default();
        for (namespaces, rows) in VOCABULARIES {
            for namespace in *namespaces {
                assert!(namespace.len() <= LONGEST);
                all.entry(*namespace).or_default().extend(*rows);
            }
        }
        all
    });
    let own = if namespace.len() <= LONGEST { BY_NAMESPACE.get(namespace) } else { None };
    let own = own.map_or(&[][..], Vec::as_slice).iter().copied();
    own.filter(|(_, names, _)| names.is_empty() || names.contains(&&*element.name))
}

/// The references in the attributes of an element of the vocabulary `namespace`.
pub(super) fn references<'a>(
    namespace: &str,
    element: &'a XmlElement,
    out: &Reading,
) -> Vec<(&'a XmlAttribute, String, Role)> {
    let (mut found, own) = (Vec::new(), rows(namespace, element));
    for attribute in &element.attributes {
        let is_here = |(_, _, place): &&VocabularyRow| {
            let wanted = match *place {
                Plain(name, _) => (name, None),
                Qualified(namespace, name, _)
                | Pairs(namespace, name, _)
                | Fragment(namespace, name) => (name, Some(namespace)),
                Text(_) | Permalink | Html | Typed => return false,
            };
            wanted == (&*attribute.name, attribute.namespace.as_deref())
        };
        let row = own.clone().chain(ANYWHERE).find(is_here);
        let Some((_, _, place)) = row.filter(|(since, ..)| out.since(*since)) else { continue };
        let value = &attribute.value;
        match *place {
            Qualified(XLINK, ..)
                if element
                    .attribute(Some(XLINK), "type")
                    .is_some_and(|kind| kind.value == "none") => {}
            // XML Schema part 2 §3.2.17: whitespace around an `anyURI` is no part of it.
            Plain(_, Schema) | Qualified(SCHEMA_INSTANCE, ..) => {
                found.push((attribute, value.trim_ascii().to_owned(), Schema))
            }
            Plain(_, role) | Qualified(.., role) => found.push((attribute, value.clone(), role)),
            Pairs(.., role) => {
                let locations = value.split_ascii_whitespace().skip(1).step_by(2);
                found.extend(locations.map(|location| (attribute, location.to_owned(), role)));
            }
            Fragment(..) => found.push((attribute, format!("#{value}"), Name)),
            Text(_) | Permalink | Html | Typed => {}
        }
    }
    found
}

pub(super) fn content(
    namespace: &str,
    element: &XmlElement,
    out: &Reading,
) -> Option<ElementContent> {
    let is = |name, values: &[&str]| {
        let mut plain = element.attributes.iter().filter(|found| found.namespace.is_none());
        let found = plain.find(|found| found.name.eq_ignore_ascii_case(name));
        let word = found.and_then(|found| found.value.split(';').next());
        word.is_some_and(|word| values.iter().any(|one| one.eq_ignore_ascii_case(word.trim())))
    };
    rows(namespace, element).find_map(|(since, _, place)| {
        let content = match *place {
            Text(role) => ElementContent::Url(role),
            Permalink if !is("isPermaLink", &["false"]) => ElementContent::Url(Link),
            Html => ElementContent::Html,
            Typed if is("type", &["html", "text/html"]) => ElementContent::Html,
            Typed if is("type", &["xhtml", "application/xhtml+xml"]) => ElementContent::Xhtml,
            _ => return None,
        };
        out.since(*since).then_some(content)
    })
}
