//! The likely reason why a row is not complete.

use percent_encoding::percent_decode_str;
use refseal_core::{BaseError, Binding, Rules, Unresolvable, without_fragment};

use super::claim::Claim;

/// The likely reason why a row is not complete. It displays as a sentence about the row.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each has its sentence")]
pub enum RowCause {
    #[error("the target would follow if the base had a final slash")]
    BaseLacksSlash,
    #[error("the target would follow if the base had no final slash")]
    BaseHasSlash,
    #[error("the target differs only by a final slash")]
    TargetSlash,
    #[error("the target follows under another rule set: {}", names(.0))]
    OtherRules(Vec<Rules>),
    #[error("the target is a plain concatenation of base and reference")]
    Concatenation,
    #[error("the target is the reference itself, unresolved")]
    NotResolved,
    #[error("the target differs only in its fragment")]
    Fragment,
    #[error("the target differs only in its scheme, as after a redirect")]
    Scheme,
    #[error("the target differs only in letter case or percent-encoding")]
    Spelling,
    #[error("the reference does not resolve: {0}")]
    Unresolvable(Unresolvable),
    #[error("the base cannot be used: {0}")]
    UnusableBase(BaseError),
    #[error("the row has more cells than the header: one may need quotes")]
    SurplusCells,
}

impl RowCause {
    /// A stable name for the kind of cause.
    pub fn name(&self) -> &'static str {
        match self {
            Self::BaseLacksSlash | Self::BaseHasSlash | Self::TargetSlash => "final-slash",
            Self::OtherRules(_) => "other-rules",
            Self::Concatenation => "concatenation",
            Self::NotResolved => "not-resolved",
            Self::Fragment => "fragment",
            Self::Scheme => "scheme",
            Self::Spelling => "spelling",
            Self::Unresolvable(_) => "unresolvable",
            Self::UnusableBase(_) => "unusable-base",
            Self::SurplusCells => "surplus-cells",
        }
    }

    /// Why `claim`, which makes `binding`, is not complete.
    pub(super) fn of(claim: &Claim, binding: Option<&Binding>) -> Option<Self> {
        let Some(binding) = binding else {
            return claim.reference.as_ref().and(claim.parse_base()?.err()).map(Self::UnusableBase);
        };
        let recorded = claim.target.as_deref();
        recorded.and_then(|recorded| other_method(claim, binding.reference(), recorded)).or_else(
            || match binding.target() {
                Ok(_) if recorded == Some(binding.reference()) => Some(Self::NotResolved),
                Ok(expected) => small_difference(expected, recorded?),
                Err(reason) => Some(Self::Unresolvable(reason)),
            },
        )
    }
}

/// Another way to resolve that gives exactly the recorded target, the commonest mistake first.
fn other_method(claim: &Claim, reference: &str, recorded: &str) -> Option<RowCause> {
    let follows =
        |other: Claim| other.bind().is_some_and(|binding| binding.target() == Ok(recorded));
    let base = claim.base.as_deref().unwrap_or("");
    let (location, tail) = base.split_at(base.find(['?', '#']).unwrap_or(base.len()));
    let (toggled, slash) = match location.strip_suffix('/') {
        Some(shorter) => ([shorter, tail].concat(), RowCause::BaseHasSlash),
        None => ([location, "/", tail].concat(), RowCause::BaseLacksSlash),
    };
    if follows(Claim { base: Some(toggled), ..claim.clone() }) {
        return Some(slash);
    }
    let joins = |start: &str| {
        let rest = recorded.strip_prefix(start.trim_end_matches('/')).filter(|_| !start.is_empty());
        rest.is_some_and(|rest| rest.trim_start_matches('/') == reference.trim_start_matches('/'))
    };
    if joins(base) {
        return Some(RowCause::Concatenation);
    }
    let agreeing =
        Rules::ALL.into_iter().filter(|&rules| follows(Claim { rules, ..claim.clone() }));
    let agreeing: Vec<Rules> = agreeing.collect();
    if !agreeing.is_empty() {
        return Some(RowCause::OtherRules(agreeing));
    }
    location
        .rsplit_once('/')
        .is_some_and(|(folder, _)| joins(folder))
        .then_some(RowCause::Concatenation)
}

fn small_difference(expected: &str, recorded: &str) -> Option<RowCause> {
    let same_after = |reduce: fn(&str) -> Vec<u8>| reduce(expected) == reduce(recorded);
    if same_after(without_final_slash) {
        Some(RowCause::TargetSlash)
    } else if without_fragment(expected) == without_fragment(recorded) {
        Some(RowCause::Fragment)
    } else if same_after(|uri| percent_decode_str(uri).map(|b| b.to_ascii_lowercase()).collect()) {
        Some(RowCause::Spelling)
    } else {
        same_after(|uri| uri.split_once("://").map_or(uri, |(_, rest)| rest).into())
            .then_some(RowCause::Scheme)
    }
}

fn without_final_slash(uri: &str) -> Vec<u8> {
    let (location, tail) = uri.split_at(uri.find(['?', '#']).unwrap_or(uri.len()));
    [location.strip_suffix('/').unwrap_or(location), tail].concat().into()
}

fn names(rules: &[Rules]) -> String {
    rules.iter().map(|rules| rules.name()).collect::<Vec<_>>().join(", ")
}
