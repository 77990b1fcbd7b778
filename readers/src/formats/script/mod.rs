//! JavaScript: the literal addresses that a module imports, or resolves against its own.

mod lexer;
mod specifier;
pub(super) mod tables;

use encoding_rs::{Encoding, UTF_8};
use lexer::Token::{self, Literal, Member, Sign, Word};
use lexer::{Flaw, Tokens};
use memchr::memmem;
use specifier::{is_address, role};

use crate::limits::Exceeded;
use crate::reading::Source;
use crate::{Destination, ReadError, ReadOptions, Reading, ScopeId};

/// The tokens of the longest form of a reference.
const LONGEST_FORM: usize = 11;

/// Reads a script file. One with no reference is only bytes.
pub(super) fn read(bytes: &[u8], options: ReadOptions, out: &mut Reading) -> Result<(), ReadError> {
    if !may_refer(bytes) {
        return Err(ReadError::OtherFormat);
    }
    let text = out.begin_text("script", bytes, options, |_| None)?;
    out.scopes[0].encoding = UTF_8;
    match references(&Source::whole(&text, options.detail), ScopeId::DOCUMENT, out)? {
        Some((what, at)) if may_refer(text.as_bytes()) => {
            let line = text[..at].matches('\n').count() + 1;
            Err(ReadError::damaged(format!(
                "it is not JavaScript: {what} on line {line} is not closed"
            )))
        }
        _ if out.occurrences.is_empty() => Err(ReadError::OtherFormat),
        _ => Ok(()),
    }
}

/// Whether a script may hold a reference. Few do, and this is far quicker than reading one.
pub(super) fn may_refer(script: &[u8]) -> bool {
    let after = |word: &'static str| {
        memmem::find_iter(script, word).map(move |at| script[at + word.len()..].trim_ascii_start())
    };
    Encoding::for_bom(script).is_some_and(|(encoding, _)| encoding != UTF_8)
        || memmem::find(script, b"port").is_some()
            && after("import").chain(after("from")).any(|rest| match rest {
                [b'.', rest @ ..] => rest.trim_ascii_start().starts_with(b"meta") || is_gap(rest),
                [b'(', rest @ ..] => may_start_address(rest.trim_ascii_start()),
                _ => may_start_address(rest),
            })
}

/// Whether a comment or an unusual space may come next.
fn is_gap(text: &[u8]) -> bool {
    matches!(text.trim_ascii_start(), [b'/', b'/' | b'*', ..] | [0x0B | 0x80..=0xFF, ..])
}

fn may_start_address(text: &[u8]) -> bool {
    let [b'"' | b'\'' | b'`', literal @ ..] = text else { return is_gap(text) };
    let is_scheme = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    match literal.iter().position(|byte| !is_scheme(byte)).map(|at| literal.split_at(at)) {
        Some(([], [b':', ..])) | None => false,
        Some(([] | [b'.'] | [b'.', b'.'], [b'/', ..])) => true,
        Some((_, next)) => matches!(next[0], b':' | b'\\' | ..=b' '),
    }
}

/// Adds the references of a script to `out`, also those after its first flaw, which it returns.
pub(super) fn references(
    source: &Source,
    scope: ScopeId,
    out: &mut Reading,
) -> Result<Option<Flaw>, Exceeded> {
    let (mut tokens, mut latest) = (Tokens::new(source.text), Vec::new());
    for token in &mut tokens {
        if latest.len() == 16 * LONGEST_FORM {
            latest.drain(..15 * LONGEST_FORM);
        }
        latest.push(token);
        if let Some((literal, at, is_specifier)) = ending_reference(&latest) {
            let text = lexer::value(literal);
            if !is_specifier || is_address(&text) {
                let before = out.occurrences.len();
                out.push(&text, scope, role(&text), source.line(at))?;
                // Import attributes can also ask for JSON or CSS.
                if is_specifier && text.ends_with("js") {
                    out.occurrences[before..]
                        .iter_mut()
                        .for_each(|it| it.destination = Destination::Module);
                }
            }
        }
    }
    Ok(tokens.flaw)
}

/// The literal of the reference that these tokens end with, its offset, and whether it is a
/// module specifier.
fn ending_reference<'a>(tokens: &[Token<'a>]) -> Option<(&'a str, usize, bool)> {
    match tokens {
        // Only `import` and `export` can put a string after `from`.
        [.., Word("import" | "from"), Literal(text, at)] => Some((text, *at, true)),
        [.., Word("import"), Sign(b'('), Literal(text, at), Sign(b')' | b',')]
        | [.., Member("meta"), Member("resolve"), Sign(b'('), Literal(text, at), Sign(b')')] => {
            Some((text, *at, true))
        }
        [before @ .., Word("import"), Member("meta"), Member("url"), Sign(b')' | b',')] => {
            // Vite writes `"" + import.meta.url`.
            let ([before @ .., Literal("", _), Sign(b'+')] | before) = before;
            match before {
                [.., Word("new"), Word("URL"), Sign(b'('), Literal(text, at), Sign(b',')] => {
                    Some((text, *at, false))
                }
                _ => None,
            }
        }
        _ => None,
    }
}
