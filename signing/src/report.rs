//! The outcome of verifying a bundle, a site or a log.

use std::fmt::{Debug, Display};

use crate::trust::SignerReport;

/// The summary of what was verified. It names the types of its own problems and notes.
pub trait Subject {
    /// A check that failed.
    type Problem: Clone + Debug + Display;
    /// Something that the verdict does not cover.
    type Note: Clone + Debug + Display + Gap;
}

/// Something that a verdict does not cover.
pub trait Gap {
    /// Whether a change to the files, their host or the checks could end it. Only such a note fails
    /// a strict check.
    fn is_avoidable(&self) -> bool;
}

/// What a verifier has found so far.
#[derive(Clone, Debug)]
pub struct Draft<S: Subject> {
    /// The checks that failed.
    pub problems: Vec<S::Problem>,
    /// What is not covered.
    pub notes: Vec<S::Note>,
    /// Each key that signed.
    pub signers: Vec<SignerReport>,
    /// What the seal or log states.
    pub summary: S,
}

impl<S: Subject> Draft<S> {
    /// Nothing has been found yet.
    pub fn new(summary: S) -> Self {
        Self { problems: Vec::new(), notes: Vec::new(), signers: Vec::new(), summary }
    }

    /// The report. If it is `strict`, an avoidable note fails it too.
    pub fn finish(self, strict: bool) -> Report<S> {
        Report { found: self, strict }
    }
}

/// Everything that verification found.
#[derive(Clone, Debug)]
#[must_use = "a report can list problems"]
pub struct Report<S: Subject> {
    found: Draft<S>,
    strict: bool,
}

impl<S: Subject> Report<S> {
    /// Whether the check passed: there is no problem, and no [failing note](Self::failing_notes).
    pub fn passed(&self) -> bool {
        self.problems().is_empty() && self.failing_notes().next().is_none()
    }

    /// The proof that the check passed, or else the report again.
    pub fn verified(self) -> Result<Verified<S>, Box<Self>> {
        if self.passed() { Ok(Verified(self)) } else { Err(Box::new(self)) }
    }

    /// Every check that failed. Those about signatures come first, then the rest by path or by record.
    pub fn problems(&self) -> &[S::Problem] {
        &self.found.problems
    }

    /// What the verdict does not cover.
    pub fn notes(&self) -> &[S::Note] {
        &self.found.notes
    }

    /// The notes that make the check fail. Only a strict check has any.
    pub fn failing_notes(&self) -> impl Iterator<Item = &S::Note> {
        self.notes().iter().filter(|note| self.strict && note.is_avoidable())
    }

    /// Whether the check was strict.
    pub fn is_strict(&self) -> bool {
        self.strict
    }

    /// Each key that signed, and whether it counts. A log has one for each time that a key was judged at.
    pub fn signers(&self) -> &[SignerReport] {
        &self.found.signers
    }

    /// What the seal or log states, whether or not that turned out to be so.
    pub fn unverified_summary(&self) -> &S {
        &self.found.summary
    }
}

/// A bundle, a site or a log that passed every check.
#[derive(Clone, Debug)]
pub struct Verified<S: Subject>(Report<S>);

impl<S: Subject> Verified<S> {
    /// What the seal or log states.
    pub fn summary(&self) -> &S {
        self.0.unverified_summary()
    }

    /// The signers, and what the verdict does not cover.
    pub fn report(&self) -> &Report<S> {
        &self.0
    }
}
