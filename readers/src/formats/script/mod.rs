//! JavaScript: the literal addresses that a script imports, starts as a worker, or resolves against
//! its own.

mod lexer;
mod literal;
mod nesting;
mod specifier;
pub(super) mod tables;

use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use lexer::Token::{self, Literal, Member, Sign, Word};
use lexer::{Flaw, Tokens};
use memchr::memmem::Finder;
use specifier::{is_address, role};

use crate::limits::Exceeded;
use crate::reading::Source;
use crate::{Destination, ReadError, ReadOptions, Reading, ScopeId};

/// The tokens of the longest form of a reference.
const LONGEST_FORM: usize = 11;

/// Whose address the base of a script is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Host {
    /// That of the page that runs it.
    Page,
    /// That of a file. What page or worker runs it is not known.
    File,
}

/// What a literal is resolved against.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// The script's base, unless it is a bare name.
    Specifier,
    /// The script's base.
    Url,
    /// The page or the worker that runs the script.
    Worker,
}

/// Reads a script file. One with no reference is only bytes.
pub(super) fn read(bytes: &[u8], options: ReadOptions, out: &mut Reading) -> Result<(), ReadError> {
    if !may_refer(bytes) {
        return Err(ReadError::OtherFormat);
    }
    let text = out.begin_text("script", bytes, options, |_| None)?;
    out.scopes[0].encoding = UTF_8;
    match references(&Source::whole(&text, options.detail), Host::File, ScopeId::DOCUMENT, out)? {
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
    static WORDS: LazyLock<[Finder; 4]> =
        LazyLock::new(|| ["port", "import", "from", "Worker"].map(Finder::new));
    let [port, import, from, worker] = &*WORDS;
    let after = |word: &'static Finder| {
        word.find_iter(script).map(move |at| script[at + word.needle().len()..].trim_ascii_start())
    };
    Encoding::for_bom(script).is_some_and(|(encoding, _)| encoding != UTF_8)
        || port.find(script).is_some()
            && after(import).chain(after(from)).any(|rest| match rest {
                [b'.', rest @ ..] => rest.trim_ascii_start().starts_with(b"meta") || is_gap(rest),
                [b'(', rest @ ..] => may_start_address(rest.trim_ascii_start()),
                [b'S', rest @ ..] => rest.starts_with(b"cripts"),
                _ => may_start_address(rest),
            })
        || after(worker).any(|rest| match rest {
            [b'(', rest @ ..] => {
                matches!(rest.trim_ascii_start(), [b'"' | b'\'' | b'`', ..]) || is_gap(rest)
            }
            [b'.', rest @ ..] | [b'?', b'.', rest @ ..] => {
                rest.trim_ascii_start().starts_with(b"register")
            }
            _ => is_gap(rest),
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
    host: Host,
    scope: ScopeId,
    out: &mut Reading,
) -> Result<Option<Flaw>, Exceeded> {
    let (mut tokens, mut latest) = (Tokens::new(source.text), Vec::new());
    // The depth of the arguments of `importScripts`, while they last.
    let mut arguments = None;
    loop {
        let is_argument = arguments == Some(tokens.nesting.depth());
        let Some(token) = tokens.next() else { return Ok(tokens.flaw) };
        if latest.len() == 16 * LONGEST_FORM {
            latest.drain(..15 * LONGEST_FORM);
        }
        latest.push(token);
        arguments = match latest[..] {
            [.., Word("importScripts") | Member("importScripts"), Sign(b'(')] => {
                Some(tokens.nesting.depth())
            }
            _ => arguments.filter(|&depth| depth <= tokens.nesting.depth()),
        };
        let Some((literal, at, form)) = ending_reference(&latest, is_argument) else { continue };
        let text = literal::value(literal);
        let is_known = match form {
            Form::Specifier => is_address(&text),
            Form::Url => true,
            Form::Worker if host == Host::Page && !is_argument => !text.is_empty(),
            // These lead to one place from every page of the site.
            Form::Worker => is_address(&text) && !text.starts_with('.'),
        };
        if is_known {
            let before = out.occurrences.len();
            out.push(&text, scope, role(&text), source.line(at))?;
            // Import attributes can also ask for JSON or CSS.
            if form == Form::Specifier && text.ends_with("js") {
                out.occurrences[before..]
                    .iter_mut()
                    .for_each(|it| it.destination = Destination::Module);
            }
        }
    }
}

/// The literal of the reference that these tokens end with, its offset, and its form.
fn ending_reference<'a>(tokens: &[Token<'a>], is_argument: bool) -> Option<(&'a str, usize, Form)> {
    match tokens {
        // Only `import` and `export` can put a string after `from`.
        [.., Word("import" | "from"), Literal(text, at)] => Some((text, *at, Form::Specifier)),
        [.., Word("import"), Sign(b'('), Literal(text, at), Sign(b')' | b',')]
        | [.., Member("meta"), Member("resolve"), Sign(b'('), Literal(text, at), Sign(b')')] => {
            Some((text, *at, Form::Specifier))
        }
        [before @ .., Sign(b'(' | b','), Literal(text, at), Sign(b')' | b',')] => {
            let starts_worker = matches!(
                (before, tokens[before.len()]),
                (
                    [.., Word("new"), Word("Worker" | "SharedWorker")]
                        | [.., Word("serviceWorker") | Member("serviceWorker"), Member("register")],
                    Sign(b'(')
                )
            );
            (starts_worker || is_argument).then_some((text, *at, Form::Worker))
        }
        [before @ .., Word("import"), Member("meta"), Member("url"), Sign(b')' | b',')] => {
            // Vite writes `"" + import.meta.url`.
            let ([before @ .., Literal("", _), Sign(b'+')] | before) = before;
            match before {
                [.., Word("new"), Word("URL"), Sign(b'('), Literal(text, at), Sign(b',')] => {
                    Some((text, *at, Form::Url))
                }
                _ => None,
            }
        }
        _ => None,
    }
}
