//! Writing files so that a power cut does not lose them.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use refseal_common::disk;
use refseal_system::{self as system, PartialFile};

use crate::{FileError, Fixity, Hashing, LogError};

/// How the name of a file starts while it is being written.
pub(super) const PARTIAL: &str = ".partial-";

/// Copies all of `source` into `folder`, under the name of its digest, unless that `is_barred`.
pub(super) fn keep(
    folder: &Path,
    source: impl Read,
    is_barred: impl Fn(Fixity) -> bool,
) -> Result<Fixity, LogError> {
    let unwritable = FileError::at("write to", folder);
    fs::create_dir_all(folder).map_err(&unwritable)?;
    let partial = PartialFile::new(folder, PARTIAL).map_err(&unwritable)?;
    let mut source = BufReader::with_capacity(1 << 16, source);
    let mut copy = Hashing::new(partial.file());
    // `io::copy` would not say which side failed.
    while let bytes @ [_, ..] = source.fill_buf().map_err(LogError::Content)? {
        let count = bytes.len();
        copy.write_all(bytes).map_err(&unwritable)?;
        source.consume(count);
    }
    let fixity = copy.fixity();
    if is_barred(fixity) {
        return Ok(fixity);
    }
    partial.rename(&folder.join(fixity.sha256.to_string())).map_err(unwritable)?;
    sync_folder(folder)?;
    Ok(fixity)
}

/// Makes the folder `output`, which must be missing or empty. `fill` works on a folder beside it, so
/// that a failure leaves nothing.
pub fn new_folder<T>(
    output: &Path,
    fill: impl FnOnce(&Path) -> Result<T, LogError>,
) -> Result<T, LogError> {
    if fs::read_dir(output).map_or(output.exists(), |mut names| names.next().is_some()) {
        return Err(in_the_way(output, "a new or empty folder is needed"));
    }
    let unwritable = FileError::at("write", output);
    fs::create_dir_all(disk::folder_of(output)).map_err(&unwritable)?;
    let partial = tempfile::tempdir_in(disk::folder_of(output)).map_err(&unwritable)?;
    let result = fill(partial.path())?;
    system::rename(partial.path(), output).map_err(&unwritable)?;
    sync_folder(output)?;
    Ok(result)
}

pub(crate) fn in_the_way(path: &Path, reason: &str) -> LogError {
    LogError::Refused(format!("{} is in the way: {reason}", path.display()))
}

/// Makes `folder`, and any that it lies in.
pub(super) fn create_folder(folder: &Path) -> Result<(), FileError> {
    if folder.is_dir() {
        return Ok(());
    }
    let parent = disk::folder_of(folder);
    if parent != folder {
        create_folder(parent)?;
    }
    fs::create_dir_all(folder).map_err(FileError::at("create", folder))?;
    sync_folder(folder)
}

/// Syncs the names in `folder`, and its own name.
pub(super) fn sync_folder(folder: &Path) -> Result<(), FileError> {
    let synced =
        system::sync_folder(folder).and_then(|()| match system::sync_folder(&folder.join("..")) {
            // A folder that may be entered but not listed cannot be opened to sync it.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
            parent => parent,
        });
    synced.map_err(FileError::at("sync", folder))
}
