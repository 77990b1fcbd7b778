//! Writing checkpoints and excerpts.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use jiff::Timestamp;
use refseal_system as system;

use super::store;
use crate::FileError;
use crate::proof::{Excerpt, Payload};
use crate::tree::GrowingTree;
use crate::walk::Walk;
use crate::{
    CHECKPOINT, CONTENT, Checkpoint, EXCERPT, LogError, README, README_TEXT, RECORDS, Reader,
};
use crate::{Digest, Progress, cbor};
use refseal_common::disk::{self, Lock};
use refseal_signing::{Envelope, Head, Kind, PublicKey, Signer};

/// What an excerpt proves its record against.
#[derive(Clone, Copy)]
pub enum Proof<'a> {
    /// A checkpoint that exists, with whatever timestamps it has.
    Under(&'a Checkpoint),
    /// A new checkpoint of the whole log, signed by this signer.
    SignedBy(&'a dyn Signer),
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
        let mut tree = GrowingTree::remembering(earlier.iter().map(Self::size));
        let mut keys = BTreeSet::new();
        for record in Walk::new(&reader, true, progress).records() {
            let (signed, _) = record?;
            tree.push(signed.id, false);
            keys.insert(signed.signer);
        }
        if let Some(problem) = earlier.and_then(|earlier| earlier.problem(&tree)) {
            return Err(reader.failed(problem));
        }
        let checkpoint = Self::sign(folder, &tree, output, signer)?;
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

    /// The checkpoint of `tree`, which was read from the log in `folder`.
    fn sign(
        folder: &Path,
        tree: &GrowingTree,
        path: &Path,
        signer: &dyn Signer,
    ) -> Result<Self, LogError> {
        // A writer that was killed may not have synced its records.
        system::sync_file(&folder.join(RECORDS)).map_err(FileError::at("sync", folder))?;
        let (root, _) = tree.root_and_path();
        let payload = Payload { size: tree.size(), root, time: Timestamp::now() };
        let envelope = Envelope::sign(Kind::Checkpoint, cbor::encode(&payload), signer)?;
        Ok(Self { payload, envelope, path: path.to_owned() })
    }
}

impl Proof<'_> {
    /// Makes the folder `output`, with the record of this `number` from the log in `folder`. Gives
    /// the checkpoint that it holds.
    pub fn write_excerpt(
        self,
        folder: &Path,
        number: u64,
        output: &Path,
        progress: &dyn Progress,
    ) -> Result<Checkpoint, LogError> {
        store::new_folder(output, |partial| {
            let (excerpt, checkpoint, stored) = self.prove(folder, number, output, progress)?;
            for content in stored {
                let path = folder.join(CONTENT).join(content.to_string());
                let content = disk::open_regular(&path).map_err(FileError::at("read", &path))?;
                store::keep(&partial.join(CONTENT), content.file)?;
            }
            let (excerpt, head) = (cbor::encode(&excerpt), Head::encode(&checkpoint.envelope));
            for (name, bytes) in [(EXCERPT, &*excerpt), (CHECKPOINT, &*head), (README, README_TEXT)]
            {
                let write =
                    |mut file: File| file.write_all(bytes).and_then(|()| system::sync(&file));
                let written = File::create(partial.join(name)).and_then(write);
                written.map_err(FileError::at("write", output))?;
            }
            Ok(checkpoint)
        })
    }

    /// The proof, its checkpoint, and the stored files that go with them.
    fn prove(
        self,
        folder: &Path,
        number: u64,
        output: &Path,
        progress: &dyn Progress,
    ) -> Result<(Excerpt, Checkpoint, BTreeSet<Digest>), LogError> {
        let reader = Reader::open(folder)?;
        let given = if let Self::Under(checkpoint) = self { Some(checkpoint) } else { None };
        let size = given.map(Checkpoint::size);
        let (mut tree, mut chosen) = (GrowingTree::remembering(size), None);
        let mut add = |id, bytes| {
            let is_chosen = tree.size() + 1 == number;
            tree.push(id, is_chosen);
            chosen = chosen.take().or(is_chosen.then_some(bytes));
        };
        match size {
            // Whoever signed the root has checked the records under it.
            Some(size) => {
                reader.each_frame(size, progress, |bytes| add(Digest::of(&bytes), bytes))?
            }
            None => Walk::new(&reader, true, progress)
                .records()
                .try_for_each(|record| record.map(|(signed, bytes)| add(signed.id, bytes)))?,
        }
        if let Some(problem) = given.and_then(|given| given.problem(&tree)) {
            return Err(reader.failed(problem));
        }
        let Some(record) = chosen else {
            let (whole, last) = (if given.is_some() { "checkpoint" } else { "log" }, tree.size());
            return Err(LogError::Refused(format!(
                "the {whole} has records 1 to {last}, not {number}"
            )));
        };
        let (signed, problems) = Walk::new(&reader, true, &()).check(&record)?;
        if let Some(problem) = problems.into_iter().next() {
            return Err(reader.failed(problem.in_record(number)));
        }
        let signed = signed.expect("a frame with no problem holds a record");
        let checkpoint = match self {
            Self::Under(checkpoint) => checkpoint.clone(),
            Self::SignedBy(signer) => {
                Checkpoint::sign(folder, &tree, &output.join(CHECKPOINT), signer)?
            }
        };
        let withholding = reader.withholdings()?.remove(&(number, signed.id)).map(|it| it.1.into());
        let stored = signed.record.own_files().filter(|_| withholding.is_none());
        let stored = stored.map(|content| content.sha256).collect();
        Ok((Excerpt { record, path: tree.root_and_path().1, withholding }, checkpoint, stored))
    }
}
