//! Finds what a reviewer should know of a bundle's references.
//!
//! The first reading verifies the bundle, and learns every file, member and anchor. It also examines
//! each document, on the assumption that the other files are as they are listed. A document is read
//! a second time only if that does not settle its findings: see [`early`]. Then the files that pages
//! load are read in that role: see [`loading`].

mod assumptions;
mod batches;
mod catalogs;
mod counts;
mod digests;
mod early;
mod examine;
mod finding;
mod fragment;
mod gate;
mod index;
mod loading;
mod lookup;
mod names;
mod pointers;
mod policy;
mod purpose;
mod rows;
mod sarif;
mod snippet;
mod verdict;
mod words;

use std::collections::HashSet;

pub use counts::AuditCounts;
pub(crate) use counts::{Undecided, Zone};
pub use finding::{Finding, FindingKind};
pub(crate) use gate::Accepted;
pub use gate::{Allowed, Baseline, GateError};
use refseal_manifest::bundle::Bundle;
use refseal_manifest::readers::loading::PageRequest;
use refseal_manifest::seal::Seal;
use refseal_manifest::verify::{Checks, Problem, verify_observed};
use refseal_manifest::{Error, Location, Observer, Progress, Settings, Survey};
pub(crate) use rows::Rows;
pub use sarif::Sarif;
pub use snippet::{Snippet, cut};
pub use verdict::{AuditOptions, Audited, Verification};
pub(crate) use words::why_base_won;

use self::catalogs::{Catalog, Catalogs};
use self::digests::Digests;
use self::early::FirstReading;
use self::examine::Examined;
use self::index::FileIndex;
use self::names::PathNames;
use self::pointers::PointerTargets;
use crate::lock;

/// What an audit keeps beside its findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// Counts of the bindings.
    Counts,
    /// Every binding and finding, for a [`Page`](crate::Page).
    Rows,
}

/// A bundle that has been read once, and is ready to be [examined](Self::examine).
pub struct Audit {
    survey: Survey,
    keep: Keep,
    verification: Verification,
    index: FileIndex,
    names: PathNames,
    digests: Digests,
    pointers: PointerTargets,
    catalogs: Catalogs,
    /// For each file, what the first reading has settled.
    settled: Vec<Option<Box<Examined>>>,
    /// What its files load that can load more.
    requests: HashSet<PageRequest>,
}

impl Audit {
    /// Verifies `bundle`. Whether or not that fails, the audit is of the sealed files as they are now,
    /// at the base that `seal` states.
    pub fn sealed(
        bundle: &Bundle,
        seal: &Seal,
        checks: &Checks,
        keep: Keep,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        Self::read(Survey::as_sealed(bundle, seal)?, keep, |_, observer| {
            Ok(Verification::Checked(
                verify_observed(bundle, seal, checks, Some(observer), progress)?.into(),
            ))
        })
    }

    /// Reads a bundle as sealing would, and verifies nothing. If it has a seal that does not open,
    /// `damage` says why, and fails the audit.
    pub fn unsealed(
        bundle: &Bundle,
        settings: Settings,
        damage: Option<Problem>,
        keep: Keep,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        Self::read(Survey::new(bundle, settings)?, keep, |survey, observer| {
            survey.read_all(observer, progress)?;
            Ok(damage
                .map_or(Verification::Unsealed, |problem| Verification::Damaged(problem.into())))
        })
    }

    /// Where the bundle is taken to be published.
    pub fn location(&self) -> &Location {
        self.survey.location()
    }

    fn read(
        survey: Survey,
        keep: Keep,
        read_all: impl FnOnce(&Survey, Observer) -> Result<Verification, Error>,
    ) -> Result<Self, Error> {
        let catalogs = Catalogs::pending(survey.paths().any(Catalog::is_at));
        let assumed = Self {
            names: PathNames::new(survey.paths().map(str::to_owned).collect()),
            index: FileIndex::as_listed(survey.links()),
            verification: Verification::Unsealed,
            digests: Digests::default(),
            pointers: PointerTargets::default(),
            catalogs,
            settled: Vec::new(),
            requests: HashSet::new(),
            survey,
            keep,
        };
        let first = FirstReading::new(&assumed);
        let observer = Observer { detail: true, each: &|item| first.add(item) };
        let verification = read_all(&assumed.survey, observer)?;
        let requests = first.take_requests();
        let (mut index, settled) = first.finish(&verification);
        let catalogs = Catalogs::new(index.0.iter_mut().flat_map(|file| file.catalogs.drain(..)));
        Ok(Self { verification, index, settled, requests, catalogs, ..assumed })
    }
}
