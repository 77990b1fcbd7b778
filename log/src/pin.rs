//! What a log has pinned of each target, and how a new fetch compares with that.

use std::collections::BTreeMap;

use refseal_core::without_fragment;
use serde::Serialize;

use crate::Digest;
use crate::{
    Capture, Difference, FailureKind, LogError, Record, SignedRecord, TargetState, VerifiedLog,
};

/// The capture that a target is compared with.
pub struct Pin {
    /// The number of its record.
    pub number: u64,
    /// That record.
    pub record: Record,
    /// What the target gave then.
    pub capture: Capture,
    /// Whether any record of this target is withheld. Its content should not be stored again.
    pub withheld: bool,
}

/// What a log can be compared with.
#[derive(Default)]
pub struct Pins {
    /// For each target that the log fetched, its latest successful fetch, or else its latest.
    pub by_target: BTreeMap<String, Pin>,
    /// The numbers of the records that have a binding of their own and no fetch.
    pub unfetched: Vec<u64>,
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
    fn of(target: &str, Capture { fetch, content, .. }: &Capture) -> Self {
        Self {
            url: without_fragment(fetch.final_target(target)).to_owned(),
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
    /// All that differs or could not be compared, in the target and in what it loads.
    pub differences: Vec<Difference>,
}

impl VerifiedLog {
    /// What the log has pinned, and what it has not.
    pub fn pins(&self) -> Result<Pins, LogError> {
        self.fold(Pins::default(), |pins, SignedRecord { number, record, .. }| {
            pins.unfetched
                .extend((record.fetch.is_none() && record.withheld.is_none()).then_some(number));
            let Some(mut pin) = Pin::of(number, record) else { return };
            let withheld = self.summary().withheld.contains_key(&number);
            pin.withheld = withheld;
            if let Some(earlier) = pins.by_target.get_mut(pin.target()) {
                earlier.withheld |= withheld;
                pin.withheld = earlier.withheld;
                if !pin.replaces(earlier) {
                    return;
                }
            }
            pins.by_target.insert(pin.target().to_owned(), pin);
        })
    }
}

impl Pin {
    /// The action of a record that repeats a fetch. Such a record is never preferred as a pin, so a
    /// change is reported for as long as it lasts.
    pub const RECHECK: &str = "recheck";

    /// The pin that the record with this `number` makes, if it has a fetch.
    pub fn of(number: u64, record: Record) -> Option<Self> {
        Some(Self { number, capture: record.capture()?, record, withheld: false })
    }

    /// The target, without its fragment.
    pub fn target(&self) -> &str {
        without_fragment(self.record.binding.target())
    }

    /// Whether later fetches are compared with this one, and no longer with `earlier`.
    pub fn replaces(&self, earlier: &Self) -> bool {
        let rank = |pin: &Self| {
            (pin.record.action.as_str() != Self::RECHECK, pin.capture.fetch.succeeded())
        };
        rank(self) >= rank(earlier)
    }

    /// The URLs that were not requested because the signer had excluded their hosts.
    pub fn excluded(&self) -> impl Iterator<Item = &str> {
        let excluded = self.record.fetches().filter(|(_, fetch, _)| {
            fetch.failure.as_ref().is_some_and(|it| it.kind == FailureKind::ExcludedHost)
        });
        excluded.map(|(binding, fetch, _)| fetch.final_target(binding.target()))
    }

    /// Compares it with a new capture of the target.
    pub fn compare(&self, now: &Capture) -> Comparison<'_> {
        let target = self.target();
        let differences = self.capture.differences(now, target);
        let verdicts = differences.iter().filter_map(|difference| difference.verdict);
        Comparison {
            verdict: verdicts.max().unwrap_or(TargetState::Unchanged),
            target,
            record: self.number,
            then: FetchResult::of(target, &self.capture),
            now: FetchResult::of(target, now),
            differences,
        }
    }
}
