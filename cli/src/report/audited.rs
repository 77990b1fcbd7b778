//! The words for an audit's result, which the terminal and the HTML page share.

use refseal_review::{Audited, Groups, Kind, Undecided};

use crate::count::Count;

/// What an audit of an excerpt cannot tell, if it is of one.
pub fn excerpt(audited: &Audited) -> Option<String> {
    let excerpt = super::excerpt(audited.verification.report()?)?;
    Some(format!("{excerpt}; targets among the other files were not looked up"))
}

/// Why verification fails, if it does.
pub fn fault(audited: &Audited) -> Option<String> {
    audited.fails_verification().then(|| match audited.verification.problems().len() {
        0 => format!("{} under --strict", Count::of(audited.verification.notes().len(), "note")),
        problems => Count::of(problems, "problem"),
    })
}

/// Why the findings fail the audit, if they do.
pub fn denial(audited: &Audited) -> Option<String> {
    let count: u64 = audited.denied().map(|kind| audited.findings[&kind].count()).sum();
    let kinds: Vec<_> = audited.denied().map(Kind::name).collect();
    let denied = format!("{} ({})", Count::of(count, "denied finding"), kinds.join(", "));
    let unsure: Vec<_> = audited.may_be_denied().map(undecided).collect();
    let hidden = format!("{}, which may hide denied findings", unsure.join(" and "));
    let parts = [(count > 0).then_some(denied), (!unsure.is_empty()).then_some(hidden)];
    parts.into_iter().flatten().reduce(|denied, hidden| format!("{denied}, and {hidden}"))
}

/// How many findings there are, and what could not be decided.
pub fn found(audited: &Audited) -> String {
    let total: u64 = audited.findings.values().map(Groups::count).sum();
    let unsure = audited.counts.undecided.iter().map(|(what, count)| undecided((*what, *count)));
    match unsure.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => Count::of(total, "finding"),
        unsure => format!("{}; undecided: {unsure}", Count::of(total, "finding")),
    }
}

fn undecided((what, count): (Undecided, u64)) -> String {
    let references = Count::of(count, "reference");
    match what {
        Undecided::Unread => Count::of(count, "unread document"),
        Undecided::NoBase => format!("{references} with no base"),
        Undecided::NoTarget => format!("{references} with no target"),
        Undecided::OutsideExcerpt => format!("{references} out of the excerpt"),
    }
}

/// What a signature over the bytes alone does not fix.
pub fn relative(audited: &Audited) -> String {
    let counts = &audited.counts;
    let targets = Count::of(counts.bindings, "target");
    format!("{} of {targets} depend on where the bundle is published", Count(counts.relative))
}
