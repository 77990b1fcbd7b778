//! The outcome of verifying a bundle or a log.

use super::{Problem, Summary};
use crate::Note;
use crate::trust::SignerReport;

/// Everything that verification found. `S` sums up the seal or the log that it is about.
#[derive(Clone, Debug)]
#[must_use = "a report can hold problems"]
pub struct Report<S = Summary> {
    pub(crate) problems: Vec<Problem>,
    pub(crate) notes: Vec<Note>,
    pub(crate) signers: Vec<SignerReport>,
    pub(crate) summary: S,
}

impl<S> Report<S> {
    pub(crate) fn new(summary: S) -> Self {
        Self { problems: Vec::new(), notes: Vec::new(), signers: Vec::new(), summary }
    }

    /// Whether every check passed.
    pub fn holds(&self) -> bool {
        self.problems.is_empty()
    }

    /// The proof that every check passed, or else the report again.
    pub fn verified(self) -> Result<Verified<S>, Box<Self>> {
        if self.holds() { Ok(Verified(self)) } else { Err(Box::new(self)) }
    }

    /// Every check that failed. Those about a seal come first, then the rest by path or by record.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// What the verdict does not cover.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Each key that signed, and whether it counts. A log has one for each time that a key was judged at.
    pub fn signers(&self) -> &[SignerReport] {
        &self.signers
    }

    /// What the seal or log states, whether or not that turned out to be so.
    pub fn unverified_summary(&self) -> &S {
        &self.summary
    }
}

/// A bundle or a log that passed every check. Only verification makes one.
#[derive(Clone, Debug)]
pub struct Verified<S>(Report<S>);

impl<S> Verified<S> {
    /// What the seal or log states.
    pub fn summary(&self) -> &S {
        &self.0.summary
    }

    /// The signers, and what the verdict does not cover.
    pub fn report(&self) -> &Report<S> {
        &self.0
    }
}
