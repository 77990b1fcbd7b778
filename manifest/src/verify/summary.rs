//! The part of a report that is particular to seals.

use super::file::Findings;
use super::{Checks, Later, Problem, Report, Verified, moved};
use crate::seal::{Seal, Statement};
use crate::{Digest, Error, Note};

/// A bundle that is exactly as its trusted signers sealed it.
pub type VerifiedBundle = Verified<Summary>;

/// What a seal states of itself, and how many files of its bundle were passed over.
#[derive(Clone, Debug)]
pub struct Summary {
    /// The seal's id.
    pub id: Digest,
    /// Its statement.
    pub statement: Statement,
    /// The exclusions, unless it is an excerpt.
    pub exclusions: Option<Vec<String>>,
    /// What is passed over in the bundle: the exclusions, or the defaults for an excerpt.
    pub passed_over: Vec<String>,
    /// The patterns of the files that a host need not serve.
    pub unserved_patterns: Vec<String>,
    /// The number of those files that a site does not serve, and that were thus not checked.
    pub unserved: u64,
    /// The signed mirror at which the bundle was found, if it was found at one.
    pub found_at_mirror: Option<String>,
    /// How many references lead from that mirror to the base, where nothing was checked.
    pub left_behind: u64,
    /// Whether it is an excerpt.
    pub excerpt: bool,
    /// The number of files that it holds: fewer than the statement's in an excerpt.
    pub files: u64,
    /// The number of bindings in those files.
    pub bindings: u64,
    /// The number of excluded files that were met.
    pub excluded: u64,
    /// The number of AppleDouble files that an archive has as its packing. They are not checked.
    pub apple_double: u64,
    /// What later revisions of the readers find in the files that were checked.
    pub later: Later,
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
            passed_over: manifest.exclusions_in_force().all().map(str::to_owned).collect(),
            unserved_patterns: manifest.unserved().patterns().to_vec(),
            unserved: 0,
            found_at_mirror: None,
            left_behind: 0,
            excerpt: manifest.is_excerpt(),
            files: manifest.files().len() as u64,
            bindings: manifest.bindings(),
            excluded: 0,
            apple_double: 0,
            later: Later::default(),
        }
    }
}

impl Report {
    /// Makes the checks that need no file: signers, id, wholeness and location.
    pub(super) fn on_seal(seal: &Seal, checks: &Checks) -> Result<Self, Error> {
        let (manifest, mut summary) = (seal.unverified_manifest(), Summary::unverified(seal));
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
            Some(found) if statement.mirrors.iter().any(|mirror| mirror == found.uri()) => {
                summary.found_at_mirror = Some(found.uri().to_owned());
            }
            Some(found) => problems.push(moved::explain(manifest, &found)),
        }
        for found in moved::at_mirrors(manifest) {
            if summary.found_at_mirror.as_ref() == Some(&found.mirror) {
                summary.left_behind = found.left_behind;
            }
            problems.extend((!found.holds()).then_some(Problem::BadMirror(found)));
        }
        notes.extend(judgement.notes.into_iter().map(Note::Trust));
        notes.extend(statement.rules.map(|rules| Note::OverriddenRules { rules }));
        Ok(Self { problems, notes, signers: judgement.signers, summary })
    }

    pub(super) fn add(&mut self, findings: Findings) {
        self.problems.extend(findings.problems);
        self.notes.extend(findings.notes);
        self.summary.later += findings.later;
        self.summary.unserved += findings.unserved;
    }
}
