//! What a verdict on a bundle and a verdict on a log say differently.

use std::io;

use refseal_manifest::verify::{Problem, Report, Summary};
use refseal_manifest::{Count, Note, log};
use serde::Serialize;

use super::json::{Json, Worded};
use super::text::facts;
use crate::terminal::{LABEL, Out};

/// The summary of what a report is about.
pub trait Subject: Sized {
    /// Prints what comes before the notes and problems.
    fn print_facts(name: &str, report: &Report<Self>, out: &mut Out) -> io::Result<()>;

    /// The last line. `failure` counts what made the check fail, if it did.
    fn conclusion(name: &str, report: &Report<Self>, failure: Option<String>) -> String;

    fn json(report: &Report<Self>, ok: bool) -> impl Serialize;

    /// The number of problems that the report does not list.
    fn unlisted(&self) -> u64 {
        0
    }
}

impl Subject for Summary {
    fn print_facts(name: &str, report: &Report, out: &mut Out) -> io::Result<()> {
        let summary = report.unverified_summary();
        // A site has no listing in which to meet excluded files.
        let met = (!refseal_net::is_url(name)).then_some(summary.excluded);
        facts(summary, report.signers(), met, out)
    }

    fn conclusion(name: &str, report: &Report, failure: Option<String>) -> String {
        let summary = report.unverified_summary();
        let (files, bindings) =
            (Count::of(summary.statement.files, "file"), Count::of(summary.bindings, "binding"));
        let mut line = match failure {
            Some(failure) => format!("{name}: {failure}"),
            None if summary.excerpt => {
                format!(
                    "{name} is an excerpt as sealed: {} of {files}, {bindings}",
                    Count(summary.files)
                )
            }
            None => format!("{name} is as sealed: {files}, {bindings}"),
        };
        for (count, noun, reason) in [
            (summary.excluded, "file", "excluded and"),
            (summary.unserved, "file", "not served and"),
            (summary.apple_double, "AppleDouble file", "from macOS"),
        ] {
            if count > 0 {
                line += &format!("; {} {reason} not checked", Count::of(count, noun));
            }
        }
        if report.notes().iter().any(|note| matches!(note, Note::Staging { .. })) {
            line += "; its location was not checked";
        }
        line
    }

    fn json(report: &Report, ok: bool) -> impl Serialize {
        Json::of(report, ok)
    }
}

impl Subject for log::Summary {
    fn print_facts(_: &str, report: &Report<Self>, out: &mut Out) -> io::Result<()> {
        report.signers().iter().try_for_each(|signer| out.labelled(LABEL, "signer", signer))?;
        let summary = report.unverified_summary();
        let (mut first, last) = summary.excerpt.map_or((1, summary.records), |only| (only, only));
        let records = |first: u64, last: u64| match first == last {
            true => format!("record {first}"),
            false => format!("records {first}-{last}"),
        };
        for log::Proven { through, time } in &summary.proven {
            let records = records(first, last.min(*through));
            out.labelled(LABEL, "time", format_args!("{records} existed at {time}"))?;
            first = through + 1;
        }
        if first <= last {
            out.labelled(
                LABEL,
                "time",
                format_args!("none is proven for {}", records(first, last)),
            )?;
        }
        Ok(())
    }

    fn conclusion(_: &str, report: &Report<Self>, failure: Option<String>) -> String {
        let summary = report.unverified_summary();
        let records = Count::of(summary.records, "record");
        let Some(mut line) = failure else {
            let line = match (summary.excerpt, summary.checkpointed) {
                (Some(number), _) => format!("record {number}, in an excerpt"),
                (None, 0) => records,
                (None, covered) => format!("{records}, {} under a checkpoint", Count(covered)),
            };
            return match summary.withheld.len() {
                0 => line,
                count => format!("{line}, {} withheld", Count(count as u64)),
            };
        };
        if summary.unlisted_problems > 0 {
            line += &format!(", {} of them not listed", Count(summary.unlisted_problems));
        }
        if let Some(first) = report.problems().iter().find_map(Problem::record) {
            line += &format!("; the first bad record is {first}");
        }
        line
    }

    fn json(report: &Report<Self>, ok: bool) -> impl Serialize {
        let mut json = serde_json::json!(report.unverified_summary());
        json["ok"] = ok.into();
        json["signers"] = serde_json::json!(report.signers());
        json["problems"] = serde_json::json!(Worded::all(report.problems()));
        json["notes"] = serde_json::json!(Worded::all(report.notes()));
        json
    }

    fn unlisted(&self) -> u64 {
        self.unlisted_problems
    }
}
