//! Limits on input. Each crate states its own, with their reasons, in a file `limits.rs`.

use crate::Count;

/// An upper bound on one quantity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// What is counted, as it reads after "the limit of N".
    pub what: &'static str,
    /// The most that is accepted.
    pub most: u64,
}

/// Input that is past a [`Limit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it is past the limit of {} {}", Count(.0.most), .0.what)]
pub struct Exceeded(pub Limit);

impl Limit {
    /// Passes if `amount` is within the limit.
    #[inline]
    pub fn check(self, amount: impl TryInto<u64>) -> Result<(), Exceeded> {
        match amount.try_into() {
            Ok(amount) if amount <= self.most => Ok(()),
            _ => Err(Exceeded(self)),
        }
    }
}
