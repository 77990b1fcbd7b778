//! Keeps a report small when nearly every binding of a large bundle has changed.

use std::sync::atomic::{AtomicUsize, Ordering};

use refseal_seal::Problem;

use crate::limits::LISTED_CHANGES;

/// What each list of a changed file keeps, once the report is past its limit.
const FEW: usize = 2;

/// Counts the changed bases and references that all threads have found.
#[derive(Default)]
pub struct ListLimit(AtomicUsize);

impl ListLimit {
    /// Takes in the problems of one file, and cuts them short if there is no more room.
    pub fn admit(&self, problems: &mut [Problem]) {
        for problem in &*problems {
            if let Problem::Changed {
                bases, targets, references_added, references_removed, ..
            } = problem
            {
                let references = references_added.len() + references_removed.len();
                self.0.fetch_add(bases.len() + targets.len() + references, Ordering::Relaxed);
            }
        }
        self.settle(problems);
    }

    /// Cuts `problems` short if the limit has been passed. Done to all of them at the end, it makes
    /// the report the same whichever files were met first.
    pub fn settle(&self, problems: &mut [Problem]) {
        if LISTED_CHANGES.check(self.0.load(Ordering::Relaxed)).is_ok() {
            return;
        }
        for problem in problems {
            if let Problem::Changed {
                bases,
                targets,
                references_added,
                references_removed,
                unlisted,
                ..
            } = problem
            {
                *unlisted +=
                    cut(bases) + cut(targets) + cut(references_added) + cut(references_removed);
            }
        }
    }
}

/// Keeps the first few, and gives the number of the rest.
fn cut<T>(list: &mut Vec<T>) -> u64 {
    let rest = list.len().saturating_sub(FEW);
    list.truncate(FEW);
    list.shrink_to_fit();
    rest as u64
}
