//! The times that records claim, compared with each other and with the times that are proven.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::{LogFault, LogNote, LogProblem};

/// A log cannot be corrected, so a clock that is set to the wrong time zone must not spoil it.
const TOLERANCE: SignedDuration = SignedDuration::from_hours(24);

/// The proof that the first records of a log existed at some time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Proven {
    /// The number of the last of those records.
    pub through: u64,
    /// The time of the timestamp.
    pub time: Timestamp,
}

/// The first record with some fault, its time, and how many later ones have the same fault.
type Faulty = Option<(u64, Timestamp, u64)>;

/// Looks at the time of each record, in order.
#[derive(Default)]
pub(crate) struct Dates {
    /// What each checkpoint would prove, and the records under it that claim a later time.
    postdated: Vec<(Option<Proven>, Faulty)>,
    backdated: Faulty,
    last: Option<Timestamp>,
}

impl Dates {
    pub(crate) fn under(checkpoints: impl Iterator<Item = Option<Proven>>) -> Self {
        Self { postdated: checkpoints.map(|proven| (proven, None)).collect(), ..Self::default() }
    }

    pub(crate) fn add(&mut self, number: u64, time: Timestamp) {
        let count = |faulty: &mut Faulty| match faulty {
            Some((.., later)) => *later += 1,
            None => *faulty = Some((number, time, 0)),
        };
        for (proven, faulty) in &mut self.postdated {
            if proven.is_some_and(|proven| {
                number <= proven.through && time.duration_since(proven.time) > TOLERANCE
            }) {
                count(faulty);
            }
        }
        if self.last.replace(time).is_some_and(|last| last.duration_since(time) > TOLERANCE) {
            count(&mut self.backdated);
        }
    }

    /// What is wrong, if the checkpoint at this position turns out to cover the log.
    pub(crate) fn problem(&self, checkpoint: usize) -> Option<LogProblem> {
        let (Some(proven), Some((record, claimed, later))) = self.postdated[checkpoint] else {
            return None;
        };
        let problem = LogProblem::from(LogFault::FalseTime { claimed, proven: proven.time });
        Some(problem.in_record(record).and_in_later(later))
    }

    pub(crate) fn note(&self) -> Option<LogNote> {
        self.backdated.map(|(record, time, later)| LogNote::Backdated { record, time, later })
    }
}
