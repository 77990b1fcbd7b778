//! Words the outcome of verifying a bundle or a log, for people and for scripts.

mod checks;
mod hints;
mod json;
mod subject;
mod text;

pub use checks::CheckArgs;
pub use hints::{give_hints, hints, site_hint};
pub use json::{Json, Worded};
pub use text::{at_mirror, exclusions, facts, kind, notes, problem, readers};

use std::io::{self, Write};

use refseal_manifest::Count;
use refseal_manifest::verify::{Problem, Report};

use self::subject::Subject;
use crate::outcome::Verdict;
use crate::terminal::{BAD, CAUTION, GOOD, Out};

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
    /// Prints `report` on the bundle or log called `name`.
    pub fn print<S: Subject>(
        self,
        name: &str,
        report: &Report<S>,
        out: &mut Out,
    ) -> io::Result<Verdict> {
        let problems = report.problems().len() as u64 + report.unverified_summary().unlisted();
        let gaps = report.notes().iter().filter(|note| self.strict && note.is_avoidable()).count();
        let failure = match (problems, gaps) {
            (0, 0) => None,
            (0, _) => Some(format!("{} under --strict", Count::of(gaps, "note"))),
            _ => Some(Count::of(problems, "problem")),
        };
        let holds = failure.is_none();
        if self.json {
            out.json(&S::json(report, holds))?;
        } else {
            S::print_facts(name, report, out)?;
            notes(report.notes(), |line| out.labelled(CAUTION, "note", line))?;
            report.problems().iter().try_for_each(|found| problem(found, out))?;
            let (style, label) = if holds { (GOOD, "ok") } else { (BAD, "failed") };
            out.labelled(style, label, S::conclusion(name, report, failure))?;
        }
        out.flush()?;
        let noted = report.notes().iter().filter(|_| self.strict || holds);
        let note_hints = noted.filter_map(|note| hints::note_hint(note, self.strict));
        give_hints(report.problems().iter().flat_map(hints).chain(note_hints));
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
