//! Which findings a team has accepted, so that only the others fail an audit.

mod allow;
mod baseline;

pub use allow::Allowed;
pub use baseline::Baseline;
pub(super) use baseline::identity;
use serde::Serialize;

use super::{AuditOptions, Finding, FindingKind};
use crate::bytes_only::is_bytes_only;

/// Why a pattern or a baseline cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GateError {
    /// Some text is no pattern for targets.
    #[error("cannot allow `{pattern}`: {reason}")]
    Pattern {
        /// The text.
        pattern: String,
        /// Why not.
        reason: String,
    },
    /// The baseline cannot be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The baseline is not what an audit writes, for this reason.
    #[error("it is not the JSON of an audit: {0}")]
    Baseline(String),
}

/// Why a finding fails no audit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Accepted {
    /// Its target is [`Allowed`].
    Allowed,
    /// It is in the [`Baseline`].
    Baseline,
    /// It says that a file was not read, and that file is [bytes only](AuditOptions::bytes_only).
    BytesOnly,
}

impl Accepted {
    /// The words that follow a number of such findings.
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Allowed => "allowed",
            Self::Baseline => "in the baseline",
            Self::BytesOnly => "taken as bytes only",
        }
    }
}

impl AuditOptions {
    /// Sets whether `finding` is accepted, and takes it out of the baseline.
    pub(super) fn judge(&mut self, finding: &mut Finding) {
        let is_known = self.baseline.as_mut().is_some_and(|baseline| baseline.take(finding));
        let is_allowed = self.allowed.covers(finding);
        let hides = |what: super::Undecided| self.deny.iter().any(|kind| what.may_hide(*kind));
        finding.accepted = if finding.kind == FindingKind::Unread
            && is_bytes_only(&self.bytes_only, &finding.document, finding.file())
        {
            Some(Accepted::BytesOnly)
        } else if finding.undecided.is_some_and(hides) {
            None
        } else if is_allowed {
            Some(Accepted::Allowed)
        } else {
            is_known.then_some(Accepted::Baseline)
        };
    }
}
