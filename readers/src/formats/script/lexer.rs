//! The tokens of JavaScript (ECMA-262 §12), from a lexer that Logos generates. A full parser
//! recurses, and so ends the process on a small script: oxc 0.165 on 10,000 nested brackets.

use logos::{Lexer, Logos};

use super::nesting::{MayFollow, Nesting, OpenPart};

/// A token, as far as references depend on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScriptToken<'a> {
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
enum RawToken {
    #[regex(r"/\*([^*]|\*+[^*/])*(\*+/|\**)")]
    Comment,
    #[regex(r"([0-9A-Za-z_$#\\]|[^\x00-\x7F\s\u{FEFF}])+")]
    Word,
    #[regex(r#""([^"\\\r\n]|\\(\r\n|(?s:.)))*"?"#)]
    #[regex(r#"'([^'\\\r\n]|\\(\r\n|(?s:.)))*'?"#)]
    String,
    #[token("...")]
    #[token("??")]
    Operator,
    #[token("=>")]
    Arrow,
    #[token("++")]
    #[token("--")]
    Step,
    #[regex(r"[!%&()*+,\-./:;<=>?@\[\]^`{|}~]")]
    Sign,
}

/// What follows the `/` that opens a regular expression.
#[derive(Logos)]
enum RegExpBody {
    #[regex(r"([^/\\\[\r\n]|\\[^\r\n]|\[([^\]\\\r\n]|\\[^\r\n])*\])*/")]
    Closed,
}

/// A longer one is not searched for its end, which keeps the work linear.
const LONGEST_DOUBTFUL_PATTERN: usize = 1000;

/// The first thing in a script that is left open, and its offset.
pub(super) type Flaw = (&'static str, usize);

pub(super) struct ScriptTokens<'a> {
    lexer: Lexer<'a, RawToken>,
    pub nesting: Nesting,
    previous: ScriptToken<'a>,
    next: MayFollow,
    /// What `next` was before the previous token.
    earlier: MayFollow,
    /// Up to here a `/` opens nothing: it is in a line where one was left open.
    plain_until: usize,
    /// Where the last token other than `++` and `--` ended.
    previous_end: usize,
    /// Whether a line break came before this `/`, or before a `++` or `--` that it follows.
    is_line_start: bool,
    pub flaw: Option<Flaw>,
    /// The offset of the first `/` that has two meanings.
    pub doubt: Option<usize>,
    /// Whether the dot of `1.` is a part of the number. Before revision 3 it made a member of the next word.
    pub ends_numbers: bool,
}

impl<'a> ScriptTokens<'a> {
    pub(super) fn new(script: &'a str) -> Self {
        Self {
            lexer: RawToken::lexer(script),
            nesting: Nesting::default(),
            previous: ScriptToken::Other,
            next: MayFollow::Statement,
            earlier: MayFollow::Statement,
            plain_until: 0,
            previous_end: 0,
            is_line_start: false,
            flaw: None,
            doubt: None,
            ends_numbers: false,
        }
    }

    fn left_open(&mut self, what: &'static str) -> (ScriptToken<'a>, MayFollow) {
        self.flaw.get_or_insert((what, self.lexer.span().start));
        (ScriptToken::Other, MayFollow::Operator)
    }

    /// Whether the token starts a comment of HTML's kind (§B.1.1), which runs to the end of its line.
    fn is_html_comment(&self) -> bool {
        let (rest, before) =
            (self.lexer.remainder(), &self.lexer.source()[..self.lexer.span().start]);
        match self.lexer.slice() {
            "<" => rest.starts_with("!--"),
            "--" if rest.starts_with('>') => {
                let before = before.trim_end_matches([' ', '\t']);
                before.is_empty() || before.ends_with(['\r', '\n'])
            }
            _ => false,
        }
    }

    fn rest_of_line(&self) -> usize {
        let rest = self.lexer.remainder();
        rest.find(['\r', '\n', '\u{2028}', '\u{2029}']).unwrap_or(rest.len())
    }

    // Each of these gives the token, and what may come after it.

    fn word(&mut self, word: &'a str) -> (ScriptToken<'a>, MayFollow) {
        let next = match word {
            _ if self.previous == ScriptToken::Sign(b'.') => {
                return (ScriptToken::Member(word), MayFollow::Operator);
            }
            // In `for await (`, the bracket is still that of `for`.
            "await" if self.previous == ScriptToken::Word("for") => {
                return (self.previous, self.next);
            }
            "await" | "case" | "delete" | "extends" | "in" | "instanceof" | "new" => {
                MayFollow::Operand
            }
            "return" | "throw" | "typeof" | "void" | "yield" => MayFollow::Operand,
            "do" | "else" => MayFollow::Statement,
            "default" => MayFollow::Exported,
            // Minifiers also use this one as a name.
            "of" if self.nesting.is_in(OpenPart::Condition) && self.next != MayFollow::Operand => {
                MayFollow::Operand
            }
            "function" | "class" => {
                let is_async = self.previous == ScriptToken::Word("async");
                if matches!(
                    if is_async { self.earlier } else { self.next },
                    MayFollow::Operand | MayFollow::ArrowBody
                ) {
                    self.nesting.open(OpenPart::Head);
                }
                MayFollow::Operator
            }
            _ => MayFollow::Operator,
        };
        (ScriptToken::Word(word), next)
    }

    fn string(&mut self) -> (ScriptToken<'a>, MayFollow) {
        let (quote, rest) = self.lexer.slice().split_at(1);
        let is_escaped = |text: &str| (text.len() - text.trim_end_matches('\\').len()) % 2 == 1;
        match rest.strip_suffix(quote).filter(|text| !is_escaped(text)) {
            Some(text) => {
                (ScriptToken::Literal(text, self.lexer.span().start), MayFollow::Operator)
            }
            None => self.left_open("a string"),
        }
    }

    /// Reads on to the end of a template, or to its next `${`.
    fn template(&mut self, is_start: bool) -> (ScriptToken<'a>, MayFollow) {
        let (rest, mut at) = (self.lexer.remainder(), 0);
        while at < rest.len() {
            match rest.as_bytes()[at..] {
                [b'`', ..] => {
                    self.lexer.bump(at + 1);
                    let whole = ScriptToken::Literal(&rest[..at], self.lexer.span().start);
                    return (
                        if is_start { whole } else { ScriptToken::Other },
                        MayFollow::Operator,
                    );
                }
                [b'$', b'{', ..] => {
                    self.lexer.bump(at + 2);
                    return (ScriptToken::Other, self.nesting.open(OpenPart::Substitution));
                }
                [b'\\', ..] => at += 2,
                _ => at += 1,
            }
        }
        self.lexer.bump(rest.len());
        self.left_open("a template")
    }

    fn slash(&mut self) -> (ScriptToken<'a>, MayFollow) {
        let (rest, at) = (self.lexer.remainder(), self.lexer.span().start);
        let is_name = |c: char| c.is_alphanumeric() || "_$.:-".contains(c);
        let is_jsx = match self.previous {
            ScriptToken::Sign(b'<') => rest.trim_start_matches(is_name).starts_with('>'),
            ScriptToken::Sign(b'}') => rest.starts_with('>'),
            _ => false,
        };
        if self.doubt.is_none() && self.is_doubtful_slash() {
            self.doubt = Some(at);
        }
        if self.next == MayFollow::Operator || is_jsx || at < self.plain_until {
            return (ScriptToken::Sign(b'/'), MayFollow::Operand);
        }
        let mut pattern = RegExpBody::lexer(rest);
        if let Some(Ok(RegExpBody::Closed)) = pattern.next() {
            self.lexer.bump(pattern.span().end);
            return (ScriptToken::Other, MayFollow::Operator);
        }
        self.plain_until = at + rest.find(['\r', '\n']).unwrap_or(rest.len());
        self.left_open("a regular expression")
    }

    /// Whether only the whole grammar tells if this `/` divides, and a wrong guess could hide a
    /// reference. A statement may end at a line break, and `yield` and `await` may be names.
    fn is_doubtful_slash(&self) -> bool {
        let has_two_meanings = match self.previous {
            ScriptToken::Word("yield" | "await") => true,
            _ => self.next == MayFollow::Operator && self.is_line_start,
        };
        if !has_two_meanings {
            return false;
        }
        let rest = self.lexer.remainder();
        let near = &rest[..rest.floor_char_boundary(LONGEST_DOUBTFUL_PATTERN)];
        let mut pattern = RegExpBody::lexer(near);
        match pattern.next() {
            Some(Ok(RegExpBody::Closed)) => {
                near[..pattern.span().end - 1].contains(['"', '\'', '`', '/'])
            }
            _ => near.len() < rest.len() && !near.contains(['\r', '\n']),
        }
    }

    /// Whether the dot that was just read ends a number such as `1.`.
    fn ends_number(&self) -> bool {
        let ScriptToken::Word(word) = self.previous else { return false };
        let is_integer = word.starts_with(|c: char| c.is_ascii_digit())
            && word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
        let before = &self.lexer.source()[..self.lexer.span().start];
        is_integer
            && before.ends_with(word)
            && !self.lexer.remainder().starts_with(|c: char| c.is_ascii_alphanumeric())
    }

    fn sign(&mut self, sign: u8) -> (ScriptToken<'a>, MayFollow) {
        let is_chain = |rest: &[u8]| matches!(rest, [b'.', next, ..] if !next.is_ascii_digit());
        let next = match sign {
            b'/' => return self.slash(),
            b'`' => return self.template(true),
            b'(' if matches!(self.previous, ScriptToken::Word("if" | "for" | "while" | "with")) => {
                self.nesting.open(OpenPart::Condition)
            }
            b'(' | b'[' => self.nesting.open(OpenPart::Value),
            b'{' => self.nesting.brace(self.next),
            b'?' if is_chain(self.lexer.remainder().as_bytes()) => {
                return (ScriptToken::Sign(b'.'), self.next);
            }
            b'?' => self.nesting.open(OpenPart::Question),
            b':' => self.nesting.colon(),
            b';' => self.nesting.semicolon(),
            b')' | b']' | b'}' => match self.nesting.close() {
                Some(next) => next,
                None => return self.template(false),
            },
            b'.' if self.ends_numbers && self.ends_number() => {
                return (ScriptToken::Other, MayFollow::Operator);
            }
            b'.' => MayFollow::Operator,
            _ => MayFollow::Operand,
        };
        (ScriptToken::Sign(sign), next)
    }
}

impl<'a> Iterator for ScriptTokens<'a> {
    type Item = ScriptToken<'a>;

    fn next(&mut self) -> Option<ScriptToken<'a>> {
        loop {
            let (raw, text) = (self.lexer.next()?, self.lexer.slice());
            if text == "/" {
                let gap = &self.lexer.source()[self.previous_end..self.lexer.span().start];
                self.is_line_start = gap.contains(['\r', '\n', '\u{2028}', '\u{2029}']);
            }
            let (token, next) = match raw {
                Ok(RawToken::Sign | RawToken::Step) if self.is_html_comment() => {
                    self.lexer.bump(self.rest_of_line());
                    continue;
                }
                Ok(RawToken::Comment) if text[2..].ends_with("*/") => continue,
                Ok(RawToken::Comment) => self.left_open("a comment"),
                Ok(RawToken::Word) => self.word(text),
                Ok(RawToken::String) => self.string(),
                Ok(RawToken::Sign) => self.sign(text.as_bytes()[0]),
                Ok(RawToken::Step) => (ScriptToken::Other, MayFollow::Operator),
                Ok(RawToken::Arrow) => (ScriptToken::Other, MayFollow::ArrowBody),
                Ok(RawToken::Operator) | Err(()) => (ScriptToken::Other, MayFollow::Operand),
            };
            if raw != Ok(RawToken::Step) {
                self.previous_end = self.lexer.span().end;
            }
            (self.previous, self.earlier, self.next) = (token, self.next, next);
            if self.previous != ScriptToken::Sign(b'.') {
                return Some(self.previous);
            }
        }
    }
}
