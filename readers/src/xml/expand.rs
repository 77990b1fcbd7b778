//! Rewrites XML without its doctype: entities are expanded and default attributes written out. The
//! parser would do the first without a bound, and the second not at all.

use std::collections::HashSet;
use std::fmt::Write;

use super::doctype::Doctype;
use super::pieces::{self, Piece};
use crate::ReadError;
use crate::html::named_characters;
use crate::limits::Exceeded;
use crate::limits::{ATTRIBUTES, TEXT_BYTES, XML_ENTITY_BYTES, XML_ENTITY_DEPTH};
use crate::reading::UNDECODED;
use crate::source::Lines;

pub struct Expanded {
    pub text: String,
    /// The lines of the original.
    pub lines: Lines,
    /// Whether [`UNDECODED`] stands in the text for an entity that is defined in another file.
    pub lossy: bool,
}

/// Expands `text`, if it has a doctype.
pub fn expand(text: &str) -> Result<Option<Expanded>, ReadError> {
    let prolog =
        pieces::all(text).take_while(|(kind, _)| matches!(kind, Piece::Text | Piece::Literal));
    let start = prolog.map(|(_, piece)| piece.len()).sum();
    if !text[start..].starts_with("<!DOCTYPE") {
        return Ok(None);
    }
    let doctype = Doctype::parse(&text[start..])?;
    let out =
        Expanded { text: String::with_capacity(text.len()), lines: Lines::default(), lossy: false };
    let mut expander = Expander { doctype: &doctype, out, line: 1, depth: 0, added: 0 };
    expander.copy(&text[..start]);
    // Without the doctype, a misplaced XML declaration after it would pass for the first thing.
    expander.out.text.push(' ');
    expander.line += newlines(&text[start..start + doctype.length]);
    expander.content(&text[start + doctype.length..])?;
    Ok(Some(expander.out))
}

fn newlines(text: &str) -> u32 {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
    ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count() as u32
}

struct Expander<'a> {
    doctype: &'a Doctype<'a>,
    out: Expanded,
    /// The line of the original that is being read.
    line: u32,
    /// How many entities or defaults are being expanded.
    depth: u32,
    added: usize,
}

impl Expander<'_> {
    fn copy(&mut self, text: &str) {
        if self.depth == 0 {
            self.out.lines.copy(self.out.text.len(), self.line, text);
            self.line += newlines(text);
        }
        self.out.text.push_str(text);
    }

    fn content(&mut self, text: &str) -> Result<(), Exceeded> {
        for (kind, piece) in pieces::all(text) {
            match kind {
                Piece::Text => self.characters(piece, false)?,
                Piece::StartTag => self.start_tag(piece)?,
                _ => self.copy(piece),
            }
        }
        Ok(())
    }

    fn start_tag(&mut self, tag: &str) -> Result<(), Exceeded> {
        let element = pieces::words(tag).next().unwrap_or_default();
        let Some(defaults) = self.doctype.defaults.get(element) else {
            return self.characters(tag, true);
        };
        let (opening, close) = tag.split_at(tag.trim_end_matches(['/', '>']).len());
        self.characters(opening, true)?;
        ATTRIBUTES.check(pieces::attributes(tag).count())?;
        let given: HashSet<_> = pieces::attributes(tag).map(|(name, _)| name).collect();
        for (name, value) in defaults.iter().filter(|(name, _)| !given.contains(*name)) {
            self.nested(name.len() + value.len(), |this| {
                this.out.text.extend([" ", name, "="]);
                this.characters(value, true)
            })?;
        }
        self.copy(close);
        Ok(())
    }

    /// Copies text or a tag, with its entities expanded.
    fn characters(&mut self, text: &str, in_tag: bool) -> Result<(), Exceeded> {
        let mut parts = text.split('&');
        self.copy(parts.next().unwrap_or_default());
        for part in parts {
            match part.split_once(';') {
                Some((name, after)) if self.entity(name, in_tag)? => self.copy(after),
                _ => {
                    self.out.text.push('&');
                    self.copy(part);
                }
            }
        }
        Ok(())
    }

    /// Writes what an entity stands for, unless it is the parser's to expand or to refuse.
    fn entity(&mut self, name: &str, in_tag: bool) -> Result<bool, Exceeded> {
        let is_name = !name.contains(|c: char| c.is_ascii_whitespace() || "#\"'<>".contains(c));
        if !is_name || matches!(name, "" | "amp" | "lt" | "gt" | "quot" | "apos") {
            return Ok(false);
        }
        match self.doctype.entities.get(name) {
            Some(Some(value)) if in_tag => self.nested(value.len(), |this| {
                this.characters(&value.replace('"', "&#34;").replace('\'', "&#39;"), true)
            })?,
            Some(Some(value)) => self.nested(value.len(), |this| this.content(value))?,
            None if let Some((first, second)) = named_characters(&format!("{name};")) => {
                for character in [first].into_iter().chain(second) {
                    _ = write!(self.out.text, "&#{};", u32::from(character));
                }
                TEXT_BYTES.check(self.out.text.len())?;
            }
            None if !self.doctype.has_external_part => return Ok(false),
            Some(None) | None => {
                self.out.text.push(UNDECODED);
                self.out.lossy = true;
            }
        }
        Ok(true)
    }

    fn nested(
        &mut self,
        length: usize,
        write: impl FnOnce(&mut Self) -> Result<(), Exceeded>,
    ) -> Result<(), Exceeded> {
        (self.depth, self.added) = (self.depth + 1, self.added + length + 1);
        XML_ENTITY_DEPTH.check(self.depth)?;
        XML_ENTITY_BYTES.check(self.added)?;
        write(self)?;
        self.depth -= 1;
        Ok(())
    }
}
