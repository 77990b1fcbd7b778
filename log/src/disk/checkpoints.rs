//! Writing checkpoints.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::Timestamp;
use refseal_common::disk::Lock;
use refseal_signing::{Envelope, Head, Kind, PublicKey, Signer};
use refseal_system as system;

use super::store;
use crate::checkpoint::{CheckpointPayload, LogRoots};
use crate::walk::Walk;
use crate::{Checkpoint, FileError, LogError, Progress, RECORDS, Reader, cbor};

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
        let mut roots = LogRoots::under(&earlier);
        let mut keys = BTreeSet::new();
        for record in Walk::new(&reader, true, progress).records() {
            let (signed, _) = record?;
            roots.push(signed.id, false);
            keys.insert(signed.signer);
        }
        if let Some(problem) = earlier.and_then(|earlier| earlier.problem(&roots)) {
            return Err(reader.failed(problem));
        }
        let checkpoint = Self::sign(folder, &roots, output, signer)?;
        lock.replace(|file| file.write_all(&Head::encode(&checkpoint.envelope)))?;
        Ok((checkpoint, keys))
    }

    fn replaceable(path: &Path, signer: &dyn Signer) -> Result<Self, LogError> {
        let reason = match Self::read(path) {
            Err(_) => "it is not a valid checkpoint",
            Ok(earlier) if earlier.envelope.has_timestamps() => "its timestamp would be lost",
            Ok(earlier) if earlier.envelope.keys().eq([signer.public_key()]) => return Ok(earlier),
            Ok(_) => "another key's signature would be lost",
        };
        Err(store::in_the_way(path, reason))
    }

    /// The checkpoint of `roots`, which were read from the log in `folder`.
    pub(super) fn sign(
        folder: &Path,
        roots: &LogRoots,
        path: &Path,
        signer: &dyn Signer,
    ) -> Result<Self, LogError> {
        // A writer that was killed may not have synced its records.
        system::sync_file(&folder.join(RECORDS)).map_err(FileError::at("sync", folder))?;
        let payload = CheckpointPayload {
            size: roots.tree.size(),
            root: roots.tree.root(),
            time: Timestamp::now(),
        };
        let envelope = Envelope::sign(Kind::Checkpoint, cbor::encode(&payload), signer)?;
        Ok(Self { payload, envelope, path: path.to_owned() })
    }
}
