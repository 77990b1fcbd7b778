//! What every subcommand that adds to a log does first and last.

use std::borrow::Borrow;
use std::ops::Range;
use std::path::{Path, PathBuf};

use refseal_manifest::Count;
use refseal_manifest::log::{Log, LogError, Record};
use refseal_manifest::signing::Signer;

use crate::keys::KeyArgs;
use crate::outcome::Failure;
use crate::terminal;

/// A log, and the key that signs into it.
pub struct Writer {
    pub log: Log,
    pub signer: Box<dyn Signer>,
    folder: PathBuf,
}

impl Writer {
    /// Opens or starts the log in `folder`, to add to it. No withholding runs until it is dropped.
    pub fn open(folder: &Path, key: &KeyArgs) -> Result<Self, Failure> {
        let mut writer = Self::open_to_withhold(folder, key)?;
        writer.log.delay_withholding()?;
        Ok(writer)
    }

    /// The same, to add what a fetch or a web archive gives. Content that was withheld is not stored,
    /// unless it is wanted `again`.
    pub fn open_to_fetch(folder: &Path, key: &KeyArgs, again: bool) -> Result<Self, Failure> {
        let mut writer = Self::open(folder, key)?;
        if !again {
            writer.log.bar_withheld()?;
        }
        Ok(writer)
    }

    /// Opens or starts the log in `folder`. No signature can be taken back, so a key that is new to
    /// the log signs only if it was named.
    pub fn open_to_withhold(folder: &Path, key: &KeyArgs) -> Result<Self, Failure> {
        let open = || Log::open_or_create(folder).map_err(not_extended);
        let is_guarded = key.is_default() && Log::is_in(folder) && !open()?.is_empty()?;
        let path = key.private_path().unwrap_or_default();
        let refusal = || {
            let (folder, path) = (folder.display(), path.display());
            Failure::refused(format_args!("the default key has signed no record of {folder}"))
                .hint("give --key the key that this log is kept with")
                .hint(format_args!("to bring the default key into the log, name it: --key {path}"))
        };
        if is_guarded && !path.exists() && !path.with_added_extension("pub").exists() {
            return Err(refusal());
        }
        let (signer, log) = (key.signer()?, open()?);
        if is_guarded && !log.has_signer(signer.public_key())? {
            return Err(refusal());
        }
        Ok(Self { log, signer, folder: folder.to_owned() })
    }

    /// Appends `records`, says what else that took, and gives their numbers. They are left as they were
    /// signed: without credentials, and without content that was withheld.
    pub fn append(&self, records: &mut [Record]) -> Result<Range<u64>, Failure> {
        for record in &mut *records {
            self.log.leave_out_withheld(record);
            record.remove_credentials();
        }
        self.append_all(records.iter().map(Ok))
    }

    /// The same for records that are made as they are written.
    pub fn append_all(
        &self,
        records: impl Iterator<Item = Result<impl Borrow<Record>, LogError>>,
    ) -> Result<Range<u64>, Failure> {
        let appended = self.log.append_all(records, &*self.signer).map_err(not_extended)?;
        if appended.numbers.contains(&1) {
            terminal::note(format_args!("started a new log in {}", self.folder.display()));
        }
        if let Some((path, size)) = appended.torn_write {
            terminal::note(format_args!(
                "the log ended in {} of an interrupted write, now moved to {}",
                Count::of(size, "byte"),
                path.display()
            ));
        }
        Ok(appended.numbers)
    }
}

fn not_extended(error: LogError) -> Failure {
    let hint = match error {
        LogError::Failed { .. } => {
            Some("a damaged log is not extended: restore it from a copy, or start another")
        }
        LogError::NotALog { .. } => Some("a new log needs a new or empty folder"),
        _ => None,
    };
    hint.into_iter().fold(error.into(), Failure::hint)
}
