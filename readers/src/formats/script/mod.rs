//! JavaScript: the literal addresses that a script imports, starts as a worker, or resolves against
//! its own.

mod forms;
mod import_map;
mod lexer;
mod literal;
mod nesting;
mod specifier;
pub(super) mod tables;

use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use forms::{ending_import_type, ending_unbound_reference, starts_import_attributes};
pub use import_map::ImportMap;
use lexer::ScriptToken::{self, Literal, Member, Sign, Word};
use lexer::{Flaw, ScriptTokens};
use memchr::memmem::Finder;
use specifier::{is_address, role, without_base};

use super::changes;
use crate::limits::Exceeded;
use crate::reading::{Source, UnboundKind, UnknownCause, has_loading_word};
use crate::{Destination, ReadError, ReadOptions, Reading, ScopeId};

/// The tokens of the longest form of a reference.
const LONGEST_FORM: usize = 16;

/// Whose address the base of a script is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScriptHost {
    /// That of the page that runs it.
    Page,
    /// That of a file. What page or worker runs it is not known.
    File,
}

/// What a literal is resolved against.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LiteralForm {
    /// The script's base, unless it is a bare name.
    Specifier,
    /// The same, and it is only resolved.
    Resolved,
    /// The script's base.
    Url,
    /// The same, and it is started as a worker.
    WorkerUrl,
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
    match references(
        &Source::whole(&text, options.detail),
        ScriptHost::File,
        ScopeId::DOCUMENT,
        out,
    )? {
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

/// Reads a script that a page runs. Unlike [`read`], it also takes one that has no binding.
pub(crate) fn read_loaded(
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let text = out.begin_text("script", bytes, options, |_| None)?;
    out.scopes[0].encoding = UTF_8;
    if has_loading_word(&text) {
        references(&Source::whole(&text, true), ScriptHost::File, ScopeId::DOCUMENT, out)?;
    }
    Ok(())
}

/// The value of a script that is one string and nothing else.
pub(crate) fn single_literal(code: &str) -> Option<String> {
    let mut tokens = ScriptTokens::new(code);
    match (tokens.next(), tokens.next()) {
        (Some(Literal(text, _)), None) => Some(literal::value(text)),
        _ => None,
    }
}

/// Whether a script may contain a reference. Few do, and this is far quicker than reading one.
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
    host: ScriptHost,
    scope: ScopeId,
    out: &mut Reading,
) -> Result<Option<Flaw>, Exceeded> {
    let (mut tokens, mut latest) = (ScriptTokens::new(source.text), Vec::new());
    tokens.ends_numbers =
        has_number_before_word(source.text) && out.since(changes::NUMBERS_IN_SCRIPTS);
    // The depth of the arguments of `importScripts`, while they last.
    let mut arguments = None;
    // How many occurrences and unbound references there were before the latest literal.
    let (mut before, mut import_line) = ((0, 0), None);
    loop {
        let is_argument = arguments == Some(tokens.nesting.depth());
        let Some(token) = tokens.next() else { break };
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
        if starts_import_attributes(&latest) {
            let unknown = UnboundKind::Unknown(UnknownCause::ImportAttributes);
            out.note(unknown, "", scope, import_line);
        }
        if let Some(destination) = ending_import_type(&latest) {
            out.unbound
                .pop_if(|last| last.kind == UnboundKind::Unknown(UnknownCause::ImportAttributes));
            out.set_destination_from(before, destination);
        }
        let Some((literal, at, form)) = ending_reference(&latest, is_argument) else {
            if let Some((literal, at, kind)) =
                ending_unbound_reference(&latest).filter(|_| out.detail)
            {
                (before, import_line) =
                    ((out.occurrences.len(), out.unbound.len()), source.line(at));
                out.note(kind, &literal::value(literal), scope, import_line);
            }
            continue;
        };
        import_line = source.line(at);
        before = (out.occurrences.len(), out.unbound.len());
        let (text, line) = (literal::value(literal), source.line(at));
        let destination = match form {
            LiteralForm::Specifier => Destination::Module,
            LiteralForm::Resolved | LiteralForm::Url => Destination::Other,
            LiteralForm::Worker if is_argument => Destination::Script,
            LiteralForm::Worker | LiteralForm::WorkerUrl => Destination::Worker,
        };
        let is_specifier = matches!(form, LiteralForm::Specifier | LiteralForm::Resolved);
        let is_bound = match form {
            LiteralForm::Specifier | LiteralForm::Resolved => is_address(&text),
            LiteralForm::Url | LiteralForm::WorkerUrl => true,
            LiteralForm::Worker if host == ScriptHost::Page && !is_argument => !text.is_empty(),
            // These lead to one place from every page of the site.
            LiteralForm::Worker => is_address(&text) && !text.starts_with('.'),
        };
        if is_bound {
            let (role, url) = (role(&text), is_specifier.then(|| without_base(&text)).flatten());
            let url = url.filter(|_| out.since(changes::SPECIFIERS_WITHOUT_BASE));
            out.push_as(url.as_deref().unwrap_or(&text), scope, (role, destination), line)?;
            if let Some(added) = out.occurrences.get_mut(before.0) {
                added.is_specifier = is_specifier;
            }
        } else if is_specifier {
            out.note(UnboundKind::Specifier(destination), &text, scope, line);
        } else {
            out.note(UnboundKind::PageUrl(destination), &text, scope, line);
        }
    }
    // A browser may split the text otherwise, and then run what was passed over here.
    if let Some(at) = tokens.flaw.map(|(_, at)| at).or(tokens.doubt) {
        out.note(UnboundKind::Unknown(UnknownCause::ScriptSyntax), "", scope, source.line(at));
    }
    Ok(tokens.flaw)
}

/// Whether a word may follow a number that ends in a dot, as in `1.` and a new line.
fn has_number_before_word(script: &str) -> bool {
    let bytes = script.as_bytes();
    memchr::memchr_iter(b'.', bytes).any(|at| {
        bytes[..at].last().is_some_and(u8::is_ascii_digit)
            && !bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric)
    })
}

/// The literal of the reference that these tokens end with, its offset, and its form.
fn ending_reference<'a>(
    tokens: &[ScriptToken<'a>],
    is_argument: bool,
) -> Option<(&'a str, usize, LiteralForm)> {
    match tokens {
        // Only `import` and `export` can put a string after `from`.
        [.., Word("import" | "from"), Literal(text, at)] => {
            Some((text, *at, LiteralForm::Specifier))
        }
        [.., Word("import"), Sign(b'('), Literal(text, at), Sign(b')' | b',')] => {
            Some((text, *at, LiteralForm::Specifier))
        }
        [.., Member("meta"), Member("resolve"), Sign(b'('), Literal(text, at), Sign(b')')] => {
            Some((text, *at, LiteralForm::Resolved))
        }
        [before @ .., Sign(b'(' | b','), Literal(text, at), Sign(b')' | b',')] => (starts_worker(
            &tokens[..=before.len()],
        )
            || is_argument)
            .then_some((text, *at, LiteralForm::Worker)),
        [before @ .., Word("import"), Member("meta"), Member("url"), Sign(b')' | b',')] => {
            // Vite writes `"" + import.meta.url`.
            let ([before @ .., Literal("", _), Sign(b'+')] | before) = before;
            match before {
                [
                    call @ ..,
                    Word("new"),
                    Word("URL"),
                    Sign(b'('),
                    Literal(text, at),
                    Sign(b','),
                ] => Some((
                    text,
                    *at,
                    if starts_worker(call) { LiteralForm::WorkerUrl } else { LiteralForm::Url },
                )),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether the next argument is the address of a worker.
fn starts_worker(tokens: &[ScriptToken]) -> bool {
    matches!(
        tokens,
        [.., Word("new"), Word("Worker" | "SharedWorker"), Sign(b'(')]
            | [.., Word("serviceWorker") | Member("serviceWorker"), Member("register"), Sign(b'(')]
    )
}
