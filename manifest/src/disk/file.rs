//! A regular file on disk, read at any offset from any thread.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt};

use refseal_readers::ReadError;
use refseal_readers::archive::{ReadAt, Span};

/// A file, up to the size that it had when it was opened.
pub(crate) struct DiskFile {
    pub file: File,
    size: u64,
    times: [i64; 4],
    must_not_change: bool,
}

fn times(metadata: &Metadata) -> [i64; 4] {
    [metadata.mtime(), metadata.mtime_nsec(), metadata.ctime(), metadata.ctime_nsec()]
}

impl DiskFile {
    pub(crate) fn new(file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(Self { file, size: metadata.len(), times: times(&metadata), must_not_change: false })
    }

    /// Makes reading its last byte, or an early end, fail if it has been written to.
    pub(crate) fn unchanging(self) -> Self {
        Self { must_not_change: true, ..self }
    }

    /// All its bytes, from the start.
    pub(crate) fn bytes(&self) -> Span<'_> {
        Span::new(self)
    }

    /// A temporary file that has no name, and holds what `fill` writes.
    pub(crate) fn scratch(fill: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<Self> {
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
        let count = self.file.read_at(buffer, offset)?;
        let end = offset + count as u64;
        if self.must_not_change && (count == 0 || end >= self.size) {
            // Files that the kernel makes up state a size of zero, whatever they hold.
            let now = self.file.metadata()?;
            if (end, now.len(), times(&now)) != (self.size, self.size, self.times) {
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
