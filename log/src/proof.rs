//! Checkpoints, which sign a log's size and Merkle root, and excerpts, which prove one record by one.

use std::io;
use std::path::{Path, PathBuf};

use crate::{ReadAt, Span};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::FileError;
use crate::limits::RECORD_BYTES;
use crate::tree::GrowingTree;
use crate::{Count, Digest, cbor, merkle};
use crate::{LogError, SignedRecord};
use crate::{LogFault, LogProblem};
use refseal_signing::{Envelope, EnvelopeError, Head, Kind};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Payload {
    pub root: Digest,
    pub size: u64,
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    pub time: Timestamp,
}

/// A checkpoint whose signatures are good. That says nothing of who holds the keys.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    pub(crate) payload: Payload,
    pub(crate) envelope: Envelope,
    pub(crate) path: PathBuf,
}

impl Checkpoint {
    /// Reads the checkpoint in `file`, which messages call `name`, and checks its signatures.
    pub fn new(name: &Path, file: &dyn ReadAt) -> Result<Self, LogError> {
        let about = |reason: &dyn std::fmt::Display| format!("the checkpoint: {reason}");
        let malformed = |reason| LogError::failed(name, LogProblem::malformed(reason));
        let head = Head::read(&[Kind::Checkpoint], Span::new(file));
        let Head { envelope, length } = head.map_err(|error| match error {
            EnvelopeError::Malformed(reason) => malformed(about(&reason)),
            EnvelopeError::BadSignature(reason) => {
                LogError::failed(name, LogFault::BadSignature { reason: about(&reason) }.into())
            }
            other => FileError::at("read the checkpoint", name)(io::Error::other(other)).into(),
        })?;
        let payload: Payload =
            cbor::decode(envelope.payload()).map_err(|error| malformed(about(&error)))?;
        if length != file.size() {
            Err(malformed(about(&"bytes follow its end")))
        } else if payload.size == 0 {
            Err(malformed(about(&"it covers no records")))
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

    /// What is wrong with the log of this `tree`, unless it extends the checkpoint.
    pub(crate) fn problem(&self, tree: &GrowingTree) -> Option<LogProblem> {
        let (records, covered) = (tree.size(), Count::of(self.size(), "record"));
        let reason = if records < self.size() {
            format!("the checkpoint covers {covered}, and the log has only {}", Count(records))
        } else if tree.root_at(self.size()) != Some(self.root()) {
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

/// One record of a log, and its audit path.
#[derive(Serialize, Deserialize)]
pub(crate) struct Excerpt {
    pub path: Vec<Digest>,
    #[serde(with = "serde_bytes")]
    pub record: Vec<u8>,
    /// The record that withholds its content, if one does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withholding: Option<serde_bytes::ByteBuf>,
}

impl Excerpt {
    pub(crate) fn new(name: &Path, file: &dyn ReadAt) -> Result<Self, LogError> {
        // An audit path has at most 64 nodes, so what is cut off here belongs to no excerpt.
        let bytes = Span::new(file).bytes_in(0..2 * RECORD_BYTES.most + 4096);
        cbor::decode(&bytes.map_err(FileError::at("read", name))?).map_err(|error| {
            LogError::failed(name, LogProblem::malformed(format_args!("the excerpt: {error}")))
        })
    }

    /// What is wrong, unless the audit path leads from `signed`, its record, to the checkpoint's root.
    pub(crate) fn problem(&self, signed: &SignedRecord, under: &Checkpoint) -> Option<LogProblem> {
        let (leaf, index) = (signed.id.as_ref(), signed.number - 1);
        (!merkle::includes(under.root(), under.size(), leaf, index, &self.path)).then(|| {
            LogProblem::truncated("the excerpt does not prove that the checkpoint covers it")
                .in_record(signed.number)
                .in_file(&under.path)
        })
    }
}
