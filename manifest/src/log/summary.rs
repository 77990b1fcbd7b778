//! What verification found in a log, and the log once it has passed.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::{LogError, Proven, Reader, SignedRecord};
use crate::Digest;
use crate::verify::{Problem, Report, Verified};

/// What was read of a log.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The number of records.
    pub records: u64,
    /// How many of them a trusted checkpoint covers.
    pub checkpointed: u64,
    /// The record's number, if this is an excerpt.
    pub excerpt: Option<u64>,
    /// The number of problems that are counted, and not listed.
    pub unlisted_problems: u64,
    /// What the timestamps on trusted checkpoints prove, each of more records than the one before.
    pub proven: Vec<Proven>,
    /// The number of each record that is withheld, and of the record that says so.
    #[serde(skip)]
    pub withheld: BTreeMap<u64, u64>,
    #[serde(skip)]
    pub(super) reader: Reader,
    #[serde(skip)]
    pub(super) last: Option<Digest>,
}

impl Summary {
    /// The earliest time at which a trusted timestamp shows that this record existed.
    pub fn proven_time(&self, number: u64) -> Option<Timestamp> {
        self.proven.iter().find(|proven| number <= proven.through).map(|proven| proven.time)
    }
}

impl Report<Summary> {
    /// Adds a problem unless every record has a proven time.
    pub fn require_timestamps(&mut self) {
        let Summary { records, excerpt, ref proven, .. } = self.summary;
        let undated = proven.last().map_or(0, |proven| proven.through) + 1;
        let (first, last) = (undated.max(excerpt.unwrap_or(1)), excerpt.unwrap_or(records));
        if first <= last {
            let (record, problem) = (Some(first), Problem::NoProvenTime.into());
            self.problems.push(Problem::InLog { record, later: last - first, path: None, problem });
            self.problems.sort_by_key(|problem| problem.record().unwrap_or(u64::MAX));
        }
    }
}

/// A log, or an excerpt, that passed every check.
pub type VerifiedLog = Verified<Summary>;

impl VerifiedLog {
    /// Reads the verified records again, oldest first, into `state`. That is given back only if
    /// they were the same records; any that were added since the log was opened are left out.
    pub fn fold<T>(
        &self,
        mut state: T,
        mut each: impl FnMut(&mut T, SignedRecord),
    ) -> Result<T, LogError> {
        self.try_each(|signed| {
            each(&mut state, signed);
            Ok::<_, LogError>(())
        })?;
        Ok(state)
    }

    /// As [`fold`](Self::fold), for work that can fail. If the records are no longer the same, the
    /// error comes after `each` has seen them.
    pub fn try_each<E: From<LogError>>(
        &self,
        mut each: impl FnMut(SignedRecord) -> Result<(), E>,
    ) -> Result<(), E> {
        let (Summary { reader, last, .. }, mut is_last) = (self.summary(), false);
        reader.unverified_records(|signed| {
            is_last = Some(signed.id) == *last;
            each(signed)
        })?;
        let changed = || reader.failed(Problem::truncated("it has changed since it was verified"));
        is_last.then_some(()).ok_or_else(|| changed().into())
    }
}
