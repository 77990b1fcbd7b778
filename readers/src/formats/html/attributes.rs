//! Which attributes of HTML and SVG hold references, in what syntax and for what purpose.

use super::element::{Attribute, Element, Space};
use super::name::Name;
use crate::{Destination, Role};

/// How a value holds its references.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Url,
    /// A URL that the page gives as its own address.
    Canonical,
    /// A URL for the preview of the page that another site shows.
    Preview,
    SpaceSeparated,
    Srcset,
    Refresh,
    Css,
    Srcdoc,
}

/// When a browser resolves a reference, which decides whether a later `<base>` governs it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timing {
    WhileParsing,
    Later,
    /// It is not resolved at all, and means the document's own address.
    Never,
}

#[derive(Clone, Copy)]
pub(crate) struct Usage {
    pub syntax: Syntax,
    pub role: Role,
    pub timing: Timing,
}

const LINK: Usage = Usage { syntax: Syntax::Url, role: Role::Link, timing: Timing::Later };
const LOADED: Usage = Usage { role: Role::Resource, timing: Timing::WhileParsing, ..LINK };
pub(crate) const CSS: Usage = Usage { syntax: Syntax::Css, ..LOADED };

/// The attributes that contain references on elements that the scanner does not otherwise stop at.
pub(super) const ON_PLAIN_ELEMENTS: [Name; 3] = [Name::Style, Name::ItemId, Name::Background];

/// What `attribute` of `element` is, if it holds references.
#[inline]
pub(crate) fn usage(element: &Element, attribute: &Attribute) -> Option<Usage> {
    match (element.space, attribute.name) {
        (_, Name::Style) => Some(CSS),
        (Space::Html, name) => in_html(element, name, attribute.value.is_empty()),
        (Space::Svg, name) => in_svg(element, name),
        (Space::MathMl, name) => (name == Name::XlinkHref).then_some(LINK),
    }
}

/// The HTML standard's index of attributes, with `background` and `longdesc` from its §16.
#[inline]
fn in_html(element: &Element, name: Name, empty: bool) -> Option<Usage> {
    Some(match (name, element.name) {
        (Name::Href, b"a" | b"area")
        | (Name::Cite, b"blockquote" | b"del" | b"ins" | b"q")
        | (Name::LongDesc, b"frame" | b"iframe" | b"img") => LINK,
        (Name::ItemId, _) if !empty => LINK,
        (Name::Href, b"link") => link_relation(element),
        (Name::Src, b"audio" | b"embed" | b"frame" | b"iframe" | b"img" | b"input")
        | (Name::Src, b"script" | b"source" | b"track" | b"video")
        | (Name::Poster, b"video")
        | (Name::Data, b"object") => LOADED,
        (Name::Background, b"body" | b"table" | b"thead" | b"tbody" | b"tfoot" | b"tr")
        | (Name::Background, b"td" | b"th" | b"col" | b"colgroup")
            if !empty =>
        {
            LOADED
        }
        (Name::Srcset, b"img" | b"source") | (Name::ImageSrcset, b"link") => {
            Usage { syntax: Syntax::Srcset, ..LOADED }
        }
        (Name::Srcdoc, b"iframe") => Usage { syntax: Syntax::Srcdoc, ..LOADED },
        (Name::Action, b"form") | (Name::FormAction, b"button" | b"input") => {
            let timing = if empty { Timing::Never } else { Timing::Later };
            Usage { role: Role::FormAction, timing, ..LINK }
        }
        (Name::Ping, b"a" | b"area") => {
            Usage { syntax: Syntax::SpaceSeparated, role: Role::Ping, ..LINK }
        }
        (Name::Content, b"meta") if element.has(Name::HttpEquiv, "refresh") => {
            Usage { syntax: Syntax::Refresh, role: Role::Link, ..LOADED }
        }
        (Name::Content, b"meta") if !empty && is_preview(element) => {
            Usage { syntax: Syntax::Preview, ..LINK }
        }
        _ => return None,
    })
}

/// The properties of Open Graph, of X's cards and of Windows' tiles that are URLs.
const PREVIEWS: &str = "og:url og:image og:image:url og:image:secure_url og:video og:video:url \
    og:video:secure_url og:audio og:audio:url og:audio:secure_url twitter:url twitter:image \
    twitter:image:src twitter:player twitter:player:stream msapplication-TileImage";

/// Authors mix up `property` and `name`, and the sites take either.
fn is_preview(meta: &Element) -> bool {
    let names = [Name::Property, Name::Anchor].into_iter().filter_map(|name| meta.attribute(name));
    names
        .filter(|name| name.value.starts_with(['o', 'O', 't', 'T', 'm', 'M']))
        .any(|name| PREVIEWS.split(' ').any(|known| known.eq_ignore_ascii_case(&name.value)))
}

/// What a browser loads the resource as that the attribute `name` of `element` names.
pub(crate) fn destination(element: &Element, name: Name) -> Destination {
    let kind =
        || element.attribute(Name::Type).map_or("", |it| it.value.trim()).to_ascii_lowercase();
    match (name, element.name) {
        (Name::Srcset | Name::ImageSrcset | Name::Poster | Name::Background, _)
        | (_, b"img" | b"input" | b"image") => Destination::Image,
        (_, b"frame" | b"iframe" | b"embed" | b"object" | b"meta") => Destination::Document,
        (_, b"audio" | b"video" | b"source") => Destination::Media,
        (_, b"script") => match &*kind() {
            "module" => Destination::Module,
            kind if kind.is_empty() || kind.contains("script") => Destination::Script,
            _ => Destination::Other,
        },
        (_, b"link") if has_relation(element, &["stylesheet"]) => Destination::Style,
        (_, b"link") if has_relation(element, &["modulepreload"]) => Destination::Module,
        (_, b"link") if has_relation(element, &["manifest"]) => Destination::Manifest,
        (_, b"link") if has_relation(element, &["prerender"]) => Destination::Document,
        (_, b"link") if has_relation(element, &["icon", "apple-touch-icon"]) => Destination::Image,
        _ => Destination::Other,
    }
}

/// The `integrity` of `element`, if browsers check against it what the attribute `name` loads.
pub(crate) fn integrity<'a>(element: &'a Element, name: Name) -> Option<&'a str> {
    let value = &element.attribute(Name::Integrity)?.value;
    let is_checked = |relation: &str| match &*relation.to_ascii_lowercase() {
        "stylesheet" | "alternate" | "modulepreload" => true,
        "preload" => element.has(Name::As, "script") || element.has(Name::As, "style"),
        _ => false,
    };
    let is_honoured = match (element.space, element.name, name) {
        (Space::Html, b"script", Name::Src) => true,
        // Each relation makes a request of its own.
        (Space::Html, b"link", Name::Href) => {
            element.attribute(Name::Rel)?.value.split_ascii_whitespace().all(is_checked)
        }
        _ => false,
    };
    is_honoured.then_some(value)
}

fn has_relation(element: &Element, names: &[&str]) -> bool {
    let relations = element.attribute(Name::Rel).map_or("", |rel| &rel.value);
    let mut relations = relations.split_ascii_whitespace();
    relations.any(|relation| names.iter().any(|name| name.eq_ignore_ascii_case(relation)))
}

fn link_relation(element: &Element) -> Usage {
    let any_of = |names: &[&str]| has_relation(element, names);
    if any_of(&["stylesheet", "preload", "modulepreload", "prefetch", "compression-dictionary"]) {
        LOADED
    } else if any_of(&["icon", "apple-touch-icon", "mask-icon", "manifest", "prerender"])
        || any_of(&["apple-touch-icon-precomposed", "apple-touch-startup-image"])
    {
        Usage { timing: Timing::Later, ..LOADED }
    } else if any_of(&["canonical"]) {
        Usage { syntax: Syntax::Canonical, ..LINK }
    } else {
        LINK
    }
}

/// The SVG elements that define `href` and use what it names.
const SVG_USERS: [&str; 14] = [
    "use",
    "image",
    "feImage",
    "script",
    "linearGradient",
    "radialGradient",
    "pattern",
    "filter",
    "textPath",
    "mpath",
    "animate",
    "animateMotion",
    "animateTransform",
    "set",
];

fn in_svg(element: &Element, name: Name) -> Option<Usage> {
    let href = || {
        let uses = SVG_USERS.iter().any(|user| element.name.eq_ignore_ascii_case(user.as_bytes()));
        if uses { Some(LOADED) } else { (element.name == b"a").then_some(LINK) }
    };
    match name {
        Name::Href => href(),
        // SVG 2 §16.1.5: `xlink:href` is ignored where there is an `href`.
        Name::XlinkHref => href()
            .map_or(Some(LINK), |usage| element.attribute(Name::Href).is_none().then_some(usage)),
        Name::Fill | Name::Stroke | Name::Filter | Name::Mask | Name::ClipPath | Name::Cursor => {
            Some(CSS)
        }
        Name::MarkerStart | Name::MarkerMid | Name::MarkerEnd => Some(CSS),
        _ => None,
    }
}
