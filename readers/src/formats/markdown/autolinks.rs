//! The addresses that are links without any markup (GFM §6.9), as cmark-gfm finds them.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

/// No host name is longer, and the bound keeps the search linear.
const LONGEST_HOST: usize = 255;

/// Follows the events of one document.
pub(super) struct Autolinks<'a> {
    markdown: &'a str,
    /// Whether the text is that of a link or of a block of code.
    is_excluded: bool,
    /// The end of the table cell, if there is one around.
    cell_end: Option<usize>,
    open_brackets: usize,
    /// The end of the latest address, which may reach over several events.
    taken: usize,
    /// Where each `://` and `www.` that is still ahead starts, the nearest last.
    hints: Vec<usize>,
    /// Whether any text can have an `@`, as it is or as a character reference.
    may_have_mail: bool,
}

impl<'a> Autolinks<'a> {
    pub(super) fn new(markdown: &'a str) -> Self {
        let find = |hint| memchr::memmem::find_iter(markdown.as_bytes(), hint);
        let mut hints: Vec<_> = find("://").chain(find("www.")).collect();
        hints.sort_unstable_by(|a, b| b.cmp(a));
        let may_have_mail =
            ["@", "&#", "&commat;"].into_iter().any(|hint| find(hint).next().is_some());
        Self {
            markdown,
            is_excluded: false,
            cell_end: None,
            open_brackets: 0,
            taken: 0,
            hints,
            may_have_mail,
        }
    }

    /// Calls `link` with the destination of each address that starts in `event`.
    #[inline(always)]
    pub(super) fn take(&mut self, event: &Event, range: Range<usize>, mut link: impl FnMut(&str)) {
        match event {
            Event::Start(Tag::Link { .. } | Tag::CodeBlock(_)) => self.is_excluded = true,
            Event::End(TagEnd::Link | TagEnd::CodeBlock) => self.is_excluded = false,
            Event::Start(Tag::TableCell) => {
                (self.cell_end, self.open_brackets) = (Some(range.end), 0)
            }
            Event::End(TagEnd::TableCell) => self.cell_end = None,
            Event::Start(Tag::Paragraph | Tag::Item | Tag::Heading { .. }) => {
                self.open_brackets = 0
            }
            Event::Text(text) if !self.is_excluded && self.has_more() => {
                self.text(text, range, &mut link)
            }
            _ => {}
        }
    }

    /// Whether any address may be left.
    fn has_more(&self) -> bool {
        self.may_have_mail || !self.hints.is_empty()
    }

    /// The first offset in `range` that has a bracket or may start an address, or else its end.
    fn next_candidate(&mut self, range: Range<usize>) -> usize {
        while self.hints.pop_if(|hint| *hint < range.start).is_some() {}
        let address =
            self.hints.last().map_or(range.end, |hint| hint.saturating_sub("https".len()));
        let before = &self.markdown.as_bytes()[range.start..address.clamp(range.start, range.end)];
        range.start + memchr::memchr2(b'[', b']', before).unwrap_or(before.len())
    }

    /// A web address is taken as it is written, with any `_`, `*` and `&amp;` in it. A mail address
    /// is taken from what is left, once that is unescaped.
    fn text(&mut self, text: &str, range: Range<usize>, link: &mut impl FnMut(&str)) {
        let (bytes, end) = (self.markdown.as_bytes(), self.cell_end.unwrap_or(self.markdown.len()));
        let (mut plain, mut at) = (range.start.max(self.taken), range.start.max(self.taken));
        while at < range.end {
            at = self.next_candidate(at..range.end);
            if at == range.end {
                break;
            }
            let before = bytes[..at].last().copied().unwrap_or(b' ');
            match bytes[at] {
                b'[' if before != b'\\' => self.open_brackets += 1,
                b']' => self.open_brackets = self.open_brackets.saturating_sub(1),
                b'w' | b'h' | b'H' | b'f' | b'F' => {
                    let rest = &self.markdown[at..end.max(range.end)];
                    if let Some((scheme, url)) = web_address(before, rest, self.open_brackets > 0) {
                        mail_addresses(&self.markdown[plain..at], link);
                        link(&format!("{scheme}{url}"));
                        self.taken = at + url.len();
                        (plain, at) = (self.taken, self.taken - 1);
                    }
                }
                _ => {}
            }
            at += 1;
        }
        let left = self.markdown.get(plain..range.end).unwrap_or_default();
        mail_addresses(if plain == range.start { text } else { left }, link);
    }
}

/// The address that `text` starts with, after the scheme that it lacks.
fn web_address(before: u8, text: &str, in_brackets: bool) -> Option<(&'static str, &str)> {
    let starts = |prefix: &&str| {
        text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    let (scheme, host) = if text.starts_with("www.") {
        (before.is_ascii_whitespace() || b"*_~(|>".contains(&before))
            .then_some(("http://", text))?
    } else {
        let written = ["http://", "https://", "ftp://"].into_iter().find(starts)?;
        (!before.is_ascii_alphabetic()).then_some(("", &text[written.len()..]))?
    };
    if !is_host(host) {
        return None;
    }
    let ends = |c: char| c.is_ascii_whitespace() || c == '<' || in_brackets && c == ']';
    let url = without_punctuation(text.split(ends).next()?);
    (url.len() > "www.".len()).then_some((scheme, url))
}

/// Whether `text` starts with a name that has no `_` in its last two labels.
fn is_host(text: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
    let length =
        text.chars().take(LONGEST_HOST).take_while(|&c| is_part(c)).map(char::len_utf8).sum();
    // A last `_` may close emphasis.
    let mut labels = text[..length].trim_end_matches('_').rsplit('.').take(2);
    text.starts_with(char::is_alphanumeric) && labels.all(|label| !label.contains('_'))
}

/// Takes off what ends the sentence around an address.
fn without_punctuation(mut url: &str) -> &str {
    let mut unopened = url.matches(')').count().saturating_sub(url.matches('(').count());
    loop {
        url = url.trim_end_matches(['?', '!', '.', ',', ':', '*', '_', '~', '\'', '"']);
        if let Some(rest) = url.strip_suffix(')').filter(|_| unopened > 0) {
            (url, unopened) = (rest, unopened - 1);
        } else if let Some(rest) = url.strip_suffix(';') {
            let before_name = rest.trim_end_matches(|c: char| c.is_ascii_alphabetic());
            url = before_name.strip_suffix('&').filter(|_| before_name != rest).unwrap_or(rest);
        } else {
            return url;
        }
    }
}

fn mail_addresses(text: &str, link: &mut impl FnMut(&str)) {
    let is_local = |c: char| c.is_ascii_alphanumeric() || ".+-_".contains(c);
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        let (before, after) = (text[..at].trim_end_matches(is_local), &text[at + 1..]);
        let is_xmpp = before.ends_with("xmpp:");
        let is_domain = |(index, byte): &(usize, u8)| match byte {
            b'.' => after[index + 1..].starts_with(|c: char| c.is_ascii_alphanumeric()),
            _ => byte.is_ascii_alphanumeric() || b"-_".contains(byte) || is_xmpp && *byte == b'/',
        };
        let (domain, rest) =
            after.split_at(after.bytes().enumerate().take_while(is_domain).count());
        let is_whole =
            domain.ends_with(|c: char| c.is_ascii_alphabetic()) && !rest.starts_with('@');
        if before.len() < at && domain.contains('.') && is_whole {
            let scheme = if is_xmpp { "xmpp" } else { "mailto" };
            link(&format!("{scheme}:{}@{domain}", &text[before.len()..at]));
        }
    }
}
