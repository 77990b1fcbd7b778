//! What a verdict on a bundle and a verdict on a site have in common.

use refseal_manifest::Note;
use refseal_manifest::signing::Subject;
use refseal_manifest::verify::{Problem, Summary};
use refseal_site::{SiteNote, SiteProblem, SiteSummary};
use serde::Serialize;

/// The summary of something that was checked against a seal.
pub trait Checked: Subject<Problem: Serialize, Note: Serialize> {
    /// What the seal states.
    fn seal(&self) -> &Summary;

    /// The number of files that a host does not serve.
    fn unserved(&self) -> u64 {
        0
    }

    /// The failure as it would be for a bundle.
    fn failure(problem: &Self::Problem) -> &Problem;

    /// The note, if a bundle could have it.
    fn bundle_note(note: &Self::Note) -> Option<&Note>;

    /// Whether the note says that a staging copy was checked.
    fn is_staging(_: &Self::Note) -> bool {
        false
    }
}

impl Checked for Summary {
    fn seal(&self) -> &Summary {
        self
    }

    fn failure(problem: &Problem) -> &Problem {
        problem
    }

    fn bundle_note(note: &Note) -> Option<&Note> {
        Some(note)
    }
}

impl Checked for SiteSummary {
    fn seal(&self) -> &Summary {
        &self.seal
    }

    fn unserved(&self) -> u64 {
        self.unserved
    }

    fn failure(problem: &SiteProblem) -> &Problem {
        &problem.problem
    }

    fn bundle_note(note: &SiteNote) -> Option<&Note> {
        if let SiteNote::Seal(note) = note { Some(note) } else { None }
    }

    fn is_staging(note: &SiteNote) -> bool {
        matches!(note, SiteNote::Staging { .. })
    }
}
