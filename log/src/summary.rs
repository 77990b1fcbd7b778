//! What verification found in a log, and the log once it has passed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use jiff::Timestamp;
use refseal_signing::{Report, Subject, Verified};
use serde::Serialize;

use crate::{Digest, LogError, LogNote, LogProblem, Pins, Proven, Reader, SignedRecord};

/// What was read of a log.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The number of records.
    pub records: u64,
    /// How many of them a trusted checkpoint covers.
    pub checkpointed: u64,
    /// The first record's number, if this is an excerpt.
    pub excerpt: Option<u64>,
    /// The number of each record, if this is an excerpt.
    pub excerpt_records: Vec<u64>,
    /// The number of problems that are counted, and not listed.
    pub unlisted_problems: u64,
    /// What the timestamps on trusted checkpoints prove, each of more records than the one before.
    pub proven: Vec<Proven>,
    /// The name of the authority that proves each of those times.
    #[serde(skip)]
    pub authorities: BTreeMap<Timestamp, String>,
    /// The earliest time by which the timestamps on a trusted checkpoint need a new one over them.
    pub renew_by: Option<Timestamp>,
    /// The number of each record that is withheld, and of the record that says so.
    #[serde(skip)]
    pub withheld: BTreeMap<u64, u64>,
    /// Those of them that are erased.
    #[serde(skip)]
    pub erased: BTreeSet<u64>,
    #[serde(skip)]
    pub(crate) reader: Reader,
    #[serde(skip)]
    pub(crate) last: Option<Digest>,
}

impl Subject for Summary {
    type Problem = LogProblem;
    type Note = LogNote;
}

impl Summary {
    pub(crate) fn new(reader: &Reader) -> Self {
        Self {
            records: 0,
            checkpointed: 0,
            excerpt: None,
            excerpt_records: Vec::new(),
            authorities: BTreeMap::new(),
            renew_by: None,
            erased: BTreeSet::new(),
            unlisted_problems: 0,
            proven: Vec::new(),
            withheld: BTreeMap::new(),
            reader: reader.clone(),
            last: None,
        }
    }

    /// The earliest time at which a trusted timestamp shows that this record existed.
    pub fn proven_time(&self, number: u64) -> Option<Timestamp> {
        self.proven.iter().find(|proven| number <= proven.through).map(|proven| proven.time)
    }
}

/// Everything that verification found in a log. It has all the methods of a [`Report`].
#[derive(Clone, Debug)]
#[must_use = "a report can list problems"]
pub struct LogReport(pub(crate) Report<Summary>);

impl Deref for LogReport {
    type Target = Report<Summary>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl LogReport {
    /// The log, if it passed, or else the report again.
    pub fn verified(self) -> Result<VerifiedLog, Box<Self>> {
        self.0.verified().map(VerifiedLog).map_err(|report| Box::new(Self(*report)))
    }
}

/// A log, or an excerpt, that passed every check.
#[derive(Clone, Debug)]
pub struct VerifiedLog(Verified<Summary>);

impl Deref for VerifiedLog {
    type Target = Verified<Summary>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl VerifiedLog {
    /// What it was read with. [`Reader::copy_stored`] gives its stored files.
    pub fn reader(&self) -> &Reader {
        &self.summary().reader
    }

    /// What the log has pinned, and what it has not.
    pub fn pins(&self) -> Result<Pins, LogError> {
        self.fold(Pins::default(), Pins::add)
    }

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
        let (Summary { reader, last, erased, .. }, mut is_last) = (self.summary(), false);
        reader.unverified_records(|mut signed| {
            if erased.contains(&signed.number) {
                signed.forget_parts();
            }
            is_last = Some(signed.id) == *last;
            each(signed)
        })?;
        if !is_last {
            let problem = LogProblem::truncated("it has changed since it was verified");
            return Err(reader.failed(problem).into());
        }
        Ok(())
    }
}
