//! Opening files without hanging, and replacing them without a moment of being half written.

mod file;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub(crate) use file::DiskFile;
use refseal_signing::{Envelope, Head, Kind};
pub(crate) use refseal_system::folder_of;

use crate::FileError;

/// Opens a regular file to read. A FIFO, device or folder is an error, never a wait.
pub(crate) fn open_regular(path: &Path) -> io::Result<DiskFile> {
    DiskFile::new(refseal_system::open(path)?)
}

/// The right to replace one file. Other refseal processes wait for it, so read, change and
/// [`replace`](Self::replace) under one lock loses nobody's change.
pub(crate) struct Lock {
    path: PathBuf,
    _folder: File,
}

impl Lock {
    /// Waits for the lock on `path`, which need not exist yet.
    pub(crate) fn acquire(path: &Path) -> Result<Self, FileError> {
        // Renaming over a symlink would leave the file that it names as it was.
        let real = path.canonicalize().ok().filter(|_| path.is_symlink());
        let real = real.unwrap_or_else(|| path.to_owned());
        // The folder is locked because a rename would part a lock on the file from its name.
        let folder = refseal_system::lock_folder(folder_of(&real));
        Ok(Self { _folder: folder.map_err(FileError::at("write", path))?, path: real })
    }

    /// [Replaces](replace) the file.
    pub(crate) fn replace(
        self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), FileError> {
        replace(&self.path, write)
    }
}

/// Writes a temporary file, syncs it and renames it over `path`.
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    refseal_system::replace(path, write).map_err(FileError::at("write", path))
}

/// Changes the envelope of the file at `path`, and keeps its body.
///
/// The head is read under a [`Lock`], so of two changes at once neither is lost. It may differ from
/// one that was read before: `change` should check that the payload is the one that it means. If
/// `change` fails or changes nothing, the file is not written.
pub(crate) fn amend<T, E: From<FileError>>(
    path: &Path,
    kinds: &[Kind],
    change: impl FnOnce(&mut Envelope) -> Result<T, E>,
) -> Result<T, E> {
    let lock = Lock::acquire(path)?;
    let file = open_regular(path).map_err(FileError::at("read", path))?;
    let head = Head::read(kinds, file.bytes())
        .map_err(io::Error::other)
        .map_err(FileError::at("change", path))?;
    let mut envelope = head.envelope.clone();
    let result = change(&mut envelope)?;
    if envelope != head.envelope {
        // The old file is closed before the new one takes its name.
        lock.replace(move |out| {
            out.write_all(&Head::encode(&envelope))?;
            io::copy(&mut file.bytes().part(head.length..u64::MAX), out).map(drop)
        })?;
    }
    Ok(result)
}
