//! The forms that change no binding: the attributes of an import, and literals that are loaded in
//! a less usual spelling.

use super::lexer::ScriptToken::{self, Literal, Member, Sign, Word};
use super::literal;
use crate::Destination;
use crate::reading::UnboundKind;

/// Whether these tokens end with the start of an import's attributes, which can change its role.
pub(super) fn starts_import_attributes(tokens: &[ScriptToken]) -> bool {
    match tokens {
        [.., Word("import" | "from"), Literal(..), Word("with"), Sign(b'{')] => true,
        [.., Word("import"), Sign(b'('), Literal(..), Sign(b','), next] => *next != Sign(b')'),
        _ => false,
    }
}

/// What the latest import is loaded as, if these tokens end with its attributes, and those are one `type`.
pub(super) fn ending_import_type(tokens: &[ScriptToken]) -> Option<Destination> {
    let (tokens, is_call) = match tokens {
        [inner @ .., Sign(b'}'), Sign(b')')] => (without_comma(inner), true),
        _ => (tokens, false),
    };
    let [inner @ .., Sign(b'}')] = tokens else { return None };
    let [before @ .., Sign(b'{'), Word("type") | Literal("type", _), Sign(b':'), Literal(kind, _)] =
        without_comma(inner)
    else {
        return None;
    };
    let follows_import = match before {
        [.., Word("import" | "from"), Literal(..), Word("with")] => !is_call,
        [
            ..,
            Word("import"),
            Sign(b'('),
            Literal(..),
            Sign(b','),
            Sign(b'{'),
            Word("with"),
            Sign(b':'),
        ] => is_call,
        _ => false,
    };
    match *kind {
        "css" if follows_import => Some(Destination::Style),
        "json" if follows_import => Some(Destination::Other),
        _ => None,
    }
}

fn without_comma<'a, 't>(tokens: &'a [ScriptToken<'t>]) -> &'a [ScriptToken<'t>] {
    tokens.strip_suffix(&[Sign(b',')]).unwrap_or(tokens)
}

/// The literal that these tokens end with, its offset and what it is, if it is the whole first
/// argument of something that loads it. That may be a member, or have brackets or escapes.
pub(super) fn ending_unbound_reference<'a>(
    tokens: &[ScriptToken<'a>],
) -> Option<(&'a str, usize, UnboundKind)> {
    let (before, text, at) = match tokens {
        // With `import.meta.url` it is bound. Any other base is most likely that of the page.
        [
            call @ ..,
            Word("new"),
            Word("URL"),
            Sign(b'('),
            Literal(text, at),
            Sign(b','),
            Word(base),
        ] if *base != "import" => (call, text, at),
        [before @ .., Literal(text, at), Sign(b')' | b',')] => (before, text, at),
        _ => return None,
    };
    let brackets = before.iter().rev().take_while(|token| **token == Sign(b'(')).count();
    let callee = before[..before.len() - brackets].last().filter(|_| brackets > 0)?;
    let (Word(name) | Member(name)) = callee else { return None };
    let unescaped = name.contains('\\').then(|| literal::value(name));
    let kind = match unescaped.as_deref().unwrap_or(name) {
        "import" if *callee == Word("import") => UnboundKind::Specifier(Destination::Module),
        "Worker" | "SharedWorker" => UnboundKind::PageUrl(Destination::Worker),
        "importScripts" => UnboundKind::PageUrl(Destination::Script),
        _ => return None,
    };
    Some((text, *at, kind))
}
