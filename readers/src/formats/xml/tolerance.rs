//! Three kinds of XML that are not well formed, but that the parser can pass over. It keeps the first
//! such flaw, which its caller then judges.

use super::element::{check_characters, malformed};
use super::tag::is_declaration;
use crate::ReadError;

const FORBIDDEN_CHARACTER: &str = "a character that XML forbids";

#[derive(Default)]
pub(super) struct Tolerance {
    pub flaw: Option<ReadError>,
    is_placed: bool,
}

impl Tolerance {
    /// Notes `flaw` if it is one that is passed over, and says whether it is.
    fn allows(&mut self, flaw: &str, is_passed_over: bool) -> bool {
        if is_passed_over {
            self.flaw.get_or_insert_with(|| malformed(flaw));
        }
        is_passed_over
    }

    /// Says where a flaw is, if it has just been noted.
    #[inline]
    pub(super) fn place_flaw(&mut self, place: impl FnOnce(&str) -> String) {
        if self.flaw.is_some() && !std::mem::replace(&mut self.is_placed, true) {
            self.flaw = self.flaw.take().map(|flaw| flaw.reworded(place));
        }
    }

    /// The length of the XML declaration that `text` starts with, if a value in it contains `?>`.
    pub(super) fn odd_declaration(&mut self, text: &str) -> Option<usize> {
        let inside = text.strip_prefix("<?").filter(|rest| rest.starts_with("xml "))?;
        let mut quote = None;
        let end = inside.bytes().position(|byte| {
            quote = match (quote, byte) {
                (None, b'"' | b'\'') => Some(byte),
                _ => quote.filter(|&quote| quote != byte),
            };
            quote.is_none() && byte == b'>'
        })?;
        let inside = inside[..end].strip_suffix('?')?;
        let is_odd =
            inside.contains("?>") && is_declaration(inside) && check_characters(inside).is_ok();
        self.allows("a damaged XML declaration", is_odd)
            .then_some("<?".len() + inside.len() + "?>".len())
    }

    /// Whether an end tag closes a start tag whose name differs by an empty prefix.
    pub(super) fn closes(&mut self, start: &str, end: &str) -> bool {
        let differs_so =
            start.strip_prefix(':') == Some(end) || end.strip_prefix(':') == Some(start);
        self.allows("an end tag that does not match", differs_so)
    }

    /// Checks the characters of the name of an entity.
    pub(super) fn check_entity_name(&mut self, name: &str) {
        self.allows(FORBIDDEN_CHARACTER, check_characters(name).is_err());
    }

    /// Checks the characters of a text that may name entities.
    #[inline]
    pub(super) fn check_text(&mut self, text: &str) -> Result<(), ReadError> {
        let is_right_outside_names = || {
            let mut parts = text.split('&');
            let first = parts.next().into_iter();
            let others = parts.map(|part| part.split_once(';').map_or(part, |(_, after)| after));
            first.chain(others).all(|part| check_characters(part).is_ok())
        };
        match check_characters(text) {
            Err(_) if self.allows(FORBIDDEN_CHARACTER, is_right_outside_names()) => Ok(()),
            checked => checked,
        }
    }
}
