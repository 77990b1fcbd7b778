//! Turtle, TriG, N-Triples and N-Quads (RDF 1.2). The text is split into tokens, and its directives,
//! brackets and prefixes are checked. The order of the terms in a statement changes no reference.

use std::collections::HashSet;

use refseal_core::Components;

use crate::reading::Source;
use crate::{Declaration, ReadError, Reading, Role, ScopeId};

const BRACKETS: [(&str, &str); 5] =
    [("<<", ">>"), ("{|", "|}"), ("(", ")"), ("[", "]"), ("{", "}")];
const SEPARATORS: [&str; 5] = ["^^", ".", ";", ",", "~"];

#[derive(PartialEq)]
enum TurtleToken<'a> {
    Iri(String),
    Text,
    /// A prefixed name, a number, a keyword or a language tag.
    Word(&'a str),
    Mark(&'static str),
}

use TurtleToken::{Iri, Mark, Text, Word};

struct TurtleReader<'a> {
    source: &'a Source<'a>,
    rest: &'a str,
    /// The offset of the latest token.
    at: usize,
    scope: ScopeId,
    prefixes: HashSet<&'a str>,
    /// What closes each open bracket, by its position in [`BRACKETS`].
    open: Vec<u8>,
}

/// What is wrong with the text, or else why the work has stopped.
enum TurtleFlaw {
    Syntax(&'static str),
    Other(ReadError),
}

impl<E: Into<ReadError>> From<E> for TurtleFlaw {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

pub(super) fn references(source: &Source, out: &mut Reading) -> Result<(), ReadError> {
    let mut reader = TurtleReader {
        source,
        rest: source.text,
        at: 0,
        scope: ScopeId::DOCUMENT,
        prefixes: HashSet::from(["_"]),
        open: Vec::new(),
    };
    reader.statements(out).map_err(|flaw| match flaw {
        TurtleFlaw::Other(error) => error,
        TurtleFlaw::Syntax(what) => {
            let line = source.text[..reader.at].matches('\n').count() + 1;
            ReadError::Damaged(format!("it is not Turtle: {what} at line {line}"))
        }
    })
}

fn require(condition: bool, flaw: &'static str) -> Result<(), TurtleFlaw> {
    if condition { Ok(()) } else { Err(TurtleFlaw::Syntax(flaw)) }
}

impl<'a> TurtleReader<'a> {
    fn statements(&mut self, out: &mut Reading) -> Result<(), TurtleFlaw> {
        let (mut is_between, mut follows_text) = (true, false);
        while let Some(token) = self.token()? {
            match &token {
                Word(word) if is_between && self.directive(word, out)? => continue,
                Word(tag) if tag.starts_with('@') => require(follows_text, "an unknown directive")?,
                Word(word) => self.check_word(word)?,
                Iri(iri) => self.push(iri, out)?,
                Mark(mark) => self.match_bracket(mark)?,
                Text => {}
            }
            is_between = self.open.is_empty() && matches!(token, Mark("." | "}"));
            follows_text = token == Text;
        }
        require(is_between, "a statement that does not end")
    }

    /// Reads the directive that `keyword` starts, and says whether it starts one.
    fn directive(&mut self, keyword: &str, out: &mut Reading) -> Result<bool, TurtleFlaw> {
        const DAMAGED: TurtleFlaw = TurtleFlaw::Syntax("a damaged directive");
        let is = |name: &str| {
            keyword.eq_ignore_ascii_case(name) || keyword.strip_prefix('@') == Some(name)
        };
        if is("base") {
            let Some(Iri(base)) = self.token()? else { return Err(DAMAGED) };
            let is_absolute = Components::split(&base).scheme.is_some();
            let outer = if is_absolute { ScopeId::DOCUMENT } else { self.scope };
            let line = self.source.line(self.at);
            self.scope = out.declare_base(outer, Declaration::Strict, &base, line)?;
        } else if is("prefix") {
            // The prefix's IRI is bound, and with it every name that uses the prefix.
            let (Some(Word(name)), Some(Iri(iri))) = (self.token()?, self.token()?) else {
                return Err(DAMAGED);
            };
            self.prefixes.insert(name.strip_suffix(':').ok_or(DAMAGED)?);
            self.push(&iri, out)?;
        } else if !is("version") {
            return Ok(false);
        } else if self.token()? != Some(Text) {
            return Err(DAMAGED);
        }
        if keyword.starts_with('@') && self.token()? != Some(Mark(".")) {
            return Err(DAMAGED);
        }
        Ok(true)
    }

    fn push(&self, iri: &str, out: &mut Reading) -> Result<(), TurtleFlaw> {
        Ok(out.push(iri, self.scope, Role::Name, self.source.line(self.at))?)
    }

    fn check_word(&self, word: &str) -> Result<(), TurtleFlaw> {
        if let Some((prefix, _)) = word.split_once(':') {
            return require(self.prefixes.contains(prefix), "an undeclared prefix");
        }
        let is_keyword =
            matches!(word, "a" | "true" | "false") || word.eq_ignore_ascii_case("graph");
        let is_number =
            word.ends_with(|last: char| last.is_ascii_digit()) && word.parse::<f64>().is_ok();
        require(is_keyword || is_number, "an unknown word")
    }

    fn match_bracket(&mut self, mark: &str) -> Result<(), TurtleFlaw> {
        for ((opener, closer), kind) in BRACKETS.into_iter().zip(0..) {
            if mark == opener {
                self.open.push(kind);
            } else if mark == closer {
                require(self.open.pop() == Some(kind), "a bracket that does not match")?;
            }
        }
        Ok(())
    }

    fn token(&mut self) -> Result<Option<TurtleToken<'a>>, TurtleFlaw> {
        self.rest = self.rest.trim_ascii_start();
        while self.rest.starts_with('#') {
            self.take(self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()));
            self.rest = self.rest.trim_ascii_start();
        }
        let Some(first) = self.rest.chars().next() else { return Ok(None) };
        self.at = self.source.text.len() - self.rest.len();
        let mut marks = BRACKETS.into_iter().flat_map(<[&str; 2]>::from).chain(SEPARATORS);
        if let Some(mark) = marks.find(|mark| self.rest.starts_with(mark)) {
            self.take(mark.len());
            return Ok(Some(Mark(mark)));
        }
        Ok(Some(match first {
            '<' => Iri(self.iri()?),
            '"' | '\'' => self.string(first).map(|()| Text)?,
            _ => Word(self.word()?),
        }))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    /// A character that no IRI may have is left for the resolver to report.
    fn iri(&mut self) -> Result<String, TurtleFlaw> {
        self.take(1);
        let length =
            self.rest.find(['>', '<', '\n', '\r']).filter(|&end| self.rest[end..].starts_with('>'));
        let written = self.take(length.ok_or(TurtleFlaw::Syntax("an IRI that does not end"))?);
        self.take(1);
        unescape(written).ok_or(TurtleFlaw::Syntax("a damaged escape in an IRI"))
    }

    fn string(&mut self, quote: char) -> Result<(), TurtleFlaw> {
        let is_long = self.rest.chars().take(3).eq([quote; 3]);
        let closer = self.take(if is_long { 3 } else { 1 });
        let mut characters = self.rest.char_indices();
        while let Some((at, character)) = characters.next() {
            match character {
                '\\' => _ = characters.next(),
                '\n' | '\r' if !is_long => break,
                _ if self.rest[at..].starts_with(closer) => {
                    self.take(at + closer.len());
                    return Ok(());
                }
                _ => {}
            }
        }
        Err(TurtleFlaw::Syntax("a string that does not end"))
    }

    /// A word may have full stops in it, but not at its end.
    fn word(&mut self) -> Result<&'a str, TurtleFlaw> {
        let is_tag = self.rest.starts_with('@');
        let (mut length, mut is_escaped) = (0, false);
        for (at, character) in self.rest.char_indices() {
            let is_inside = match character {
                _ if is_escaped || character.is_ascii_alphanumeric() => true,
                '@' => at == 0,
                '-' => true,
                _ => !is_tag && (!character.is_ascii() || "_:.%+\\".contains(character)),
            };
            if !is_inside {
                break;
            }
            if character != '.' || is_escaped {
                length = at + character.len_utf8();
            }
            is_escaped = character == '\\' && !is_escaped;
        }
        require(length > 0, "a stray character")?;
        Ok(self.take(length))
    }
}

fn unescape(written: &str) -> Option<String> {
    let mut pieces = written.split('\\');
    let mut iri = pieces.next()?.to_owned();
    for piece in pieces {
        let digits = match piece.bytes().next()? {
            b'u' => 4,
            b'U' => 8,
            _ => return None,
        };
        let (code, rest) = piece[1..].split_at_checked(digits)?;
        iri.push(char::from_u32(u32::from_str_radix(code, 16).ok()?)?);
        iri.push_str(rest);
    }
    Some(iri)
}
