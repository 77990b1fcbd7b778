//! The outcome of verification.

use super::file::Findings;
use super::{Checks, Problem, moved};
use crate::seal::{Seal, Statement};
use crate::trust::SignerReport;
use crate::{Digest, Error, Note};

/// What a seal states of itself.
#[derive(Clone, Debug)]
pub struct Summary {
    /// The seal's id.
    pub id: Digest,
    /// Its statement.
    pub statement: Statement,
    /// The exclusions, unless it is an excerpt.
    pub exclusions: Option<Vec<String>>,
    /// Whether it is an excerpt.
    pub excerpt: bool,
    /// The number of files that it holds: fewer than the statement's in an excerpt.
    pub files: u64,
    /// The number of bindings in those files.
    pub bindings: u64,
}

impl Summary {
    /// What `seal` states, on the word of whoever signed it.
    pub fn unverified(seal: &Seal) -> Self {
        let manifest = seal.unverified_manifest();
        Self {
            id: seal.id(),
            statement: manifest.statement().clone(),
            exclusions: manifest
                .exclusions()
                .map(|exclusions| exclusions.all().map(str::to_owned).collect()),
            excerpt: manifest.is_excerpt(),
            files: manifest.files().len() as u64,
            bindings: manifest.bindings(),
        }
    }
}

/// Everything that verification found.
#[derive(Clone, Debug)]
#[must_use = "a report can hold problems"]
pub struct Report {
    pub(super) problems: Vec<Problem>,
    pub(super) notes: Vec<Note>,
    pub(super) excluded: u64,
    pub(super) apple_double: u64,
    signers: Vec<SignerReport>,
    summary: Summary,
}

impl Report {
    /// Makes the checks that need no file: signers, id, wholeness and location.
    pub(super) fn on_seal(seal: &Seal, checks: &Checks) -> Result<Self, Error> {
        let (manifest, summary) = (seal.unverified_manifest(), Summary::unverified(seal));
        let statement = manifest.statement();
        let judgement = checks.policy.judge(seal.envelope());
        let mut problems: Vec<_> = judgement.problems.into_iter().map(Problem::Trust).collect();
        let mut notes = Vec::new();

        if let Some(expected) = checks.id.filter(|expected| *expected != summary.id) {
            problems.push(Problem::WrongSeal { expected, found: summary.id });
        }
        if summary.excerpt && !checks.excerpt {
            problems.push(Problem::Excerpt { files: summary.files, of: statement.files });
        }
        match checks.found_at.map(|url| manifest.location().moved_to(url)).transpose()? {
            None => notes.push(Note::UncheckedLocation { base: statement.base.clone() }),
            Some(found) if found.uri() == statement.base => {}
            Some(found) => problems.push(moved::explain(manifest, &found)),
        }
        notes.extend(judgement.notes.into_iter().map(Note::Trust));
        notes.extend(statement.rules.map(|rules| Note::OverriddenRules { rules }));
        Ok(Self {
            problems,
            notes,
            excluded: 0,
            apple_double: 0,
            signers: judgement.signers,
            summary,
        })
    }

    pub(super) fn add(&mut self, findings: Findings) {
        self.problems.extend(findings.problems);
        self.notes.extend(findings.notes);
    }

    /// Whether every check passed.
    pub fn holds(&self) -> bool {
        self.problems.is_empty()
    }

    /// The proof that every check passed, or else the report again.
    pub fn verified(self) -> Result<VerifiedBundle, Box<Self>> {
        if self.holds() { Ok(VerifiedBundle(self)) } else { Err(Box::new(self)) }
    }

    /// Every check that failed: those about the seal first, then by path.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// What the verdict does not cover.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Each key that signed, and whether it counts.
    pub fn signers(&self) -> &[SignerReport] {
        &self.signers
    }

    /// How many excluded files were met.
    pub fn excluded(&self) -> u64 {
        self.excluded
    }

    /// How many AppleDouble files an archive has as its packing. Their content is not checked.
    pub fn apple_double(&self) -> u64 {
        self.apple_double
    }

    /// What the seal states, whether or not that turned out to be so.
    pub fn unverified_summary(&self) -> &Summary {
        &self.summary
    }
}

/// A bundle that is exactly as its trusted signers sealed it.
#[derive(Clone, Debug)]
pub struct VerifiedBundle(Report);

impl VerifiedBundle {
    /// What the seal states.
    pub fn summary(&self) -> &Summary {
        &self.0.summary
    }

    /// The signers, and what the verdict does not cover.
    pub fn report(&self) -> &Report {
        &self.0
    }
}
