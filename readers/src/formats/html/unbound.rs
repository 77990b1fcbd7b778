//! What an element may load through attributes that a seal does not bind.

use super::element::{HtmlAttribute, HtmlElement, Space};
use super::name::Attr;
use super::values;
use crate::formats::css;
use crate::reading::{Source, UnboundKind, is_inline_content};
use crate::{Destination, Reading, ScopeId};

/// Notes each such attribute of `element`, and whether the element runs a script.
pub(super) fn note(element: &HtmlElement, source: &Source, scope: ScopeId, out: &mut Reading) {
    for HtmlAttribute { name, value, at } in element.attributes {
        let mut note = |kind, text: &str| out.note(kind, text, scope, source.line(*at));
        match (name, element.space, element.name) {
            (Attr::Handler, ..) => out.note_code(value, scope, source.line(*at)),
            // Chromium takes more characters for spaces here than the standard does.
            (Attr::Content, Space::Html, b"meta") if element.has(Attr::HttpEquiv, "refresh") => {
                let spaced =
                    value.replace(|c: char| c.is_whitespace() && !c.is_ascii_whitespace(), " ");
                if let Some((_, url)) = values::refresh(&spaced).filter(|_| spaced != *value) {
                    note(UnboundKind::Refresh, url);
                }
            }
            // Pages preload a style, and then make it a stylesheet in `onload`.
            (Attr::Href, Space::Html, b"link")
                if element.has(Attr::As, "style") && is_inline_content(value) =>
            {
                note(UnboundKind::Url(Destination::Style), value);
            }
            (Attr::Code, Space::Html, b"embed") => {
                note(UnboundKind::Url(Destination::Document), value);
            }
            (Attr::AttributionSrc, Space::Html, b"img" | b"script") => {
                for url in value.split_ascii_whitespace() {
                    note(UnboundKind::Url(Destination::Other), url);
                }
            }
            (Attr::From | Attr::To | Attr::Values, Space::Svg, _) if animates_href(element) => {
                let is_list = *name == Attr::Values;
                for url in value.split(|character| is_list && character == ';') {
                    note(UnboundKind::Url(Destination::Image), url.trim_ascii());
                }
            }
            // An animation can also set a property such as `fill` or `cursor`.
            (Attr::From | Attr::To | Attr::Values, Space::Svg, _) if css::may_refer(value) => {
                note(UnboundKind::Css, value);
            }
            _ => {}
        }
    }
}

/// In XML, `xlink:href` can have any prefix.
fn animates_href(element: &HtmlElement) -> bool {
    let animated = element.attribute(Attr::Animated);
    animated.is_some_and(|name| name.value.trim_ascii().rsplit(':').next() == Some("href"))
}

/// Whether the markup `before` an import map may keep a browser from applying it: a script that
/// imports sooner, an element around it, or a policy.
pub(super) fn may_disable_import_map(before: &str) -> bool {
    const SIGNS: [&str; 6] =
        ["<script", ":script", "<noscript", "<svg", "modulepreload", "http-equiv"];
    let before = before.to_ascii_lowercase();
    SIGNS.iter().any(|sign| before.contains(sign))
}
