//! Which attributes of HTML and SVG contain references, in what syntax and for what purpose.

use super::element::{HtmlAttribute, HtmlElement, ScriptKind, Space};
use super::name::Attr;
use crate::{Destination, Role};

/// How a value gives its references.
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
pub(super) const ON_PLAIN_ELEMENTS: [Attr; 3] = [Attr::Style, Attr::ItemId, Attr::Background];

/// What `attribute` of `element` is, if it contains references.
#[inline]
pub(crate) fn usage(element: &HtmlElement, attribute: &HtmlAttribute) -> Option<Usage> {
    match (element.space, attribute.name) {
        (_, Attr::Style) => Some(CSS),
        (Space::Html, name) => in_html(element, name, attribute.value.is_empty()),
        (Space::Svg, name) => in_svg(element, name),
        (Space::MathMl, name) => (name == Attr::XlinkHref).then_some(LINK),
    }
}

/// The HTML standard's index of attributes, with `background` and `longdesc` from its §16.
#[inline]
fn in_html(element: &HtmlElement, name: Attr, empty: bool) -> Option<Usage> {
    Some(match (name, element.name) {
        (Attr::Href, b"a" | b"area")
        | (Attr::Cite, b"blockquote" | b"del" | b"ins" | b"q")
        | (Attr::LongDesc, b"frame" | b"iframe" | b"img") => LINK,
        (Attr::ItemId, _) if !empty => LINK,
        (Attr::Href, b"link") => link_relation(element),
        (Attr::Src, b"audio" | b"embed" | b"frame" | b"iframe" | b"img" | b"input")
        | (Attr::Src, b"script" | b"source" | b"track" | b"video")
        | (Attr::Poster, b"video")
        | (Attr::Data, b"object") => LOADED,
        (Attr::Background, b"body" | b"table" | b"thead" | b"tbody" | b"tfoot" | b"tr")
        | (Attr::Background, b"td" | b"th" | b"col" | b"colgroup")
            if !empty =>
        {
            LOADED
        }
        (Attr::Srcset, b"img" | b"source") | (Attr::ImageSrcset, b"link") => {
            Usage { syntax: Syntax::Srcset, ..LOADED }
        }
        (Attr::Srcdoc, b"iframe") => Usage { syntax: Syntax::Srcdoc, ..LOADED },
        (Attr::Action, b"form") | (Attr::FormAction, b"button" | b"input") => {
            let timing = if empty { Timing::Never } else { Timing::Later };
            Usage { role: Role::FormAction, timing, ..LINK }
        }
        (Attr::Ping, b"a" | b"area") => {
            Usage { syntax: Syntax::SpaceSeparated, role: Role::Ping, ..LINK }
        }
        (Attr::Content, b"meta") if element.has(Attr::HttpEquiv, "refresh") => {
            Usage { syntax: Syntax::Refresh, role: Role::Link, ..LOADED }
        }
        (Attr::Content, b"meta") if !empty && is_preview(element) => {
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
fn is_preview(meta: &HtmlElement) -> bool {
    let names = [Attr::Property, Attr::Anchor].into_iter().filter_map(|name| meta.attribute(name));
    names
        .filter(|name| name.value.starts_with(['o', 'O', 't', 'T', 'm', 'M']))
        .any(|name| PREVIEWS.split(' ').any(|known| known.eq_ignore_ascii_case(&name.value)))
}

/// What a browser loads the resource as that the attribute `name` of `element` names.
pub(crate) fn destination(element: &HtmlElement, name: Attr) -> Destination {
    let kind =
        || element.attribute(Attr::Type).map_or("", |kind| kind.value.trim()).to_ascii_lowercase();
    match (name, element.name) {
        (Attr::Srcset | Attr::ImageSrcset | Attr::Poster | Attr::Background, _)
        | (_, b"img" | b"input" | b"image") => Destination::Image,
        (_, b"frame" | b"iframe" | b"embed" | b"object" | b"meta") => Destination::Document,
        (_, b"audio" | b"video" | b"source") => Destination::Media,
        (_, b"script") => match &*kind() {
            "module" => Destination::Module,
            kind if ScriptKind::of(kind) == Some(ScriptKind::Code) => Destination::Script,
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
pub(crate) fn integrity<'a>(element: &'a HtmlElement, name: Attr) -> Option<&'a str> {
    let value = &element.attribute(Attr::Integrity)?.value;
    let is_checked = |relation: &str| match &*relation.to_ascii_lowercase() {
        "stylesheet" | "alternate" | "modulepreload" => true,
        "preload" => element.has(Attr::As, "script") || element.has(Attr::As, "style"),
        _ => false,
    };
    let is_honoured = match (element.space, element.name, name) {
        (Space::Html, b"script", Attr::Src) => true,
        // Each relation makes a request of its own.
        (Space::Html, b"link", Attr::Href) => {
            element.attribute(Attr::Rel)?.value.split_ascii_whitespace().all(is_checked)
        }
        _ => false,
    };
    is_honoured.then_some(value)
}

fn has_relation(element: &HtmlElement, names: &[&str]) -> bool {
    let relations = element.attribute(Attr::Rel).map_or("", |rel| &rel.value);
    let mut relations = relations.split_ascii_whitespace();
    relations.any(|relation| names.iter().any(|name| name.eq_ignore_ascii_case(relation)))
}

fn link_relation(element: &HtmlElement) -> Usage {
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

fn in_svg(element: &HtmlElement, name: Attr) -> Option<Usage> {
    let href = || {
        let uses = SVG_USERS.iter().any(|user| element.name.eq_ignore_ascii_case(user.as_bytes()));
        if uses { Some(LOADED) } else { (element.name == b"a").then_some(LINK) }
    };
    match name {
        Attr::Href => href(),
        // SVG 2 §16.1.5: `xlink:href` is ignored where there is an `href`.
        Attr::XlinkHref => href()
            .map_or(Some(LINK), |usage| element.attribute(Attr::Href).is_none().then_some(usage)),
        Attr::Fill | Attr::Stroke | Attr::Filter | Attr::Mask | Attr::ClipPath | Attr::Cursor => {
            Some(CSS)
        }
        Attr::MarkerStart | Attr::MarkerMid | Attr::MarkerEnd => Some(CSS),
        _ => None,
    }
}
