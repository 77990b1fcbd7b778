//! The mark that lets an interrupted `log capture` go on where it was.

use std::fs;
use std::path::{Path, PathBuf};

use refseal_manifest::{Digest, FileError};

/// A file in the log's folder, for as long as one capture has not finished. It contains the number
/// of that capture's first record. Nothing verifies it.
pub struct UnfinishedMark(PathBuf);

impl UnfinishedMark {
    /// The mark of the capture that `description` tells from all others.
    pub fn new(log: &Path, description: &str) -> Self {
        Self(log.join(format!(".capture-{:.16}", Digest::of(description.as_bytes()).to_string())))
    }

    /// The first record of this same capture, if it was interrupted.
    pub fn first_record(&self) -> Option<u64> {
        fs::read_to_string(&self.0).ok()?.parse().ok()
    }

    pub fn set(&self, first_record: u64) -> Result<(), FileError> {
        fs::write(&self.0, first_record.to_string()).map_err(FileError::at("write", &self.0))
    }

    /// The same capture in another process may have removed it already.
    pub fn remove(self) {
        let _ = fs::remove_file(self.0);
    }
}
