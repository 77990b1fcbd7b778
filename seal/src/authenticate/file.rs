//! Compares one file with its signed size and digest.

use std::io;

use refseal_bundle::{Listed, ListedKind, Opened};
use refseal_common::{Digest, FileError, Fixity, MemoryLock, is_damage};

use crate::entry::Content;
use crate::{Cause, Problem, SealedFile};

/// Opens a file from its start, as often as it is called.
pub type OpenFile<'a> = &'a dyn Fn() -> io::Result<Opened<'a>>;

/// A file that has its signed size and digest. Only [`check_file`] makes one.
pub struct AuthenticFile<'a> {
    sealed: &'a SealedFile,
    listed: &'a Listed,
    open: OpenFile<'a>,
    /// The bytes that were hashed, if they were kept.
    bytes: Option<&'a [u8]>,
}

impl AuthenticFile<'_> {
    /// What the seal says about it.
    pub fn sealed(&self) -> &SealedFile {
        self.sealed
    }

    /// Where it was found.
    pub fn listed(&self) -> &Listed {
        self.listed
    }

    /// Opens the bytes that were hashed, or the file again if they were not kept.
    pub fn open(&self) -> io::Result<Opened<'_>> {
        let opened = match self.bytes {
            Some(bytes) => Opened::in_memory(bytes),
            None => (self.open)()?,
        };
        Ok(match self.sealed.content {
            Content::File(fixity) => opened.with_known_fixity(fixity),
            Content::Link(_) => opened,
        })
    }
}

/// Compares what is `listed` with what is `sealed` at the same path. If there is a `buffer`, the
/// bytes are kept in it unless they are many.
pub fn check_file<'a>(
    sealed: &'a SealedFile,
    listed: &'a Listed,
    open: OpenFile<'a>,
    buffer: Option<&'a mut Vec<u8>>,
) -> Result<Result<AuthenticFile<'a>, Problem>, FileError> {
    let authentic = |bytes| Ok(Ok(AuthenticFile { sealed, listed, open, bytes }));
    let changed = |cause| Ok(Err(Problem::changed(listed.path.clone(), cause)));
    let replaced = |how| changed(Some(Cause::Replaced(how)));
    match (sealed.content, &listed.kind) {
        (Content::File(signed), ListedKind::File | ListedKind::Alias(_)) => {
            match measure(open, buffer) {
                Ok((found, bytes)) if found == signed => authentic(bytes),
                Ok(_) => changed(None),
                Err(error) if is_damage(&error) => changed(Some(Cause::Damaged(error.to_string()))),
                Err(error) => Err(FileError::at("read", &listed.path)(error)),
            }
        }
        (Content::Link(signed), ListedKind::Link(text, _)) if Digest::of(text) == signed => {
            authentic(None)
        }
        (Content::Link(_), ListedKind::Link(..)) => replaced("this symlink now leads elsewhere"),
        (Content::File(_), ListedKind::Link(..)) => {
            replaced("it is now a symlink that is not followed")
        }
        (Content::Link(_), ListedKind::File | ListedKind::Alias(_)) => {
            replaced("it was sealed as a symlink, and is now a file")
        }
        (_, ListedKind::Special(what)) => replaced(what),
    }
}

/// Reads a file to its end. Gives its size and digest, and its bytes if they went into `buffer`.
fn measure<'b>(
    open: OpenFile,
    buffer: Option<&'b mut Vec<u8>>,
) -> io::Result<(Fixity, Option<&'b [u8]>)> {
    let mut opened = open()?;
    match buffer {
        Some(buffer) if opened.size() <= MemoryLock::LARGE => {
            let bytes = opened.read_into(buffer)?;
            Ok((Fixity::of(bytes), Some(bytes)))
        }
        _ => Ok((Fixity::of_reader(opened)?, None)),
    }
}
