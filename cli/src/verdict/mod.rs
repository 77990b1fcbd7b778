//! Words the outcome of verifying a bundle, for people and for scripts.

mod checked;
mod checks;
mod conclusion;
mod hints;
mod json;
mod renewal;
mod text;

pub use checks::CheckArgs;
pub use hints::{give_hints, hints};
pub use json::{Json, Worded};
pub use renewal::renewal;
pub use text::{at_mirror, exclusions, facts, kind, not_read, notes, problem, provenance, readers};

use std::io::{self, Write};

use refseal_manifest::trust::SignerReport;
use refseal_manifest::verify::{Problem, Report};

use self::checked::Checked;
use self::conclusion::conclusion;
use self::text::{notes_of, problem_of};
use crate::outcome::{Outcome, Verdict};
use crate::terminal::{BAD, CAUTION, GOOD, Out};

/// How a report is judged and printed.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct VerdictArgs {
    /// Also fail on each note that says that something was not checked
    #[arg(long)]
    pub strict: bool,

    /// Print the result as one JSON value
    #[arg(long)]
    pub json: bool,
}

impl VerdictArgs {
    /// Prints `report` on the bundle or site called `name`.
    pub fn print<S: Checked>(self, name: &str, report: &Report<S>, out: &mut Out) -> Outcome {
        if let [only] = report.problems()
            && let Problem::Trust(problem) = S::failure(only)
        {
            crate::keys::refuse_if_undecided(problem)?;
        }
        let (passed, strict) = (report.passed(), report.is_strict());
        if self.json {
            out.json(&Json::of(report, passed))?;
        } else {
            let summary = report.unverified_summary().seal();
            // A site has no listing in which to meet excluded files.
            let met = (!refseal_net::is_url(name)).then_some(summary.excluded);
            facts(summary, report.signers(), met, out)?;
            renewal(SignerReport::first_renewal(report.signers()), out)?;
            notes_of::<S>(report.notes(), |line| out.labelled(CAUTION, "note", line))?;
            report.problems().iter().try_for_each(|found| problem_of::<S>(found, out))?;
            let (style, label) = if passed { (GOOD, "ok") } else { (BAD, "failed") };
            out.labelled(style, label, conclusion(name, report))?;
        }
        out.flush()?;
        let noted = report.notes().iter().filter(|_| strict || passed).filter_map(S::bundle_note);
        let note_hints = noted.filter_map(|note| hints::note_hint(note, strict));
        give_hints(report.problems().iter().map(S::failure).flat_map(hints).chain(note_hints));
        Ok(Verdict::of(passed))
    }

    /// Prints the verdict on a bundle whose seal did not open.
    pub fn print_damage<S: Checked>(
        self,
        name: &str,
        damage: &S::Problem,
        out: &mut Out,
    ) -> io::Result<Verdict> {
        if self.json {
            out.json(&Json::<S>::of_damage(damage))?;
        } else {
            problem_of::<S>(damage, out)?;
            out.labelled(BAD, "failed", format_args!("{name}: no file was checked"))?;
        }
        Ok(Verdict::Fails)
    }
}
