//! A file on disk that must not change while it is read.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt};

use refseal_readers::ReadError;
use refseal_readers::archive::ReadAt;

use super::archive::Shared;

/// With its last byte, or at an early end, it checks that it is still as it was when it was opened.
pub(super) struct DiskFile {
    file: File,
    size: u64,
    times: [i64; 4],
}

fn times(metadata: &Metadata) -> [i64; 4] {
    [metadata.mtime(), metadata.mtime_nsec(), metadata.ctime(), metadata.ctime_nsec()]
}

impl DiskFile {
    pub fn new(file: File, metadata: &Metadata) -> Self {
        Self { file, size: metadata.len(), times: times(metadata) }
    }

    /// A temporary file that has no name, and holds what `fill` writes.
    pub fn scratch(fill: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<Shared> {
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
        let metadata = file.metadata()?;
        Ok(Box::new(Self::new(file, &metadata)))
    }
}

impl ReadAt for DiskFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(buffer, offset)?;
        let end = offset + count as u64;
        if count == 0 || end >= self.size {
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
    use crate::bundle::Opened;

    #[test]
    fn a_file_that_grows_or_shrinks_while_it_is_read_is_an_error() {
        for length in [3, 20] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, "0123456789").unwrap();
            let disk = DiskFile::new(file.reopen().unwrap(), &file.as_file().metadata().unwrap());
            let mut opened = Opened::whole(disk);
            opened.read_exact(&mut [0; 2]).unwrap();
            file.as_file().set_len(length).unwrap();
            let error = opened.read_to_end(&mut Vec::new()).unwrap_err();
            assert_eq!(error.to_string(), "it changed while it was being read");
        }
    }
}
