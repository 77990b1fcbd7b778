//! The namespace prefixes that are in scope (Namespaces in XML §3 and §6).

use std::rc::Rc;

use super::element::{XML_NAMESPACE, malformed, require};
use crate::ReadError;
use crate::limits::XML_NAMESPACES;

const XMLNS_NAMESPACE: &str = "http://www.w3.org/2000/xmlns/";

/// Equal namespaces that are in scope together share their text.
pub(super) struct Prefixes {
    /// Innermost last. The first gives unprefixed elements no namespace.
    declared: Vec<(Box<str>, Rc<str>)>,
    /// The position of the one that was found last, while none is declared or dropped. Office declares
    /// dozens, and uses one for nearly all names.
    latest: usize,
    xml: Rc<str>,
    /// It starts at 1, and grows whenever a prefix is declared or dropped.
    pub version: u64,
}

impl Prefixes {
    pub(super) fn new() -> Self {
        Self {
            declared: vec![("".into(), "".into())],
            latest: usize::MAX,
            xml: XML_NAMESPACE.into(),
            version: 1,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.declared.len()
    }

    /// Drops all but the first `count`.
    #[inline]
    pub(super) fn truncate(&mut self, count: usize) {
        if count < self.declared.len() {
            self.declared.truncate(count);
            self.note_change();
        }
    }

    /// Adds a declaration of the element around which `outer` prefixes are in scope.
    pub(super) fn declare(
        &mut self,
        outer: usize,
        prefix: &str,
        uri: &str,
    ) -> Result<(), ReadError> {
        require(
            uri != XMLNS_NAMESPACE && (prefix == "xml") == (uri == XML_NAMESPACE),
            "a reserved namespace",
        )?;
        let own = &self.declared[outer..];
        require(own.iter().all(|(other, _)| **other != *prefix), "a repeated attribute")?;
        XML_NAMESPACES.check(self.declared.len())?;
        if prefix != "xml" {
            let shared = self.declared.iter().find(|(_, other)| **other == *uri);
            let uri = shared.map_or_else(|| uri.into(), |(_, uri)| uri.clone());
            self.declared.push((prefix.into(), uri));
            self.note_change();
        }
        Ok(())
    }

    fn note_change(&mut self) {
        self.latest = usize::MAX;
        self.version += 1;
    }

    #[inline]
    pub(super) fn namespace(&mut self, prefix: &str) -> Result<Rc<str>, ReadError> {
        // Prefixes are too short to gain from a call to `memcmp`.
        let is_it = |(other, _): &(Box<str>, _)| other.bytes().eq(prefix.bytes());
        if prefix == "xml" {
            return Ok(self.xml.clone());
        }
        if !self.declared.get(self.latest).is_some_and(is_it) {
            let found = self.declared.iter().rposition(is_it);
            self.latest = found.ok_or_else(|| malformed("an undeclared namespace prefix"))?;
        }
        Ok(self.declared[self.latest].1.clone())
    }
}
