//! What refseal does differently on Unix and on Windows. No other crate asks which system it is on.
//!
//! The modules `unix` and `windows` have the same items. This crate is a part of refseal, and makes
//! no promise to other users.
//!
//! ```
//! let folder = tempfile::tempdir()?;
//! let path = refseal_system::path_in(folder.path(), "notes.txt")?;
//! refseal_system::replace(&path, |file| file.write_all(b"whole or absent"))?;
//! assert_eq!(std::fs::read(path)?, b"whole or absent");
//! # Ok::<(), std::io::Error>(())
//! ```

#![warn(unreachable_pub)]

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;
#[cfg(any(windows, test))]
mod windows_text;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// The folder that contains `path`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `path`, with its last name as its folder lists it. Windows and macOS find a file under other
/// spellings too, which must not reach a seal. A symlink keeps its own name.
pub fn as_listed(path: &Path) -> PathBuf {
    let is_file = path.symlink_metadata().is_ok_and(|found| found.is_file());
    let real = is_file.then(|| path.canonicalize().ok()).flatten();
    real.and_then(|real| Some(path.with_file_name(real.file_name()?))).unwrap_or(path.to_owned())
}

/// Where to write the file with this `/`-separated `path` in `folder`. A name that this system would
/// take for another file, for a device or for a way out of `folder` is an error.
pub fn path_in(folder: &Path, path: &str) -> io::Result<PathBuf> {
    path.split('/').try_fold(folder.to_owned(), |folder, name| {
        let flaw = matches!(name, "" | "." | "..").then_some("it has an empty, `.` or `..` part");
        match flaw.or_else(|| name_flaw(name)) {
            Some(flaw) => Err(io::Error::new(io::ErrorKind::InvalidFilename, flaw)),
            None => Ok(folder.join(name)),
        }
    })
}

/// A file that is being written. It is removed unless it gets its name.
pub struct PartialFile {
    // In this order it is closed first, as Windows needs to remove it.
    file: File,
    path: TempPath,
}

impl PartialFile {
    /// A file in `folder`, whose name for now starts with `prefix`.
    pub fn new(folder: &Path, prefix: impl Into<OsString>) -> io::Result<Self> {
        Self::made_by(folder, prefix.into(), |path| File::create_new(path))
    }

    /// A file in `folder` that only its owner can read.
    pub fn private(folder: &Path) -> io::Result<Self> {
        Self::made_by(folder, ".partial-".into(), create_private)
    }

    /// A file in `folder` that only its owner can write, as far as its folder allows.
    pub fn public(folder: &Path) -> io::Result<Self> {
        Self::made_by(folder, ".partial-".into(), create_public)
    }

    fn filled(
        folder: &Path,
        prefix: OsString,
        fill: impl FnOnce(&File) -> io::Result<()>,
    ) -> io::Result<Self> {
        let partial = Self::new(folder, prefix)?;
        fill(&partial.file).map(|()| partial)
    }

    fn made_by(
        folder: &Path,
        prefix: OsString,
        create: impl FnMut(&Path) -> io::Result<File>,
    ) -> io::Result<Self> {
        let made = tempfile::Builder::new().prefix(&prefix).make_in(exact(folder)?, create)?;
        let (file, path) = made.into_parts();
        Ok(Self { file, path })
    }

    /// The open file.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Syncs it, and renames it over `path`.
    pub fn rename(self, path: &Path) -> io::Result<()> {
        let mut partial = self.close()?;
        rename(&partial, path).map(|()| partial.disable_cleanup(true))
    }

    /// Syncs it, and renames it to `path` unless something is there. On a file system with neither
    /// such a rename nor hard links, `path` is an empty file for a moment.
    pub fn rename_if_free(self, path: &Path) -> io::Result<()> {
        check_output(path)?;
        rename_new(self.close()?, path)
    }

    fn close(self) -> io::Result<TempPath> {
        sync(&self.file)?;
        Ok(self.path)
    }
}

/// Writes a file beside `path`, syncs it and renames it over `path`. Until then its name, if it has
/// one, is `.NAME.` and six characters.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    check_output(path)?;
    let old = path.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(not_regular());
    }
    let fill = |file: &File| {
        old.inspect(|old| copy_mode(old, file));
        let mut file = BufWriter::new(file);
        write(&mut file).and_then(|()| file.flush())
    };
    #[cfg(not(target_os = "linux"))]
    let filled_file = PartialFile::filled;
    let prefix = [".".as_ref(), path.file_name().unwrap_or_default(), ".".as_ref()];
    filled_file(folder_of(path), OsString::from_iter(prefix), fill)?.rename(path)?;
    sync_folder(folder_of(path))
}

/// The error for a folder, a device or a pipe where a file is needed.
pub fn not_regular() -> io::Error {
    io::Error::other("it is not a regular file")
}

fn list(folder: &Path) -> io::Result<Vec<fs::DirEntry>> {
    fs::read_dir(folder)?.collect()
}
