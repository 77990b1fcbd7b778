//! Ed25519 keys, and the signed head that seals, excerpts and checkpoints start with.
//!
//! Nothing here decides whose signature counts: that is [`trust`](crate::trust).

use std::io::{self, Seek, SeekFrom};
use std::path::Path;

pub use refseal_signing::{
    Envelope, EnvelopeError, Head, KeyError, KeyFile, Kind, LockedKey, MAX_ENVELOPE_BYTES,
    PrivateKey, PublicKey, SignError, Signer, find_private_key, read_small_file,
};

use crate::disk::{self, FileError, Lock};

/// Changes the envelope of the file at `path`, and keeps its body.
///
/// The head is read under a [`Lock`], so of two changes at once neither is lost. It may differ from
/// one that was read before: `change` should check that the payload is the one that it means. If
/// `change` fails or changes nothing, the file is not written.
pub fn amend<T, E: From<FileError>>(
    path: &Path,
    kinds: &[Kind],
    change: impl FnOnce(&mut Envelope) -> Result<T, E>,
) -> Result<T, E> {
    let lock = Lock::acquire(path)?;
    let (mut file, _) = disk::open_regular(path).map_err(FileError::at("read", path))?;
    let head = Head::read(kinds, &file)
        .map_err(io::Error::other)
        .map_err(FileError::at("change", path))?;
    let mut envelope = head.envelope.clone();
    let result = change(&mut envelope)?;
    if envelope != head.envelope {
        lock.replace(|out| {
            out.write_all(&Head::encode(&envelope))?;
            file.seek(SeekFrom::Start(head.length))?;
            io::copy(&mut file, out).map(drop)
        })?;
    }
    Ok(result)
}
