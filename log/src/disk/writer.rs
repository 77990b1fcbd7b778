//! Appending to a log.

use std::borrow::{Borrow, Cow};
use std::fs::{self, File};
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use refseal_common::disk::DiskFile;
use refseal_signing::{PublicKey, Signer};
use refseal_system as system;

use super::barred::Barred;
use super::store;
use crate::frame::{self, End, MAGIC, START};
use crate::limits::RECORD_BYTES;
use crate::signed::Place;
use crate::{
    Action, CONTENT, Digest, FileError, Fixity, Imported, LogError, LogProblem, RECORDS, Record,
    RecordError, RecordedBinding, SignedRecord, Span, TORN,
};

/// How much of a long append is written at a time: some ten thousand usual records.
const CHUNK_BYTES: usize = 4 << 20;

impl Record {
    /// A record of an action that is taken now.
    pub fn now(action: Action, binding: RecordedBinding) -> Self {
        Self::at(Timestamp::now(), action, binding)
    }
}

/// A log that can be added to, by any number of threads and processes at once.
pub struct Log {
    pub(super) folder: PathBuf,
    pub(super) records: PathBuf,
    /// The lock that keeps others from withholding, if that was asked for.
    pub(super) delay: Option<File>,
    pub(super) barred: Barred,
}

/// Records that are on the disk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Appended {
    /// Their numbers.
    pub numbers: Range<u64>,
    /// Where the bytes of an interrupted write were moved to make room, and how many they were.
    pub torn_write: Option<(PathBuf, u64)>,
}

impl Log {
    /// Opens the log in `folder`, or starts one if the folder is empty or missing. A log whose end
    /// is damaged is refused, here and by each [`append`](Self::append).
    pub fn open_or_create(folder: &Path) -> Result<Self, LogError> {
        if folder.metadata().is_ok_and(|found| !found.is_dir()) {
            return Err(LogError::not_a_log(folder, "it is not a folder"));
        }
        store::create_folder(folder)?;
        let log = Self {
            folder: folder.to_owned(),
            records: folder.join(RECORDS),
            delay: None,
            barred: Barred::default(),
        };
        // In this order, another process that starts the same log cannot make it look foreign.
        let empty = fs::read_dir(folder).map_err(FileError::at("read", folder))?.next().is_none();
        if !empty && log.records.symlink_metadata().is_err() {
            return Err(LogError::not_a_log(folder, "it contains other files, and no `records`"));
        }
        log.end(&log.lock(empty)?)?;
        Ok(log)
    }

    /// Whether a log has been started in `folder`.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(RECORDS).exists()
    }

    /// Whether it has no record yet.
    pub fn is_empty(&self) -> Result<bool, LogError> {
        Ok(self.end(&self.lock(false)?)?.1.previous.is_none())
    }

    /// Whether `key` has signed any of its records.
    pub fn has_signer(&self, key: PublicKey) -> Result<bool, LogError> {
        // An envelope contains either an Ed25519 key's own bytes, or the whole of another in SSH's form.
        let needle = key.ed25519().map_or_else(|| key.to_ssh_blob(), |bytes| bytes.to_vec());
        Ok(self.find(&needle, |signed| signed.signer == key)?.is_some())
    }

    /// The number of a record that was imported from this table or web archive, if there is one.
    pub fn imported_from(&self, table: Fixity) -> Result<Option<u64>, LogError> {
        let is_from = |imported: &Imported| imported.table == table;
        self.find(table.sha256.as_ref(), |signed| {
            signed.record.imported.as_ref().is_some_and(is_from)
        })
    }

    /// The number of a record whose bytes contain `needle`, and that `is_wanted`. The last is tried first.
    fn find(
        &self,
        needle: &[u8],
        is_wanted: impl Fn(&SignedRecord) -> bool,
    ) -> Result<Option<u64>, LogError> {
        let (file, mut number) = (self.lock(false)?, None);
        let mut is_found = |body: Vec<u8>| {
            number =
                SignedRecord::decode(&body).ok().filter(&is_wanted).map(|signed| signed.number);
            number.is_some()
        };
        let unreadable = FileError::at("read", &self.records);
        if !frame::last(Span::new(&file)).map_err(&unreadable)?.is_some_and(&mut is_found) {
            frame::any_with(Span::new(&file), needle, is_found).map_err(unreadable)?;
        }
        Ok(number)
    }

    /// Stores `content` under its digest, for a [`Record`] to name. It takes no lock.
    ///
    /// Content that is [barred](Self::bar_withheld) is only hashed.
    pub fn keep(&self, content: impl Read) -> Result<Fixity, LogError> {
        store::keep(&self.folder.join(CONTENT), content, |content| self.bars_content(content))
    }

    /// The path of the stored file with this digest.
    pub(super) fn file(&self, digest: Digest) -> PathBuf {
        self.folder.join(CONTENT).join(digest.to_string())
    }

    /// Signs `records` onto the end, one after another, and syncs them. After an error none of them
    /// is in the log. The cost does not depend on the log's size, and a batch pays for one sync.
    pub fn append(&self, records: &[Record], signer: &dyn Signer) -> Result<Appended, LogError> {
        self.append_all(records.iter().map(Ok), signer)
    }

    /// As [`append`](Self::append), for any number of records, which are not kept in memory. Other
    /// writers and new readers wait until it ends.
    pub fn append_all(
        &self,
        records: impl Iterator<Item = Result<impl Borrow<Record>, LogError>>,
        signer: &dyn Signer,
    ) -> Result<Appended, LogError> {
        self.append_locked(&self.lock(false)?, records, signer)
    }

    pub(super) fn append_locked(
        &self,
        file: &DiskFile,
        records: impl Iterator<Item = Result<impl Borrow<Record>, LogError>>,
        signer: &dyn Signer,
    ) -> Result<Appended, LogError> {
        let (offset, first) = self.end(file)?;
        let (mut place, mut records) = (first, records.fuse());
        let mut next_chunk = || {
            let mut frames = Vec::new();
            while frames.len() < CHUNK_BYTES
                && let Some(record) = records.next().transpose()?
            {
                frame::append(&mut frames, &self.sign(record.borrow(), &mut place, signer)?);
            }
            Ok::<_, LogError>(frames)
        };
        let mut frames = next_chunk()?;
        let torn_write =
            (offset < file.bytes().size()).then(|| self.move_aside(file, offset)).transpose()?;
        if offset <= START {
            self.write(&file.file, MAGIC, 0)?;
            store::sync_folder(&self.folder)?;
        }
        let (start, mut written) = (offset.max(START), 0);
        while !frames.is_empty() {
            let wrote = self.write(&file.file, &frames, start + written);
            written += frames.len() as u64;
            // No reader has seen these bytes. Should they stay, they are those of a crash.
            let undo = |_: &_| _ = file.file.set_len(start).and_then(|()| system::sync(&file.file));
            frames = wrote.map_err(Into::into).and_then(|()| next_chunk()).inspect_err(undo)?;
        }
        Ok(Appended { numbers: first.number..place.number, torn_write })
    }

    /// The body of the frame of `record`, without any credential that it had.
    fn sign(
        &self,
        record: &Record,
        place: &mut Place,
        signer: &dyn Signer,
    ) -> Result<Vec<u8>, LogError> {
        let mut record = Cow::Borrowed(record);
        if record.may_have_credential() {
            record.to_mut().remove_credentials();
        }
        let size = |content: Fixity| self.file(content.sha256).metadata().map(|file| file.len());
        if !record.stored().all(|content| size(content).ok() == Some(content.size)) {
            return Err(
                RecordError::Inconsistent("its content is not kept in the log".into()).into()
            );
        }
        record.check()?;
        let mut salts = [[0; 16]; 2];
        getrandom::fill(salts.as_flattened_mut())
            .map_err(|cause| LogError::Refused(format!("cannot get random bytes: {cause}")))?;
        let body = place.sign(&record, salts, signer)?;
        RECORD_BYTES.check(body.len()).map_err(|limit| RecordError::TooLong("record", limit))?;
        Ok(body)
    }

    /// Opens the records, and waits until no other writer has them. Dropping the file lets go.
    pub(super) fn lock(&self, create: bool) -> Result<DiskFile, FileError> {
        system::open_locked(&self.records, create)
            .and_then(DiskFile::new)
            .map_err(FileError::at("write", &self.records))
    }

    /// The offset at which the last whole frame ends, and the place of the next record.
    fn end(&self, file: &DiskFile) -> Result<(u64, Place), LogError> {
        let (file, unreadable) = (Span::new(file), FileError::at("read", &self.records));
        let damaged = |problem| LogError::failed(&self.folder, problem);
        let offset = match End::of(file).map_err(&unreadable)? {
            End::Whole { offset, .. } => offset,
            End::Damaged { whole, .. } => return Err(damaged(frame::damaged(whole + 1))),
            End::NotALog => return Err(damaged(frame::not_a_log())),
        };
        let last = frame::last(file.part(0..offset)).map_err(unreadable)?;
        let last = last.map(|last| SignedRecord::decode(&last)).transpose();
        let last =
            last.map_err(|cause| LogError::undecoded(&self.folder, "the last record", cause))?;
        // Only a later record can erase one.
        if last.as_ref().is_some_and(|last| last.gap.is_some()) {
            return Err(damaged(LogProblem::malformed("the last record is not what was signed")));
        }
        Ok((offset, last.map_or(Place::FIRST, |last| last.next_place())))
    }

    /// The bytes from `offset` on are safe in their new place before they leave the old one.
    fn move_aside(&self, file: &DiskFile, offset: u64) -> Result<(PathBuf, u64), LogError> {
        let folder = self.folder.join(TORN);
        let kept = store::keep(&folder, Span::new(file).part(offset..u64::MAX), |_| false)?;
        let cut = file.file.set_len(offset).and_then(|()| system::sync(&file.file));
        cut.map_err(FileError::at("write", &self.records))?;
        Ok((folder.join(kept.sha256.to_string()), kept.size))
    }

    fn write(&self, file: &File, bytes: &[u8], offset: u64) -> Result<(), FileError> {
        let written = system::write_all_at(file, bytes, offset).and_then(|()| system::sync(file));
        written.map_err(FileError::at("write", &self.records))
    }
}
