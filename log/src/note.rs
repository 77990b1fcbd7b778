//! What a passing verdict on a log does not cover.

use refseal_signing::{Gap, TrustNote};
use serde::Serialize;

use crate::Count;

/// Names records by their rising numbers: `record 4`, or `records 1-3, 7`.
pub fn name_records(numbers: &[u64]) -> String {
    let run = |run: &[u64]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let runs: Vec<_> = numbers.chunk_by(|one, next| one + 1 == *next).map(run).collect();
    format!("record{} {}", if numbers.len() == 1 { "" } else { "s" }, runs.join(", "))
}

/// Something that a passing verdict on a log does not cover.
#[derive(Clone, Debug, thiserror::Error, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LogNote {
    /// No checkpoint covers the last records of a log.
    #[error("{}, so refseal cannot tell whether records were removed from the end", match checkpointed {
        0 => "there is no checkpoint".to_owned(),
        _ => format!("no checkpoint covers the last {}", Count::of(*later, "record")),
    })]
    NoCheckpoint {
        /// The number of records that one covers.
        checkpointed: u64,
        /// The number after those.
        later: u64,
    },
    /// A log ends in an interrupted write.
    #[error("the log ends in {} of an interrupted write, not a record", Count::of(*bytes, "byte"))]
    TornWrite {
        /// Its size.
        bytes: u64,
    },
    /// A log's folder contains an earlier interrupted write.
    #[error("an interrupted write was moved aside ({path})")]
    #[serde(rename = "torn-write")]
    MovedTornWrite {
        /// The file that contains it.
        path: String,
    },
    /// A log's folder contains a second file of records, as tools that sync folders leave after a conflict.
    #[error("{path} looks like another copy of the records, and was not checked")]
    StrayCopy {
        /// That file.
        path: String,
    },
    /// The stored files of a record, or all that it said, were removed on purpose.
    #[error("{}, as record {by} says{}: {}",
        match whole {
            true => format!("record {record} is erased, with its addresses, notes and content"),
            false => format!("the content of record {record} is withheld"),
        },
        if *still_stored { ", but is still stored here" } else { "" },
        if reason.is_empty() { "the reason is erased" } else { reason },
    )]
    Withheld {
        /// That record's number.
        record: u64,
        /// The number of the record that withholds it.
        by: u64,
        /// Whether its facts and notes are erased too.
        whole: bool,
        /// Why, in its signer's words.
        reason: String,
        /// Whether the content is there all the same, as after a backup was restored.
        still_stored: bool,
    },
    /// A record claims a time well before that of the record before it.
    #[error("record {record} is dated {time:.0}, more than a day before the record ahead of it{}", match later {
        0 => String::new(),
        _ => format!("; the same goes for {}", Count::of(*later, "later record")),
    })]
    Backdated {
        /// The first such record.
        record: u64,
        /// The time that it claims.
        time: jiff::Timestamp,
        /// How many more there are.
        later: u64,
    },
    /// Only some records of a log were read.
    #[error("this is an excerpt: it shows {} of {}, and no other{}", name_records(numbers), Count(*of),
        match without_notes.as_slice() {
            [] => String::new(),
            numbers => format!("; the notes of {} are left out", name_records(numbers)),
        })]
    Excerpt {
        /// The first record's number.
        number: u64,
        /// The number of each record.
        numbers: Vec<u64>,
        /// The numbers of those that have notes which the excerpt leaves out.
        without_notes: Vec<u64>,
        /// The number of records under its checkpoint.
        of: u64,
    },
    /// Something about the signatures of a checkpoint.
    #[error("{note} ({path})")]
    #[serde(untagged)]
    OnCheckpoint {
        /// The checkpoint.
        path: String,
        /// What is not covered.
        #[serde(flatten)]
        note: TrustNote,
    },
}

impl Gap for LogNote {
    /// An excerpt passes only if it was asked for.
    fn is_avoidable(&self) -> bool {
        !matches!(self, Self::Excerpt { .. })
    }
}
