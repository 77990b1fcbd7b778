//! The last line of a verdict on a bundle.

use refseal_manifest::Count;
use refseal_manifest::verify::Report;

use super::checked::Checked;

/// Says what passed or what failed, and counts the files that were not checked.
pub fn conclusion<S: Checked>(name: &str, report: &Report<S>) -> String {
    let summary = report.unverified_summary().seal();
    let files = Count::of(summary.statement.files, "file");
    let bindings = Count::of(summary.bindings, "binding");
    let mut line = if !report.problems().is_empty() {
        format!("{name}: {}", Count::of(report.problems().len(), "problem"))
    } else if !report.passed() {
        format!("{name}: {} under --strict", Count::of(report.failing_notes().count(), "note"))
    } else if summary.excerpt {
        format!("{name} is an excerpt as sealed: {} of {files}, {bindings}", Count(summary.files))
    } else {
        format!("{name} is as sealed: {files}, {bindings}")
    };
    for (count, noun, reason) in [
        (summary.excluded, "file", "excluded and"),
        (report.unverified_summary().unserved(), "file", "not served and"),
        (summary.apple_double, "AppleDouble file", "from macOS"),
    ] {
        if count > 0 {
            line += &format!("; {} {reason} not checked", Count::of(count, noun));
        }
    }
    if report.notes().iter().any(S::is_staging) {
        line += "; its location was not checked";
    }
    line
}
