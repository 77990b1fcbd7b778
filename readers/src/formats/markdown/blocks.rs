//! How the blocks of Python-Markdown and of its usual extensions start and end.

/// What starts an admonition or a tab.
const TITLED: [&str; 8] = ["!!!", "???+", "???", "===!+ ", "===+! ", "===! ", "===+ ", "=== "];

/// Whether `text` has an admonition or a tab, which shows that it is written for MkDocs.
pub(super) fn has_titled_block(text: &str) -> bool {
    let mut lines = super::work::lines(text).map(|line| line.trim_start_matches([' ', '\t', '>']));
    lines.any(|line| {
        line.starts_with(['!', '?', '=']) && TITLED.iter().any(|marker| line.starts_with(marker))
    })
}

/// What contains other blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BlockContainer {
    Quote,
    /// An item, a definition, a footnote, an admonition or a tab. Its lines are four columns in.
    Indented,
}

impl BlockContainer {
    /// The rest of `line`, if it goes on in this container.
    pub(super) fn continued(self, line: &str) -> Option<&str> {
        match self {
            Self::Quote => {
                let rest = line.trim_start_matches(' ').strip_prefix('>')?;
                Some(rest.strip_prefix(' ').unwrap_or(rest))
            }
            Self::Indented => {
                let spaces = line.bytes().take(4).take_while(|&byte| byte == b' ').count();
                if spaces == 4 { Some(&line[4..]) } else { line[spaces..].strip_prefix('\t') }
            }
        }
    }

    /// The container that `text` opens, and what follows its marker.
    pub(super) fn opened(text: &str) -> Option<(Self, &str)> {
        if text.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return None;
        }
        if let Some(rest) = Self::Quote.continued(text) {
            return Some((Self::Quote, rest));
        }
        let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let item = match after_number.len() < text.len() {
            true => after_number.strip_prefix(['.', ')']),
            false => text.strip_prefix(['-', '*', '+', ':']),
        };
        let rest = (item.filter(|rest| rest.starts_with([' ', '\t'])))
            .or_else(|| TITLED.iter().find_map(|marker| text.strip_prefix(marker)))
            .or_else(|| text.strip_prefix("[^")?.split_once(']')?.1.strip_prefix(':'))?;
        Some((Self::Indented, rest.trim_ascii_start()))
    }
}

/// The run of backticks or tildes with which `text` opens a block of code.
pub(super) fn fence(text: &str) -> Option<&str> {
    let mark = text.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (fence, rest) = text.split_at(text.len() - text.trim_start_matches(mark).len());
    (fence.len() >= 3 && !(mark == '`' && rest.contains('`'))).then_some(fence)
}

/// What follows the label of a link's definition.
pub(super) fn definition(text: &str) -> Option<&str> {
    text.strip_prefix('[')?.split_once(']')?.1.strip_prefix(':').map(str::trim_ascii)
}

/// The elements that Python-Markdown takes as blocks, but for `hr`.
const BLOCK_ELEMENTS: &str = "address article aside blockquote body canvas center colgroup dd details \
    div dl dt fieldset figcaption figure footer form group h1 h2 h3 h4 h5 h6 header hgroup html iframe \
    legend li main map math menu nav noscript object ol option output p pre progress script section \
    style summary table tbody td textarea tfoot th thead tr ul video";

/// The length of the comment or the element that `text` starts with, if that contains no Markdown.
/// Blank lines and indentation mean nothing in it. With `only`, no other element counts.
pub(super) fn raw_html_length(text: &str, only: Option<&str>) -> Option<usize> {
    let end_of = |from: usize, end: &str| {
        text[from..].find(end).map_or(text.len(), |at| from + at + end.len())
    };
    if text.starts_with("<!--") {
        return Some(end_of(0, "-->"));
    }
    let name = tag_name(text.strip_prefix('<')?);
    only.unwrap_or(BLOCK_ELEMENTS).split(' ').find(|known| known.eq_ignore_ascii_case(name))?;
    let tag = text[1..].split(['<', '>']).next()?;
    let is_marked =
        |word: &str| word == "markdown" || word.starts_with("markdown=") && !word.contains('0');
    if tag.ends_with('/') || tag.split_ascii_whitespace().any(is_marked) {
        return None;
    }
    let mut open = 0;
    let closer = text.match_indices('<').find(|&(at, _)| {
        let closed = text[at + 1..].strip_prefix('/');
        if tag_name(closed.unwrap_or(&text[at + 1..])).eq_ignore_ascii_case(name) {
            open += if closed.is_some() { -1 } else { 1 };
        }
        open == 0
    });
    Some(closer.map_or(text.len(), |(at, _)| end_of(at, ">")))
}

fn tag_name(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next().unwrap_or_default()
}
