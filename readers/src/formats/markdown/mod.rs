//! Markdown. Raw HTML may open in one block and close in another, and hide the links between, so
//! the document is rendered and then read as HTML. The usual renderers follow different links, so
//! that is done once for each.

mod anchors;
mod autolinks;
mod blocks;
mod dialect;
mod flatten;
mod mdx;
mod render;
mod work;

use std::borrow::Cow;

use anchors::Headings;
pub(super) use dialect::Dialect;
use foldhash::{HashSet, HashSetExt};
use render::{Rendered, Rendering};
use work::Work;

use super::{changes, html};
use crate::limits::{Exceeded, MARKDOWN_MARKS};
use crate::reading::{Lines, Source};
use crate::{Anchors, ReadError, ReadOptions, Reading, ScopeId};

pub(super) fn read(bytes: &[u8], options: ReadOptions, out: &mut Reading) -> Result<(), ReadError> {
    let dialects: &[_] = match out.since(changes::MARKDOWN_DIALECTS) {
        true => &[Dialect::GitHub, Dialect::Plain, Dialect::MkDocs],
        false => &[Dialect::CommonMark],
    };
    read_file(dialects, bytes, options, out)
}

pub(super) fn read_mdx(
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    read_file(&[Dialect::Mdx], bytes, options, out)?;
    out.retain_from(0, |reference| !mdx::is_computed(reference));
    Ok(())
}

fn read_file(
    dialects: &[Dialect],
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let text = out.begin_text("markdown", bytes, options, |_| None)?;
    // It is rendered to a page of UTF-8.
    out.scopes[0].encoding = encoding_rs::UTF_8;
    // Before it grows: each NUL becomes three bytes.
    if MARKDOWN_MARKS.check(text.len()).is_err() {
        MARKDOWN_MARKS.check(work::marks(&text))?;
    }
    let text = normalized(text);
    let (front_matter, body) = text.split_at(front_matter_length(&text));
    let mut lines = Lines::default();
    if options.detail {
        lines.copy(0, front_matter.matches('\n').count() as u32 + 1, body);
        out.anchors = anchors::can_be_known(body).then(Anchors::default);
    }
    Ok(Renderer::default().read_counted(&Source::new(body, lines), dialects, out)?)
}

/// CommonMark §2.1 and §2.3, which the parser leaves in part to its caller.
pub(super) fn normalized(text: Cow<str>) -> Cow<str> {
    match memchr::memchr2(b'\r', 0, text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "\u{FFFD}").into(),
        None => text,
    }
}

/// Reads the Markdown of one document, which may have many pieces of it.
#[derive(Default)]
pub(super) struct Renderer {
    marks: usize,
    /// One for each of the dialects that it is given.
    passes: [(Work, Headings); 3],
}

impl Renderer {
    /// Adds what any of `dialects` links in a [`normalized`] text.
    pub(super) fn read(
        &mut self,
        source: &Source,
        dialects: &[Dialect],
        out: &mut Reading,
    ) -> Result<(), Exceeded> {
        self.marks += work::marks(source.text);
        MARKDOWN_MARKS.check(self.marks)?;
        self.read_counted(source, dialects, out)
    }

    /// The same, for a text whose marks are known to be within the limit.
    fn read_counted(
        &mut self,
        source: &Source,
        dialects: &[Dialect],
        out: &mut Reading,
    ) -> Result<(), Exceeded> {
        let mut github_has_all_of_plain = false;
        let (first, ambiguities) = (out.occurrences.len(), out.ambiguities.len());
        for (&dialect, (work, headings)) in dialects.iter().zip(&mut self.passes) {
            if dialect == Dialect::Plain && github_has_all_of_plain {
                continue;
            }
            let before = out.occurrences.len();
            let flat = match dialect {
                Dialect::MkDocs => Some(flatten::flatten(source, dialect)),
                Dialect::Mdx => Some(mdx::flatten(source, out)?),
                _ => None,
            };
            let flat = flat.as_ref().map(|(text, lines)| Source::new(text, lines.clone()));
            let source = flat.as_ref().unwrap_or(source);
            work.admit(source.text, dialect.options())?;
            let page = read_rendered(source, dialect, work, out)?;
            work.expanded += page.expanded;
            // Only a table, or raw HTML that GitHub filters, can hide a link there.
            github_has_all_of_plain =
                dialect == Dialect::GitHub && page.is_outline && !work.has_table();
            if out.anchors.is_some() {
                headings.add(&page.headings, out);
                anchors::add_written(source.text, out);
            }
            drop_repeats(first, before, out);
        }
        let mut seen = HashSet::new();
        let found = out.ambiguities.split_off(ambiguities).into_iter();
        out.ambiguities.extend(
            found.filter(|found| seen.insert((found.cause as u8, found.declaration.clone()))),
        );
        Ok(())
    }
}

/// Renders `source` and reads the result. Most pages need no tree, and then their outline is enough.
fn read_rendered(
    source: &Source,
    dialect: Dialect,
    work: &Work,
    out: &mut Reading,
) -> Result<Rendered, Exceeded> {
    let wants_headings = out.anchors.is_some();
    let mut rendering = Rendering { source, dialect, wants_headings, allows_outline: true };
    loop {
        let mut page = rendering.render(work)?;
        let html = Source::new(&page.html, std::mem::take(&mut page.lines));
        if !page.is_outline {
            html::read_fragment(&html, ScopeId::DOCUMENT, out)?;
        } else if !html::scan_fragment(&html, ScopeId::DOCUMENT, out) {
            rendering.allows_outline = false;
            continue;
        }
        return Ok(page);
    }
}

/// Drops the occurrences from `later` on that one from `first` to there already stands for.
fn drop_repeats(first: usize, later: usize, out: &mut Reading) {
    if first == later {
        return;
    }
    let earlier = out.occurrences[first..later].iter();
    let known: HashSet<_> = earlier
        .map(|found| (out.reference(found), found.scope, found.role, found.undecodable))
        .collect();
    let is_new: Vec<_> = (out.occurrences[later..].iter())
        .map(|found| {
            !known.contains(&(out.reference(found), found.scope, found.role, found.undecodable))
        })
        .collect();
    let mut is_new = is_new.into_iter();
    out.retain_from(later, |_| is_new.next() == Some(true));
}

/// YAML between `---` lines or TOML between `+++` lines, at the very start. As in pandoc, a blank
/// line after the first makes that a thematic break.
fn front_matter_length(text: &str) -> usize {
    let mut lines = text.split_inclusive('\n');
    let closers: &[&str] = match lines.next().map(str::trim_ascii_end) {
        Some("---") => &["---", "..."],
        Some("+++") => &["+++"],
        _ => return 0,
    };
    if closers[0] == "---" && lines.clone().next().is_none_or(|line| line.trim_ascii().is_empty()) {
        return 0;
    }
    let closer = lines.find(|line| closers.contains(&line.trim_ascii_end()));
    closer.map_or(0, |_| text.len() - lines.map(str::len).sum::<usize>())
}
