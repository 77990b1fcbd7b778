//! The internal subset of a doctype: its entities and its default attributes.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::pieces::{self, Piece, unquoted};
use crate::ReadError;
use crate::limits::{ATTRIBUTES, XML_DECLARATIONS};

#[derive(Default)]
pub struct Doctype<'a> {
    /// The replacement text of each general entity. An external one, which is never read, has none.
    pub entities: HashMap<&'a str, Option<String>>,
    /// For each element, the attributes that it has by default, with their values in quotes.
    pub defaults: HashMap<&'a str, BTreeMap<&'a str, &'a str>>,
    /// Whether declarations stand in other files too, so that any entity may exist.
    pub has_external_part: bool,
    /// How many bytes it takes up.
    pub length: usize,
    /// The names of the parameter entities that stand for text in this file.
    internal_parameters: HashSet<&'a str>,
    declarations: usize,
}

fn malformed() -> ReadError {
    ReadError::Unreadable("its doctype is malformed".into())
}

impl<'a> Doctype<'a> {
    /// Reads the doctype that `text` starts with.
    pub fn parse(text: &'a str) -> Result<Self, ReadError> {
        let (head, mut rest) = text.split_at(pieces::first(text).1);
        let has_external_part = pieces::words(head).nth(2).is_some();
        let mut doctype = Self { has_external_part, ..Self::default() };
        while head.ends_with('[') {
            rest = rest.trim_ascii_start();
            if let Some(after) = rest.strip_prefix(']') {
                rest = after.trim_ascii_start().strip_prefix('>').ok_or_else(malformed)?;
                break;
            }
            rest = &rest[doctype.item(rest)?..];
        }
        doctype.length = text.len() - rest.len();
        Ok(doctype)
    }

    /// Reads one item of the internal subset, and returns its length.
    fn item(&mut self, text: &'a str) -> Result<usize, ReadError> {
        self.declarations += 1;
        XML_DECLARATIONS.check(self.declarations)?;
        if let Some(reference) = text.strip_prefix('%') {
            let (name, _) = reference.split_once(';').ok_or_else(malformed)?;
            if self.internal_parameters.contains(name) {
                return Err(ReadError::Unreadable("its doctype expands a parameter entity".into()));
            }
            self.has_external_part = true;
            return Ok(name.len() + 2);
        }
        let (kind, length) =
            text.starts_with('<').then(|| pieces::first(text)).ok_or_else(malformed)?;
        let mut words = pieces::words(&text[..length]);
        match (kind, words.next()) {
            (Piece::Declaration, Some("!ENTITY")) => self.entity(words).ok_or_else(malformed)?,
            (Piece::Declaration, Some("!ATTLIST")) => self.attribute_list(words)?,
            (Piece::Declaration, Some("!ELEMENT" | "!NOTATION")) | (Piece::Literal, _) => {}
            _ => return Err(malformed()),
        }
        Ok(length)
    }

    /// XML §4.2: the first declaration of a name holds.
    fn entity(&mut self, mut words: impl Iterator<Item = &'a str>) -> Option<()> {
        match words.next()? {
            "%" => {
                let name = words.next()?;
                self.internal_parameters.extend(unquoted(words.next()?).map(|_| name));
            }
            name => {
                let value = unquoted(words.next()?);
                self.entities.entry(name).or_insert_with(|| value.map(with_characters));
            }
        }
        Some(())
    }

    fn attribute_list(
        &mut self,
        mut words: impl Iterator<Item = &'a str>,
    ) -> Result<(), ReadError> {
        let element = words.next().ok_or_else(malformed)?;
        let defaults = self.defaults.entry(element).or_default();
        while let Some(name) = words.next() {
            self.declarations += 1;
            XML_DECLARATIONS.check(self.declarations)?;
            let ends =
                |word: &&str| matches!(*word, "#REQUIRED" | "#IMPLIED") || unquoted(word).is_some();
            let default = words.find(ends).ok_or_else(malformed)?;
            if !default.starts_with('#') {
                defaults.entry(name).or_insert(default);
                ATTRIBUTES.check(defaults.len())?;
            }
        }
        Ok(())
    }
}

/// XML §4.5: character references are replaced where an entity is declared, and others where it is used.
pub fn with_characters(literal: &str) -> String {
    let mut parts = literal.split("&#");
    let mut text = String::from(parts.next().unwrap_or_default());
    for part in parts {
        let character = part.split_once(';').and_then(|(number, after)| {
            let code =
                number.strip_prefix('x').map_or(number.parse(), |hex| u32::from_str_radix(hex, 16));
            Some((char::from_u32(code.ok()?)?, after))
        });
        match character {
            Some((character, after)) => text.extend([&*character.encode_utf8(&mut [0; 4]), after]),
            None => text.extend(["&#", part]),
        }
    }
    text
}
