//! The tokens of JavaScript (ECMA-262 §12), from a lexer that Logos generates. A full parser
//! recurses, and so ends the process on a small script: oxc 0.165 on 10,000 nested brackets.

use logos::{Lexer, Logos};

/// A token, as far as references depend on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A name, a keyword or a number.
    Word(&'a str),
    /// A dot and the name after it.
    Member(&'a str),
    /// What is between the quotes of a string or of a template with no `${`, and its offset.
    Literal(&'a str, usize),
    /// A punctuator of one character.
    Sign(u8),
    Other,
}

#[derive(Logos, Clone, Copy, PartialEq, Eq)]
#[logos(skip r"[\s\u{FEFF}]+")]
#[logos(skip(r"(//|#!)[^\r\n\u{2028}\u{2029}]*", allow_greedy = true))]
enum Raw {
    #[regex(r"/\*([^*]|\*+[^*/])*(\*+/|\**)")]
    Comment,
    #[regex(r"([0-9A-Za-z_$#\\]|[^\x00-\x7F\s\u{FEFF}])+")]
    Word,
    #[regex(r#""([^"\\\r\n]|\\(\r\n|(?s:.)))*"?"#)]
    #[regex(r#"'([^'\\\r\n]|\\(\r\n|(?s:.)))*'?"#)]
    String,
    #[token("...")]
    Spread,
    #[token("++")]
    #[token("--")]
    Step,
    #[regex(r"[!%&()*+,\-./:;<=>?@\[\]^`{|}~]")]
    Sign,
}

/// What follows the `/` that opens a regular expression.
#[derive(Logos)]
enum Pattern {
    #[regex(r"([^/\\\[\r\n]|\\[^\r\n]|\[([^\]\\\r\n]|\\[^\r\n])*\])*/")]
    Closed,
}

/// An open bracket.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Open {
    /// That of `if`, `for`, `while` or `with`, which a statement follows.
    Condition,
    /// The `${` of a template.
    Substitution,
    Other,
}

/// The first thing in a script that is left open, and its offset.
pub(super) type Flaw = (&'static str, usize);

pub(super) struct Tokens<'a> {
    lexer: Lexer<'a, Raw>,
    open: Vec<Open>,
    previous: Token<'a>,
    /// Whether a value has just ended, so that `/` divides.
    after_value: bool,
    /// Up to here a `/` opens nothing: it is in a line where one was left open.
    plain_until: usize,
    pub flaw: Option<Flaw>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(script: &'a str) -> Self {
        Self {
            lexer: Raw::lexer(script),
            open: Vec::new(),
            previous: Token::Other,
            after_value: false,
            plain_until: 0,
            flaw: None,
        }
    }

    fn left_open(&mut self, what: &'static str) -> (Token<'a>, bool) {
        self.flaw.get_or_insert((what, self.lexer.span().start));
        (Token::Other, true)
    }

    // Each of these gives the token, and whether it ends a value.

    fn word(&self, word: &'a str) -> (Token<'a>, bool) {
        let is_operator = match word {
            _ if self.previous == Token::Sign(b'.') => return (Token::Member(word), true),
            "await" | "case" | "default" | "delete" | "do" | "else" | "extends" | "in" => true,
            "instanceof" | "new" | "return" | "throw" | "typeof" | "void" | "yield" => true,
            // Minifiers also use this one as a name.
            "of" => {
                self.open.last() == Some(&Open::Condition) && self.previous != Token::Sign(b'(')
            }
            _ => false,
        };
        // In `for await (`, the bracket is still that of `for`.
        let is_for = word == "await" && self.previous == Token::Word("for");
        (if is_for { self.previous } else { Token::Word(word) }, !is_operator)
    }

    fn string(&mut self) -> (Token<'a>, bool) {
        let (quote, rest) = self.lexer.slice().split_at(1);
        let is_escaped = |text: &str| (text.len() - text.trim_end_matches('\\').len()) % 2 == 1;
        match rest.strip_suffix(quote).filter(|text| !is_escaped(text)) {
            Some(text) => (Token::Literal(text, self.lexer.span().start), true),
            None => self.left_open("a string"),
        }
    }

    /// Reads on to the end of a template, or to its next `${`.
    fn template(&mut self, is_start: bool) -> (Token<'a>, bool) {
        let (rest, mut at) = (self.lexer.remainder(), 0);
        while at < rest.len() {
            match rest.as_bytes()[at..] {
                [b'`', ..] => {
                    self.lexer.bump(at + 1);
                    let whole = Token::Literal(&rest[..at], self.lexer.span().start);
                    return (if is_start { whole } else { Token::Other }, true);
                }
                [b'$', b'{', ..] => {
                    self.lexer.bump(at + 2);
                    self.open.push(Open::Substitution);
                    return (Token::Other, false);
                }
                [b'\\', ..] => at += 2,
                _ => at += 1,
            }
        }
        self.lexer.bump(rest.len());
        self.left_open("a template")
    }

    /// The grammar says where a regular expression may start. The token before tells the same,
    /// but for code that divides an object or a function.
    fn slash(&mut self) -> (Token<'a>, bool) {
        let (rest, at) = (self.lexer.remainder(), self.lexer.span().start);
        let is_name = |c: char| c.is_alphanumeric() || "_$.:-".contains(c);
        let is_jsx = match self.previous {
            Token::Sign(b'<') => rest.trim_start_matches(is_name).starts_with('>'),
            Token::Sign(b'}') => rest.starts_with('>'),
            _ => false,
        };
        if self.after_value || is_jsx || at < self.plain_until {
            return (Token::Sign(b'/'), false);
        }
        let mut pattern = Pattern::lexer(rest);
        if let Some(Ok(Pattern::Closed)) = pattern.next() {
            self.lexer.bump(pattern.span().end);
            return (Token::Other, true);
        }
        self.plain_until = at + rest.find(['\r', '\n']).unwrap_or(rest.len());
        self.left_open("a regular expression")
    }

    fn sign(&mut self, sign: u8) -> (Token<'a>, bool) {
        let ends_value = match sign {
            b'/' => return self.slash(),
            b'`' => return self.template(true),
            b'(' | b'{' => {
                let is_condition =
                    matches!(self.previous, Token::Word("if" | "for" | "while" | "with"));
                self.open.push(if is_condition { Open::Condition } else { Open::Other });
                false
            }
            b')' => self.open.pop() != Some(Open::Condition),
            b'}' if self.open.pop() == Some(Open::Substitution) => return self.template(false),
            // A dot may be the end of a number.
            _ => matches!(sign, b']' | b'.'),
        };
        (Token::Sign(sign), ends_value)
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let (raw, text) = (self.lexer.next()?, self.lexer.slice());
            (self.previous, self.after_value) = match raw {
                Ok(Raw::Comment) if text[2..].ends_with("*/") => continue,
                Ok(Raw::Comment) => self.left_open("a comment"),
                Ok(Raw::Word) => self.word(text),
                Ok(Raw::String) => self.string(),
                Ok(Raw::Sign) => self.sign(text.as_bytes()[0]),
                Ok(Raw::Step) => (Token::Other, true),
                Ok(Raw::Spread) | Err(()) => (Token::Other, false),
            };
            if self.previous != Token::Sign(b'.') {
                return Some(self.previous);
            }
        }
    }
}

/// The value of a [`Token::Literal`] (§12.9.4).
pub(super) fn value(literal: &str) -> String {
    let literal = literal.replace("\r\n", "\n").replace('\r', "\n");
    let (mut units, mut rest) = (Vec::new(), &*literal);
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let (code, length) = escaped(escape);
        match code.map(|code| (char::from_u32(code), code)) {
            Some((Some(character), _)) => units.extend(&*character.encode_utf16(&mut [0; 2])),
            Some((None, surrogate)) => units.push(surrogate.try_into().unwrap_or(0xFFFD)),
            None => {}
        }
        rest = &escape[length..];
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units)
}

/// The code and the length of the escape after a backslash. A line break stands for nothing.
fn escaped(text: &str) -> (Option<u32>, usize) {
    let hex = |from: usize, digits: usize, length: usize| {
        Some((Some(u32::from_str_radix(text.get(from..from + digits)?, 16).ok()?), length))
    };
    let Some(first) = text.chars().next() else { return (None, 0) };
    let number = match text.as_bytes() {
        [b'u', b'{', rest @ ..] => {
            let digits = rest.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
            hex(2, digits, digits + 3).filter(|_| rest.get(digits) == Some(&b'}'))
        }
        [b'u', ..] => hex(1, 4, 5),
        [b'x', ..] => hex(1, 2, 3),
        _ => None,
    };
    let code = match "0btnvfr".find(first) {
        Some(index) => Some([0, 8, 9, 10, 11, 12, 13][index]),
        None => (!matches!(first, '\n' | '\u{2028}' | '\u{2029}')).then_some(first.into()),
    };
    number.unwrap_or((code, first.len_utf8()))
}
