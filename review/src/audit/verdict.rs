//! The result of an audit, and when it passes.

use std::collections::BTreeMap;

use refseal_manifest::bundle::Globs;
use refseal_manifest::verify::{Problem, Report};
use refseal_manifest::{Location, Note};

use super::policy::PolicySources;
use super::{Allowed, AuditCounts, Baseline, Finding, FindingKind, Rows, Undecided};
use crate::Groups;

/// What an audit demands and keeps.
#[derive(Clone, Debug, Default)]
pub struct AuditOptions {
    /// The kinds of finding that fail it.
    pub deny: Vec<FindingKind>,
    /// The targets whose findings are accepted.
    pub allowed: Allowed,
    /// The findings that are accepted because they are known.
    pub baseline: Option<Baseline>,
    /// The files that are accepted although they are not read.
    pub bytes_only: Globs,
}

/// What became of verifying the bundle.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verification {
    /// It was compared with its seal.
    Checked(Box<Report>),
    /// Its seal does not open.
    Damaged(Box<Problem>),
    /// It has no seal.
    Unsealed,
}

impl Verification {
    /// The report, if the bundle was compared with its seal.
    pub fn report(&self) -> Option<&Report> {
        if let Self::Checked(report) = self { Some(report) } else { None }
    }

    /// Every check that failed.
    pub fn problems(&self) -> &[Problem] {
        match self {
            Self::Checked(report) => report.problems(),
            Self::Damaged(problem) => std::slice::from_ref(problem),
            Self::Unsealed => &[],
        }
    }

    /// What verification does not cover.
    pub fn notes(&self) -> &[Note] {
        self.report().map_or(&[], Report::notes)
    }

    /// The notes that fail a strict check.
    pub fn failing_notes(&self) -> impl Iterator<Item = &Note> {
        self.report().into_iter().flat_map(Report::failing_notes)
    }

    /// Whether a check failed.
    pub fn fails(&self) -> bool {
        self.report().map_or(!self.problems().is_empty(), |report| !report.passed())
    }

    /// Whether the seal is an excerpt.
    pub fn is_excerpt(&self) -> bool {
        self.report().is_some_and(|report| report.unverified_summary().excerpt)
    }

    /// Whether the bundle was found at one of its mirrors.
    pub(super) fn is_at_mirror(&self) -> bool {
        self.report().is_some_and(|report| report.unverified_summary().found_at_mirror.is_some())
    }
}

/// A finished audit.
#[must_use = "an audit can fail"]
#[non_exhaustive]
pub struct Audited {
    /// Where the bundle is taken to be published.
    pub location: Location,
    /// What was asked for. Its patterns and its baseline now know what they did not meet.
    pub options: AuditOptions,
    /// What became of verifying it.
    pub verification: Verification,
    /// The findings that are not accepted, by kind, and grouped by what they are about.
    pub findings: BTreeMap<FindingKind, Groups<Finding>>,
    /// Where the references go.
    pub counts: AuditCounts,
    pub(crate) rows: Option<Rows>,
    pub(super) sources: PolicySources,
}

impl Audited {
    /// Whether verification found a problem, or a note in a strict audit.
    pub fn fails_verification(&self) -> bool {
        self.verification.fails()
    }

    /// Whether the bundle is as trusted signers sealed it.
    pub fn is_verified(&self) -> bool {
        self.verification.report().is_some() && !self.fails_verification()
    }

    /// The kinds that were denied, and found.
    pub fn denied(&self) -> impl Iterator<Item = FindingKind> {
        self.findings.keys().copied().filter(|kind| self.options.deny.contains(kind))
    }

    /// What was not decided and may hide a denied finding, with how much of it there is.
    pub(crate) fn may_be_denied(&self) -> impl Iterator<Item = (Undecided, u64)> {
        let all = self.counts.undecided.iter().map(|(what, count)| (*what, *count));
        all.filter(|(what, _)| self.options.deny.iter().any(|kind| what.may_hide(*kind)))
    }

    /// Whether verification does not fail, and there is certainly no denied finding.
    pub fn passes(&self) -> bool {
        !self.fails_verification() && self.denied().count() + self.may_be_denied().count() == 0
    }
}
