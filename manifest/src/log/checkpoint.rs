//! Checkpoints: the size and Merkle root of a log, signed.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::contents::Contents;
use super::reader::Reader;
use super::tree::Frontier;
use super::{LogError, Problem, ProblemKind};
use crate::count::Count;
use crate::digest::Digest;
use crate::disk::{self, Lock};
use crate::signing::{Envelope, EnvelopeError, Head, Kind, PublicKey, Signer};
use crate::{Progress, cbor};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Payload {
    root: Digest,
    size: u64,
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    time: Timestamp,
}

/// A checkpoint whose signatures are good. That says nothing of who holds the keys.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    payload: Payload,
    pub(super) envelope: Envelope,
    pub(super) path: PathBuf,
}

impl Checkpoint {
    /// Checks the whole log in `folder` but for trust, and writes its checkpoint to `output`. Gives
    /// the keys that signed its records too.
    ///
    /// A file at `output` is replaced only where nothing is lost by that: it is a checkpoint that
    /// the log extends, with no timestamp and no other key's signature.
    pub fn write(
        folder: &Path,
        output: &Path,
        signer: &dyn Signer,
        progress: &dyn Progress,
    ) -> Result<(Self, BTreeSet<PublicKey>), LogError> {
        let reader = Reader::open(folder)?;
        let lock = Lock::acquire(output)?;
        let earlier = output.exists().then(|| Self::replaceable(output, signer)).transpose()?;
        let (mut tree, mut keys, mut earlier_root) = (Frontier::default(), BTreeSet::new(), None);
        reader.walk_while_sound(Some(&Contents::of(folder)), progress, |signed, _| {
            tree.push(signed.id, false);
            keys.insert(signed.signer);
            if earlier.as_ref().is_some_and(|earlier| earlier.size() == tree.size()) {
                earlier_root = Some(tree.root());
            }
            ControlFlow::Continue(())
        })?;
        if let Some(problem) = earlier.and_then(|it| it.against(tree.size(), earlier_root)) {
            return Err(LogError::failed(folder, problem));
        }
        reader.sync()?;
        let checkpoint = Self::sign(&tree, output, signer)?;
        lock.replace(|file| file.write_all(&Head::encode(&checkpoint.envelope)))?;
        Ok((checkpoint, keys))
    }

    fn replaceable(path: &Path, signer: &dyn Signer) -> Result<Self, LogError> {
        let refuse =
            |reason| Err(LogError::Refused(format!("{} is in the way: {reason}", path.display())));
        let Ok(earlier) = Self::read(path) else { return refuse("it is not a sound checkpoint") };
        if earlier.envelope.has_timestamps() {
            refuse("its timestamp would be lost")
        } else if !earlier.envelope.keys().eq([signer.public_key()]) {
            refuse("another key's signature would be lost")
        } else {
            Ok(earlier)
        }
    }

    pub(super) fn sign(
        tree: &Frontier,
        path: &Path,
        signer: &dyn Signer,
    ) -> Result<Self, LogError> {
        let payload = Payload { size: tree.size(), root: tree.root(), time: Timestamp::now() };
        let envelope = Envelope::sign(Kind::Checkpoint, cbor::encode(&payload), signer)?;
        Ok(Self { payload, envelope, path: path.to_owned() })
    }

    /// Reads the checkpoint at `path`, and checks its signatures.
    pub fn read(path: &Path) -> Result<Self, LogError> {
        let bad = |kind, reason: &str| {
            LogError::failed(path, Problem::new(kind, reason).about("the checkpoint"))
        };
        let explain = |cause| match cause {
            EnvelopeError::Malformed(reason) => bad(ProblemKind::Malformed, &reason),
            EnvelopeError::BadSignature(reason) => bad(ProblemKind::BadSignature, &reason),
            cause => LogError::Checkpoint { path: path.to_owned(), cause },
        };
        let (file, found) = disk::open_regular(path).map_err(|cause| explain(cause.into()))?;
        let Head { envelope, length } = Head::read(&[Kind::Checkpoint], file).map_err(explain)?;
        let payload: Payload = cbor::decode(envelope.payload())
            .map_err(|error| bad(ProblemKind::Malformed, &error.to_string()))?;
        if length != found.len() {
            Err(bad(ProblemKind::Malformed, "bytes follow its end"))
        } else if payload.size == 0 {
            Err(bad(ProblemKind::Malformed, "it covers no records"))
        } else {
            Ok(Self { payload, envelope, path: path.to_owned() })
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

    /// What is wrong with a log of `records`, whose first [`size`](Self::size) have this `root`.
    pub(super) fn against(&self, records: u64, root: Option<Digest>) -> Option<Problem> {
        let covered = Count::of(self.size(), "record");
        let message = if records < self.size() {
            format!("the checkpoint covers {covered}, and the log has only {}", Count(records))
        } else if root != Some(self.root()) {
            format!("the log does not start with the {covered} that the checkpoint covers")
        } else {
            return None;
        };
        Some(Problem::new(ProblemKind::Truncated, message).in_file(&self.path))
    }
}
