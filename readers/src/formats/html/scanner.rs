//! Reads a page without building its tree, or gives up on it.
//!
//! A page's references follow from which start tags become elements, in which namespace, and from
//! where the tokenizer reads raw text. Outside SVG and MathML all of that is independent of the
//! stack of open elements, with a few exceptions. At each exception that could matter the scanner
//! stops with [`Stop::HandOver`], and the tree builder reads the page instead.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem};

use super::element::{HtmlAttribute, HtmlElement, Space};
use super::lexer::{self, Attributes, Close, MarkupStart};
use super::name::{Attr, ONLY_WITH_DETAIL};
use super::page::HtmlPage;
use super::skip::skip_plain_markup;
use super::tags::{self, TagEffect};
use super::unescape;
use crate::formats::changes;
use crate::limits::{ATTRIBUTES, Exceeded, HTML_DEPTH};

/// Why a scan ended early.
pub(crate) enum Stop {
    /// The page has this base, which also governs what came before it: set it, and scan again.
    Base(Box<HtmlAttribute<'static>>),
    /// Only the tree builder can tell what the page contains.
    HandOver,
}

/// What is past a limit may be in a part that the tree builder drops.
impl From<Exceeded> for Stop {
    fn from(_: Exceeded) -> Self {
        Self::HandOver
    }
}

fn require(condition: bool) -> Result<(), Stop> {
    if condition { Ok(()) } else { Err(Stop::HandOver) }
}

/// Scans all of a page. `base` is the offset of the base that has been set on it, if any.
pub(crate) fn scan(base: Option<usize>, page: &mut HtmlPage) -> Result<(), Stop> {
    let text = page.source.text;
    let unwanted = if page.out.detail { 0 } else { ONLY_WITH_DETAIL };
    let mut scanner = Scanner { text, base, unwanted, ..Scanner::default() };
    let mut attributes = Vec::new();
    let bytes = text.as_bytes();
    let mut at = 0;
    loop {
        if scanner.awaits_no_end_tag() {
            at = match page.out.detail {
                true => skip_plain_markup::<true>(bytes, at),
                false => skip_plain_markup::<false>(bytes, at),
            };
        }
        at = lexer::find(bytes, at, |bytes| lexer::is(bytes, b'<'));
        if at == bytes.len() {
            return require(scanner.noscript_end.is_none());
        }
        at = match lexer::markup(bytes, at) {
            MarkupStart::Start(name) => scanner.start_tag(name, &mut attributes, page)?,
            MarkupStart::End(name) => scanner.end_tag(name)?,
            MarkupStart::Other(end) => {
                require(scanner.foreign.is_empty() || !bytes[at..].starts_with(b"<![CDATA["))?;
                end
            }
        };
    }
}

#[derive(Default)]
struct Scanner<'a> {
    text: &'a str,
    base: Option<usize>,
    /// The set of attribute names that are not gathered.
    unwanted: u64,
    /// The open SVG or MathML elements, outermost first.
    foreign: Vec<(Space, Cow<'a, [u8]>)>,
    open_templates: usize,
    /// Inside `<noscript>`, where it ends with scripts on. Its content is scanned as with scripts
    /// off, and both ways must meet there, in the same state.
    noscript_end: Option<usize>,
    /// Whether the tree builder may be ignoring `<form>`.
    in_form: bool,
    seen_html: bool,
    seen_body: bool,
    seen_select: bool,
}

impl<'a> Scanner<'a> {
    fn awaits_no_end_tag(&self) -> bool {
        self.foreign.is_empty()
            && self.open_templates == 0
            && self.noscript_end.is_none()
            && !self.in_form
    }

    fn name(&self, span: Range<usize>) -> Cow<'a, [u8]> {
        let name = &self.text.as_bytes()[span];
        if name.iter().any(u8::is_ascii_uppercase) {
            name.to_ascii_lowercase().into()
        } else {
            name.into()
        }
    }

    /// Reads a start tag and any raw text after it. Returns the offset of what follows.
    fn start_tag(
        &mut self,
        span: Range<usize>,
        attributes: &mut Vec<HtmlAttribute<'a>>,
        page: &mut HtmlPage,
    ) -> Result<usize, Stop> {
        let Some(close) = self.attributes(span.end, attributes)? else {
            return Ok(self.text.len());
        };
        let (at, inert) = (span.start - 1, self.open_templates > 0);
        let name = self.name(span);
        let effect = tags::effect(&name);
        let space = match (self.foreign.last(), effect) {
            (Some((space, parent)), _) => {
                require(
                    !tags::may_contain_html(*space, parent) && !tags::leaves_foreign_content(&name),
                )?;
                *space
            }
            (None, TagEffect::Foreign(space)) => space,
            (None, _) => Space::Html,
        };
        let is_image = space == Space::Html && effect == TagEffect::Image;
        let element = HtmlElement {
            space,
            name: if is_image { b"img" } else { &name },
            at,
            inert,
            dormant: inert,
            attributes,
        };
        if space == Space::Html {
            return self.html_element(&element, effect, close.end, page);
        }
        page.element(&element)?;
        if !close.self_closing {
            self.foreign_text(&element, close.end, page)?;
            HTML_DEPTH.check(self.foreign.len())?;
            self.foreign.push((space, name));
        }
        Ok(close.end)
    }

    /// Gathers the attributes that matter. Of two with one name, the first counts.
    fn attributes(
        &self,
        at: usize,
        found: &mut Vec<HtmlAttribute<'a>>,
    ) -> Result<Option<Close>, Stop> {
        let bytes = self.text.as_bytes();
        let mut spans = Attributes::new(bytes, at);
        let mut seen = self.unwanted;
        found.clear();
        for (index, span) in spans.by_ref().enumerate() {
            ATTRIBUTES.check(index + 1)?;
            let is_handler = self.unwanted == 0 && Attr::is_handler(&bytes[span.name.clone()]);
            let name =
                if is_handler { Some(Attr::Handler) } else { Attr::in_any_case(bytes, span.name) };
            if let Some(name) = name
                && (is_handler || seen & name.bit() == 0)
            {
                seen |= name.bit();
                let at = span.value.start;
                found.push(HtmlAttribute {
                    name,
                    value: unescape::attribute(self.text, span.value),
                    at,
                });
            }
        }
        // The tree builder reads a `srcdoc`, so that no frame is ever read twice.
        require(seen & Attr::Srcdoc.bit() == 0)?;
        Ok(spans.close())
    }

    fn html_element(
        &mut self,
        element: &HtmlElement,
        effect: TagEffect,
        end: usize,
        page: &mut HtmlPage,
    ) -> Result<usize, Stop> {
        let before = page.out.occurrences.len();
        page.element(element)?;
        let refers = page.out.occurrences.len() > before;
        let scripted = self.noscript_end.is_none();
        let may_be_ignored = match effect {
            TagEffect::Nothing | TagEffect::Image | TagEffect::Foreign(_) => false,
            TagEffect::MayBeIgnored => true,
            TagEffect::Column => require(!element.inert).map(|()| true)?,
            TagEffect::Html => std::mem::replace(&mut self.seen_html, true) || element.inert,
            TagEffect::Body => std::mem::replace(&mut self.seen_body, true) || element.inert,
            TagEffect::Select => std::mem::replace(&mut self.seen_select, true) || element.inert,
            TagEffect::Form => std::mem::replace(&mut self.in_form, true) || element.inert,
            TagEffect::Base => self.base(element).map(|()| false)?,
            TagEffect::Template => {
                self.open_templates += 1;
                // It may declare a shadow tree, whose resources miss a later base.
                require(scripted && self.base.is_none_or(|at| at < element.at)).map(|()| false)?
            }
            TagEffect::Noscript => {
                self.noscript_end =
                    Some(lexer::raw_text_end(self.text.as_bytes(), end, b"noscript"));
                require(scripted).map(|()| false)?
            }
            TagEffect::RawText => return self.raw_text(element, end, page),
            TagEffect::HandOver => return Err(Stop::HandOver),
        };
        // Only a template or a `<select>` can make the tree builder drop a table.
        let is_sure_table = element.name == b"table" && !element.inert && !self.seen_select;
        page.out.html_work.doubts_anchor |= may_be_ignored
            && !is_sure_table
            && element.attributes.iter().any(|attribute| attribute.name == Attr::Id);
        require(!(may_be_ignored && refers)).map(|()| end)
    }

    /// A page's only base is the first in its tree, wherever the tree builder puts it.
    fn base(&self, element: &HtmlElement) -> Result<(), Stop> {
        let Some(href) = element.base() else { return Ok(()) };
        require(self.noscript_end.is_none())?;
        match self.base {
            Some(at) => require(at == href.at),
            None => Err(Stop::Base(href.to_static().into())),
        }
    }

    fn raw_text(
        &self,
        element: &HtmlElement,
        start: usize,
        page: &mut HtmlPage,
    ) -> Result<usize, Stop> {
        let end = lexer::raw_text_end(self.text.as_bytes(), start, element.name);
        let text = &self.text[start..end];
        match element.name {
            b"script" => {
                require(!may_hide_its_end_tag(text.as_bytes()))?;
                let has_nul = memchr(0, text.as_bytes()).is_some();
                let text = if has_nul { &text.replace('\0', "\u{FFFD}") } else { text };
                page.text(element, text, start)?;
            }
            b"style" => page.text(element, text, start)?,
            _ => {}
        }
        Ok(end)
    }

    /// SVG's `<style>` and `<script>` contain markup. Only plain text up to the end tag is read here.
    fn foreign_text(
        &self,
        element: &HtmlElement,
        start: usize,
        page: &mut HtmlPage,
    ) -> Result<(), Stop> {
        let rest = &self.text[start..];
        let plain = |stops: &[char]| rest.split_at(rest.find(stops).unwrap_or(rest.len()));
        match element.name {
            b"style" => {
                let (text, after) = plain(&['<', '&']);
                require(after.starts_with("</style>"))?;
                page.text(element, text, start)?;
            }
            b"script" => match plain(&['<', '&', '\0']) {
                (text, after) if after.starts_with("</script>") => {
                    page.text(element, text, start)?
                }
                _ => require(!page.out.since(changes::INLINE_SCRIPTS))?,
            },
            _ => {}
        }
        Ok(())
    }

    /// Reads an end tag. Returns the offset of what follows.
    fn end_tag(&mut self, span: Range<usize>) -> Result<usize, Stop> {
        let at = span.start - 2;
        let Some(close) = Attributes::new(self.text.as_bytes(), span.end).close() else {
            return Ok(self.text.len());
        };
        let name = self.name(span);
        if !self.foreign.is_empty() {
            let open = self.foreign.iter().rposition(|(_, open)| *open == name);
            self.foreign.truncate(open.ok_or(Stop::HandOver)?);
            return Ok(close.end);
        }
        let scripted = self.noscript_end.is_none();
        match &*name {
            b"noscript" if self.noscript_end == Some(at) => self.noscript_end = None,
            b"form" if scripted && self.open_templates == 0 => self.in_form = false,
            b"template" => {
                require(scripted)?;
                self.open_templates = self.open_templates.saturating_sub(1);
            }
            _ => {}
        }
        Ok(close.end)
    }
}

/// After `<!--` and `<script`, the first `</script>` may not end a script (HTML §13.2.5.27).
fn may_hide_its_end_tag(script: &[u8]) -> bool {
    memchr_iter(b'<', script).any(|at| lexer::is_named(&script[at + 1..], b"script"))
        && memmem::find(script, b"<!--").is_some()
}
