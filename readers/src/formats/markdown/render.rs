//! Renders Markdown to HTML, and keeps the way back to its lines.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt::{self, Write};
use std::ops::Range;

use pulldown_cmark::html::write_html_fmt;
use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd, TextMergeWithOffset};

use super::autolinks::Autolinks;
use super::dialect::Dialect;
use super::work::{LEAST_ALLOWANCE, Work};
use crate::formats::html::{find, is, is_ordinary};
use crate::limits::Exceeded;
use crate::reading::{Lines, Source};

#[derive(Default)]
pub(super) struct Rendered {
    pub html: String,
    pub lines: Lines,
    /// The text of each heading, if it is wanted.
    pub headings: Vec<String>,
    /// Whether it has only the links, the images and the raw HTML, which is all [ordinary](is_ordinary).
    pub is_outline: bool,
    /// The bytes that links took from definitions.
    pub expanded: usize,
}

/// What to render.
#[derive(Clone, Copy)]
pub(super) struct Rendering<'a> {
    pub source: &'a Source<'a>,
    pub dialect: Dialect,
    pub wants_headings: bool,
    /// Whether an outline will do.
    pub allows_outline: bool,
}

impl Rendering<'_> {
    pub(super) fn render(self, work: &Work) -> Result<Rendered, Exceeded> {
        let mut text = Cow::Borrowed(self.source.text);
        loop {
            let allowance = text.len().max(LEAST_ALLOWANCE);
            let outline = if self.allows_outline { self.outline(&text) } else { None };
            let page = outline.unwrap_or_else(|| self.whole(&text));
            if page.expanded < allowance {
                return Ok(page);
            }
            work.widen_allowance(text.to_mut(), allowance)?;
        }
    }

    /// It gives up at raw HTML that is not ordinary.
    fn outline(self, markdown: &str) -> Option<Rendered> {
        let mut page = Rendered { is_outline: true, ..Rendered::default() };
        let mut watcher = EventWatcher::new(self, markdown);
        let mut raw_block = None;
        // The parser cuts a text at each character that might have been markup.
        let (mut text, mut text_range) = (String::new(), None::<Range<usize>>);
        for (event, range) in
            &mut Parser::new_ext(markdown, self.dialect.options()).into_offset_iter()
        {
            if !stays_ordinary(&event, &mut raw_block) {
                return None;
            }
            if let Event::Text(piece) = &event {
                text.push_str(piece);
                text_range.get_or_insert(range.clone()).end = range.end;
                continue;
            }
            if let Some(range) = text_range.take() {
                watcher.take(&Event::Text(text.as_str().into()), range, &mut page);
                // It is the indentation of a line of raw HTML.
                if raw_block.is_some() {
                    page.html += &text;
                }
                text.clear();
            }
            if watcher.take(&event, range, &mut page) {
                match &event {
                    Event::Html(raw) | Event::InlineHtml(raw) => page.html += raw,
                    Event::Start(Tag::FootnoteDefinition(name)) => {
                        write_tag("<div id=\"", name, &mut page.html)
                    }
                    Event::Start(tag) => _ = write_reference(tag, &mut page.html),
                    _ => {}
                }
            }
        }
        Some(page)
    }

    fn whole(self, markdown: &str) -> Rendered {
        let page = RefCell::new(Rendered::default());
        let mut watcher = EventWatcher::new(self, markdown);
        let parsed = Parser::new_ext(markdown, self.dialect.options()).into_offset_iter();
        let events = TextMergeWithOffset::new(parsed).filter_map(|(event, range)| {
            let event = match event {
                Event::Html(raw) | Event::InlineHtml(raw) if self.dialect == Dialect::GitHub => {
                    Event::Html(without_raw_text_tags(&raw).into())
                }
                event => event,
            };
            let page = &mut *page.borrow_mut();
            if !watcher.take(&event, range, page) {
                return None;
            }
            let mut written = String::new();
            match event {
                // Each renderer makes up its own anchors for these.
                Event::FootnoteReference(_) => None,
                Event::Start(tag) if write_reference(&tag, &mut written) => {
                    Some(Event::InlineHtml(written.into()))
                }
                event => Some(event),
            }
        });
        write_html_fmt(HtmlWriter(&page), events).expect("writing to a string cannot fail");
        page.into_inner()
    }
}

struct HtmlWriter<'a>(&'a RefCell<Rendered>);

impl Write for HtmlWriter<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.borrow_mut().html.push_str(text);
        Ok(())
    }
}

/// Does what an outline and a whole page have in common.
struct EventWatcher<'a> {
    rendering: Rendering<'a>,
    autolinks: Option<Autolinks<'a>>,
    open_images: usize,
    in_heading: bool,
}

impl<'a> EventWatcher<'a> {
    fn new(rendering: Rendering<'a>, markdown: &'a str) -> Self {
        let autolinks = rendering.dialect.links_bare_addresses().then(|| Autolinks::new(markdown));
        Self { rendering, autolinks, open_images: 0, in_heading: false }
    }

    /// Notes the line, the heading and the bare addresses of `event`, and says whether it is markup still.
    #[inline(always)]
    fn take(&mut self, event: &Event, range: Range<usize>, page: &mut Rendered) -> bool {
        page.expanded += taken_from_definition(event);
        // An image's description becomes plain text, links and all.
        let is_described = self.open_images > 0;
        self.open_images += usize::from(matches!(event, Event::Start(Tag::Image { .. })));
        self.open_images -= usize::from(matches!(event, Event::End(TagEnd::Image)));
        if is_described {
            return false;
        }
        page.note_line(event, &range, self.rendering.source);
        if self.rendering.wants_headings {
            page.note_heading(event, &mut self.in_heading);
        }
        if let Some(autolinks) = &mut self.autolinks {
            autolinks.take(event, range, |url| {
                write_tag(LINK, url, &mut page.html);
                page.html += "</a>";
            });
        }
        true
    }
}

/// Whether the raw HTML is still ordinary after `event`. A block of it comes line by line, and is
/// gathered in `block`.
#[inline]
fn stays_ordinary(event: &Event, block: &mut Option<String>) -> bool {
    match (event, &mut *block) {
        (Event::InlineHtml(raw), _) => return is_ordinary(raw),
        (Event::Start(Tag::HtmlBlock), _) => *block = Some(String::new()),
        (Event::Html(line) | Event::Text(line), Some(block)) => *block += line,
        (Event::End(TagEnd::HtmlBlock), _) => {
            return block.take().is_some_and(|raw| is_ordinary(&raw));
        }
        _ => {}
    }
    true
}

impl Rendered {
    #[inline]
    fn note_line(&mut self, event: &Event, range: &Range<usize>, source: &Source) {
        match (event, source.line(range.start)) {
            (Event::Html(raw) | Event::InlineHtml(raw), Some(line)) => {
                self.lines.copy(self.html.len(), line, raw);
            }
            (Event::End(_), _) | (_, None) => {}
            (_, Some(line)) => self.lines.mark(self.html.len(), line),
        }
    }

    fn note_heading(&mut self, event: &Event, in_heading: &mut bool) {
        match (event, self.headings.last_mut()) {
            (Event::Start(Tag::Heading { .. }), _) => {
                *in_heading = true;
                self.headings.push(String::new());
            }
            (Event::End(TagEnd::Heading(_)), _) => *in_heading = false,
            (Event::Text(text) | Event::Code(text), Some(heading)) if *in_heading => {
                *heading += text
            }
            _ => {}
        }
    }
}

/// GFM §6.11: these tags are shown as text, so what they would hide is live.
fn without_raw_text_tags(html: &str) -> String {
    const TAGS: [&str; 9] = [
        "title",
        "textarea",
        "style",
        "xmp",
        "iframe",
        "noembed",
        "noframes",
        "script",
        "plaintext",
    ];
    let mut pieces = html.split('<');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |kept, piece| {
        let mut name = piece.strip_prefix('/').unwrap_or(piece).split([' ', '\t', '\n', '/', '>']);
        let is_shown =
            name.next().is_some_and(|name| TAGS.iter().any(|tag| tag.eq_ignore_ascii_case(name)));
        kept + if is_shown { "&lt;" } else { "<" } + piece
    })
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

const LINK: &str = "<a href=\"";

/// Writes the start tag of a link or an image, and says whether `tag` is one. The renderer would
/// percent-encode its destination, but a reference is the text as written.
#[inline]
fn write_reference(tag: &Tag, html: &mut String) -> bool {
    match tag {
        Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
            write_tag(LINK, &format!("mailto:{dest_url}"), html)
        }
        Tag::Link { dest_url, .. } => write_tag(LINK, dest_url, html),
        Tag::Image { dest_url, .. } => write_tag("<img src=\"", dest_url, html),
        _ => return false,
    }
    true
}

fn write_tag(opening: &str, mut value: &str, html: &mut String) {
    let is_special = |b| is(b, b'&') | is(b, b'"') | is(b, b'<') | is(b, b'>') | is(b, b'\r');
    html.push_str(opening);
    loop {
        let (plain, rest) = value.split_at(find(value.as_bytes(), 0, is_special));
        html.push_str(plain);
        let Some(special) = rest.bytes().next() else { break };
        _ = write!(html, "&#{special};");
        value = &rest[1..];
    }
    html.push_str("\">");
}
