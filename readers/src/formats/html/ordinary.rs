//! Markup that leaves the parser as it found it.

use super::lexer::{self, Attributes, MarkupStart};
use super::tags::{self, TagEffect};

/// Whether `html` has only whole comments, and whole tags that change nothing about how the text
/// after them is parsed. No text around such markup can be, or can hide, a reference.
pub(crate) fn is_ordinary(html: &str) -> bool {
    let (bytes, mut at) = (html.as_bytes(), 0);
    while let Some(found) = memchr::memchr(b'<', &bytes[at..]) {
        at = match lexer::markup(bytes, at + found) {
            MarkupStart::Start(name) | MarkupStart::End(name) => {
                let lower_case = bytes[name.clone()].to_ascii_lowercase();
                let is_ordinary = match tags::effect(&lower_case) {
                    TagEffect::Nothing | TagEffect::Image => true,
                    // The parts of a table.
                    TagEffect::MayBeIgnored => lower_case.starts_with(b"t"),
                    _ => false,
                };
                match Attributes::new(bytes, name.end).close() {
                    Some(close) if is_ordinary => close.end,
                    _ => return false,
                }
            }
            // The end of the text may have cut it short.
            MarkupStart::Other(end) if end == bytes.len() => {
                return is_whole_comment(&html[at + found..]);
            }
            MarkupStart::Other(end) => end,
        };
    }
    true
}

fn is_whole_comment(html: &str) -> bool {
    html.starts_with("<!--") && html.ends_with("-->")
}
