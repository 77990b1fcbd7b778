//! The size and digest of content, taken as it streams.

use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::{Digest, READ_STEP};

/// The size and digest of some content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fixity {
    /// The number of bytes.
    pub size: u64,
    /// The digest of those bytes.
    pub sha256: Digest,
}

impl Fixity {
    /// The size and digest of `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self { size: bytes.len() as u64, sha256: Digest::of(bytes) }
    }

    /// The size and digest of all that `reader` gives.
    pub fn of_reader(reader: impl Read) -> io::Result<Self> {
        Hashing::new(reader).finish()
    }
}

/// A reader or writer that hashes what passes through it.
pub struct Hashing<R> {
    inner: R,
    hasher: Sha256,
    size: u64,
}

impl<R> Hashing<R> {
    /// Wraps `inner`.
    pub fn new(inner: R) -> Self {
        Self { inner, hasher: Sha256::new(), size: 0 }
    }

    /// The size and digest of what has passed so far.
    pub fn fixity(self) -> Fixity {
        Fixity { size: self.size, sha256: Digest(self.hasher.finalize().into()) }
    }

    fn take_in(&mut self, bytes: &[u8]) -> usize {
        self.hasher.update(bytes);
        self.size += bytes.len() as u64;
        bytes.len()
    }
}

impl<R: Read> Hashing<R> {
    /// Reads whatever is left, and gives the size and digest of the whole stream.
    pub fn finish(mut self) -> io::Result<Fixity> {
        io::copy(
            &mut io::BufReader::with_capacity(READ_STEP as usize, &mut self),
            &mut io::sink(),
        )?;
        Ok(self.fixity())
    }
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).map(|count| self.take_in(&buffer[..count]))
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner.write(bytes).map(|count| self.take_in(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
