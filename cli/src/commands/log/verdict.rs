//! The verdict on a log, for people and for scripts.

use std::io::{self, Write};

use refseal_manifest::Count;
use refseal_manifest::log::{
    LogFault, LogNote, LogProblem, LogReport, Proven, Summary, name_records,
};
use serde_json::json;

use crate::outcome::{Outcome, Verdict};
use crate::terminal::{BAD, CAUTION, GOOD, LABEL, Out};
use crate::verdict::{Worded, give_hints, kind, renewal};

/// Prints `report`, and gives its verdict.
pub fn print(report: &LogReport, json: bool, out: &mut Out) -> Outcome {
    // A checkpoint whose signers cannot be checked proves no time either.
    let mut faults = report
        .problems()
        .iter()
        .map(|problem| &problem.fault)
        .filter(|fault| !matches!(fault, LogFault::NoProvenTime));
    if let (Some(LogFault::Trust(only)), None) = (faults.next(), faults.next()) {
        crate::keys::refuse_if_undecided(only)?;
    }
    let passed = report.passed();
    if json {
        let mut json = json!(report.unverified_summary());
        json["ok"] = passed.into();
        json["signers"] = json!(report.signers());
        json["problems"] = json!(Worded::all(report.problems()));
        json["notes"] = json!(Worded::all(report.notes()));
        out.json(&json)?;
    } else {
        report.signers().iter().try_for_each(|signer| out.labelled(LABEL, "signer", signer))?;
        print_times(report.unverified_summary(), out)?;
        renewal(report.unverified_summary().renew_by, out)?;
        report.notes().iter().try_for_each(|note| out.labelled(CAUTION, "note", note))?;
        report
            .problems()
            .iter()
            .try_for_each(|problem| out.labelled(BAD, &kind(problem), problem))?;
        match passed {
            true => out.labelled(GOOD, "ok", success(report.unverified_summary()))?,
            false => out.labelled(BAD, "failed", failure(report))?,
        }
    }
    out.flush()?;
    let noted = report.notes().iter().filter(|_| passed || report.is_strict());
    give_hints(report.problems().iter().flat_map(hints).chain(noted.filter_map(note_hint)));
    Ok(Verdict::of(passed))
}

fn print_times(summary: &Summary, out: &mut Out) -> io::Result<()> {
    if summary.excerpt.is_some() {
        let records = name_records(&summary.excerpt_records);
        return match summary.proven.first() {
            Some(Proven { time, .. }) => {
                out.labelled(LABEL, "time", format_args!("{records} existed at {time}"))
            }
            None => out.labelled(LABEL, "time", format_args!("none is proven for {records}")),
        };
    }
    let (mut first, last) = (1, summary.records);
    let records = |first: u64, last: u64| match first == last {
        true => format!("record {first}"),
        false => format!("records {first}-{last}"),
    };
    for Proven { through, time } in &summary.proven {
        let records = records(first, last.min(*through));
        out.labelled(LABEL, "time", format_args!("{records} existed at {time}"))?;
        first = through + 1;
    }
    if first <= last {
        out.labelled(LABEL, "time", format_args!("none is proven for {}", records(first, last)))?;
    }
    Ok(())
}

fn success(summary: &Summary) -> String {
    let records = Count::of(summary.records, "record");
    let line = match (summary.excerpt, summary.checkpointed) {
        (Some(_), _) => format!("{}, in an excerpt", name_records(&summary.excerpt_records)),
        (None, 0) => records,
        (None, covered) => format!("{records}, {} under a checkpoint", Count(covered)),
    };
    match summary.withheld.len() {
        0 => line,
        count => format!("{line}, {} withheld", Count(count as u64)),
    }
}

fn failure(report: &LogReport) -> String {
    let unlisted = report.unverified_summary().unlisted_problems;
    let mut line = match report.problems().len() as u64 + unlisted {
        0 => format!("{} under --strict", Count::of(report.failing_notes().count(), "note")),
        problems => Count::of(problems, "problem"),
    };
    if unlisted > 0 {
        line += &format!(", {} of them not listed", Count(unlisted));
    }
    if let Some(first) = report.problems().iter().find_map(LogProblem::record) {
        line += &format!("; the first bad record is {first}");
    }
    line
}

/// What the user could do about a problem.
pub fn hints(problem: &LogProblem) -> Vec<String> {
    let hint = match &problem.fault {
        LogFault::Trust(problem) => return crate::keys::trust_hints(problem),
        LogFault::Missing { .. } => {
            "restore the file from a copy; if it was erased on purpose, `refseal log withhold` signs that"
        }
        LogFault::NoProvenTime => {
            "give --checkpoint a checkpoint that has a timestamp, and --tsa-ca its authority's root"
        }
        LogFault::Excerpt => "if an excerpt is what you expect, pass --excerpt",
        _ => return Vec::new(),
    };
    vec![hint.to_owned()]
}

fn note_hint(note: &LogNote) -> Option<String> {
    let hint = match note {
        LogNote::NoCheckpoint { checkpointed: 0, .. } => {
            "`refseal log checkpoint` makes one; keep it elsewhere, and give it with --checkpoint"
        }
        LogNote::StrayCopy { .. } => {
            "a tool that syncs folders may have left it; it can have records that `records` lacks"
        }
        LogNote::Withheld { still_stored: true, .. } => {
            "the same `refseal log withhold` removes it again"
        }
        LogNote::TornWrite { .. } => "the next append moves them aside",
        LogNote::OnCheckpoint { .. } => crate::keys::TSA_CA_HINT,
        _ => return None,
    };
    Some(hint.to_owned())
}
