//! Bytes that can be read from any offset.

use std::io::{self, Read};
use std::ops::Range;

use crate::ReadError;

/// Bytes at an offset: a file, memory, or a file that a browser was given.
pub trait ReadAt {
    /// How many bytes there are.
    fn size(&self) -> u64;

    /// Reads into `buffer` from `offset`, as [`Read::read`] does.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;
}

/// Bytes that all threads can read.
pub type SharedBytes = Box<dyn ReadAt + Send + Sync>;

impl ReadAt for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.as_slice().read_at(offset, buffer)
    }
}

impl ReadAt for &[u8] {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        usize::try_from(offset).ok().and_then(|at| self.get(at..)).unwrap_or_default().read(buffer)
    }
}

/// A stretch of a [`ReadAt`]. Like a slice, it gets shorter as it is read.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    source: &'a dyn ReadAt,
    start: u64,
    size: u64,
}

impl<'a> Span<'a> {
    /// All of `source`.
    pub fn new(source: &'a dyn ReadAt) -> Self {
        Self { source, start: 0, size: source.size() }
    }

    /// How many bytes it has.
    pub fn size(self) -> u64 {
        self.size
    }

    /// As much of `range` as lies inside.
    pub fn part(self, range: Range<u64>) -> Self {
        let (start, end) = (range.start.min(self.size), range.end.min(self.size));
        Self { start: self.start + start, size: end.saturating_sub(start), ..self }
    }

    /// The bytes of as much of `range` as lies inside.
    pub fn bytes_in(self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut part = self.part(range);
        let mut bytes = vec![0; part.size as usize];
        part.read_exact(&mut bytes).map(|()| bytes)
    }

    /// Whether `signature` is anywhere in it.
    pub fn contains(self, signature: &[u8; 4]) -> io::Result<bool> {
        for start in (0..self.size).step_by(READ_STEP as usize) {
            if memchr::memmem::find(&self.bytes_in(start..start + READ_STEP + 4)?, signature)
                .is_some()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// How much is read at once where all of a span is needed.
pub const READ_STEP: u64 = 1 << 16;

impl Read for Span<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.size.min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        // Whatever kind of error the source gives, it must not be taken for damage to the bytes.
        let count = self.source.read_at(self.start, &mut buffer[..wanted]);
        let count = count.map_err(|error| error.downcast().unwrap_or_else(ReadError::Io))?;
        *self = self.part(count as u64..self.size);
        Ok(count)
    }
}
