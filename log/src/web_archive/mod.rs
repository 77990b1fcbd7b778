//! Records made of what a browser or a crawler recorded, in a WARC, WACZ or HAR file.

mod har;
mod har_body;
mod import;
mod recorded;
mod visits;
mod warc;
mod zipped;

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

pub use import::ArchiveImport;
use recorded::Recorded;
use refseal_readers::ReadError;

use crate::Fixity;
use crate::limits::ARCHIVE_BYTES;

/// The responses in a web archive.
pub struct WebArchive {
    file: Fixity,
    responses: Vec<Recorded>,
    /// Whether it is a HAR file, which only a browser writes.
    is_har: bool,
    is_signed: bool,
}

impl WebArchive {
    /// Whether `file` looks like a web archive, and not like a table.
    pub fn is_one(mut file: impl Read + Seek) -> io::Result<bool> {
        let (mut start, mut end) = (Vec::new(), Vec::new());
        file.by_ref().take(1 << 10).read_to_end(&mut start)?;
        // A ZIP lists its names at its end.
        let size = file.seek(SeekFrom::End(0))?;
        file.seek(SeekFrom::Start(size.saturating_sub(4 << 20)))?;
        file.read_to_end(&mut end)?;
        Ok(har::is_one(&start) || warc::is_one(&start) || zipped::is_one(&start, &end))
    }

    /// Reads a WARC, WACZ or HAR file, or a ZIP of a HAR file and its bodies. A HAR file may also
    /// have its bodies in files of the folder `beside` it.
    pub fn read(file: impl Read, beside: Option<&Path>) -> Result<Self, ReadError> {
        let mut bytes = Vec::new();
        ARCHIVE_BYTES.check(file.take(ARCHIVE_BYTES.most + 1).read_to_end(&mut bytes)?)?;
        let file = Fixity::of(&bytes);
        let mut archive =
            Self { file, responses: Vec::new(), is_har: har::is_one(&bytes), is_signed: false };
        if archive.is_har {
            archive.responses = har::read(&bytes, &|name| read_attached(&beside?.join(name)))?;
        } else if warc::is_one(&bytes) {
            archive.responses = warc::read([Ok(bytes)])?;
        } else {
            zipped::read(bytes, &mut archive)?;
        }
        archive.responses.iter_mut().for_each(Recorded::refuse_unusable_body);
        Ok(archive)
    }

    /// Whether it is a WACZ with a signature. That signature is not checked.
    pub fn has_unchecked_signature(&self) -> bool {
        self.is_signed
    }
}

fn read_attached(path: &Path) -> Option<Vec<u8>> {
    let (file, mut bytes) = (refseal_system::open(path).ok()?, Vec::new());
    file.take(ARCHIVE_BYTES.most).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
