//! Words the outcome of verifying a bundle, for people and for scripts.

mod checks;
mod json;
mod text;

pub use checks::CheckArgs;
pub use json::{Json, Worded};
pub use text::{evidence, facts, kind, notes, problem};

use std::io::{self, Write};

use refseal_manifest::verify::{Problem, Report};
use refseal_manifest::{Count, Note};

use crate::outcome::Verdict;
use crate::terminal::{self, BAD, GOOD, Out};

/// How a report is judged and printed.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct VerdictArgs {
    /// Fail on notes too: on anything that the verdict does not cover
    #[arg(long)]
    pub strict: bool,

    /// Print the result as one JSON value
    #[arg(long)]
    pub json: bool,
}

impl VerdictArgs {
    /// Prints `report` on the bundle called `name`.
    pub fn print(self, name: &str, report: &Report, out: &mut Out) -> io::Result<Verdict> {
        let holds =
            report.holds() && (!self.strict || !report.notes().iter().any(Note::is_avoidable));
        if self.json {
            out.json(&Json::of(report, holds))?;
        } else {
            // A site has no listing in which to meet excluded files.
            let met = (!crate::site::is_url(name)).then_some(report.excluded());
            facts(report.unverified_summary(), report.signers(), met, out)?;
            notes(report.notes(), |line| out.labelled(terminal::CAUTION, "note", line))?;
            report.problems().iter().try_for_each(|found| problem(found, out))?;
            conclusion(name, report, holds, out)?;
        }
        out.flush()?;
        let strict_notes = report.notes().iter().filter(|_| self.strict).flat_map(note_hints);
        give_hints(report.problems().iter().flat_map(hints).chain(strict_notes));
        Ok(Verdict::of(holds))
    }

    /// Prints the verdict on a bundle whose seal did not open.
    pub fn print_damage(self, name: &str, damage: &Problem, out: &mut Out) -> io::Result<Verdict> {
        if self.json {
            out.json(&Json::of_damage(damage))?;
        } else {
            problem(damage, out)?;
            out.labelled(BAD, "failed", format_args!("{name}: no file was checked"))?;
        }
        Ok(Verdict::Fails)
    }
}

fn conclusion(name: &str, report: &Report, holds: bool, out: &mut Out) -> io::Result<()> {
    let summary = report.unverified_summary();
    let (files, bindings) =
        (Count::of(summary.statement.files, "file"), Count::of(summary.bindings, "binding"));
    let said = match (holds, report.problems().len()) {
        (true, _) if summary.excerpt => {
            format!(
                "{name} is an excerpt as sealed: {} of {files}, {bindings}",
                Count(summary.files)
            )
        }
        (true, _) => format!("{name} is as sealed: {files}, {bindings}"),
        (false, 0) => format!(
            "{name}: {} under --strict",
            Count::of(report.notes().iter().filter(|note| note.is_avoidable()).count(), "note")
        ),
        (false, count) => format!("{name}: {}", Count::of(count, "problem")),
    };
    let excluded = match report.excluded() {
        0 => String::new(),
        count => format!("; {} excluded and not checked", Count::of(count, "file")),
    };
    let packing = match report.apple_double() {
        0 => String::new(),
        count => format!("; {} from macOS not checked", Count::of(count, "AppleDouble file")),
    };
    let (style, label) = if holds { (GOOD, "ok") } else { (BAD, "failed") };
    out.labelled(style, label, format_args!("{said}{excluded}{packing}"))
}

/// Gives each of `hints` once.
pub fn give_hints(hints: impl Iterator<Item = String>) {
    let mut given = std::collections::HashSet::new();
    hints.filter(|hint| given.insert(hint.clone())).for_each(terminal::hint);
}

/// What the user could do about a problem.
pub fn hints(problem: &Problem) -> Vec<String> {
    use refseal_manifest::verify::Cause::{LetterCase, LineEndings, UnicodeForm, Withheld};
    let hint = match problem {
        Problem::Trust(problem) => return crate::keys::trust_hints(problem),
        Problem::Excerpt { .. } => "if an excerpt is what you expect, pass --excerpt",
        Problem::Drift { .. } => {
            "--accept-drift passes an older seal whose bytes and addresses are as signed"
        }
        Problem::BaseMismatch { path: None, moved: 1.., .. } => {
            "`refseal relocate --to URL` lists what a move does to each reference"
        }
        Problem::Missing { cause: Some(Withheld(_)), .. } => {
            "if the host is not meant to serve a file, seal with --exclude GLOB"
        }
        Problem::Changed { cause: Some(LineEndings(_)), .. } => {
            "copy the files unchanged; in git, mark them `-text` in .gitattributes"
        }
        Problem::Missing { cause: Some(LetterCase(_) | UnicodeForm(_)), .. } => {
            "some file systems and archivers respell names; restore the sealed spelling"
        }
        _ => return Vec::new(),
    };
    vec![hint.to_owned()]
}

fn note_hints(note: &Note) -> Vec<String> {
    match note {
        Note::Trust(_) => vec![crate::keys::TSA_CA_HINT.to_owned()],
        Note::UncheckedLocation { .. } => {
            vec!["--base URL says where the bundle was found".to_owned()]
        }
        _ => Vec::new(),
    }
}
