//! What a passing verdict on a log does not cover.

use refseal_signing::{Gap, TrustNote};
use serde::Serialize;

use crate::Count;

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
    /// The stored files of a record were removed on purpose.
    #[error("the content of record {record} is withheld, as record {by} says{}: {reason}", match still_stored {
        true => ", but is still stored here",
        false => "",
    })]
    Withheld {
        /// That record's number.
        record: u64,
        /// The number of the record that withholds it.
        by: u64,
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
    /// Only one record of a log was read.
    #[error("this is an excerpt: it shows record {number} of {}, and no other", Count(*of))]
    Excerpt {
        /// The record's number.
        number: u64,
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
