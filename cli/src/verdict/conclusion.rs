//! The last line of a verdict on a bundle.

use refseal_manifest::verify::Report;
use refseal_manifest::{Count, Note};

/// Says what passed or what failed, and counts the files that were not checked.
pub fn conclusion(name: &str, report: &Report) -> String {
    let summary = report.unverified_summary();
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
