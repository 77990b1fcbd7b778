//! An audit on standard output.

use std::path::Path;

use refseal_core::BaseSource;
use refseal_manifest::Count;
use refseal_review::{Audited, Verification};
use serde_json::{Map, Value, json};

use crate::outcome::{Failure, Outcome, Verdict};
use crate::report::{self, findings};
use crate::terminal::{BAD, CAUTION, GOOD, LABEL, Out};
use crate::verdict::{self, Json};

/// What matters most comes last, where a terminal leaves it in view.
pub fn text(
    name: &str,
    audited: &Audited,
    limit: usize,
    html: Option<&Path>,
    out: &mut Out,
) -> Outcome {
    let Audited { location, verification, counts, .. } = audited;
    if let Some(report) = verification.report() {
        let summary = report.unverified_summary();
        verdict::facts(summary, report.signers(), Some(summary.excluded), out)?;
    } else {
        let is_default = location.source() == BaseSource::Default;
        let remark = if is_default { " (default: --base gives the real one)" } else { "" };
        out.labelled(LABEL, "base", format_args!("{}{remark}", location.uri()))?;
        verdict::not_read(&counts.not_read, out)?;
    }
    findings::print(audited, limit, out)?;
    out.labelled(LABEL, "references", counts.describe_zones())?;
    if verification.report().is_none() {
        out.labelled(CAUTION, "note", audited.describe_relative())?;
    }
    if let Some(excerpt) = verification.report().and_then(report::excerpt) {
        let text = format_args!("{excerpt}; targets among the other files were not looked up");
        out.labelled(CAUTION, "note", text)?;
    }
    if let Some(scripts) = audited.describe_scripts() {
        out.labelled(
            CAUTION,
            "note",
            format_args!("{scripts}; --csp writes a policy that stops those"),
        )?;
    }
    audited.describe_unused().try_for_each(|text| out.labelled(CAUTION, "note", text))?;
    verdict::notes(verification.notes(), |line| out.labelled(CAUTION, "note", line))?;
    html.map(|path| out.labelled(LABEL, "report", path.display())).transpose()?;
    verification.problems().iter().try_for_each(|problem| verdict::problem(problem, out))?;

    let found = audited.describe_findings();
    let faults: Vec<_> =
        [fault(audited), audited.describe_denial()].into_iter().flatten().collect();
    let what = if verification.is_excerpt() { "an excerpt " } else { "" };
    let (style, label, text) = match verification {
        _ if !faults.is_empty() => (BAD, "failed", format!(": {}", faults.join(", and "))),
        Verification::Unsealed => {
            (CAUTION, "unsealed", format!(" has no seal, so nothing was verified; {found}"))
        }
        _ => (GOOD, "ok", format!(" is {what}as sealed; {found}")),
    };
    out.labelled(style, label, format_args!("{name}{text}"))?;
    Ok(Verdict::of(audited.passes()))
}

/// Why verification fails, if it does.
fn fault(audited: &Audited) -> Option<String> {
    audited.fails_verification().then(|| match audited.verification.problems().len() {
        0 => format!(
            "{} under --strict",
            Count::of(audited.verification.failing_notes().count(), "note")
        ),
        problems => Count::of(problems, "problem"),
    })
}

/// What follows the findings in JSON: all that `verify --json` has, and the sums.
pub fn fields(audited: &Audited) -> Result<Value, Failure> {
    let Audited { location, verification, counts, findings, .. } = audited;
    let mut fields = serde_json::to_value(match verification {
        Verification::Checked(report) => Json::of(report, false),
        Verification::Damaged(problem) => Json::of_damage(&**problem),
        _ => Json::unchecked(),
    })?;
    let kinds: Map<_, _> =
        findings.iter().map(|(kind, groups)| (kind.name().into(), groups.count().into())).collect();
    for (key, value) in [
        ("ok", json!(audited.passes())),
        ("verified", json!(audited.is_verified())),
        ("base", json!(location.uri())),
        ("base_source", json!(location.source())),
        ("counts", json!(kinds)),
        ("denied", json!(audited.denied().collect::<Vec<_>>())),
    ] {
        fields[key] = value;
    }
    for (key, value) in json!(counts).as_object().into_iter().flatten() {
        fields[key] = value.clone();
    }
    Ok(fields)
}
