//! Rewrites the Markdown of MkDocs or MDX as CommonMark with the same links: plain paragraphs, with
//! no code and nothing around them. The dialects differ mostly in which indented lines are code.

use super::blocks::{self, BlockContainer};
use super::dialect::Dialect;
use super::work::{self, is_table_rule};
use crate::reading::{Lines, Source};

pub(super) fn flatten(source: &Source, dialect: Dialect) -> (String, Lines) {
    let mut flat = Flat {
        source,
        is_mdx: dialect == Dialect::Mdx,
        allows_spaces: dialect == Dialect::MkDocs && blocks::has_titled_block(source.text),
        text: String::with_capacity(source.text.len()),
        lines: Lines::default(),
        open: Vec::new(),
        block: MarkdownBlock::None,
        definitions: Vec::new(),
        plain_until: 0,
    };
    let mut at = 0;
    while at < source.text.len() {
        at = flat.line(at);
    }
    // In Python-Markdown the last definition of a label counts, and in CommonMark the first.
    if !flat.is_mdx {
        flat.definitions.reverse();
    }
    for (definition, at) in std::mem::take(&mut flat.definitions) {
        // Python-Markdown keeps the backslashes of a definition's destination.
        let (label, rest) = definition.split_once("]:").unwrap_or((definition, ""));
        let rest = if flat.is_mdx { rest } else { &rest.replace('\\', "\\\\") };
        flat.write(&["\n", label, "]:", rest, "\n"], at);
    }
    (flat.text, flat.lines)
}

/// What the latest line was part of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MarkdownBlock {
    None,
    Paragraph,
    Table,
}

struct Flat<'a> {
    source: &'a Source<'a>,
    /// In MDX no indentation makes code, and Markdown goes on inside elements.
    is_mdx: bool,
    /// Whether `[a](b c)` is a link. Every other renderer shows it as text.
    allows_spaces: bool,
    text: String,
    lines: Lines,
    open: Vec<BlockContainer>,
    block: MarkdownBlock,
    definitions: Vec<(&'a str, usize)>,
    /// Up to here no fence opens code: it follows one that was left open.
    plain_until: usize,
}

impl<'a> Flat<'a> {
    /// Rewrites the line at `at`, and returns where to go on.
    fn line(&mut self, at: usize) -> usize {
        let all = &self.source.text[at..];
        let indent =
            all.bytes().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\x0C' | b'\x0B')).count();
        let is_outermost =
            indent < 4 || self.is_mdx || !self.source.text[..at].ends_with('\n') && at > 0;
        if is_outermost && let Some(end) = self.raw_html(at + indent) {
            return end;
        }
        let line = &all[..memchr::memchr(b'\n', all.as_bytes()).unwrap_or(all.len())];
        let next = at + line.len() + 1;
        let Some(mut rest) = self.within_containers(line) else { return next };
        let is_indented = |text| !self.is_mdx && BlockContainer::Indented.continued(text).is_some();
        if is_indented(rest)
            && self.block == MarkdownBlock::None
            && blocks::fence(rest.trim_ascii()).is_none()
        {
            return next;
        }
        while let Some((container, inside)) = BlockContainer::opened(rest.trim_ascii_start()) {
            self.open.push(container);
            self.end_block();
            rest = inside;
        }
        let (text, start) = (rest.trim_ascii(), next - 1 - rest.trim_ascii_start().len());
        if let Some(end) = blocks::fence(text).and_then(|fence| self.code_end(fence, rest, next)) {
            self.end_block();
            return end;
        } else if let Some(destination) = blocks::definition(text) {
            return self.definition(text, destination, start, next);
        } else {
            self.paragraph(text, at);
        }
        next
    }

    /// Where to go on after the code that starts at `start`. In Python-Markdown a fence that is
    /// never closed, or not before its indentation ends, is only text.
    fn code_end(&mut self, fence: &str, opening: &str, start: usize) -> Option<usize> {
        let (mut at, is_indented) = (start, !self.is_mdx && opening.starts_with(' '));
        let code = self.source.text.get(start..).filter(|_| start > self.plain_until)?;
        let last = (code.is_empty() || code.ends_with('\n')).then_some("");
        for line in work::lines(code).chain(last) {
            let (rest, matched) = self.matched(line);
            let text = rest.trim_ascii();
            // The code in an item may be indented for CommonMark, by less than four columns.
            let needs_indent = is_indented || matched < self.open.len();
            if needs_indent && !text.is_empty() && !rest.starts_with([' ', '\t']) {
                break;
            }
            at += line.len() + 1;
            if blocks::fence(text) == Some(text) && text.starts_with(fence) {
                return Some(at);
            }
        }
        self.plain_until = at;
        self.is_mdx.then_some(at)
    }

    /// What is left of a line in the containers that it goes on with, and how many those are.
    fn matched(&self, mut line: &'a str) -> (&'a str, usize) {
        let mut matched = 0;
        while let Some(rest) = self.open.get(matched).and_then(|open| open.continued(line)) {
            (line, matched) = (rest, matched + 1);
        }
        (line, matched)
    }

    /// Closes the containers that a line leaves, and gives the rest of it unless that is blank.
    fn within_containers(&mut self, line: &'a str) -> Option<&'a str> {
        let (line, matched) = self.matched(line);
        if line.trim_ascii().is_empty() {
            self.end_block();
            return None;
        }
        // A paragraph may go on without the marks of its containers.
        let is_lazy = self.block == MarkdownBlock::Paragraph
            && BlockContainer::opened(line.trim_ascii_start()).is_none()
            && !line.starts_with(['#', '<', '`', '~']);
        if matched < self.open.len() && !is_lazy {
            self.open.truncate(matched);
            self.end_block();
        }
        Some(line)
    }

    /// A definition may stand in the middle of a paragraph, and have its destination on the next line.
    fn definition(&mut self, text: &'a str, destination: &str, start: usize, next: usize) -> usize {
        let following = self.source.text.get(next..).and_then(|rest| rest.split('\n').next());
        let (text, next) = match following.filter(|_| destination.is_empty()) {
            Some(line) => (&self.source.text[start..next + line.len()], next + line.len() + 1),
            None => (text, next),
        };
        self.definitions.push((text, start));
        next
    }

    /// Copies any raw HTML at `at` as one block of CommonMark's, which has no blank line.
    fn raw_html(&mut self, at: usize) -> Option<usize> {
        let all = &self.source.text[at..];
        let length = blocks::raw_html_length(all, self.is_mdx.then_some("script style"))?;
        self.open.clear();
        self.end_block();
        self.write(&["<div>"], at);
        let mut end = at;
        for line in all[..length].split_inclusive('\n') {
            if !line.trim_ascii().is_empty() {
                self.write(&[line], end);
            }
            end += line.len();
        }
        self.text += "\n\n";
        Some(end)
    }

    fn paragraph(&mut self, text: &str, at: usize) {
        let is_row =
            self.block == MarkdownBlock::Table || text.starts_with('|') || is_table_rule(text);
        // An entity keeps a tag or a fence from opening a block.
        let guard = if text.starts_with(['<', '`', '~']) { "&#32;" } else { "" };
        let text = if self.allows_spaces { &with_bracketed_destinations(text) } else { text };
        if is_row {
            self.write(&["\n", guard, &text.replace('|', " | "), "\n"], at);
            self.block = MarkdownBlock::Table;
        } else {
            self.write(&[guard, text, "\n"], at);
            self.block =
                if text.starts_with('#') { MarkdownBlock::None } else { MarkdownBlock::Paragraph };
        }
    }

    fn end_block(&mut self) {
        if std::mem::replace(&mut self.block, MarkdownBlock::None) != MarkdownBlock::None {
            self.text.push('\n');
        }
    }

    fn write(&mut self, pieces: &[&str], at: usize) {
        if let Some(line) = self.source.line(at) {
            self.lines.mark(self.text.len(), line);
        }
        self.text.extend(pieces.iter().copied());
    }
}

/// Python-Markdown allows spaces in a destination, where CommonMark wants `<` and `>` around it.
fn with_bracketed_destinations(line: &str) -> String {
    let mut pieces = line.split("](");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, piece| {
        let mut open = 1;
        let end = piece.find(|c| {
            open += i32::from(c == '(') - i32::from(c == ')');
            open == 0
        });
        let inside = piece[..end.unwrap_or(0)].trim_ascii_end();
        let quote = inside.chars().next_back().filter(|last| matches!(last, '"' | '\''));
        let title = quote.and_then(|quote| inside.find(quote)).filter(|&at| at + 1 < inside.len());
        let (destination, rest) = piece.split_at(title.unwrap_or(inside.len()));
        match destination.trim_ascii() {
            url if url.contains(' ') && !url.contains(['<', '>']) => {
                done + "](<" + url + "> " + rest
            }
            _ => done + "](" + piece,
        }
    })
}
