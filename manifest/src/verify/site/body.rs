//! The body of a response, kept so that it can be read more than once.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;

use crate::bundle::Opened;
use crate::{Fixity, Hashing};

/// Larger bodies wait in a temporary file.
const IN_MEMORY: u64 = 4 << 20;

pub(super) struct Body {
    pub fixity: Fixity,
    /// All of it, or its first [`IN_MEMORY`] bytes.
    pub start: Vec<u8>,
    rest: Option<File>,
}

impl Body {
    pub fn empty() -> Self {
        Self { fixity: Fixity::of(&[]), start: Vec::new(), rest: None }
    }

    /// Reads `content` to its end, or to one byte past `most`.
    pub fn read(content: impl Read, most: u64) -> io::Result<Self> {
        let mut content = Hashing::new(content.take(most.saturating_add(1)));
        let (mut start, mut rest) = (Vec::new(), None);
        if (&mut content).take(IN_MEMORY).read_to_end(&mut start)? as u64 == IN_MEMORY {
            io::copy(&mut content, rest.insert(tempfile::tempfile()?))?;
        }
        Ok(Self { fixity: content.fixity(), start, rest })
    }

    /// What a browser gets from this body if it is in the content coding `coding`.
    pub fn decoded(&self, coding: &str, most: u64) -> io::Result<Self> {
        let mut sent = BufReader::new(self.open());
        let decoder =
            refseal_readers::decode_content(coding, &mut sent).map_err(io::Error::other)?;
        let body = Self::read(decoder, most)?;
        // Some clients show a second gzip member, and others do not.
        if body.fixity.size <= most && !sent.fill_buf()?.is_empty() {
            return Err(io::Error::other("more bytes follow its end"));
        }
        Ok(body)
    }

    pub fn open(&self) -> Opened<'_> {
        let rest = Rest { file: self.rest.as_ref(), offset: 0 };
        Opened::stream(self.fixity.size, self.start.as_slice().chain(rest))
    }

    pub fn bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open().read_to_end(&mut bytes).map(|_| bytes)
    }
}

/// Reads a file from a position of its own.
struct Rest<'a> {
    file: Option<&'a File>,
    offset: u64,
}

impl Read for Rest<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(file) = self.file else { return Ok(0) };
        file.read_at(buffer, self.offset).inspect(|count| self.offset += *count as u64)
    }
}
