//! Three kinds of XML that are not well formed, but that revision 1 reads.

use super::element::check_characters;
use super::tag::is_declaration;
use crate::{ReadError, Revision};

#[derive(Default)]
pub(super) struct Tolerance {
    is_on: bool,
    /// Whether the document has needed it.
    pub was_needed: bool,
}

impl Tolerance {
    pub(super) fn of(revision: Revision) -> Self {
        Self { is_on: !revision.has(2), was_needed: false }
    }

    fn allows(&mut self, applies: impl FnOnce() -> bool) -> bool {
        let allows = self.is_on && applies();
        self.was_needed |= allows;
        allows
    }

    /// The length of the XML declaration that `text` starts with, if a value in it holds `?>`.
    pub(super) fn odd_declaration(&mut self, text: &str) -> Option<usize> {
        let inside = text.strip_prefix("<?").filter(|it| self.is_on && it.starts_with("xml "))?;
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
            || inside.contains("?>") && is_declaration(inside) && check_characters(inside).is_ok();
        self.allows(is_odd).then_some("<?".len() + inside.len() + "?>".len())
    }

    /// Whether an end tag closes a start tag whose name differs by an empty prefix.
    pub(super) fn closes(&mut self, start: &str, end: &str) -> bool {
        self.allows(|| start.strip_prefix(':') == Some(end) || end.strip_prefix(':') == Some(start))
    }

    /// Checks the characters of the name of an entity.
    pub(super) fn check_entity_name(&mut self, name: &str) -> Result<(), ReadError> {
        check_characters(name).or_else(|error| self.allows(|| true).then_some(()).ok_or(error))
    }

    /// Checks the characters of a text that may name entities.
    pub(super) fn check_text(&mut self, text: &str) -> Result<(), ReadError> {
        let is_right_outside_names = || {
            let mut parts = text.split('&');
            let first = parts.next().into_iter();
            let others = parts.map(|part| part.split_once(';').map_or(part, |(_, after)| after));
            first.chain(others).all(|part| check_characters(part).is_ok())
        };
        check_characters(text)
            .or_else(|error| self.allows(is_right_outside_names).then_some(()).ok_or(error))
    }
}
