//! An audit's findings for the terminal.

use std::io::{self, Write};

use refseal_core::BaseSource;
use refseal_manifest::Count;
use refseal_review::{Audited, Finding, ResultGroup, Snippet, cut};
use unicode_width::UnicodeWidthStr;

use super::{extent, place};
use crate::terminal::{BAD, CAUTION, Out, Safe};

/// Prints up to `limit` groups of each kind.
pub fn print(audited: &Audited, limit: usize, out: &mut Out) -> io::Result<()> {
    for (kind, groups) in &audited.findings {
        let style = if audited.options.deny.contains(kind) { BAD } else { CAUTION };
        let (shown, rest) = groups.largest(limit);
        if limit > 0 {
            writeln!(out)?;
        }
        let count = Count::of(groups.count(), "finding");
        out.labelled(style, kind.name(), format_args!("{count}: {}", kind.meaning()))?;
        shown.into_iter().try_for_each(|group| print_group(group, out))?;
        if rest > 0 && limit > 0 {
            out.line(format_args!("  and {} more", Count(rest)))?;
        }
    }
    if audited.findings.is_empty() || limit == 0 { Ok(()) } else { writeln!(out) }
}

fn print_group(group: &ResultGroup<Finding>, out: &mut Out) -> io::Result<()> {
    let finding = &group.first;
    let extent = extent(group).map(|extent| format!(" ({extent})")).unwrap_or_default();
    let place = place(&finding.document, finding.line);
    out.line(format_args!("  {place}: {}{extent}", cut(&finding.message)))?;
    if let Some(Snippet { before, marked, after }) = &finding.snippet {
        out.line(format_args!("    | {before}{marked}{after}"))?;
        if !marked.is_empty() {
            let [indent, length] = [before, marked].map(|text| Safe(text).to_string().width());
            out.line(format_args!("    | {:indent$}{}", "", "^".repeat(length.max(1))))?;
        }
    }
    facts(finding).iter().try_for_each(|(name, text)| out.line(format_args!("    {name:6} {text}")))
}

/// What a finding's snippet does not show: the reference if need be, the base, and the target.
fn facts(finding: &Finding) -> Vec<(&'static str, String)> {
    let is_marked = finding.snippet.as_ref().is_some_and(|snippet| !snippet.marked.is_empty());
    let reference = finding.reference.as_ref().filter(|_| !is_marked);
    // An absolute reference says it all.
    let is_plain = finding.target.is_some() && finding.target == finding.reference;
    let base = finding.base.as_ref().zip(finding.base_source).map(|(base, source)| {
        let line = finding.base_line.map(|line| format!(" on line {line}")).unwrap_or_default();
        format!("{} ({}{line})", cut(base), why(source))
    });
    let facts = [
        ("text", reference.map(|reference| format!("`{}`", cut(reference)))),
        ("base", base.filter(|_| !is_plain)),
        ("target", finding.target.as_deref().map(cut)),
    ];
    facts.into_iter().filter_map(|(name, text)| Some((name, text?))).collect()
}

/// Why a base won.
fn why(source: BaseSource) -> &'static str {
    match source {
        BaseSource::Embedded => "embedded: declared",
        BaseSource::Encapsulating => "encapsulating: given by what contains it",
        BaseSource::Retrieval => "retrieval: the document's address",
        BaseSource::Default => "default: none was given",
    }
}
