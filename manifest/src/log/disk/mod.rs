//! Logs in folders. Only this part of `log` uses the disk, the clock or random numbers.

mod proofs;
mod store;
mod writer;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub use proofs::Proof;
use refseal_readers::archive::ReadAt;
pub use writer::{Appended, Log};

use super::{CHECKPOINT, Checkpoint, EXCERPT, LogError, LogFiles, RECORDS, Reader, Summary};
use crate::FileError;
use crate::disk;
use crate::verify::{Checks, Report};

/// [Verifies](Reader::verify) the log in `folder`, with no checkpoint.
pub fn verify(folder: &Path, checks: &Checks) -> Result<Report<Summary>, LogError> {
    Reader::open(folder)?.verify(checks, [], &())
}

#[derive(Debug)]
struct Folder(PathBuf);

impl LogFiles for Folder {
    fn open(&self, name: &str) -> io::Result<Box<dyn ReadAt + '_>> {
        let path = self.0.join(name);
        match disk::open_regular(&path) {
            Err(error) if error.kind() != ErrorKind::PermissionDenied && !path.is_file() => {
                Err(io::Error::new(ErrorKind::NotFound, error))
            }
            file => Ok(Box::new(file?)),
        }
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.0.join(folder)).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }
}

impl Reader {
    /// The log or excerpt in `folder`, as it stands between two writes.
    pub fn open(folder: &Path) -> Result<Self, LogError> {
        if !folder.metadata().map_err(FileError::at("read", folder))?.is_dir() {
            return Err(LogError::not_a_log(folder, "it is not a folder"));
        }
        // No writer changes what lies before the end that is found under this lock.
        let records = disk::open_regular(&folder.join(RECORDS)).ok();
        let locked = records.as_ref().map(|records| records.file.lock_shared());
        locked.transpose().map_err(FileError::at("read", folder))?;
        Self::new(folder, Folder(folder.to_owned()))
    }
}

impl Checkpoint {
    /// Reads the checkpoint at `path`, and checks its signatures.
    pub fn read(path: &Path) -> Result<Self, LogError> {
        Self::new(
            path,
            &disk::open_regular(path).map_err(FileError::at("read the checkpoint", path))?,
        )
    }

    /// The path of the checkpoint in `folder`, if that is an excerpt.
    pub(crate) fn path_in(folder: &Path) -> Option<PathBuf> {
        (folder.join(EXCERPT).exists() && !folder.join(RECORDS).exists())
            .then(|| folder.join(CHECKPOINT))
    }
}
