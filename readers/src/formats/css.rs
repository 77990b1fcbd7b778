//! CSS: `url()`, `@import` and `image-set()`.

use cssparser::{ParseError, Parser, Token};
use encoding_rs::Encoding;

use crate::limits::{CSS_DEPTH, Exceeded};
use crate::reading::{Source, UnboundKind, UnknownCause, declared_encoding};
use crate::{Destination, ReadError, ReadOptions, Reading, Role, ScopeId};

/// An escape within this many bytes of an `@import` can change its host.
const IMPORT_START: usize = 16;

/// Reads a stylesheet file.
pub(crate) fn read(bytes: &[u8], options: ReadOptions, out: &mut Reading) -> Result<(), ReadError> {
    let text = out.begin_text("css", bytes, options, charset_rule)?;
    Ok(references(
        &Source::whole(&text, options.detail),
        CssContext::Stylesheet,
        ScopeId::DOCUMENT,
        out,
    )?)
}

/// CSS Syntax §3.2 takes `@charset` only in exactly this spelling.
pub(crate) fn charset_rule(bytes: &[u8]) -> Option<&'static Encoding> {
    let rest = bytes[..bytes.len().min(1024)].strip_prefix(b"@charset \"")?;
    let (label, after) = rest.split_at(memchr::memchr(b'"', rest)?);
    after.starts_with(b"\";").then(|| declared_encoding(label))?
}

/// What a run of tokens is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CssContext {
    /// The top level of a stylesheet, the only place where `@import` means anything.
    Stylesheet,
    /// Declarations and nested rules, or a value.
    Block,
    /// The arguments of `image-set()`, or of `url()` with quotes: a string is a URL.
    Addresses,
}

/// Where in a statement a token stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StatementPart {
    Start,
    /// Just after `@import`.
    Import,
    /// In an at-rule's prelude, whose URLs are names (`@namespace`) or tests (`@supports`).
    Prelude,
    Value,
}

/// Whether `css` may contain a reference: each needs an at-rule, or a function other than a colour.
#[inline]
pub(super) fn may_refer(css: &str) -> bool {
    let is_colour = |at: usize| css[..=at].ends_with("rgb(") || css[..=at].ends_with("rgba(");
    !memchr::memchr2_iter(b'(', b'@', css.as_bytes()).all(is_colour)
}

/// Adds the references of some CSS to `out`.
pub(super) fn references(
    source: &Source,
    context: CssContext,
    scope: ScopeId,
    out: &mut Reading,
) -> Result<(), Exceeded> {
    let mut parser = Parser::new(source.text);
    parser.set_nested_block_limit(0);
    CssWalk { source, scope, destination: Destination::Other, out }.tokens(&mut parser, context, 0)
}

struct CssWalk<'a> {
    source: &'a Source<'a>,
    scope: ScopeId,
    /// What the next URL is loaded as.
    destination: Destination,
    out: &'a mut Reading,
}

impl CssWalk<'_> {
    fn tokens(
        &mut self,
        parser: &mut Parser,
        context: CssContext,
        depth: u32,
    ) -> Result<(), Exceeded> {
        CSS_DEPTH.check(depth)?;
        let mut place = StatementPart::Start;
        loop {
            parser.skip_whitespace();
            let at = parser.position().byte_index();
            let Ok(token) = parser.next() else { return Ok(()) };
            if place == StatementPart::Import {
                self.destination = Destination::Style;
                // A browser that fetches ahead reads these more crudely than the standard does.
                let is_url = matches!(
                    token,
                    Token::UnquotedUrl(_) | Token::QuotedString(_) | Token::Function(_)
                );
                let written = self.source.text[at..].bytes().take_while(|byte| *byte != b';');
                if self.out.detail
                    && (!is_url || written.take(IMPORT_START).any(|byte| byte == b'\\'))
                {
                    let unknown = UnboundKind::Unknown(UnknownCause::MalformedImport);
                    self.out.note(unknown, "", self.scope, self.source.line(at));
                }
            }
            match token {
                _ if place == StatementPart::Prelude => {}
                Token::UnquotedUrl(url) => self.found(url, at)?,
                Token::QuotedString(url) if place == StatementPart::Import => {
                    self.found(url, at)?
                }
                Token::QuotedString(url) if context == CssContext::Addresses => {
                    self.found(url, at)?
                }
                Token::Function(name)
                    if context == CssContext::Addresses && is_substituted(name) =>
                {
                    let unknown = UnboundKind::Unknown(UnknownCause::SubstitutedImage);
                    self.out.note(unknown, "", self.scope, self.source.line(at));
                }
                _ => {}
            }
            let inner = opened_block(token, context).filter(|_| {
                place != StatementPart::Prelude || matches!(token, Token::CurlyBracketBlock)
            });
            place = place.after(token, context);
            if let Some(inner) = inner {
                self.block(parser, inner, depth + 1)?;
            }
            self.destination = Destination::Other;
        }
    }

    fn block(
        &mut self,
        parser: &mut Parser,
        context: CssContext,
        depth: u32,
    ) -> Result<(), Exceeded> {
        let mut result = Ok(());
        let _: Result<(), ParseError<()>> = parser.parse_nested_block(|parser| {
            result = self.tokens(parser, context, depth);
            Ok(())
        });
        result
    }

    /// CSS Values §4.5: an empty URL is invalid, and a fragment alone never leaves the document.
    fn found(&mut self, url: &str, at: usize) -> Result<(), Exceeded> {
        if url.is_empty() || url.starts_with('#') {
            return Ok(());
        }
        self.out.push_as(url, self.scope, (Role::Resource, self.destination), self.source.line(at))
    }
}

/// Whether the function `name` is replaced by a value that is written elsewhere.
fn is_substituted(name: &str) -> bool {
    let functions = ["var", "attr", "inherit"];
    name.starts_with("--") || functions.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// What is inside the block that `token` opens, if it opens one.
fn opened_block(token: &Token, outer: CssContext) -> Option<CssContext> {
    const ADDRESSES: [&str; 3] = ["url", "image-set", "-webkit-image-set"];
    /// These stand for one of their own arguments.
    const SUBSTITUTED: [&str; 4] = ["var", "env", "attr", "if"];
    let is_any = |name: &str, set: &[&str]| set.iter().any(|one| name.eq_ignore_ascii_case(one));
    match token {
        Token::Function(name) if is_any(name, &ADDRESSES) => Some(CssContext::Addresses),
        Token::Function(name) if outer == CssContext::Addresses && is_any(name, &SUBSTITUTED) => {
            Some(CssContext::Addresses)
        }
        Token::Function(_)
        | Token::ParenthesisBlock
        | Token::SquareBracketBlock
        | Token::CurlyBracketBlock => Some(CssContext::Block),
        _ => None,
    }
}

impl StatementPart {
    fn after(self, token: &Token, context: CssContext) -> Self {
        match (self, token) {
            (_, Token::Semicolon | Token::CurlyBracketBlock) => Self::Start,
            (Self::Start, Token::CDO | Token::CDC) => Self::Start,
            (Self::Start, Token::AtKeyword(name))
                if context == CssContext::Stylesheet && name.eq_ignore_ascii_case("import") =>
            {
                Self::Import
            }
            // Its prelude has the default values of its parameters.
            (Self::Start, Token::AtKeyword(name)) if name.eq_ignore_ascii_case("function") => {
                Self::Value
            }
            (Self::Start, Token::AtKeyword(_)) | (Self::Import | Self::Prelude, _) => Self::Prelude,
            (Self::Start | Self::Value, _) => Self::Value,
        }
    }
}
