//! Hashes a stream while a parser reads it, and keeps the stream's failure apart from the parser's.

use std::io::{self, BufReader, Read};

use refseal_common::{Fixity, Hashing};

/// Whoever seals looks for private keys in files and members of up to this size.
pub const SMALL_BYTES: u64 = 64 << 10;

pub(crate) struct Hashed<R> {
    inner: Hashing<R>,
    size: u64,
    /// All that has been read, for as long as that is small.
    small: Vec<u8>,
    failure: Option<io::Error>,
}

impl<R: Read> Hashed<R> {
    pub(crate) fn new(inner: R) -> Self {
        Self { inner: Hashing::new(inner), size: 0, small: Vec::new(), failure: None }
    }

    /// Reads what is left, and gives the size and digest of it all, with the bytes if they are few. If the
    /// stream has ever failed, that is the result, and whatever the parser made of it is void.
    pub(crate) fn finish(mut self) -> io::Result<(Fixity, Vec<u8>)> {
        let drained = io::copy(&mut BufReader::with_capacity(1 << 16, &mut self), &mut io::sink());
        self.failure.map_or(drained, Err)?;
        Ok((self.inner.fixity(), self.small))
    }
}

impl<R: Read> Read for Hashed<R> {
    /// Fills all of `buffer`. How much a decoder yields before damage depends on the pieces that it
    /// is fed, and a seal must not depend on those of a disk or a network.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() && self.failure.is_none() {
            match self.inner.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.failure = Some(error),
            }
        }
        if filled == 0 && self.failure.is_some() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.size += filled as u64;
        match self.size {
            ..=SMALL_BYTES => self.small.extend_from_slice(&buffer[..filled]),
            _ => self.small.clear(),
        }
        Ok(filled)
    }
}
