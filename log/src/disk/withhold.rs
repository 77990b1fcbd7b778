//! Removing the content of records, under a signed record of that.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;

use super::{Folder, Log, store};
use crate::walk::Walk;
use crate::{CONTENT, LogError, Reader, Record, Withheld};
use crate::{Digest, FileError};
use refseal_signing::Signer;

/// What [`Log::withhold`] did.
#[derive(Debug)]
pub struct Withholding {
    /// The number of each record that is withheld, and of the record that says so.
    pub records: BTreeMap<u64, u64>,
    /// How many stored files were removed.
    pub removed: usize,
    /// How many of their resources and tables stay, because other records have them too.
    pub shared: usize,
    /// The numbers of those other records.
    pub shared_with: BTreeSet<u64>,
}

impl Log {
    /// Signs that the records with these `numbers` are withheld, and removes the files that no other
    /// record has. It refuses if the content itself would stay, as that of another record.
    ///
    /// If it is interrupted, the same call completes it.
    pub fn withhold(
        &self,
        numbers: &BTreeSet<u64>,
        reason: &str,
        signer: &dyn Signer,
    ) -> Result<Withholding, LogError> {
        let refuse = |reason: String| Err(LogError::Refused(reason));
        if reason.trim().is_empty() {
            return refuse("the reason is empty".to_owned());
        }
        // No other writer can name a file between this reading and its removal.
        let file = self.lock(false)?;
        let reader = Reader::new(&self.folder, Folder(self.folder.clone()))?;
        let earlier = reader.withholdings()?;
        let (mut chosen, mut users) = (Vec::new(), BTreeMap::<Digest, BTreeSet<u64>>::new());
        let mut last = 0;
        for record in Walk::new(&reader, false, &()).records() {
            let (signed, _) = record?;
            last = signed.number;
            if numbers.contains(&last) {
                chosen.push(signed);
            } else if !earlier.contains_key(&(last, signed.id)) {
                signed
                    .record
                    .stored()
                    .for_each(|it| _ = users.entry(it.sha256).or_default().insert(last));
            }
        }
        if let Some(absent) = numbers.iter().find(|number| !(1..=last).contains(number)) {
            return refuse(format!("the log has records 1 to {last}, not {absent}"));
        }

        let (mut records, mut new, mut files) = (BTreeMap::new(), Vec::new(), BTreeSet::new());
        for signed in chosen {
            let (number, record) = (signed.number, signed.record);
            let Some(own) = record.content.or(record.stored().next()) else {
                return refuse(format!("record {number} has no stored content"));
            };
            if let Some(others) = users.get(&own.sha256) {
                return Err(LogError::SharedContent(number, others.iter().copied().collect()));
            }
            files.extend(record.stored().map(|content| content.sha256));
            if let Some((withholding, _)) = earlier.get(&(number, signed.id)) {
                records.insert(number, withholding.number);
                continue;
            }
            let withheld = Withheld { id: signed.id, reason: reason.to_owned(), record: number };
            let plain = Record::now("withhold".parse()?, record.binding);
            new.push(Record { withheld: Some(withheld), ..plain });
            records.insert(number, last + new.len() as u64);
        }
        self.append_locked(&file, new.iter().map(Ok), signer)?;

        let (folder, mut removed) = (self.folder.join(CONTENT), 0);
        let (shared, own): (Vec<_>, _) = files.iter().partition(|it| users.contains_key(it));
        for path in own.iter().map(|digest: &&Digest| folder.join(digest.to_string())) {
            match fs::remove_file(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                gone => gone.map(|()| removed += 1).map_err(FileError::at("remove", &path))?,
            }
        }
        if removed > 0 {
            store::sync_folder(&folder)?;
        }
        let shared_with = shared.iter().flat_map(|digest| &users[digest]).copied().collect();
        Ok(Withholding { records, removed, shared: shared.len(), shared_with })
    }
}
