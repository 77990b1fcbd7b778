//! What an element may load through attributes that a seal does not bind.

use super::element::{Attribute, Element, Space};
use super::name::Name;
use crate::formats::css;
use crate::reading::{Source, UnboundKind};
use crate::{Destination, Reading, ScopeId};

/// Notes each such attribute of `element`, and whether the element runs a script.
pub(super) fn note(element: &Element, source: &Source, scope: ScopeId, out: &mut Reading) {
    for Attribute { name, value, at } in element.attributes {
        let mut note = |kind, text: &str| out.note(kind, text, scope, source.line(*at));
        match (name, element.space, element.name) {
            (Name::Handler, ..) => out.note_code(value, scope, source.line(*at)),
            (Name::Code, Space::Html, b"embed") => {
                note(UnboundKind::Url(Destination::Document), value);
            }
            (Name::AttributionSrc, Space::Html, b"img" | b"script") => {
                for url in value.split_ascii_whitespace() {
                    note(UnboundKind::Url(Destination::Other), url);
                }
            }
            (Name::From | Name::To | Name::Values, Space::Svg, _) if animates_href(element) => {
                let is_list = *name == Name::Values;
                for url in value.split(|character| is_list && character == ';') {
                    note(UnboundKind::Url(Destination::Image), url.trim_ascii());
                }
            }
            // An animation can also set a property such as `fill` or `cursor`.
            (Name::From | Name::To | Name::Values, Space::Svg, _) if css::may_refer(value) => {
                note(UnboundKind::Css, value);
            }
            _ => {}
        }
    }
}

/// In XML, `xlink:href` can have any prefix.
fn animates_href(element: &Element) -> bool {
    let animated = element.attribute(Name::Animated);
    animated.is_some_and(|name| name.value.trim_ascii().rsplit(':').next() == Some("href"))
}
