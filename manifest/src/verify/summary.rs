//! The part of a report that is particular to seals.

use refseal_common::Digest;
use refseal_seal::{Problem, Seal, Statement};
use refseal_signing::{Subject, Verified};

use super::later::Later;
use crate::{NotRead, Note};

/// Everything that verification found.
pub type Report<S = Summary> = refseal_signing::Report<S>;

/// A bundle that is exactly as its trusted signers sealed it.
pub type VerifiedBundle = Verified<Summary>;

/// What a seal states of itself, and how many files of its bundle were passed over.
#[derive(Clone, Debug)]
#[non_exhaustive]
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
    /// The signed mirror at which the bundle was found, if it was found at one.
    pub found_at_mirror: Option<String>,
    /// How many references lead from that mirror to the base, where nothing was checked.
    pub left_behind: u64,
    /// Whether it is an excerpt.
    pub excerpt: bool,
    /// The number of files that it lists: fewer than the statement's in an excerpt.
    pub files: u64,
    /// The number of bindings in those files.
    pub bindings: u64,
    /// The number of excluded files that were met.
    pub excluded: u64,
    /// The number of AppleDouble files that an archive has as its packing. They are not checked.
    pub apple_double: u64,
    /// The files in which no reference was looked for.
    pub not_read: NotRead,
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
            found_at_mirror: None,
            left_behind: 0,
            excerpt: manifest.is_excerpt(),
            files: manifest.files().len() as u64,
            bindings: manifest.bindings(),
            excluded: 0,
            apple_double: 0,
            not_read: NotRead::of(manifest),
            later: Later::default(),
        }
    }
}

impl Subject for Summary {
    type Problem = Problem;
    type Note = Note;
}
