//! The parts of a verdict as lines of text.

use std::fmt::Display;
use std::io;

use refseal_core::BaseSource;
use refseal_manifest::entry::AtMirror;
use refseal_manifest::seal::Statement;
use refseal_manifest::verify::{BaseChange, Later, Problem, Retargeted, Summary};
use refseal_manifest::{Count, NotRead, Note};

use super::checked::Checked;
use crate::terminal::{BAD, LABEL, Out};

/// How many lines of one sort are printed before the rest are counted. JSON has them all.
const SHOWN: usize = 10;

/// Prints what a seal states of itself, and who signed it. `met` counts the excluded files found.
pub fn facts(
    summary: &Summary,
    signers: &[impl Display],
    met: Option<u64>,
    out: &mut Out,
) -> io::Result<()> {
    let statement = &summary.statement;
    out.labelled(
        LABEL,
        "seal",
        format_args!("{}, dated {} by its signer", summary.id, statement.created),
    )?;
    if let Some(earlier) = statement.supersedes {
        out.labelled(LABEL, "supersedes", earlier)?;
    }
    let remark =
        if statement.source == BaseSource::Default { " (default: none was given)" } else { "" };
    out.labelled(LABEL, "base", format_args!("{}{remark}", statement.base))?;
    for mirror in &statement.mirrors {
        let remark = match summary.left_behind {
            _ if summary.found_at_mirror.as_ref() != Some(mirror) => "",
            0 => " (found here)",
            count => &format!(
                " (found here; the base, which was not checked, still gets {})",
                Count::of(count, "reference")
            ),
        };
        out.labelled(LABEL, "mirror", format_args!("{mirror}{remark}"))?;
    }
    signers.iter().try_for_each(|signer| out.labelled(LABEL, "signer", signer))?;
    provenance(statement, out)?;
    // An excerpt is read under the default exclusions, and a document's seal may be given a folder.
    if met > Some(0) || (!summary.excerpt && statement.document.is_none()) {
        exclusions(&summary.passed_over, met, out)?;
    }
    if !summary.unserved_patterns.is_empty() {
        out.labelled(LABEL, "unserved", summary.unserved_patterns.join(", "))?;
    }
    not_read(&summary.not_read, out)?;
    readers(summary, out)
}

/// Prints the signer's claims, and when the seal expires.
pub fn provenance(statement: &Statement, out: &mut Out) -> io::Result<()> {
    for (name, value) in statement.claims.iter() {
        out.labelled(LABEL, "signer claims", format_args!("{name}={value}"))?;
    }
    statement.expires.map_or(Ok(()), |expires| out.labelled(LABEL, "expires", expires))
}

/// Prints the files in which no reference was looked for, if there are any.
pub fn not_read(not_read: &NotRead, out: &mut Out) -> io::Result<()> {
    if not_read.files() == 0 { Ok(()) } else { out.labelled(LABEL, "not read", not_read) }
}

/// Prints what today's readers find beyond an older seal, if they find anything.
pub fn readers(summary: &Summary, out: &mut Out) -> io::Result<()> {
    let Later { bindings, unread, .. } = summary.later;
    let more = [(bindings, "more binding"), (unread, "more unread document")];
    let more: Vec<_> = more
        .into_iter()
        .filter(|it| it.0 > 0)
        .map(|(count, noun)| Count::of(count, noun))
        .collect();
    if more.is_empty() {
        return Ok(());
    }
    let (revision, more) = (summary.statement.revision, more.join(" and "));
    out.labelled(LABEL, "readers", format_args!("revision {revision}; today's find {more}"))
}

/// Prints what is left out. `met` counts the excluded files found.
pub fn exclusions(all: &[String], met: Option<u64>, out: &mut Out) -> io::Result<()> {
    if all.is_empty() {
        return out.labelled(LABEL, "exclusions", "none");
    }
    let met = met.map(|met| format!(" ({} excluded)", Count::of(met, "file"))).unwrap_or_default();
    out.labelled(LABEL, "exclusions", format_args!("{}{met}", all.join(", ")))
}

/// Hands `print` a line for each note. Those that say a whole file is not covered are all named;
/// those about single references are cut short.
pub fn notes(notes: &[Note], print: impl FnMut(&dyn Display) -> io::Result<()>) -> io::Result<()> {
    notes_of::<Summary>(notes, print)
}

pub(super) fn notes_of<S: Checked>(
    notes: &[S::Note],
    mut print: impl FnMut(&dyn Display) -> io::Result<()>,
) -> io::Result<()> {
    let mut about_references = 0;
    for note in notes {
        let is_about_reference = matches!(S::bundle_note(note), Some(Note::ExcludedTarget { .. }));
        about_references += usize::from(is_about_reference);
        if !is_about_reference || about_references <= SHOWN {
            print(note)?;
        }
    }
    match about_references.saturating_sub(SHOWN) {
        0 => Ok(()),
        more => print(&format_args!(
            "{} more of these kinds, which `verify --json` lists",
            Count(more as u64)
        )),
    }
}

/// Prints a problem under its kind, and its evidence below.
pub fn problem(problem: &Problem, out: &mut Out) -> io::Result<()> {
    problem_of::<Summary>(problem, out)
}

pub(super) fn problem_of<S: Checked>(problem: &S::Problem, out: &mut Out) -> io::Result<()> {
    out.labelled(BAD, &kind(problem), problem)?;
    evidence(S::failure(problem)).iter().try_for_each(|line| out.line(format_args!("  {line}")))
}

/// The `kind` that JSON gives a problem.
pub fn kind(problem: &impl serde::Serialize) -> String {
    let fields = serde_json::to_value(problem).unwrap_or_default();
    fields["kind"].as_str().unwrap_or("problem").to_owned()
}

/// The lines that show what a problem amounts to.
pub fn evidence(problem: &Problem) -> Vec<String> {
    match problem {
        Problem::Changed {
            path,
            members,
            bases,
            targets,
            references_added,
            references_removed,
            unlisted,
            ..
        } => {
            let within = |document: &str| {
                if document == path { String::new() } else { format!("{document}: ") }
            };
            let base = |change: &BaseChange| {
                let BaseChange { document, old_base, old_source, new_base, new_source } = change;
                let within = within(document);
                format!(
                    "{within}base was {old_base} ({old_source}), is now {new_base} ({new_source})"
                )
            };
            [
                list(members, 0, |member| format!("member {member} differs")),
                list(bases, 0, base),
                list(targets, 0, |moved| format!("{}{}", within(&moved.document), arrow(moved))),
                list(references_added, 0, |reference| format!("new reference `{reference}`")),
                list(references_removed, 0, |reference| format!("lost reference `{reference}`")),
                Vec::from_iter((*unlisted > 0).then(|| {
                    format!(
                        "and {}, which `diff` lists given a new seal",
                        Count::of(*unlisted, "more change")
                    )
                })),
            ]
            .concat()
        }
        Problem::BaseMismatch { moved, targets, .. } => {
            let unlisted = (*moved as usize).saturating_sub(targets.len());
            list(targets, unlisted, |moved| format!("{}: {}", moved.document, arrow(moved)))
        }
        Problem::BadMirror(found) => at_mirror(found),
        _ => Vec::new(),
    }
}

/// The lines that name what a mirror retargets, or may.
pub fn at_mirror(found: &AtMirror) -> Vec<String> {
    let AtMirror { retargeted, undecided, unread, targets, documents, .. } = found;
    let reference = |moved: &Retargeted| match (&moved.old_target, &moved.new_target) {
        (None, None) => format!("{}: `{}` has no target", moved.document, moved.reference),
        _ => format!("{}: {}", moved.document, arrow(moved)),
    };
    [
        list(targets, (retargeted + undecided) as usize - targets.len(), reference),
        list(documents, *unread as usize - documents.len(), |name| format!("{name} is unread")),
    ]
    .concat()
}

fn arrow(moved: &Retargeted) -> String {
    let [old, new] = [&moved.old_target, &moved.new_target]
        .map(|target| target.as_deref().unwrap_or("no target"));
    if moved.old_target.is_some() && old == new {
        return format!(
            "`{}` still means {old}, and so no longer leads into this copy",
            moved.reference
        );
    }
    format!("`{}` meant {old}, now means {new}", moved.reference)
}

/// A line for each of the first `items`, and one that counts the rest with those `unlisted`.
fn list<T>(items: &[T], unlisted: usize, line: impl Fn(&T) -> String) -> Vec<String> {
    let more = items.len().saturating_sub(SHOWN) + unlisted;
    let rest = (more > 0).then(|| format!("and {} more", Count(more as u64)));
    items.iter().take(SHOWN).map(line).chain(rest).collect()
}
