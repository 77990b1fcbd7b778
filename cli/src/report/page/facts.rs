//! What a reviewer reads first: the verdict, who signed, when, and for where.

use jiff::Timestamp;
use refseal_core::BaseSource;
use refseal_manifest::Note;
use refseal_manifest::trust::SignerReport;
use refseal_manifest::verify::{Problem, Report};
use refseal_review::{Audited, Verification};

use crate::count::Count;
use crate::keys::OWN_KEY;
use crate::report::audited::{denial, fault, found};

/// Its name, its value unless the remark says it all, and a remark.
type Fact = (&'static str, String, String);

pub fn time(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

/// The class that colours the verdict, the verdict, and the reason for it.
pub fn conclusion(audited: &Audited) -> (&'static str, &'static str, String) {
    let found = match denial(audited) {
        Some(denial) => format!("The audit fails on {denial}."),
        None => format!("It has {}.", found(audited)),
    };
    let of = if audited.verification.is_excerpt() { " of this excerpt" } else { "" };
    let as_sealed = format!("Every file{of} is as a trusted signer sealed it. {found}");
    match (fault(audited), &audited.verification) {
        (Some(fault), _) => {
            ("bad", "Verification failed", format!("It fails on {fault}, listed below. {found}"))
        }
        (None, Verification::Unsealed) => (
            if audited.passes() { "caution" } else { "bad" },
            "Not sealed",
            format!("The bundle has no seal, so nothing was verified. {found}"),
        ),
        _ if audited.passes() => ("good", "Verified", as_sealed),
        _ if audited.denied().count() == 0 => ("bad", "Verified, but undecided", as_sealed),
        _ => ("bad", "Verified, with denied findings", as_sealed),
    }
}

fn fact(name: &'static str, value: impl std::fmt::Display, remark: &str) -> Fact {
    (name, value.to_string(), remark.to_owned())
}

pub fn all(audited: &Audited) -> Vec<Fact> {
    let Audited { location, counts, .. } = audited;
    let (files, bindings) = (counts.files, counts.bindings);
    let size = format!("{}, {}", Count::of(files, "file"), Count::of(bindings, "binding"));
    let base = |remark| match location.source() {
        BaseSource::Default => fact("Base", location.uri(), "a stand-in, as none was given"),
        _ => fact("Base", location.uri(), remark),
    };
    let Some(report) = audited.verification.report() else {
        return vec![
            base("as given for this audit; no signature covers it"),
            fact("Contents", "", &size),
        ];
    };

    let summary = report.unverified_summary();
    let statement = &summary.statement;
    let mut facts: Vec<_> = report.signers().iter().map(signer).collect();
    let claimed = format!("the signer's own date is {}", time(statement.created));
    let trusted = report.signers().iter().filter(|signer| signer.counts);
    facts.push(match trusted.filter_map(|signer| signer.proven_time).min() {
        Some(proven) => {
            fact("Proven time", time(proven), &format!("by a trusted timestamp; {claimed}"))
        }
        None => fact("Proven time", "", &format!("none; {claimed}")),
    });
    facts.push(base(location_check(report)));
    facts.push(fact("Seal", summary.id, ""));
    facts.extend(statement.supersedes.map(|earlier| fact("Supersedes", earlier, "")));
    let excerpt = format!("{size}; an excerpt of {}", Count::of(statement.files, "file"));
    facts.push(fact("Contents", "", if summary.excerpt { &excerpt } else { &size }));
    if let Some(patterns) = summary.exclusions.as_ref().filter(|_| statement.document.is_none()) {
        let met = format!("{} left out", Count::of(report.unverified_summary().excluded, "file"));
        facts.push(fact("Exclusions", patterns.join(", "), &met));
    }
    facts
}

fn signer(signer: &SignerReport) -> Fact {
    let name = match (signer.principals.join(", "), &*signer.comment) {
        (names, _) if !names.is_empty() => names + ", ",
        (_, "") => String::new(),
        // The report is handed to someone else.
        (_, OWN_KEY) => "the auditor's own key, ".to_owned(),
        (_, comment) => format!("{comment}, "),
    };
    fact("Signer", signer.key, &format!("{name}{}", signer.standing))
}

fn location_check(report: &Report) -> &'static str {
    let is_elsewhere = |it: &Problem| matches!(it, Problem::BaseMismatch { path: None, .. });
    if report.problems().iter().any(|problem| matches!(problem, Problem::Trust(_))) {
        "as the seal claims; its signers do not meet the policy"
    } else if report.problems().iter().any(is_elsewhere) {
        "signed, but the bundle was found elsewhere; the targets below are those at this base"
    } else if report.notes().iter().any(|note| matches!(note, Note::UncheckedLocation { .. })) {
        "signed; the auditor did not say where the bundle was found"
    } else {
        "signed; the auditor gave the same address"
    }
}
