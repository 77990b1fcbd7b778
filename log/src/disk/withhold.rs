//! Removing the content of records, or all that they say, under a signed record of that.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use refseal_common::disk::DiskFile;
use refseal_signing::Signer;
use refseal_system as system;

use super::Log;
use super::store::{self, PARTIAL};
use crate::walk::Walk;
use crate::withheld::{Withholdings, address_digest, marks_of};
use crate::{
    CONTENT, Digest, FileError, LOCK, LogError, LogNote, Reader, Record, RecordedBinding,
    SignedRecord, TORN, Withheld,
};

/// What [`Log::withhold`] or [`Log::erase`] did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Withholding {
    /// The number of each record that is withheld, and of the record that says so.
    pub records: BTreeMap<u64, u64>,
    /// How many stored files were removed.
    pub removed: usize,
    /// How many of their resources and tables stay, because other records have them too.
    pub shared: usize,
    /// The numbers of those other records.
    pub shared_with: BTreeSet<u64>,
    /// The numbers of the other records that have the same target as one of them, and are not erased.
    pub same_target: BTreeSet<u64>,
    /// Copies of the records, and stored files that no record names. They are not touched.
    pub strays: Vec<PathBuf>,
}

/// What a log has, with some of its records set apart.
#[derive(Default)]
struct Inventory {
    /// The chosen records, each with the offset of its frame's body.
    chosen: Vec<(SignedRecord, u64)>,
    /// The other records that need each stored file.
    users: BTreeMap<Digest, BTreeSet<u64>>,
    last: u64,
}

impl Log {
    /// Signs that the records with these `numbers` are withheld, and removes the files that no other
    /// record has. It refuses if the content itself would stay, as that of another record.
    ///
    /// It waits for the writers that [asked for that](Self::delay_withholding). If it is
    /// interrupted, the same call completes it.
    pub fn withhold(
        &self,
        numbers: &BTreeSet<u64>,
        reason: &str,
        signer: &dyn Signer,
    ) -> Result<Withholding, LogError> {
        self.remove(numbers, reason, false, signer)
    }

    /// As [`withhold`](Self::withhold), and also overwrites the facts and notes of those records.
    /// It refuses a record of format 1 or 2, whose signature covers its text.
    pub fn erase(
        &self,
        numbers: &BTreeSet<u64>,
        reason: &str,
        signer: &dyn Signer,
    ) -> Result<Withholding, LogError> {
        self.remove(numbers, reason, true, signer)
    }

    /// Each step is on the disk before the next starts. The facts go last, as they name the files.
    fn remove(
        &self,
        numbers: &BTreeSet<u64>,
        reason: &str,
        whole: bool,
        signer: &dyn Signer,
    ) -> Result<Withholding, LogError> {
        if reason.trim().is_empty() {
            return Err(LogError::Refused("the reason is empty".to_owned()));
        } else if self.delay.is_some() {
            return Err(LogError::Refused("this writer has asked to delay withholding".to_owned()));
        }
        // No other writer can store or name a file between this reading and its removal.
        let path = self.folder.join(LOCK);
        let _storing = system::open_locked(&path, true).map_err(FileError::at("lock", &path))?;
        let file = self.lock(false)?;
        let reader = Reader::of_locked(&self.folder)?;
        let earlier = reader.withholdings()?;
        let inventory = Inventory::take(&reader, numbers, &earlier)?;

        let (mut done, mut new) = (Withholding::default(), Vec::new());
        for (signed, _) in &inventory.chosen {
            inventory.check_removable(signed, whole, &earlier)?;
            let by = match earlier.of(signed).filter(|found| found.is_whole() || !whole) {
                Some(found) => found.signed.number,
                None => {
                    new.push(inventory.withholding_of(signed, reason, whole)?);
                    inventory.last + new.len() as u64
                }
            };
            done.records.insert(signed.number, by);
        }
        self.append_locked(&file, new.iter().map(Ok), signer)?;
        self.remove_files(&inventory, &mut done)?;
        if whole {
            done.same_target = inventory.same_target(&reader)?;
            self.remove_torn_copies(&inventory)?;
            self.overwrite_parts(&file, &inventory)?;
        }
        done.strays.extend(reader.notes_on_folder().into_iter().filter_map(|note| match note {
            LogNote::StrayCopy { path } => Some(path.into()),
            _ => None,
        }));
        Ok(done)
    }

    fn remove_files(&self, inventory: &Inventory, done: &mut Withholding) -> Result<(), FileError> {
        let stored = inventory.chosen.iter().flat_map(|(signed, _)| signed.record.stored());
        for digest in BTreeSet::from_iter(stored.map(|content| content.sha256)) {
            match inventory.users.get(&digest) {
                Some(others) => {
                    done.shared += 1;
                    done.shared_with.extend(others);
                }
                None => done.removed += usize::from(remove_file(&self.file(digest))?),
            }
        }
        let folder = self.folder.join(CONTENT);
        for (name, path) in files_in(&folder) {
            if name.starts_with(PARTIAL) {
                // A writer was killed, perhaps while it stored this very content.
                remove_file(&path)?;
            } else if name.parse().is_ok_and(|digest| !inventory.users.contains_key(&digest)) {
                // It may belong to records that were lost, so only a person can decide.
                done.strays.push(path);
            }
        }
        if folder.is_dir() { store::sync_folder(&folder) } else { Ok(()) }
    }

    /// An interrupted write may be an earlier attempt at one of the records.
    fn remove_torn_copies(&self, inventory: &Inventory) -> Result<(), FileError> {
        let records = inventory.chosen.iter().map(|(signed, _)| &signed.record);
        let texts =
            records.flat_map(|record| [Some(record.binding.target()), record.note.as_deref()]);
        let texts = Vec::from_iter(texts.flatten().filter(|text| !text.is_empty()));
        let folder = self.folder.join(TORN);
        for (name, path) in files_in(&folder) {
            let bytes = fs::read(&path).map_err(FileError::at("read", &path))?;
            let is_in_it = |text: &&str| memchr::memmem::find(&bytes, text.as_bytes()).is_some();
            if name.starts_with(PARTIAL) || texts.iter().any(is_in_it) {
                remove_file(&path)?;
                store::sync_folder(&folder)?;
            }
        }
        Ok(())
    }

    fn overwrite_parts(&self, file: &DiskFile, inventory: &Inventory) -> Result<(), FileError> {
        let overwrite = || {
            for (signed, offset) in &inventory.chosen {
                for part in &signed.parts {
                    system::write_all_at(
                        &file.file,
                        &vec![0; part.len()],
                        offset + part.start as u64,
                    )?;
                }
            }
            system::sync(&file.file)
        };
        overwrite().map_err(FileError::at("write", &self.records))
    }
}

impl Inventory {
    fn take(
        reader: &Reader,
        numbers: &BTreeSet<u64>,
        earlier: &Withholdings,
    ) -> Result<Self, LogError> {
        let mut inventory = Self::default();
        for record in Walk::new(reader, false, &()).records() {
            let (signed, frame) = record?;
            inventory.last = signed.number;
            if numbers.contains(&signed.number) {
                inventory.chosen.push((signed, frame.offset));
            } else if earlier.of(&signed).is_none() {
                for content in signed.record.stored() {
                    inventory.users.entry(content.sha256).or_default().insert(signed.number);
                }
            }
        }
        let last = inventory.last;
        match numbers.iter().find(|number| !(1..=last).contains(number)) {
            Some(absent) => {
                Err(LogError::Refused(format!("the log has records 1 to {last}, not {absent}")))
            }
            None => Ok(inventory),
        }
    }

    fn check_removable(
        &self,
        signed: &SignedRecord,
        whole: bool,
        earlier: &Withholdings,
    ) -> Result<(), LogError> {
        let (number, record) = (signed.number, &signed.record);
        if whole && signed.format < 3 {
            return Err(LogError::NotErasable { number, format: signed.format });
        }
        let Some(own) = record.content.or(record.stored().next()) else {
            if whole || earlier.of(signed).is_some() {
                return Ok(());
            }
            return Err(LogError::NoContent(number));
        };
        // An error page that other addresses gave too must not keep this address from being erased.
        let is_error_page = record.fetch.as_ref().is_some_and(|fetch| !fetch.succeeded());
        match self.users.get(&own.sha256) {
            Some(others) if !(whole && is_error_page) => {
                Err(LogError::SharedContent(number, others.iter().copied().collect()))
            }
            _ => Ok(()),
        }
    }

    /// The record that withholds `signed`. It repeats nothing of that but its number and id.
    fn withholding_of(
        &self,
        signed: &SignedRecord,
        reason: &str,
        whole: bool,
    ) -> Result<Record, LogError> {
        let withheld = Withheld {
            reason: reason.to_owned(),
            marks: marks_of(signed.id, &signed.record, |file| !self.users.contains_key(&file)),
            ..Withheld::new(signed.number, signed.id, whole)
        };
        let record = Record::now("withhold".parse()?, RecordedBinding::of_record(signed.number));
        Ok(Record { withheld: Some(withheld), ..record })
    }

    fn same_target(&self, reader: &Reader) -> Result<BTreeSet<u64>, LogError> {
        let numbers = BTreeSet::from_iter(self.chosen.iter().map(|(signed, _)| signed.number));
        let chosen = self.chosen.iter().filter(|(signed, _)| !signed.erased);
        let targets = BTreeSet::from_iter(
            chosen.map(|(signed, _)| address_digest(signed.record.binding.target())),
        );
        let mut same = BTreeSet::new();
        reader.unverified_records(|SignedRecord { number, record, .. }| {
            if !numbers.contains(&number)
                && targets.contains(&address_digest(record.binding.target()))
            {
                same.insert(number);
            }
            Ok::<_, LogError>(())
        })?;
        Ok(same)
    }
}

/// The name and the path of each regular file in `folder`, which need not exist.
fn files_in(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    files.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
}

/// Gives whether the file was there.
fn remove_file(path: &Path) -> Result<bool, FileError> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        removed => removed.map(|()| true).map_err(FileError::at("remove", path)),
    }
}
