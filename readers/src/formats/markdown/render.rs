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
use crate::formats::html::is_ordinary;
use crate::limits::Exceeded;
use crate::reading::{Lines, Source};

#[derive(Default)]
pub(super) struct Rendered {
    pub html: String,
    pub lines: Lines,
    /// The text of each heading.
    pub headings: Vec<String>,
    /// Whether its raw HTML is all [ordinary](is_ordinary). Its text is then left out.
    pub is_ordinary: bool,
    /// The bytes that links took from definitions.
    expanded: usize,
}

struct HtmlWriter<'a>(&'a RefCell<Rendered>);

impl Write for HtmlWriter<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.borrow_mut().html.push_str(text);
        Ok(())
    }
}

pub(super) fn render(
    source: &Source,
    dialect: Dialect,
    work: &mut Work,
) -> Result<Rendered, Exceeded> {
    let mut text = Cow::Borrowed(source.text);
    loop {
        let allowance = text.len().max(LEAST_ALLOWANCE);
        let mut page = render_once(&text, source, dialect, false);
        if !page.is_ordinary {
            page = render_once(&text, source, dialect, true);
        }
        if page.expanded < allowance {
            work.expanded += page.expanded;
            return Ok(page);
        }
        work.widen_allowance(text.to_mut(), allowance)?;
    }
}

/// Without `keeps_text`, it stops at raw HTML that is not ordinary.
fn render_once(markdown: &str, source: &Source, dialect: Dialect, keeps_text: bool) -> Rendered {
    let page = RefCell::new(Rendered { is_ordinary: !keeps_text, ..Rendered::default() });
    let mut raw_block = None;
    let (mut open_images, mut in_heading) = (0, false);
    let mut autolinks = dialect.links_bare_addresses().then(|| Autolinks::new(markdown));
    let parsed = Parser::new_ext(markdown, dialect.options()).into_offset_iter();
    let parsed = parsed.take_while(|(event, _)| {
        let goes_on = keeps_text || stays_ordinary(event, &mut raw_block);
        if !goes_on {
            page.borrow_mut().is_ordinary = false;
        }
        goes_on
    });
    let mut in_raw_block = false;
    let events = TextMergeWithOffset::new(parsed).filter_map(|(event, range)| {
        let page = &mut *page.borrow_mut();
        page.expanded += taken_from_definition(&event);
        // An image's description becomes plain text, links and all.
        let described = open_images > 0;
        open_images += usize::from(matches!(event, Event::Start(Tag::Image { .. })));
        open_images -= usize::from(matches!(event, Event::End(TagEnd::Image)));
        if described {
            return None;
        }
        page.note_line(&event, &range, source);
        page.note_heading(&event, &mut in_heading);
        if let Some(autolinks) = &mut autolinks {
            autolinks.take(&event, range, |url| page.html += &(tag(LINK, url) + "</a>"));
        }
        if let Event::Start(Tag::HtmlBlock) | Event::End(TagEnd::HtmlBlock) = event {
            in_raw_block = !in_raw_block;
        }
        match event {
            Event::Text(_) | Event::Code(_) if !keeps_text && !in_raw_block => None,
            // Each renderer makes up its own anchors for these.
            Event::FootnoteReference(_) => None,
            Event::Html(raw) | Event::InlineHtml(raw)
                if keeps_text && dialect == Dialect::GitHub =>
            {
                Some(Event::Html(without_raw_text_tags(&raw).into()))
            }
            event => Some(with_destination_as_written(event)),
        }
    });
    write_html_fmt(HtmlWriter(&page), events).expect("writing to a string cannot fail");
    page.into_inner()
}

/// Whether the raw HTML is still ordinary after `event`. A block of it comes line by line, and is
/// gathered in `block`.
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

/// The renderer would percent-encode destinations, but a reference is the text as written.
fn with_destination_as_written(event: Event) -> Event {
    let tag = match &event {
        Event::Start(Tag::Link { link_type: LinkType::Email, dest_url, .. }) => {
            tag(LINK, &format!("mailto:{dest_url}"))
        }
        Event::Start(Tag::Link { dest_url, .. }) => tag(LINK, dest_url),
        Event::Start(Tag::Image { dest_url, .. }) => tag("<img src=\"", dest_url),
        _ => return event,
    };
    Event::InlineHtml(tag.into())
}

fn tag(opening: &str, destination: &str) -> String {
    let mut tag = String::with_capacity(opening.len() + destination.len() + 8) + opening;
    let mut rest = destination;
    while let Some(at) =
        rest.bytes().position(|byte| matches!(byte, b'&' | b'"' | b'<' | b'>' | b'\r'))
    {
        _ = write!(tag, "{}&#{};", &rest[..at], rest.as_bytes()[at]);
        rest = &rest[at + 1..];
    }
    tag + rest + "\">"
}
