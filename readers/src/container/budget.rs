//! What one file of a bundle may expand to and keep in memory, all its levels together.

use std::cell::{Cell, RefCell};
use std::io::{self, Read};

use refseal_common::{MemoryGuard, MemoryLock};

use super::limits::{BUFFERED_BYTES, expanded_from};
use crate::ReadError;
use crate::archive::{ReadAt, Span};
use crate::limits::{Exceeded, Limit};

/// About how many of a parser's steps take as long as reading one byte of a document.
const STEPS_PER_BYTE: u64 = 8;

pub(crate) struct Budget {
    /// What the whole file may expand to.
    whole: Limit,
    /// How much of the file has been read. Only that much has earned its expansion, so a large
    /// bomb is stopped as soon as a small one.
    earned: Cell<u64>,
    spent: Cell<u64>,
    buffered: Cell<u64>,
    /// Kept for as long as what is buffered is large.
    lock: RefCell<Option<MemoryGuard>>,
    pub memory: MemoryLock,
}

impl Budget {
    pub(crate) fn new(file_size: u64, allowance: u64, memory: MemoryLock) -> Self {
        let own = expanded_from(file_size);
        let (earned, spent, buffered, lock) = Default::default();
        Self {
            whole: Limit { most: own.most.min(allowance), ..own },
            earned,
            spent,
            buffered,
            lock,
            memory,
        }
    }

    /// Fails if `bytes` more could never be spent.
    pub(crate) fn foresee(&self, bytes: u64) -> Result<(), Exceeded> {
        self.whole.check(self.spent.get().saturating_add(bytes))
    }

    pub(crate) fn spend(&self, bytes: usize) -> Result<(), Exceeded> {
        let spent = self.spent.get() + bytes as u64;
        self.spent.set(spent);
        self.whole.check(spent).and(expanded_from(self.earned.get()).check(spent))
    }

    /// Spends what it takes to parse a URL that a header states.
    pub(crate) fn spend_on_url(&self, url: &str) -> Result<(), Exceeded> {
        self.spend_steps(refseal_core::host_steps(url))
    }

    /// Spends work that yields no bytes.
    pub(crate) fn spend_steps(&self, steps: u64) -> Result<(), Exceeded> {
        self.spend((steps / STEPS_PER_BYTE) as usize)
    }

    /// For the file's own bytes.
    pub(crate) fn earning<'a>(&'a self, reader: impl Read + 'a) -> impl Read + 'a {
        CountingReader(reader, |count| {
            self.earned.update(|earned| earned + count as u64);
            Ok(())
        })
    }

    /// For bytes that come out of the file.
    pub(crate) fn spending<'a>(&'a self, reader: impl Read + 'a) -> impl Read + 'a {
        CountingReader(reader, |count| self.spend(count))
    }

    /// Reads all of `reader` into memory. `size` is its size, if that is known.
    pub(crate) fn buffer(
        &self,
        mut reader: impl Read,
        size: Option<u64>,
        limit: Limit,
    ) -> Result<Buffered<'_>, ReadError> {
        limit.check(size.unwrap_or(0))?;
        let mut buffered = self.keep(Vec::new())?;
        // One byte more than there should be shows the end without a second allocation.
        let mut step = size.map_or(1 << 16, |size| size + 1);
        loop {
            buffered.count(step)?;
            buffered.bytes.reserve_exact(step as usize);
            let count = reader.by_ref().take(step).read_to_end(&mut buffered.bytes)?;
            limit.check(buffered.bytes.len())?;
            if (count as u64) < step {
                return Ok(buffered);
            }
            step = MemoryLock::LARGE.min(buffered.bytes.len() as u64);
        }
    }

    /// Counts `bytes` as buffered for as long as they are.
    pub(crate) fn keep(&self, bytes: Vec<u8>) -> Result<Buffered<'_>, Exceeded> {
        let size = bytes.len() as u64;
        let mut buffered = Buffered { bytes, budget: self, counted: 0 };
        buffered.count(size).map(|()| buffered)
    }
}

/// Bytes in memory.
pub(crate) struct Buffered<'a> {
    pub bytes: Vec<u8>,
    budget: &'a Budget,
    counted: u64,
}

impl Buffered<'_> {
    fn count(&mut self, more: u64) -> Result<(), Exceeded> {
        let Budget { buffered, lock, memory, .. } = self.budget;
        self.counted += more;
        buffered.update(|buffered| buffered + more);
        BUFFERED_BYTES.check(buffered.get())?;
        lock.replace(memory.for_size(buffered.get()));
        Ok(())
    }
}

impl AsRef<[u8]> for Buffered<'_> {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Buffered<'_> {
    fn drop(&mut self) {
        self.bytes = Vec::new();
        self.budget.buffered.update(|buffered| buffered - self.counted);
        if self.budget.buffered.get() <= MemoryLock::LARGE {
            self.budget.lock.take();
        }
    }
}

/// The file's own bytes, for random access.
pub(crate) struct Earning<'a>(pub Span<'a>, pub &'a Budget);

impl ReadAt for Earning<'_> {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.earning(self.0.part(offset..u64::MAX)).read(buffer)
    }
}

struct CountingReader<R, F>(R, F);

impl<R: Read, F: Fn(usize) -> Result<(), Exceeded>> Read for CountingReader<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1(count).map_err(ReadError::Limit)?;
        Ok(count)
    }
}
