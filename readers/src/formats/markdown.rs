//! CommonMark. Raw HTML may open in one block and close in another, and hide the links between, so
//! the document is rendered and then read as HTML.

use std::cell::RefCell;
use std::fmt::{self, Write};

use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd, html::write_html_fmt};

use super::html;
use crate::limits::{Exceeded, MARKDOWN_DEFINITION_BYTES, MARKDOWN_MARKS, MARKDOWN_STEPS};
use crate::reading::{Lines, Source};
use crate::{ReadError, ReadOptions, Reading, ScopeId};

/// pulldown-cmark stops resolving reference links, without a word, once they have expanded to the
/// length of its input, or to this if that is more.
const LEAST_ALLOWANCE: usize = 100_000;

pub(super) fn read(bytes: &[u8], options: ReadOptions, out: &mut Reading) -> Result<(), ReadError> {
    let mut text = out.begin_text("markdown", bytes, options, |_| None)?;
    // It is rendered to a page of UTF-8.
    out.scopes[0].encoding = encoding_rs::UTF_8;
    MARKDOWN_MARKS.check(text.bytes().filter(|&byte| is_mark(byte)).count())?;
    // CommonMark §2.1 and §2.3, which the parser leaves in part to its caller.
    if memchr::memchr2(b'\r', 0, text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "\u{FFFD}").into();
    }
    MARKDOWN_STEPS.check(container_steps(&text))?;
    let start = front_matter_length(&text);
    let lines = Lines::of(&text, options.detail);
    let page = loop {
        let allowance = (text.len() - start).max(LEAST_ALLOWANCE);
        let page = render(&text[start..], |offset| lines.at(start + offset));
        if page.expanded < allowance {
            break page;
        }
        widen_allowance(text.to_mut(), allowance)?;
    };
    drop(text);
    Ok(html::read_fragment(&Source::new(&page.html, page.lines), ScopeId::DOCUMENT, out)?)
}

fn is_mark(byte: u8) -> bool {
    matches!(byte, 0 | b'\n' | b'\r' | b'*' | b'_' | b'`' | b'[' | b']' | b'<' | b'>')
        | matches!(byte, b'&' | b'\\' | b'-' | b'+' | b'.' | b')' | b'"')
}

/// For each line, how many lists and quotes may be open. A line that opens one gives a column to each
/// that is around it. Counting ends where none is open: at an unindented line after a blank one.
fn container_steps(text: &str) -> u64 {
    let (mut open, mut after_blank) = (0, false);
    let steps = text.lines().map(|line| {
        if after_blank && line.starts_with(|c| c > ' ') {
            open = 0;
        }
        after_blank = line.bytes().all(|byte| matches!(byte, b' ' | b'\t'));
        open = open.max(columns_to_last_marker(line.as_bytes()));
        open
    });
    steps.sum()
}

/// The width of a line up to the last of the list and quote markers that it may start with.
fn columns_to_last_marker(line: &[u8]) -> u64 {
    let (mut columns, mut marked) = (0, 0);
    for (at, byte) in line.iter().enumerate() {
        columns += if *byte == b'\t' { 4 } else { 1 };
        match (byte, line.get(at + 1)) {
            (b' ' | b'\t' | b'0'..=b'9', _) => {}
            (b'>', _) => marked = columns,
            (b'-' | b'+' | b'*' | b'.' | b')', next) if next.is_none_or(|&next| next <= b' ') => {
                marked = columns;
            }
            _ => break,
        }
    }
    marked
}

/// A last line of spaces means nothing, but raises what the parser lets reference links expand to.
fn widen_allowance(text: &mut String, allowance: usize) -> Result<(), Exceeded> {
    MARKDOWN_DEFINITION_BYTES.check(allowance + 1)?;
    let wanted = (allowance * 8).min(MARKDOWN_DEFINITION_BYTES.most as usize).max(LEAST_ALLOWANCE);
    let padding = " ".repeat(wanted);
    text.reserve_exact(wanted + 1);
    text.extend(["\n", &padding]);
    Ok(())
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

#[derive(Default)]
struct Rendered {
    html: String,
    lines: Lines,
    /// The bytes that links took from definitions.
    expanded: usize,
}

struct Writer<'a>(&'a RefCell<Rendered>);

impl Write for Writer<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.borrow_mut().html.push_str(text);
        Ok(())
    }
}

fn render(markdown: &str, line_at: impl Fn(usize) -> Option<u32>) -> Rendered {
    let page = RefCell::new(Rendered::default());
    let mut open_images = 0;
    let events = Parser::new(markdown).into_offset_iter().filter_map(|(event, range)| {
        let Rendered { html, lines, expanded } = &mut *page.borrow_mut();
        *expanded += taken_from_definition(&event);
        // An image's description becomes plain text, links and all.
        let described = open_images > 0;
        open_images += usize::from(matches!(event, Event::Start(Tag::Image { .. })));
        open_images -= usize::from(matches!(event, Event::End(TagEnd::Image)));
        if described {
            return None;
        }
        match (&event, line_at(range.start)) {
            (Event::Html(raw) | Event::InlineHtml(raw), Some(line)) => {
                lines.copy(html.len(), line, raw);
            }
            (Event::End(_), _) | (_, None) => {}
            (_, Some(line)) => lines.mark(html.len(), line),
        }
        Some(with_destination_as_written(event))
    });
    write_html_fmt(Writer(&page), events).expect("writing to a string cannot fail");
    page.into_inner()
}

fn taken_from_definition(event: &Event) -> usize {
    match event {
        Event::Start(
            Tag::Link { link_type, dest_url, title, .. }
            | Tag::Image { link_type, dest_url, title, .. },
        ) if matches!(
            link_type,
            LinkType::Reference | LinkType::Collapsed | LinkType::Shortcut
        ) =>
        {
            dest_url.len() + title.len()
        }
        _ => 0,
    }
}

/// The renderer would percent-encode destinations, but a reference is the text as written.
fn with_destination_as_written(event: Event) -> Event {
    let (opening, destination) = match &event {
        Event::Start(Tag::Link { link_type: LinkType::Email, dest_url, .. }) => {
            ("<a href=\"mailto:", dest_url)
        }
        Event::Start(Tag::Link { dest_url, .. }) => ("<a href=\"", dest_url),
        Event::Start(Tag::Image { dest_url, .. }) => ("<img src=\"", dest_url),
        _ => return event,
    };
    let mut tag = String::from(opening);
    for character in destination.chars() {
        match character {
            '&' | '"' | '<' | '>' | '\r' => _ = write!(tag, "&#{};", u32::from(character)),
            _ => tag.push(character),
        }
    }
    Event::InlineHtml((tag + "\">").into())
}
