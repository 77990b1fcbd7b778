//! What a log has pinned of each target, and how a new fetch compares with that.

use std::collections::BTreeMap;

use refseal_core::without_fragment;
use serde::Serialize;

use crate::credentials::{needs_credential, without_credentials};
use crate::{
    Capture, Difference, Digest, FailureKind, Omission, Reader, Record, Shown, SignedRecord,
    TargetState, shown,
};

/// The capture that a target is compared with.
pub struct Pin {
    /// The number of its record.
    pub number: u64,
    /// That record.
    pub record: Record,
    /// What the target gave then.
    pub capture: Capture,
    /// Its target, without the fragment and without the value of any credential.
    target: String,
}

/// What a log can be compared with.
#[derive(Default)]
pub struct Pins {
    /// For each target that the log fetched, the fetch that [counts](Pin::replaces).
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

impl Comparison<'_> {
    /// Whether nothing was seen to differ. If it is `strict`, all must have been seen too.
    pub fn passes(&self, strict: bool, allows_same_text: bool) -> bool {
        let mut verdicts = self.differences.iter().filter_map(|difference| difference.verdict);
        verdicts.all(|verdict| match verdict {
            TargetState::SameText => allows_same_text,
            _ => !strict && verdict.is_blind_spot(),
        })
    }
}

impl Pins {
    /// Takes in the next record of a log.
    pub fn add(&mut self, signed: SignedRecord) {
        let SignedRecord { number, record, erased, .. } = signed;
        if erased || record.withheld.is_some() {
            return;
        }
        let Some(pin) = Pin::of(number, record) else { return self.unfetched.push(number) };
        if self.by_target.get(pin.target()).is_none_or(|earlier| pin.replaces(earlier)) {
            self.by_target.insert(pin.target().to_owned(), pin);
        }
    }

    /// The pin of `target`, if it has one.
    pub fn of(&self, target: &str) -> Option<&Pin> {
        self.by_target.get(without_fragment(&without_credentials(target)))
    }
}

impl Pin {
    /// The action of a record that repeats a fetch. Such a record is never preferred as a pin, so a
    /// change is reported for as long as it lasts.
    pub const RECHECK: &str = "recheck";

    /// The action of a record that pins one of many targets at once. Nobody has then chosen to accept
    /// a change of this one.
    pub const CAPTURE: &str = "capture";

    /// The pin that the record with this `number` makes, if it has a fetch that can be repeated.
    pub fn of(number: u64, record: Record) -> Option<Self> {
        let capture = record.capture().filter(|capture| capture.fetch.method.is_none())?;
        let target = without_fragment(&without_credentials(record.binding.target())).to_owned();
        // A record of an older format may still have credentials.
        Some(Self { number, capture: capture.without_credentials(), record, target })
    }

    /// The target, without its fragment and without the value of any credential.
    pub fn target(&self) -> &str {
        &self.target
    }

    /// Whether a request for the target would need a credential. None is ever sent again.
    pub fn needs_credential(&self) -> bool {
        needs_credential(&self.target)
    }

    /// Whether later fetches are compared with this one, and no longer with `earlier`.
    pub fn replaces(&self, earlier: &Self) -> bool {
        let rank = |pin: &Self| {
            let has_page =
                pin.capture.fetch.succeeded() && pin.capture.blind_spot() != Some(Omission::Login);
            (pin.record.action.as_str() != Self::RECHECK, has_page)
        };
        if rank(self) != rank(earlier)
            || !rank(self).1
            || self.record.action.as_str() != Self::CAPTURE
        {
            return rank(self) >= rank(earlier);
        }
        // A second capture may fill the gaps of the first, but not hide a change.
        let differences = earlier.compare(&self.capture).differences;
        let mut verdicts = differences.iter().filter_map(|difference| difference.verdict);
        let gaps = |pin: &Self| {
            pin.capture.missed().count()
                + pin.capture.gaps().count()
                + pin.capture.browser_gaps().count()
        };
        gaps(self) < gaps(earlier)
            && verdicts.all(|verdict| verdict == TargetState::Unchecked || verdict.is_blind_spot())
    }

    /// The URLs that were not requested because the signer had excluded their hosts.
    pub fn excluded(&self) -> impl Iterator<Item = &str> {
        let excluded = self.record.fetches().filter(|(_, fetch, _)| {
            fetch.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::ExcludedHost)
        });
        excluded.map(|(binding, fetch, _)| fetch.final_target(binding.target()))
    }

    /// Compares it with another capture of the target, by what their records say.
    pub fn compare(&self, now: &Capture) -> Comparison<'_> {
        self.compare_shown(now, None)
    }

    /// Compares it with a capture that was made just now, and names the words and links that
    /// changed. `reader` has its stored files.
    pub fn compare_in_detail(&self, now: &Capture, reader: &Reader) -> Comparison<'_> {
        let may_differ = now.rendering.is_some() || self.capture.content != now.content;
        let then = may_differ.then(|| Shown::stored(&self.capture, self.target(), reader));
        self.compare_shown(now, then.flatten().as_ref())
    }

    fn compare_shown(&self, now: &Capture, then: Option<&Shown>) -> Comparison<'_> {
        let (target, now) = (self.target(), &now.without_credentials());
        let mut differences = self.capture.differences(now, target);
        shown::explain((&self.capture, then), now, &mut differences);
        let verdicts = differences.iter().filter_map(|difference| difference.verdict);
        // A login form differs from the page in every way, and says nothing of that page.
        let is_login = now.blind_spot() == Some(Omission::Login);
        let verdict = if is_login { Some(TargetState::LoginForm) } else { verdicts.max() };
        Comparison {
            verdict: verdict.unwrap_or(TargetState::Unchanged),
            target,
            record: self.number,
            then: FetchResult::of(target, &self.capture),
            now: FetchResult::of(target, now),
            differences,
        }
    }
}
