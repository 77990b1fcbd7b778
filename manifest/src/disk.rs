//! Opening files without hanging, and replacing them without a moment of being half written.

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// An I/O error, with what was being done and to which path.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct FileError {
    /// A verb, such as `read` or `write`.
    pub action: &'static str,
    /// The file or folder.
    pub path: PathBuf,
    /// What the system said.
    pub cause: io::Error,
}

impl FileError {
    /// For `map_err`: `fs::read(path).map_err(FileError::at("read", path))`.
    pub fn at(
        action: &'static str,
        path: &(impl AsRef<Path> + ?Sized),
    ) -> impl Fn(io::Error) -> Self {
        move |cause| Self { action, path: path.as_ref().to_owned(), cause }
    }
}

/// Opens a regular file to read. A FIFO, device or folder is an error, never a wait.
pub fn open_regular(path: &Path) -> io::Result<(File, Metadata)> {
    let nonblocking = rustix::fs::OFlags::NONBLOCK.bits() as i32;
    regular(OpenOptions::new().read(true).custom_flags(nonblocking).open(path)?)
}

/// `file` and its metadata, if it is a regular file.
pub(crate) fn regular(file: File) -> io::Result<(File, Metadata)> {
    let metadata = file.metadata()?;
    if metadata.is_file() {
        Ok((file, metadata))
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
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
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        // The folder is locked because a rename would part a lock on the file from its name.
        let folder = File::open(folder_of(&path)).and_then(|folder| folder.lock().map(|()| folder));
        Ok(Self { _folder: folder.map_err(FileError::at("write", &path))?, path })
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
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    let attempt = || {
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut file = BufWriter::new(AtomicWriteFile::open(path)?);
        write(&mut file)?;
        file.into_inner().map_err(io::IntoInnerError::into_error)?.commit()
    };
    attempt().map_err(FileError::at("write", path))
}
