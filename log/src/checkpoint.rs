//! Checkpoints, which sign a log's size and Merkle root.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use refseal_signing::merkle::Tree;
use refseal_signing::{Envelope, EnvelopeError, Head, Kind};
use serde::{Deserialize, Serialize};

use crate::signed::Undecoded;
use crate::{Count, Digest, FileError, LogError, LogProblem, ReadAt, Span};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct CheckpointPayload {
    pub root: Digest,
    pub size: u64,
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    pub time: Timestamp,
}

/// A checkpoint whose signatures are good. That says nothing of whose keys they are.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    pub(crate) payload: CheckpointPayload,
    pub(crate) envelope: Envelope,
    pub(crate) path: PathBuf,
}

impl Checkpoint {
    /// Reads the checkpoint in `file`, which messages call `name`, and checks its signatures.
    pub fn new(name: &Path, file: &dyn ReadAt) -> Result<Self, LogError> {
        let undecoded = |cause| LogError::undecoded(name, "the checkpoint", cause);
        let head = Head::read(&[Kind::Checkpoint], Span::new(file));
        let Head { envelope, length } = head.map_err(|error| match error {
            EnvelopeError::Malformed(_)
            | EnvelopeError::BadSignature(_)
            | EnvelopeError::Newer(_) => undecoded(error.into()),
            other => FileError::at("read the checkpoint", name)(io::Error::other(other)).into(),
        })?;
        let payload: CheckpointPayload =
            Undecoded::decode(envelope.payload()).map_err(undecoded)?;
        if length != file.size() {
            Err(undecoded(Undecoded::malformed("bytes follow its end")))
        } else if payload.size == 0 {
            Err(undecoded(Undecoded::malformed("it covers no records")))
        } else {
            Ok(Self { payload, envelope, path: name.to_owned() })
        }
    }

    /// The number of records that it covers.
    pub fn size(&self) -> u64 {
        self.payload.size
    }

    /// The Merkle root of those records.
    pub fn root(&self) -> Digest {
        self.payload.root
    }

    /// When its first signer says that it was made.
    pub fn time(&self) -> Timestamp {
        self.payload.time
    }

    /// Its signatures and their timestamps.
    pub fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    /// What is wrong with the log that has these `roots`, unless it extends the checkpoint.
    pub(crate) fn problem(&self, roots: &LogRoots) -> Option<LogProblem> {
        let (records, covered) = (roots.tree.size(), Count::of(self.size(), "record"));
        let reason = if records < self.size() {
            format!("the checkpoint covers {covered}, and the log has only {}", Count(records))
        } else if roots.at_sizes.get(&self.size()) != Some(&Some(self.root())) {
            format!(
                "the log forks from the checkpoint: it does not start with the {covered} that the \
                 checkpoint covers"
            )
        } else {
            return None;
        };
        Some(LogProblem::truncated(reason).in_file(&self.path))
    }
}

/// The tree of a log's ids, and the root that it had at the size of each checkpoint.
pub(crate) struct LogRoots {
    pub tree: Tree,
    at_sizes: BTreeMap<u64, Option<Digest>>,
}

impl LogRoots {
    pub(crate) fn under<'a>(checkpoints: impl IntoIterator<Item = &'a Checkpoint>) -> Self {
        let at_sizes = checkpoints.into_iter().map(|checkpoint| (checkpoint.size(), None));
        Self { tree: Tree::default(), at_sizes: at_sizes.collect() }
    }

    /// Adds the next record. If it `is_proven`, the tree keeps its audit path.
    pub(crate) fn push(&mut self, id: Digest, is_proven: bool) {
        match is_proven {
            true => self.tree.push_proven(id.as_ref()),
            false => self.tree.push(id.as_ref()),
        }
        if let Some(root) = self.at_sizes.get_mut(&self.tree.size()) {
            *root = Some(self.tree.root());
        }
    }
}
