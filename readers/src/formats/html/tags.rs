//! What the tree builder (HTML §13.2.6) does at a start tag, as far as references depend on it.

use super::element::Space;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TagEffect {
    /// It always becomes an element, and markup follows it.
    Nothing,
    /// It becomes an element in some insertion modes only.
    MayBeIgnored,
    /// It may be ignored. At the start of a template it makes all other tags be ignored.
    Column,
    /// A repeated one only adds the attributes that the first lacks.
    Html,
    /// Likewise.
    Body,
    /// It is ignored inside another.
    Form,
    /// Likewise.
    Select,
    /// It becomes `<img>`.
    Image,
    Base,
    Template,
    Noscript,
    /// Text follows it, up to its end tag.
    RawText,
    /// It opens SVG or MathML.
    Foreign(Space),
    /// It may discard what came before it, or all that follows.
    HandOver,
}

/// The effect of a start tag in HTML content, by its name in lower case.
#[inline]
pub(crate) fn effect(name: &[u8]) -> TagEffect {
    match name {
        b"caption" | b"colgroup" | b"frame" | b"head" => TagEffect::MayBeIgnored,
        b"select" => TagEffect::Select,
        b"tbody" | b"td" | b"tfoot" | b"th" | b"thead" | b"tr" | b"table" => {
            TagEffect::MayBeIgnored
        }
        b"col" => TagEffect::Column,
        b"html" => TagEffect::Html,
        b"body" => TagEffect::Body,
        b"form" => TagEffect::Form,
        b"image" => TagEffect::Image,
        b"base" => TagEffect::Base,
        b"template" => TagEffect::Template,
        b"noscript" => TagEffect::Noscript,
        b"script" | b"style" | b"title" | b"textarea" => TagEffect::RawText,
        b"iframe" | b"noembed" | b"noframes" | b"xmp" => TagEffect::RawText,
        b"svg" => TagEffect::Foreign(Space::Svg),
        b"math" => TagEffect::Foreign(Space::MathMl),
        b"frameset" | b"plaintext" => TagEffect::HandOver,
        _ => TagEffect::Nothing,
    }
}

/// The HTML elements that have an [`TagEffect`] even without references, or that have attributes of
/// their own for references. The scanner skips the others.
#[rustfmt::skip]
pub(crate) const NOTABLE: &[&str] = &[
    "a", "area", "audio", "base", "blockquote", "body", "button", "col", "del", "embed", "form",
    "frame", "frameset", "html", "iframe", "image", "img", "input", "ins", "link", "math", "meta",
    "noembed", "noframes", "noscript", "object", "plaintext", "q", "script", "select", "source",
    "style", "svg", "template", "textarea", "title", "track", "video", "xmp",
];

/// Whether start tags inside this SVG or MathML element may be HTML.
pub(crate) fn may_contain_html(space: Space, name: &[u8]) -> bool {
    match space {
        Space::Svg => matches!(name, b"foreignobject" | b"desc" | b"title"),
        _ => matches!(name, b"mi" | b"mo" | b"mn" | b"ms" | b"mtext" | b"annotation-xml"),
    }
}

/// Whether this start tag may close the SVG or MathML around it (HTML §13.2.6.5).
pub(crate) fn leaves_foreign_content(name: &[u8]) -> bool {
    matches!(name, b"b" | b"big" | b"blockquote" | b"body" | b"br" | b"center" | b"code" | b"dd")
        || matches!(name, b"div" | b"dl" | b"dt" | b"em" | b"embed" | b"font" | b"head" | b"hr")
        || matches!(name, [b'h', b'1'..=b'6'] | b"i" | b"img" | b"li" | b"listing" | b"menu")
        || matches!(name, b"meta" | b"nobr" | b"ol" | b"p" | b"pre" | b"ruby" | b"s" | b"small")
        || matches!(name, b"span" | b"strong" | b"strike" | b"sub" | b"sup" | b"table" | b"tt")
        || matches!(name, b"u" | b"ul" | b"var")
}

/// Whether the tree builder keeps this element in its list of active formatting elements.
pub(crate) fn is_formatting(name: &[u8]) -> bool {
    matches!(name, b"a" | b"b" | b"big" | b"code" | b"em" | b"font" | b"i" | b"nobr" | b"s")
        || matches!(name, b"small" | b"strike" | b"strong" | b"tt" | b"u")
}
