//! A regular file on disk, read at any offset from any thread.

use std::fs::File;
use std::io::{self, Write};

use refseal_system::{self as system, Times};

use crate::{ReadAt, ReadError, Span};

/// A file, up to the size that it had when it was opened.
pub struct DiskFile {
    /// The open file.
    pub file: File,
    size: u64,
    times: Times,
    must_not_change: bool,
}

impl DiskFile {
    /// Takes an open file, which must be a regular one.
    pub fn new(file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(system::not_regular());
        }
        Ok(Self { file, size: metadata.len(), times: Times::of(&metadata), must_not_change: false })
    }

    /// Makes reading its last byte, or an early end, fail if it has been written to.
    pub fn unchanging(self) -> Self {
        Self { must_not_change: true, ..self }
    }

    /// All its bytes, from the start.
    pub fn bytes(&self) -> Span<'_> {
        Span::new(self)
    }

    /// A temporary file that has no name, and contains what `fill` writes.
    pub fn scratch(fill: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<Self> {
        let explain = |error: io::Error| match ReadError::from(error) {
            ReadError::Io(cause) => {
                let folder = std::env::temp_dir();
                let reason = format!("inflating it into {} failed: {cause}", folder.display());
                io::Error::from(ReadError::Io(io::Error::other(reason)))
            }
            fault => fault.into(),
        };
        let mut file = tempfile::tempfile().map_err(explain)?;
        fill(&mut file).map_err(explain)?;
        Self::new(file)
    }
}

impl ReadAt for DiskFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let count = system::read_at(&self.file, buffer, offset)?;
        let end = offset + count as u64;
        if self.must_not_change && (count == 0 || end >= self.size) {
            // Files that the kernel makes up state a size of zero, whatever they contain.
            let now = self.file.metadata()?;
            if (end, now.len(), Times::of(&now)) != (self.size, self.size, self.times) {
                return Err(io::Error::other("it changed while it was being read"));
            }
        }
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn a_file_that_grows_or_shrinks_while_it_is_read_is_an_error() {
        for length in [3, 20] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, "0123456789").unwrap();
            let disk = DiskFile::new(file.reopen().unwrap()).unwrap().unchanging();
            let mut opened = disk.bytes();
            opened.read_exact(&mut [0; 2]).unwrap();
            file.as_file().set_len(length).unwrap();
            let error = opened.read_to_end(&mut Vec::new()).unwrap_err();
            assert_eq!(error.to_string(), "it changed while it was being read");
        }
    }
}
