//! MDX: Markdown with JavaScript in it.

use std::ops::Range;

use super::blocks;
use super::dialect::Dialect;
use crate::formats::script::{self, ScriptHost};
use crate::limits::Exceeded;
use crate::reading::{Lines, Source};
use crate::{Reading, ScopeId};

/// Stands for the value of an attribute that is an expression.
const COMPUTED: &str = "\"{}\"";

pub(super) fn is_computed(reference: &str) -> bool {
    reference == COMPUTED.trim_matches('"')
}

/// Adds what the document imports to `out`, and gives the rest as CommonMark.
pub(super) fn flatten(source: &Source, out: &mut Reading) -> Result<(String, Lines), Exceeded> {
    let (mut text, mut lines) = (String::new(), Lines::default());
    let mut write = |piece: &str, at: usize| {
        if let Some(line) = source.line(at) {
            lines.copy(text.len(), line, piece);
        }
        text += piece;
    };
    let (mut at, mut fence) = (0, None);
    for block in source.text.split_inclusive("\n\n") {
        let is_module = ["import ", "import{", "export "]
            .iter()
            .any(|keyword| block.trim_start_matches('\n').starts_with(keyword));
        if is_module && fence.is_none() {
            script::references(&source.part(at, block), ScriptHost::File, ScopeId::DOCUMENT, out)?;
        } else {
            let had_fence = fence.is_some();
            block.lines().for_each(|line| follow_fence(line.trim_ascii(), &mut fence));
            let has_code = had_fence || block.contains("```") || block.contains("~~~");
            let mut copied = 0;
            while let Some(found) = expression(block, copied).filter(|_| !has_code) {
                write(&block[copied..found.start], at + copied);
                if block[..found.start].ends_with('=') {
                    write(
                        &attribute_value(&block[found.start + 1..found.end - 1]),
                        at + found.start,
                    );
                }
                copied = found.end;
            }
            write(&block[copied..], at + copied);
        }
        at += block.len();
    }
    Ok(super::flatten::flatten(&Source::new(&text, lines), Dialect::Mdx))
}

/// An expression as the value of an HTML attribute. Only a plain string has one that is known.
fn attribute_value(expression: &str) -> String {
    let text = ['"', '\'', '`'].into_iter().find_map(|quote| {
        let text = expression.trim().strip_prefix(quote)?.strip_suffix(quote)?;
        (!text.contains([quote, '"', '\\']) && !text.contains("${")).then_some(text)
    });
    text.map_or(COMPUTED.into(), |text| format!("\"{}\"", text.replace('&', "&amp;")))
}

fn follow_fence<'a>(line: &'a str, open: &mut Option<&'a str>) {
    *open = match (*open, blocks::fence(line)) {
        (Some(open), Some(fence)) if fence == line && fence.starts_with(open) => None,
        (open, fence) => open.or(fence),
    };
}

/// The next comment, or value of an attribute, that stands in braces.
fn expression(block: &str, from: usize) -> Option<Range<usize>> {
    let mut starts = block[from..].match_indices('{').map(|(at, _)| from + at);
    let is_attribute = |before: &str| {
        before
            .trim_end_matches(|c: char| c.is_alphanumeric() || c == '-')
            .ends_with([' ', '\t', '\n'])
    };
    let start = starts.find(|&at| {
        block[..at].strip_suffix('=').is_some_and(is_attribute) || block[at..].starts_with("{/*")
    })?;
    let mut open = 0;
    let length = block[start..].find(|c| {
        open += i32::from(c == '{') - i32::from(c == '}');
        open == 0
    });
    Some(start..start + length? + 1)
}
