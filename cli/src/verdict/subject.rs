//! What a verdict on a bundle and a verdict on a log say differently.

use std::io;

use refseal_manifest::verify::{Report, Summary};
use refseal_manifest::{Count, Note};
use serde::Serialize;

use super::json::Json;
use super::text::facts;
use crate::terminal::Out;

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
