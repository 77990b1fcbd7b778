//! What a row says, and whether that is right.

use std::fmt;

use encoding_rs::Encoding;
use refseal_core::{Base, BaseError, BaseSource, Binding, Rules, host_steps};
use refseal_manifest::log::RecordedBinding;
use serde::Serialize;

/// What a row amounts to: the first of these that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RowVerdict {
    /// The row gives no reference.
    NoReference,
    /// The reference is relative, and the base is empty or no absolute URI.
    NoBase,
    /// The target is empty.
    NoTarget,
    /// The target is not what the reference resolves to.
    TargetMismatch,
    /// The target follows from the base and the reference.
    Complete,
}

impl fmt::Display for RowVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NoReference => "no-reference",
            Self::NoBase => "no-base",
            Self::NoTarget => "no-target",
            Self::TargetMismatch => "target-mismatch",
            Self::Complete => "complete",
        })
    }
}

/// The cells that a verdict rests on.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Claim {
    pub reference: Option<String>,
    pub base: Option<String>,
    pub target: Option<String>,
    pub source: BaseSource,
    pub rules: Rules,
    pub encoding: &'static Encoding,
}

impl Claim {
    /// The same claim with its three URIs rewritten.
    pub(super) fn map(&self, rewrite: fn(&str) -> String) -> Self {
        let [reference, base, target] =
            [&self.reference, &self.base, &self.target].map(|cell| cell.as_deref().map(rewrite));
        Self { reference, base, target, ..*self }
    }

    /// The verdict, and the binding that the reference and the base make, if they make one.
    pub(super) fn judge(&self) -> (RowVerdict, Option<Binding>) {
        let binding = self.bind();
        let verdict = match (&binding, self.target.as_deref()) {
            (None, _) if self.reference.is_none() => RowVerdict::NoReference,
            (None, _) => RowVerdict::NoBase,
            (Some(_), None) => RowVerdict::NoTarget,
            (Some(binding), Some(target)) if binding.target() == Ok(target) => RowVerdict::Complete,
            (Some(_), Some(_)) => RowVerdict::TargetMismatch,
        };
        (verdict, binding)
    }

    pub(super) fn bind(&self) -> Option<Binding> {
        let reference = self.reference.as_deref()?;
        let base = match self.parse_base() {
            Some(Ok(base)) => base,
            _ => RecordedBinding::base_for_absolute(reference, self.rules)?,
        };
        Some(base.with_encoding(self.encoding).bind(reference))
    }

    /// What binding it once may cost. A cause is sought under every rule set, so its own is no guide.
    pub(super) fn host_steps(&self) -> u64 {
        [&self.reference, &self.base].into_iter().flatten().map(|uri| host_steps(uri)).sum()
    }

    pub(super) fn parse_base(&self) -> Option<Result<Base, BaseError>> {
        Some(Base::located(self.base.as_deref()?, self.source, self.rules))
    }
}
