//! The words for an audit's result, which the terminal and the page share.

use refseal_core::BaseSource;
use refseal_manifest::Count;

use super::{AuditCounts, Audited, Baseline, FindingKind, Undecided};
use crate::Groups;

impl Audited {
    /// Why the findings fail the audit, if they do.
    pub fn describe_denial(&self) -> Option<String> {
        let count: u64 = self.denied().map(|kind| self.findings[&kind].count()).sum();
        let kinds: Vec<_> = self.denied().map(FindingKind::name).collect();
        let denied = format!("{} ({})", Count::of(count, "denied finding"), kinds.join(", "));
        let unsure: Vec<_> = self.may_be_denied().map(undecided).collect();
        let hidden = format!("{}, which may hide denied findings", unsure.join(" and "));
        let parts = [(count > 0).then_some(denied), (!unsure.is_empty()).then_some(hidden)];
        parts.into_iter().flatten().reduce(|denied, hidden| format!("{denied}, and {hidden}"))
    }

    /// How many findings there are, and what could not be decided.
    pub fn describe_findings(&self) -> String {
        let AuditCounts { accepted, unlisted, .. } = &self.counts;
        let standing = self.findings.values().map(Groups::count);
        let total = Count::of(standing.chain(accepted.values().copied()).sum::<u64>(), "finding");
        let parts = accepted.iter().map(|(why, count)| (*count, why.words()));
        let parts = parts.chain([(*unlisted, "only counted")]).filter(|(count, _)| *count > 0);
        let parts = parts.map(|(count, words)| format!("{} {words}", Count(count)));
        let found = match parts.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => total,
            parts => format!("{total} ({parts})"),
        };
        let unsure = self.counts.undecided.iter().map(|(what, count)| undecided((*what, *count)));
        match unsure.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => found,
            unsure => format!("{found}; undecided: {unsure}"),
        }
    }

    /// What was accepted in advance and not found. It may be misspelled, or out of date.
    pub fn describe_unused(&self) -> impl Iterator<Item = String> {
        let patterns = self.options.allowed.unused();
        let gone = self.options.baseline.as_ref().map(Baseline::unused).filter(|count| *count > 0);
        let gone = gone.map(|count| {
            let verb = if count == 1 { "is" } else { "are" };
            format!("{} of the baseline {verb} gone or changed", Count::of(count, "finding"))
        });
        patterns
            .map(|pattern| format!("the allowed target {pattern} matches no finding"))
            .chain(gone)
    }

    /// How many pages run scripts, if any do.
    pub fn describe_scripts(&self) -> Option<String> {
        let count = Some(self.counts.pages_with_scripts).filter(|count| *count > 0)?;
        let verb = if count == 1 { "runs" } else { "run" };
        let pages = Count::of(count, "page");
        Some(format!("{pages} {verb} scripts, which can load from addresses that no audit sees"))
    }

    /// What a signature over the bytes alone does not fix.
    pub fn describe_relative(&self) -> String {
        let (relative, all) = (Count(self.counts.relative), self.counts.bindings);
        format!(
            "{relative} of {} depend on where the bundle is published",
            Count::of(all, "target")
        )
    }
}

pub(super) fn undecided((what, count): (Undecided, u64)) -> String {
    let references = Count::of(count, "reference");
    match what {
        Undecided::Unread => Count::of(count, "unread document"),
        Undecided::NoBase => format!("{references} with no base"),
        Undecided::NoTarget => format!("{references} with no target"),
        Undecided::OutsideExcerpt => format!("{references} out of the excerpt"),
        Undecided::UncheckedIntegrity => Count::of(count, "unchecked `integrity` attribute"),
    }
}

/// Why a base won, for a reader who does not know the names of RFC 3986 §5.1.
pub(crate) fn why_base_won(source: BaseSource) -> &'static str {
    match source {
        BaseSource::Embedded => "declared in the document",
        BaseSource::Encapsulating => "given by what contains the document",
        BaseSource::Retrieval => "the document’s own address",
        BaseSource::Default => "a stand-in, as no address was given",
    }
}
