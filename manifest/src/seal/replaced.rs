//! What happens to a seal that a new one replaces.

use std::fs;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use crate::disk::{self, FileError};
use crate::signing::{Head, Kind, PublicKey};
use crate::{Error, Hashing};

/// Copies the seal at `path` into `folder`, unless `signer` alone could make it again. Another
/// person's signature and a timestamp cannot be had twice, and a seal that does not open may hold
/// either.
pub(super) fn keep(
    path: &Path,
    signer: &PublicKey,
    folder: &Path,
    is_sealed: impl Fn(&Path) -> bool,
) -> Result<Option<PathBuf>, Error> {
    let unreadable = FileError::at("read", path);
    let (mut file, metadata) = match disk::open_regular(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        opened => opened.map_err(&unreadable)?,
    };
    let is_own = Head::read(&[Kind::Seal], &file).is_ok_and(|Head { envelope, .. }| {
        envelope.keys().all(|key| key == *signer) && !envelope.has_timestamps()
    });
    if is_own || metadata.len() == 0 {
        return Ok(None);
    }
    let digest =
        file.rewind().and_then(|()| Hashing::new(&file).finish()).map_err(unreadable)?.sha256;
    let kept = folder.join(format!("{digest}.seal"));
    if is_sealed(&kept) {
        return Err(Error::InsideBundle(kept));
    }
    fs::create_dir_all(folder).map_err(FileError::at("keep the old seal in", folder))?;
    disk::replace(&kept, |out| file.rewind().and_then(|()| io::copy(&mut file, out)).map(drop))?;
    Ok(Some(kept))
}
