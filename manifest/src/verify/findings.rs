//! What there is to say about some files.

use refseal_seal::Problem;
use refseal_signing::Draft;

use super::later::Later;
use super::summary::Summary;
use crate::Note;

/// The problems and notes of some files.
#[derive(Debug, Default)]
pub struct Findings {
    /// The checks that failed.
    pub problems: Vec<Problem>,
    /// What is not covered.
    pub notes: Vec<Note>,
    /// What today's readers find beyond an older seal.
    pub later: Later,
}

impl Findings {
    pub(super) fn is_empty(&self) -> bool {
        self.problems.is_empty() && self.notes.is_empty() && self.later == Later::default()
    }

    /// Takes in those of further files.
    pub(super) fn add(&mut self, other: Self) {
        self.problems.extend(other.problems);
        self.notes.extend(other.notes);
        self.later += other.later;
    }

    /// Puts them into a report.
    pub(super) fn add_to(self, draft: &mut Draft<Summary>) {
        draft.problems.extend(self.problems);
        draft.notes.extend(self.notes);
        draft.summary.later += self.later;
    }
}
