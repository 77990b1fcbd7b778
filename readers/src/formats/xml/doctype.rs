//! A doctype's entities and default attributes. quick-xml passes over the internal subset, and no
//! kept parser applies default attributes, which Chromium does, so it is read here.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::iter;
use std::rc::Rc;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::BytesRef;

use super::element::{check_characters, malformed, require};
use super::tolerance::Tolerance;
use crate::formats::html::named_characters;
use crate::limits::{ATTRIBUTES, Exceeded, XML_DECLARATIONS, XML_ENTITY_BYTES, XML_ENTITY_DEPTH};
use crate::reading::UNDECODED;
use crate::{ReadError, Role};

/// The default stands for a document with no doctype.
#[derive(Default)]
pub(super) struct Doctype {
    pub is_present: bool,
    pub tolerance: Tolerance,
    /// Where it starts in the document.
    pub at: usize,
    pub public_id: String,
    /// The system identifiers of its external subset and its external entities.
    pub files: Vec<(String, Role)>,
    /// For each element, the attributes that it has by default, with their values as written.
    pub defaults: HashMap<String, Rc<BTreeMap<String, String>>>,
    /// Whether [`UNDECODED`] has been put for an entity that is defined in another file.
    pub lossy: bool,
    /// The replacement text of each general entity. An external one, which is never read, has none.
    entities: HashMap<String, Option<Rc<str>>>,
    /// Whether declarations stand in other files too, so that any entity may exist.
    has_external_part: bool,
    /// The names of the parameter entities that stand for text in this file.
    internal_parameters: HashSet<String>,
    declarations: usize,
    /// How many bytes entities and defaults have added to the document.
    added: usize,
}

fn damaged() -> ReadError {
    malformed("a damaged doctype")
}

impl Doctype {
    pub(super) fn parse(&mut self, text: &str) -> Result<(), ReadError> {
        let (head, mut rest) = text.split_at(markup_length(text));
        (self.is_present, self.has_external_part) = (true, words(head).nth(2).is_some());
        if words(head).nth(2) == Some("PUBLIC") {
            self.public_id = words(head).nth(3).and_then(unquoted).unwrap_or_default().to_owned();
        }
        self.note_file(words(head).skip(2), Role::Schema);
        while head.ends_with('[') {
            rest = rest.trim_ascii_start();
            match rest.strip_prefix(']') {
                Some(after) if after.trim_ascii_start() == ">" => break,
                _ => rest = &rest[self.item(rest)?..],
            }
        }
        Ok(())
    }

    /// Reads one item of the internal subset, and returns its length.
    fn item(&mut self, text: &str) -> Result<usize, ReadError> {
        self.declarations += 1;
        XML_DECLARATIONS.check(self.declarations)?;
        if let Some(reference) = text.strip_prefix('%') {
            let (name, _) = reference.split_once(';').ok_or_else(damaged)?;
            if self.internal_parameters.contains(name) {
                return Err(ReadError::Unsupported(
                    "its doctype expands a parameter entity".into(),
                ));
            }
            self.has_external_part = true;
            return Ok(name.len() + 2);
        }
        let item =
            &text[..text.starts_with('<').then(|| markup_length(text)).ok_or_else(damaged)?];
        let mut words = words(item);
        match words.next() {
            _ if ["<!--", "<?"].iter().any(|opener| item.starts_with(opener)) => {}
            _ if !item.starts_with("<!") => return Err(damaged()),
            Some("!ENTITY") => {
                self.entity(words).ok_or_else(damaged)?;
                match self::words(item).nth(1) {
                    Some("%") => self.note_file(self::words(item).skip(3), Role::Schema),
                    _ => self.note_file(self::words(item).skip(2), Role::Resource),
                }
            }
            Some("!ATTLIST") => self.attribute_list(words)?,
            Some("!ELEMENT" | "!NOTATION") => {}
            _ => return Err(damaged()),
        }
        Ok(item.len())
    }

    /// XML §4.2.2: notes the system identifier, if `words` start with an external identifier.
    fn note_file<'a>(&mut self, mut words: impl Iterator<Item = &'a str>, role: Role) {
        let literal = match words.next() {
            Some("SYSTEM") => words.next(),
            Some("PUBLIC") => words.nth(1),
            _ => None,
        };
        self.files.extend(literal.and_then(unquoted).map(|file| (file.to_owned(), role)));
    }

    /// XML §4.2: the first declaration of a name counts.
    fn entity<'a>(&mut self, mut words: impl Iterator<Item = &'a str>) -> Option<()> {
        match words.next()? {
            "%" => {
                let name = words.next()?;
                self.internal_parameters.extend(unquoted(words.next()?).map(|_| name.into()));
            }
            name => {
                // §4.5: character references are replaced here, and entities where it is used.
                let value =
                    unquoted(words.next()?).map(|value| replace_references(value, |_| None).into());
                self.entities.entry(name.into()).or_insert(value);
            }
        }
        Some(())
    }

    fn attribute_list<'a>(
        &mut self,
        mut words: impl Iterator<Item = &'a str>,
    ) -> Result<(), ReadError> {
        let element = words.next().ok_or_else(damaged)?;
        let defaults = Rc::make_mut(self.defaults.entry(element.into()).or_default());
        while let Some(name) = words.next() {
            self.declarations += 1;
            XML_DECLARATIONS.check(self.declarations)?;
            let ends =
                |word: &&str| matches!(*word, "#REQUIRED" | "#IMPLIED") || unquoted(word).is_some();
            if let Some(default) = unquoted(words.find(ends).ok_or_else(damaged)?) {
                defaults.entry(name.into()).or_insert(default.into());
                ATTRIBUTES.check(defaults.len())?;
            }
        }
        Ok(())
    }

    /// Counts text that an entity or a default adds, inside `depth` others.
    pub(super) fn count_added(&mut self, bytes: usize, depth: usize) -> Result<(), Exceeded> {
        self.added += bytes + 1;
        XML_ENTITY_DEPTH.check(depth + 1).and(XML_ENTITY_BYTES.check(self.added))
    }

    /// Appends the characters that `&name;` stands for, or else gives the text to parse in its place.
    pub(super) fn expand(
        &mut self,
        name: &str,
        depth: usize,
        out: &mut String,
    ) -> Result<Option<Rc<str>>, ReadError> {
        if let Some(predefined) = resolve_xml_entity(name) {
            out.push_str(predefined);
        } else if let Ok(Some(character)) = BytesRef::new(name).resolve_char_ref() {
            check_characters(character.encode_utf8(&mut [0; 4]))?;
            out.push(character);
        } else {
            let ends_name = |c: char| c.is_ascii_whitespace() || "#\"'<>".contains(c);
            require(!name.is_empty() && !name.contains(ends_name), "an & that starts no entity")?;
            let from_html = || named_characters(&format!("{name};")).filter(|_| self.is_present);
            match self.entities.get(name).cloned() {
                Some(Some(text)) => {
                    return Ok(self.count_added(text.len(), depth).map(|()| Some(text))?);
                }
                None if let Some((first, second)) = from_html() => {
                    out.extend(iter::once(first).chain(second))
                }
                None if !self.has_external_part => return Err(malformed("an undeclared entity")),
                Some(None) | None => {
                    out.push(UNDECODED);
                    self.lossy = true;
                }
            }
        }
        Ok(None)
    }

    /// Appends the value of an attribute, from its text as written (XML §3.3.3).
    #[inline]
    pub(super) fn attribute_value(
        &mut self,
        written: &str,
        depth: usize,
        out: &mut String,
    ) -> Result<(), ReadError> {
        if !written.bytes().any(|byte| byte < b' ' || byte == b'&' || byte == b'<') {
            out.push_str(written);
            return Ok(());
        }
        require(!written.contains('<'), "a < in the value of an attribute")?;
        let mut rest = written;
        while let Some(at) =
            rest.bytes().position(|byte| matches!(byte, b'&' | b'\t' | b'\n' | b'\r'))
        {
            out.push_str(&rest[..at]);
            rest = &rest[at..];
            if let Some(reference) = rest.strip_prefix('&') {
                let name;
                (name, rest) = reference
                    .split_once(';')
                    .filter(|(name, _)| !name.contains('&'))
                    .unwrap_or_default();
                if let Some(text) = self.expand(name, depth, out)? {
                    self.tolerance.check_text(&text)?;
                    self.attribute_value(&text, depth + 1, out)?;
                }
            } else {
                out.push(' ');
                rest = rest.strip_prefix("\r\n").unwrap_or(&rest[1..]);
            }
        }
        out.push_str(rest);
        Ok(())
    }
}

/// The length of the comment, instruction or declaration that `text` starts with. A declaration runs
/// to the first `>` or `[` outside quotes.
fn markup_length(text: &str) -> usize {
    let through =
        |from: usize, closer: &str| text[from..].find(closer).map(|at| from + at + closer.len());
    let mut quote = None;
    let ends = |byte| {
        quote = match (quote, byte) {
            (None, b'"' | b'\'') => Some(byte),
            _ => quote.filter(|&quote| quote != byte),
        };
        quote.is_none() && matches!(byte, b'>' | b'[')
    };
    let length = match text.as_bytes() {
        [b'<', b'!', b'-', b'-', ..] => through(4, "-->"),
        [b'<', b'?', ..] => through(2, "?>"),
        _ => text.bytes().position(ends).map(|at| at + 1),
    };
    length.unwrap_or(text.len())
}

/// The words of a declaration or an instruction, after its `<`: names, and literals with their quotes.
pub(super) fn words(markup: &str) -> impl Iterator<Item = &str> {
    let separates = |c: char| c.is_ascii_whitespace() || matches!(c, '=' | '/' | '>' | '[');
    let mut rest = &markup[1..];
    iter::from_fn(move || {
        rest = rest.trim_start_matches(separates);
        let length = match rest.chars().next()? {
            quote @ ('"' | '\'') => rest[1..].find(quote).map(|at| at + 2),
            '(' => rest.find(')').map(|at| at + 1),
            _ => rest.find(separates),
        };
        let word;
        (word, rest) = rest.split_at(length.unwrap_or(rest.len()));
        Some(word)
    })
}

/// The text between the quotes, if `word` is a literal.
pub(super) fn unquoted(word: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| word.strip_prefix(quote)?.strip_suffix(quote))
}

/// Replaces each character reference, and each entity that `named` knows. The rest stay as written.
pub(super) fn replace_references(literal: &str, named: fn(&str) -> Option<&'static str>) -> String {
    let mut parts = literal.split('&');
    let mut text = String::from(parts.next().unwrap_or_default());
    for part in parts {
        let (name, after) = part.split_once(';').unwrap_or_default();
        let code = name.strip_prefix('#').and_then(|number| {
            number.strip_prefix('x').map_or(number.parse(), |hex| u32::from_str_radix(hex, 16)).ok()
        });
        match (code.and_then(char::from_u32), named(name)) {
            (Some(character), _) => text.extend([&*character.encode_utf8(&mut [0; 4]), after]),
            (_, Some(replacement)) => text.extend([replacement, after]),
            _ => text.extend(["&", part]),
        }
    }
    text
}
