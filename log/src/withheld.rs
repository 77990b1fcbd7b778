//! Content that was removed from a log on purpose.

use std::collections::BTreeMap;

use crate::Span;

use crate::frame::{self, End};
use crate::{CONTENT, LogError, RECORDS, Reader, Record, SignedRecord};
use crate::{Digest, FileError};

/// The first record that withholds another, and its bytes, by the number and id of that other.
pub(crate) type Withholdings = BTreeMap<(u64, Digest), (SignedRecord, Vec<u8>)>;

impl Reader {
    /// Whether the file is there that withholding `record` removes in any case.
    pub(crate) fn stores(&self, record: &Record) -> bool {
        let first = record.stored().next();
        first.is_some_and(|it| self.files.open(&format!("{CONTENT}/{}", it.sha256)).is_ok())
    }

    /// The number of each record that is said to be withheld, and of the record that says so.
    pub fn unverified_withheld(&self) -> Result<BTreeMap<u64, u64>, LogError> {
        let all = self.withholdings()?.into_iter();
        Ok(all.map(|((number, _), (withholding, _))| (number, withholding.number)).collect())
    }

    /// The well-signed records that withhold another. Their places and signers are not checked.
    pub(crate) fn withholdings(&self) -> Result<Withholdings, LogError> {
        let mut found = Withholdings::new();
        let mut add = |bytes: Vec<u8>| {
            if let Ok(signed) = SignedRecord::decode(&bytes)
                && let Some(withheld) = &signed.record.withheld
            {
                found.entry((withheld.record, withheld.id)).or_insert((signed, bytes));
            }
            false
        };
        match self.end {
            None => self.excerpt()?.0.withholding.into_iter().for_each(|it| _ = add(it.into_vec())),
            Some(End::NotALog) => {}
            Some(End::Whole { offset: end, .. } | End::Damaged { size: end, .. }) => {
                // The key `withheld`, as CBOR.
                let search = |file: Span| frame::any_with(file.part(0..end), b"\x68withheld", add);
                let searched = self.files.with_records(search);
                searched.map_err(FileError::at("read", &self.folder.join(RECORDS)))?;
            }
        }
        Ok(found)
    }
}
