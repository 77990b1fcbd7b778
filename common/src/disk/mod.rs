//! Opening files without hanging, and replacing them without a moment of being half written.

mod file;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use file::DiskFile;
pub use refseal_system::folder_of;

use crate::FileError;

/// Opens a regular file to read. A FIFO, device or folder is an error, never a wait.
pub fn open_regular(path: &Path) -> io::Result<DiskFile> {
    DiskFile::new(refseal_system::open(path)?)
}

/// The right to replace one file. Other refseal processes wait for it, so read, change and
/// [`replace`](Self::replace) under one lock loses nobody's change.
pub struct Lock {
    path: PathBuf,
    _folder: File,
}

impl Lock {
    /// Waits for the lock on `path`, which need not exist yet.
    pub fn acquire(path: &Path) -> Result<Self, FileError> {
        // Renaming over a symlink would leave the file that it names as it was.
        let real = path.canonicalize().ok().filter(|_| path.is_symlink());
        let real = real.unwrap_or_else(|| path.to_owned());
        // The folder is locked because a rename would part a lock on the file from its name.
        let folder = refseal_system::lock_folder(folder_of(&real));
        Ok(Self { _folder: folder.map_err(FileError::at("write", path))?, path: real })
    }

    /// [Replaces](replace) the file.
    pub fn replace(
        self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), FileError> {
        replace(&self.path, write)
    }
}

/// Writes a temporary file, syncs it and renames it over `path`.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    refseal_system::replace(path, write).map_err(FileError::at("write", path))
}
