//! What a log has pinned of each target, and how a new fetch compares with that.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Fetch, LogError, Record, SignedRecord, VerifiedLog};
use crate::host::before;
use crate::{Digest, Fixity};

/// The fetch that a target is compared with.
pub struct Pin {
    number: u64,
    /// Its record, from which the fetch has been taken.
    pub record: Record,
    /// The fetch.
    pub fetch: Fetch,
}

/// What has become of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TargetState {
    /// It gives the same bytes at the same final URL, or is still not found.
    Unchanged,
    /// It gives other bytes, or content where there was none.
    Changed,
    /// It gives the same bytes at another final URL.
    Moved,
    /// It is no longer found.
    Gone,
    /// Nothing came that could be compared, now or when it was to be pinned.
    Unchecked,
}

impl TargetState {
    /// Its name, as in JSON.
    pub fn name(self) -> &'static str {
        ["unchanged", "changed", "moved", "gone", "unchecked"][self as usize]
    }

    /// The bodies of error pages are not compared: they say nothing of the target.
    fn between(then: &FetchResult, now: &FetchResult) -> Self {
        match now.status {
            _ if now.failure.is_some() => Self::Unchecked,
            Some(200..300) if then.sha256.is_none() && !then.is_absent() => Self::Unchecked,
            Some(200..300) if then.sha256 != now.sha256 => Self::Changed,
            Some(200..300) if then.url != now.url => Self::Moved,
            Some(200..300) => Self::Unchanged,
            _ if now.is_absent() && then.is_absent() => Self::Unchanged,
            _ if now.is_absent() => Self::Gone,
            _ => Self::Unchecked,
        }
    }
}

/// What one fetch found.
#[derive(Serialize)]
pub struct FetchResult {
    /// The URL after redirects.
    pub url: String,
    /// The status, if an answer came.
    pub status: Option<u16>,
    /// The digest of the body, if the fetch succeeded.
    pub sha256: Option<Digest>,
    /// Why no whole answer came.
    pub failure: Option<String>,
}

impl FetchResult {
    fn is_absent(&self) -> bool {
        matches!(self.status, Some(404 | 410))
    }

    fn of(target: &str, fetch: &Fetch, content: Option<Fixity>) -> Self {
        Self {
            url: before(fetch.final_target(target), &['#']).to_owned(),
            status: fetch.status,
            sha256: content.filter(|_| fetch.succeeded()).map(|content| content.sha256),
            failure: fetch.failure.as_ref().map(|failure| failure.reason.clone()),
        }
    }
}

/// One target, as it was pinned and as it is.
#[derive(Serialize)]
pub struct Comparison<'a> {
    /// What has become of it.
    pub verdict: TargetState,
    /// The target, without its fragment.
    pub target: &'a str,
    /// The number of the record that pinned it.
    pub record: u64,
    /// What that fetch found.
    pub then: FetchResult,
    /// What the new one found.
    pub now: FetchResult,
}

impl VerifiedLog {
    /// For each target that the log fetched, its latest successful fetch, or else its latest.
    pub fn pins(&self) -> Result<Vec<Pin>, LogError> {
        let pins = self.fold(BTreeMap::<String, Pin>::new(), |pins, signed| {
            let SignedRecord { number, mut record, .. } = signed;
            let Some(fetch) = record.fetch.take() else { return };
            let pin = Pin { number, record, fetch };
            if pins.get(pin.target()).is_none_or(|earlier| earlier.rank() <= pin.rank()) {
                pins.insert(pin.target().to_owned(), pin);
            }
        })?;
        Ok(pins.into_values().collect())
    }
}

impl Pin {
    /// The action of a record that repeats a fetch. Such a record is never preferred as a pin, so a
    /// change is reported for as long as it lasts.
    pub const RECHECK: &str = "recheck";

    /// The target, without its fragment.
    pub fn target(&self) -> &str {
        before(self.record.binding.target(), &['#'])
    }

    fn rank(&self) -> (bool, bool) {
        (self.record.action.as_str() != Self::RECHECK, self.fetch.succeeded())
    }

    /// Compares it with a new fetch of the target, and the content that came.
    pub fn compare(&self, fetch: &Fetch, content: Option<Fixity>) -> Comparison<'_> {
        let target = self.target();
        let then = FetchResult::of(target, &self.fetch, self.record.content);
        let now = FetchResult::of(target, fetch, content);
        Comparison {
            verdict: TargetState::between(&then, &now),
            target,
            record: self.number,
            then,
            now,
        }
    }
}
