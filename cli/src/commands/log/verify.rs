//! `refseal log verify`.

use std::io;
use std::path::{Path, PathBuf};

use refseal_manifest::Count;
use refseal_manifest::log::{self, Checks, Finding, NoteKind, ProblemKind, Report};

use super::wording;
use crate::keys::{TSA_CA_HINT, TrustArgs, trust_hints};
use crate::outcome::{Failure, Outcome, Verdict};
use crate::progress::Bar;
use crate::terminal::{BAD, CAUTION, GOOD, LABEL, Out};
use crate::verdict::{self, VerdictArgs};

/// Check a log's signatures, signers, chain, targets and stored content
///
/// Only a checkpoint that was kept elsewhere shows that no records were removed from the end.
#[derive(clap::Args)]
#[command(
    mut_arg("threshold", |arg| arg.hide(true)),
    after_help = "\
Examples:
  refseal log verify evidence --trust signer.pub --checkpoint evidence.checkpoint
  refseal log verify record-7 --excerpt --trust signer.pub"
)]
pub struct Args {
    /// The log's folder
    log: PathBuf,

    /// Fail unless the log extends this checkpoint, whose timestamp dates the records under it; may
    /// be repeated
    #[arg(long, value_name = "FILE")]
    checkpoint: Vec<PathBuf>,

    /// Accept the folder that `log excerpt` makes, which proves one record and no other
    #[arg(long)]
    excerpt: bool,

    #[command(flatten)]
    trust: TrustArgs,

    #[command(flatten)]
    verdict: VerdictArgs,
}

#[derive(serde::Serialize)]
struct Json<'a> {
    ok: bool,
    #[serde(flatten)]
    report: &'a Report,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let report = check(&args.log, &args.trust, &args.checkpoint, args.excerpt)?;
    let ok = report.verified().is_some() && (gaps(&report) == 0 || !args.verdict.strict);
    print(&report, ok, args.verdict.json, out)?;
    Ok(Verdict::of(ok))
}

/// The notes that `--strict` does not allow. An excerpt passes only where one was asked for.
fn gaps(report: &Report) -> usize {
    report.notes.iter().filter(|note| note.kind != NoteKind::Excerpt).count()
}

/// Verifies the log in `folder`, with a progress bar.
pub fn check(
    folder: &Path,
    trust: &TrustArgs,
    checkpoints: &[PathBuf],
    accept_excerpt: bool,
) -> Result<Report, Failure> {
    let (policy, progress) = (&trust.policy()?, &Bar::new("verifying", "bytes"));
    log::verify(folder, &Checks { policy, checkpoints, accept_excerpt, progress })
        .map_err(wording::failure)
}

/// Prints `report`, whose verdict is `ok`.
pub fn print(report: &Report, ok: bool, json: bool, out: &mut Out) -> io::Result<()> {
    if json {
        return out.json(&Json { ok, report });
    }
    for problem in &report.problems {
        out.labelled(BAD, &name(problem), problem)?;
    }
    if report.unlisted_problems > 0 {
        out.line(format_args!("and {}", Count::of(report.unlisted_problems, "more problem")))?;
    }
    if ok {
        out.labelled(GOOD, "ok", extent(report))?;
        report.signers.iter().try_for_each(|signer| out.labelled(LABEL, "signer", signer))?;
    } else {
        out.labelled(BAD, "failed", failure(report))?;
    }
    report.notes.iter().try_for_each(|note| out.labelled(CAUTION, "note", note))?;

    io::Write::flush(out)?;
    verdict::give_hints(hints(report).into_iter());
    Ok(())
}

/// What the user could do about the problems or, if there are none, about the notes.
fn hints(report: &Report) -> Vec<String> {
    let of_problem = |problem: &log::Problem| match (problem.kind, &problem.trust, &problem.path) {
        (_, Some(cause), _) => trust_hints(cause),
        (ProblemKind::Truncated, _, None) if report.excerpt.is_some() => {
            vec!["--excerpt checks the one record that it holds".to_owned()]
        }
        _ => Vec::new(),
    };
    let of_note = |note: &Finding<NoteKind>| match note.kind {
        NoteKind::NoCheckpoint if report.checkpointed == 0 => Some(
            "`refseal log checkpoint` makes one; keep it elsewhere, and give it with --checkpoint",
        ),
        NoteKind::TornWrite if note.path.is_none() => Some("the next append moves them aside"),
        NoteKind::UncheckedTimestamp => Some(TSA_CA_HINT),
        _ => None,
    };
    if report.problems.is_empty() {
        report.notes.iter().filter_map(of_note).map(String::from).collect()
    } else {
        report.problems.iter().flat_map(of_problem).collect()
    }
}

/// The problem's kind, as the JSON report spells it.
fn name(problem: &Finding<impl serde::Serialize>) -> String {
    serde_json::json!(problem.kind).as_str().unwrap_or_default().to_owned()
}

fn extent(report: &Report) -> String {
    let records = Count::of(report.records, "record");
    match (report.excerpt, report.checkpointed) {
        (Some(number), _) => format!("record {number}, in an excerpt"),
        (None, 0) => records,
        (None, covered) => format!("{records}, {} under a checkpoint", Count(covered)),
    }
}

fn failure(report: &Report) -> String {
    let problems = report.problems.len() as u64 + report.unlisted_problems;
    match report.problems.iter().find_map(|problem| problem.record) {
        Some(first) => {
            format!("{}; the first bad record is {first}", Count::of(problems, "problem"))
        }
        None if problems > 0 => Count::of(problems, "problem"),
        None => format!("{}, which --strict does not allow", Count::of(gaps(report), "note")),
    }
}
