//! Appending to a log.

use std::fs::{self, File};
use std::io::Read;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use refseal_readers::archive::Span;

use super::store;
use crate::FileError;
use crate::Fixity;
use crate::disk::DiskFile;
use crate::log::frame::{self, End, MAGIC, START};
use crate::log::signed::Place;
use crate::log::{
    Action, CONTENT, LogError, RECORDS, Record, RecordError, RecordedBinding, SignedRecord, TORN,
};
use crate::signing::Signer;
use crate::verify::Problem;

impl Record {
    /// A record of an action that is taken now.
    pub fn now(action: Action, binding: RecordedBinding) -> Self {
        Self {
            time: Timestamp::now(),
            action,
            binding,
            document: None,
            note: None,
            imported: None,
            fetch: None,
            content: None,
        }
    }
}

/// A log that can be added to, by any number of threads and processes at once.
pub struct Log {
    folder: PathBuf,
    records: PathBuf,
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
        let log = Self { folder: folder.to_owned(), records: folder.join(RECORDS) };
        // In this order, another process that starts the same log cannot make it look foreign.
        let empty = fs::read_dir(folder).map_err(FileError::at("read", folder))?.next().is_none();
        if !empty && log.records.symlink_metadata().is_err() {
            return Err(LogError::not_a_log(folder, "it holds other files, and no `records`"));
        }
        log.end(&log.lock(empty)?)?;
        Ok(log)
    }

    /// Stores `content` under its digest, for a [`Record`] to name. It takes no lock.
    pub fn keep(&self, content: impl Read) -> Result<Fixity, LogError> {
        store::keep(&self.folder.join(CONTENT), content)
    }

    /// Signs `records` onto the end, one after another, and syncs them. After an error none of them
    /// is in the log. The cost does not depend on the log's size, and a batch pays for one sync.
    pub fn append(&self, records: &[Record], signer: &dyn Signer) -> Result<Appended, LogError> {
        records.iter().try_for_each(|record| self.check(record))?;
        let file = self.lock(false)?;
        let (offset, first) = self.end(&file)?;
        let (mut place, mut frames) = (first, Vec::new());
        for record in records {
            let mut nonce = [0; 16];
            getrandom::fill(&mut nonce)
                .map_err(|cause| LogError::Refused(format!("cannot get random bytes: {cause}")))?;
            frame::append(&mut frames, &place.sign(record, nonce, signer)?);
        }
        let torn_write =
            (offset < file.bytes().size()).then(|| self.move_aside(&file, offset)).transpose()?;
        if offset <= START {
            self.write(&file.file, MAGIC, 0)?;
            store::sync_folder(&self.folder)?;
        }
        self.write(&file.file, &frames, offset.max(START))?;
        Ok(Appended { numbers: first.number..place.number, torn_write })
    }

    fn check(&self, record: &Record) -> Result<(), RecordError> {
        let file = |content: Fixity| self.folder.join(CONTENT).join(content.sha256.to_string());
        let is_kept = |content| file(content).metadata().is_ok_and(|it| it.len() == content.size);
        if !record.content.is_none_or(is_kept) {
            return Err(RecordError::Inconsistent("its content is not kept in the log".into()));
        }
        record.check()
    }

    /// Opens the records, and waits until no other writer has them. Dropping the file lets go.
    fn lock(&self, create: bool) -> Result<DiskFile, FileError> {
        let attempt = || {
            let file = File::options().read(true).write(true).create(create).open(&self.records)?;
            file.lock().and_then(|()| DiskFile::new(file))
        };
        attempt().map_err(FileError::at("write", &self.records))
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
        let last = last.map(|last| SignedRecord::decode(&last)).transpose().map_err(|problem| {
            damaged(Problem::malformed(format_args!("the last record: {problem}")))
        })?;
        Ok((offset, last.map_or(Place::FIRST, |last| last.next_place())))
    }

    /// The bytes from `offset` on are safe in their new place before they leave the old one.
    fn move_aside(&self, file: &DiskFile, offset: u64) -> Result<(PathBuf, u64), LogError> {
        let folder = self.folder.join(TORN);
        let kept = store::keep(&folder, Span::new(file).part(offset..u64::MAX))?;
        let cut = file.file.set_len(offset).and_then(|()| file.file.sync_all());
        cut.map_err(FileError::at("write", &self.records))?;
        Ok((folder.join(kept.sha256.to_string()), kept.size))
    }

    fn write(&self, file: &File, bytes: &[u8], offset: u64) -> Result<(), FileError> {
        let written = file.write_all_at(bytes, offset).and_then(|()| file.sync_data());
        // No reader has seen these bytes. Should they stay, they are those of a crash.
        written
            .inspect_err(|_| _ = file.set_len(offset))
            .map_err(FileError::at("write", &self.records))
    }
}
