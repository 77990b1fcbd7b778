//! What happens to a seal that a new one replaces.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::FileError;
use crate::disk;
use crate::signing::{Head, Kind, PublicKey};
use crate::{Error, Fixity};

/// Copies the seal at `path` into `folder`, unless `signer` alone could make it again. Another
/// person's signature and a timestamp cannot be had twice, and a seal that does not open may contain
/// either.
pub(super) fn keep(
    path: &Path,
    signer: &PublicKey,
    folder: &Path,
    is_sealed: impl Fn(&Path) -> bool,
) -> Result<Option<PathBuf>, Error> {
    let unreadable = FileError::at("read", path);
    let file = match disk::open_regular(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        opened => opened.map_err(&unreadable)?,
    };
    let is_own = Head::read(&[Kind::Seal], file.bytes()).is_ok_and(|Head { envelope, .. }| {
        envelope.keys().all(|key| key == *signer) && !envelope.has_timestamps()
    });
    if is_own || file.bytes().size() == 0 {
        return Ok(None);
    }
    let digest = Fixity::of_reader(file.bytes()).map_err(unreadable)?.sha256;
    let kept = folder.join(format!("{digest}.seal"));
    if is_sealed(&kept) {
        return Err(Error::InsideBundle(kept));
    }
    fs::create_dir_all(folder).map_err(FileError::at("keep the old seal in", folder))?;
    disk::replace(&kept, |out| io::copy(&mut file.bytes(), out).map(drop))?;
    Ok(Some(kept))
}
