//! Which findings a team has accepted, so that only the others fail an audit.

mod allow;
mod baseline;

pub use allow::{Allowed, PatternError};
pub(super) use baseline::identity;
pub use baseline::{Baseline, BaselineError};
use serde::Serialize;

use super::{AuditOptions, Finding};

/// Why a finding fails no audit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Accepted {
    /// Its target is [`Allowed`].
    Allowed,
    /// It is in the [`Baseline`].
    Baseline,
}

impl Accepted {
    /// The words that follow a number of such findings.
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Allowed => "allowed",
            Self::Baseline => "in the baseline",
        }
    }
}

impl AuditOptions {
    /// Sets whether `finding` is accepted, and takes it out of the baseline.
    pub(super) fn judge(&mut self, finding: &mut Finding) {
        let is_known = self.baseline.as_mut().is_some_and(|baseline| baseline.take(finding));
        let is_allowed = self.allowed.covers(finding);
        let hides = |what: super::Undecided| self.deny.iter().any(|kind| what.may_hide(*kind));
        finding.accepted = match () {
            () if finding.undecided.is_some_and(hides) => None,
            () if is_allowed => Some(Accepted::Allowed),
            () => is_known.then_some(Accepted::Baseline),
        };
    }
}
