//! Finds what a reviewer should know of a bundle's references.
//!
//! The bundle is read twice. The first reading, which also verifies it, learns every file, member and
//! anchor. The second looks each target up among those.

mod batches;
mod counts;
mod digests;
mod examine;
mod finding;
mod fragment;
mod gate;
mod index;
mod lookup;
mod names;
mod rows;
mod sarif;
mod snippet;
mod verdict;
mod words;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use counts::{Counts, Undecided, Zone};
pub use finding::{Finding, Kind};
pub use gate::{Accepted, Allowed, Baseline, BaselineError, PatternError};
use refseal_manifest::bundle::Bundle;
use refseal_manifest::seal::Seal;
use refseal_manifest::verify::{Checks, Problem, verify};
use refseal_manifest::{Error, Item, Location, Observer, Progress, Settings, Survey};
pub(crate) use rows::Rows;
pub use sarif::{Sarif, SarifPaths};
pub use snippet::{Snippet, cut};
pub use verdict::{AuditOptions, Audited, Verification};
pub(crate) use words::why_base_won;

use self::digests::Digests;
use self::fragment::Anchors;
use self::index::Index;
use self::names::Names;

/// A bundle that has been read once, and is ready to be [examined](Self::examine).
pub struct Audit<'a> {
    survey: Survey<'a>,
    verification: Verification,
    index: Index,
    names: Names,
    digests: Digests,
}

impl<'a> Audit<'a> {
    /// Verifies `bundle`. Whether or not that fails, the audit is of the sealed files as they are now,
    /// at the base that `seal` states.
    pub fn sealed(
        bundle: &'a Bundle,
        seal: &Seal,
        checks: &Checks,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let index = Mutex::default();
        let observer = Observer { detail: true, each: &|item| add(&index, item) };
        let report =
            verify(bundle, seal, &Checks { observer: Some(observer), ..*checks }, progress)?;
        Ok(Self::new(
            Survey::as_sealed(bundle, seal)?,
            Verification::Checked(report.into()),
            &index,
        ))
    }

    /// Reads a bundle as sealing would, and verifies nothing. If it has a seal that does not open,
    /// `damage` says why, and fails the audit.
    pub fn unsealed(
        bundle: &'a Bundle,
        settings: Settings,
        damage: Option<Problem>,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let (survey, index) = (Survey::new(bundle, settings)?, Mutex::default());
        survey.read_all(Observer { detail: true, each: &|item| add(&index, item) }, progress)?;
        let verification =
            damage.map_or(Verification::Unsealed, |it| Verification::Damaged(it.into()));
        Ok(Self::new(survey, verification, &index))
    }

    /// Where the bundle is taken to be published.
    pub fn location(&self) -> &Location {
        self.survey.location()
    }

    fn new(survey: Survey<'a>, verification: Verification, index: &Mutex<Index>) -> Self {
        let names = Names::new(survey.paths().map(str::to_owned).collect());
        let index = std::mem::take(&mut *lock(index));
        Self { survey, verification, index, names, digests: Digests::default() }
    }
}

fn add(index: &Mutex<Index>, item: &Item) {
    let anchors = Anchors::of(item);
    lock(index).add(item, anchors);
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
