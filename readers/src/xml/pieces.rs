//! Splits XML into pieces, ahead of the parser. It checks nothing: what is malformed is passed on
//! for the parser to refuse.

use std::iter;

/// What a piece of XML is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Piece {
    Text,
    /// A start tag or an empty element's tag.
    StartTag,
    EndTag,
    /// A comment, a CDATA section or a processing instruction: nothing in it is markup.
    Literal,
    /// A declaration. A doctype's piece ends where its internal subset opens.
    Declaration,
}

/// The first piece of `text`, which is not empty, and its length.
pub fn first(text: &str) -> (Piece, usize) {
    let through = |opener: &str, closer: &str| {
        text[opener.len()..].find(closer).map_or(text.len(), |at| opener.len() + at + closer.len())
    };
    match text.as_bytes() {
        [b'<', b'!', b'-', b'-', ..] => (Piece::Literal, through("<!--", "-->")),
        [b'<', b'!', b'[', ..] => (Piece::Literal, through("<![", "]]>")),
        [b'<', b'?', ..] => (Piece::Literal, through("<?", "?>")),
        [b'<', b'!', ..] => (Piece::Declaration, tag_length(text)),
        [b'<', b'/', ..] => (Piece::EndTag, tag_length(text)),
        [b'<', ..] => (Piece::StartTag, tag_length(text)),
        _ => (Piece::Text, text.find('<').unwrap_or(text.len())),
    }
}

/// Every piece of `text`.
pub fn all(mut text: &str) -> impl Iterator<Item = (Piece, &str)> {
    iter::from_fn(move || {
        let (kind, length) = (!text.is_empty()).then(|| first(text))?;
        let piece;
        (piece, text) = text.split_at(length);
        Some((kind, piece))
    })
}

/// A tag or declaration runs to the first `>` or `[` outside quotes.
fn tag_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'>' | b'[' => return at,
            b'"' | b'\'' => at += memchr::memchr(byte, &bytes[at..]).map_or(bytes.len(), |n| n + 1),
            _ => {}
        }
    }
    text.len()
}

/// The words of a tag or declaration, after its `<`: names, and literals with their quotes.
pub fn words(piece: &str) -> impl Iterator<Item = &str> {
    let separates = |c: char| c.is_ascii_whitespace() || matches!(c, '=' | '/' | '>' | '[');
    let mut rest = &piece[1..];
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

/// The attributes of a start tag: each name, and its value in quotes.
pub fn attributes(tag: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut words = words(tag).skip(1);
    iter::from_fn(move || Some((words.next()?, words.next()?)))
}

/// The text between the quotes, if `word` is a literal.
pub fn unquoted(word: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| word.strip_prefix(quote)?.strip_suffix(quote))
}
