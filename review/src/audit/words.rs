//! The words for an audit's result, which the terminal and the page share.

use refseal_core::BaseSource;
use refseal_manifest::Count;

use super::{Audited, Kind, Undecided};
use crate::Groups;

impl Audited {
    /// Why the findings fail the audit, if they do.
    pub fn describe_denial(&self) -> Option<String> {
        let count: u64 = self.denied().map(|kind| self.findings[&kind].count()).sum();
        let kinds: Vec<_> = self.denied().map(Kind::name).collect();
        let denied = format!("{} ({})", Count::of(count, "denied finding"), kinds.join(", "));
        let unsure: Vec<_> = self.may_be_denied().map(undecided).collect();
        let hidden = format!("{}, which may hide denied findings", unsure.join(" and "));
        let parts = [(count > 0).then_some(denied), (!unsure.is_empty()).then_some(hidden)];
        parts.into_iter().flatten().reduce(|denied, hidden| format!("{denied}, and {hidden}"))
    }

    /// How many findings there are, and what could not be decided.
    pub fn describe_findings(&self) -> String {
        let total: u64 = self.findings.values().map(Groups::count).sum();
        let found = match self.counts.unlisted {
            0 => Count::of(total, "finding"),
            unlisted => {
                format!("{} ({} only counted)", Count::of(total, "finding"), Count(unlisted))
            }
        };
        let unsure = self.counts.undecided.iter().map(|(what, count)| undecided((*what, *count)));
        match unsure.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => found,
            unsure => format!("{found}; undecided: {unsure}"),
        }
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

fn undecided((what, count): (Undecided, u64)) -> String {
    let references = Count::of(count, "reference");
    match what {
        Undecided::Unread => Count::of(count, "unread document"),
        Undecided::NoBase => format!("{references} with no base"),
        Undecided::NoTarget => format!("{references} with no target"),
        Undecided::OutsideExcerpt => format!("{references} out of the excerpt"),
    }
}

/// Why a base won, for a reader who does not know the names of RFC 3986 §5.1.
pub(crate) fn why_base_won(source: BaseSource) -> &'static str {
    match source {
        BaseSource::Embedded => "declared in the document",
        BaseSource::Encapsulating => "given by what holds the document",
        BaseSource::Retrieval => "the document’s own address",
        BaseSource::Default => "a stand-in, as no address was given",
    }
}
