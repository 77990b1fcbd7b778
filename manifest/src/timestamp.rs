//! Adding RFC 3161 timestamps to a seal or a checkpoint. A [`Policy`] checks them.

use std::path::{Path, PathBuf};

pub use refseal_signing::{Stamp, TimestampError, TimestampRequest};

use crate::bundle::SEAL_NAME;
use crate::disk;
use crate::log::{self, Checkpoint, LogError};
use crate::seal::{Seal, SealError};
use crate::signing::{Envelope, Head, Kind, PublicKey};
use crate::trust::{Policy, TrustProblem};
use crate::{FileError, bag};

const KINDS: &[Kind] = &[Kind::Seal, Kind::Checkpoint];

/// A run starts again when another has changed the file first, so this many can run at once.
const ATTEMPTS: usize = 8;

/// Why a file was not timestamped. It is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AddError {
    /// It cannot be read or replaced.
    #[error(transparent)]
    File(#[from] FileError),
    /// It is a damaged seal, or neither a seal nor a checkpoint.
    #[error(transparent)]
    Seal(#[from] SealError),
    /// It is a damaged checkpoint.
    #[error(transparent)]
    Checkpoint(#[from] LogError),
    /// A timestamp that it has already is not valid.
    #[error("{0}")]
    BadTimestamp(Box<TrustProblem>),
    /// The authority gave no usable token, or the file cannot take it.
    #[error(transparent)]
    Timestamp(#[from] TimestampError),
}

/// The file that contains the signatures of a bundle's or an excerpt's folder. A file stands for itself.
pub fn signed_file(path: &Path) -> PathBuf {
    match Checkpoint::path_in(path) {
        _ if !path.is_dir() => path.to_owned(),
        Some(checkpoint) if !path.join(SEAL_NAME).exists() => checkpoint,
        _ => path.join(SEAL_NAME),
    }
}

/// Adds a timestamp to each signature of the seal or checkpoint at `path`.
///
/// `post` sends one query to the authority and returns its reply. The file is locked only after
/// all replies are in, and changed only if all of them are good.
pub fn add(
    path: &Path,
    mut post: impl FnMut(&[u8]) -> Result<Vec<u8>, TimestampError>,
) -> Result<Vec<Stamp>, AddError> {
    let mut envelope = read_undamaged(path)?;
    for _ in 0..ATTEMPTS {
        let requests = TimestampRequest::for_each_signature(&envelope)
            .map_err(FileError::at("timestamp", path))?;
        let ask = |request: &TimestampRequest| request.accept(&post(&request.encode())?);
        let stamps: Vec<_> = requests.iter().map(ask).collect::<Result<_, _>>()?;
        let add_stamps = |current: &mut Envelope| {
            if *current != envelope {
                return Ok(Some(current.clone()));
            }
            stamps.iter().try_for_each(|stamp| stamp.add_to(current))?;
            Ok(None)
        };
        let amend = || refseal_signing::amend::<_, AddError>(path, KINDS, add_stamps);
        let newer = bag::keeping_valid(path, amend)?;
        match newer {
            None => return Ok(stamps),
            Some(newer) if newer.payload() == envelope.payload() => envelope = newer,
            Some(_) => break,
        }
    }
    Err(TimestampError::Changed.into())
}

/// Makes `folder`, with each token of the seal or checkpoint at `path` as `N.tst`, and the bytes that
/// it dates as `N.data`. Gives the key that each token is for, and its file.
pub fn export(path: &Path, folder: &Path) -> Result<Vec<(PublicKey, PathBuf)>, AddError> {
    let envelope = read_undamaged(path)?;
    if !envelope.has_timestamps() {
        return Err(LogError::Refused(format!("{} has no timestamp", path.display())).into());
    }
    Ok(log::new_folder(folder, |partial| {
        let mut written = Vec::new();
        for (number, stamp) in (1..).zip(envelope.unchecked_timestamps()) {
            for (extension, bytes) in [("tst", stamp.token), ("data", &stamp.data)] {
                let file = partial.join(format!("{number}.{extension}"));
                std::fs::write(file, bytes).map_err(FileError::at("write", folder))?;
            }
            written.push((stamp.key, folder.join(format!("{number}.tst"))));
        }
        Ok(written)
    })?)
}

/// A new timestamp on a damaged file would make it look good, and prove nothing.
fn read_undamaged(path: &Path) -> Result<Envelope, AddError> {
    let file = disk::open_regular(path).map_err(FileError::at("read", path))?;
    let Head { envelope, .. } = Head::read(KINDS, file.bytes()).map_err(SealError::from)?;
    match envelope.kind() {
        Kind::Seal => drop(Seal::open(path)?),
        _ => drop(Checkpoint::read(path)?),
    }
    let mut problems = Policy::new(jiff::Timestamp::now()).judge(&envelope).problems.into_iter();
    match problems.find(|problem| matches!(problem, TrustProblem::BadSignature { .. })) {
        Some(problem) => Err(AddError::BadTimestamp(problem.into())),
        None => Ok(envelope),
    }
}
