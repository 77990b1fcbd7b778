//! HTML. The [`scanner`] reads the pages on which it is sure of the tree builder's result, and
//! [`tree`] reads the rest. Both hand their elements to a [`HtmlPage`], as the XML reader does.

mod attributes;
mod charset;
mod element;
mod lexer;
mod lookahead;
mod name;
mod ordinary;
mod page;
mod scanner;
mod skip;
mod tags;
#[cfg(any(test, feature = "fuzzing"))]
#[path = "../../../tests/scanner/mod.rs"]
pub(crate) mod tests;
mod tree;
mod unbound;
pub(crate) mod unescape;
mod values;

pub(crate) use element::{HtmlAttribute, HtmlElement, Space};
use encoding_rs::UTF_8;
pub(crate) use lexer::{find, is, within};
pub(crate) use name::Attr;
pub(crate) use ordinary::is_ordinary;
pub(crate) use page::{HtmlPage, PageKind};
use scanner::Stop;
pub(crate) use unescape::named_characters;
pub(crate) use values::refresh;

use crate::limits::{Exceeded, SRCDOC_BYTES, SRCDOC_DEPTH};
use crate::reading::{Source, UnboundKind, UnknownCause};
use crate::{Anchors, Declaration, ReadError, ReadOptions, Reading, Scope, ScopeId};

/// Reads an HTML file.
pub(crate) fn read(bytes: &[u8], options: ReadOptions, out: &mut Reading) -> Result<(), ReadError> {
    let text = out.begin_text("html", bytes, options, charset::declared)?;
    out.anchors = options.detail.then(Anchors::default);
    read_page(&Source::whole(&text, options.detail), ScopeId::DOCUMENT, PageKind::Document, out)?;
    // A browser may guess ISO-2022-JP, whose escapes can stand in the middle of a word.
    if options.detail
        && out.encoding == Some(UTF_8)
        && has_iso_2022_escape(bytes)
        && charset::declared(bytes).is_none()
        && options.charset.is_none()
    {
        out.note(UnboundKind::Unknown(UnknownCause::GuessedEncoding), "", ScopeId::DOCUMENT, None);
    }
    // Detail must not get a page refused, so past the tree builder's limits the doubtful anchors stay.
    if out.html_work.doubts_anchor
        && out.html_work.tree_steps == 0
        && let Ok(exact) = read_with_tree_builder(bytes, options)
    {
        out.anchors = exact.anchors;
    }
    Ok(())
}

fn has_iso_2022_escape(bytes: &[u8]) -> bool {
    let mut escapes = memchr::memchr_iter(0x1B, bytes);
    escapes.any(|at| matches!(bytes[at + 1..], [b'$' | b'(', b'@' | b'B' | b'I' | b'J', ..]))
}

/// Reads an HTML file without the scanner.
fn read_with_tree_builder(bytes: &[u8], options: ReadOptions) -> Result<Reading, ReadError> {
    let mut out = Reading::default();
    let text = out.begin_text("html", bytes, options, charset::declared)?;
    out.anchors = options.detail.then(Anchors::default);
    let source = Source::whole(&text, options.detail);
    let mut page = page(&source, ScopeId::DOCUMENT, PageKind::Document, &mut out);
    tree::read(&mut page)?;
    page.finish();
    Ok(out)
}

/// A page that is ready for its elements.
pub(crate) fn page<'a>(
    source: &'a Source<'a>,
    own: ScopeId,
    kind: PageKind,
    out: &'a mut Reading,
) -> HtmlPage<'a> {
    HtmlPage::new(source, own, kind, read_srcdoc, out)
}

/// Reads the HTML that Markdown renders to, or that a feed carries.
pub(super) fn read_fragment(
    source: &Source,
    scope: ScopeId,
    out: &mut Reading,
) -> Result<(), Exceeded> {
    read_page(source, scope, PageKind::Fragment, out)
}

/// As [`read_fragment`], if no tree is needed. Otherwise it adds no reference, and says so.
pub(super) fn scan_fragment(source: &Source, scope: ScopeId, out: &mut Reading) -> bool {
    let checkpoint = out.checkpoint();
    let mut page = page(source, scope, PageKind::Fragment, out);
    let is_read = scanner::scan(None, &mut page).is_ok();
    if is_read {
        page.finish();
    } else {
        out.rewind(checkpoint);
    }
    is_read
}

/// A `srcdoc` is text already, and counts as UTF-8 whatever it or its parent declares.
fn read_srcdoc(source: &Source, parent: ScopeId, out: &mut Reading) -> Result<(), Exceeded> {
    out.html_work.srcdoc_depth += 1;
    out.html_work.srcdoc_bytes += source.text.len();
    SRCDOC_DEPTH.check(out.html_work.srcdoc_depth)?;
    SRCDOC_BYTES.check(out.html_work.srcdoc_bytes)?;
    let scope = out.declare(Scope { parent, declaration: Declaration::Inherited, encoding: UTF_8 });
    read_page(source, scope, PageKind::Frame, out)?;
    out.html_work.srcdoc_depth -= 1;
    Ok(())
}

fn read_page(
    source: &Source,
    own: ScopeId,
    kind: PageKind,
    out: &mut Reading,
) -> Result<(), Exceeded> {
    let checkpoint = out.checkpoint();
    let (first, mut next) = (out.occurrences.len(), None);
    loop {
        let mut page = page(source, own, kind, out);
        let uses_tree = matches!(next, Some(Stop::HandOver));
        let outcome = match next {
            None => scanner::scan(None, &mut page),
            Some(Stop::Base(href)) => (page.set_base(&href).map_err(Stop::from))
                .and_then(|()| scanner::scan(Some(href.at), &mut page)),
            Some(Stop::HandOver) => Ok(tree::read(&mut page)?),
        };
        let Err(stop) = outcome else {
            // On any other page, the scanner has seen just the tags that a browser looks ahead to.
            if page.out.detail
                && kind != PageKind::Fragment
                && (uses_tree || page.has_foreign_content)
            {
                lookahead::note(&mut page, first);
            }
            page.finish();
            return Ok(());
        };
        out.rewind(checkpoint);
        if kind == PageKind::Document && out.detail {
            out.anchors = Some(Anchors::default());
        }
        next = Some(stop);
    }
}
