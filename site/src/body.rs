//! The body of a response, kept so that it can be read more than once.

use std::io::{self, BufRead, BufReader, Read};

use refseal_common::disk::DiskFile;
use refseal_common::{Fixity, Hashing};
use refseal_manifest::bundle::Opened;

/// Larger bodies wait in a temporary file.
const IN_MEMORY: u64 = 4 << 20;

pub(crate) struct Body {
    pub fixity: Fixity,
    /// All of it, or its first [`IN_MEMORY`] bytes.
    pub start: Vec<u8>,
    rest: Option<DiskFile>,
}

impl Body {
    pub(crate) fn empty() -> Self {
        Self { fixity: Fixity::of(&[]), start: Vec::new(), rest: None }
    }

    /// Reads `content` to its end, or to one byte past `most`.
    pub(crate) fn read(content: impl Read, most: u64) -> io::Result<Self> {
        let mut content = Hashing::new(content.take(most.saturating_add(1)));
        let (mut start, mut rest) = (Vec::new(), None);
        if (&mut content).take(IN_MEMORY).read_to_end(&mut start)? as u64 == IN_MEMORY {
            let mut file = tempfile::tempfile()?;
            io::copy(&mut content, &mut file)?;
            rest = Some(DiskFile::new(file)?);
        }
        Ok(Self { fixity: content.fixity(), start, rest })
    }

    /// What a browser gets from this body if it is in the content coding `coding`.
    pub(crate) fn decoded(&self, coding: &str, most: u64) -> io::Result<Self> {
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

    /// Whether [`start`](Self::start) is all of it.
    pub(crate) fn is_in_memory(&self) -> bool {
        self.rest.is_none()
    }

    pub(crate) fn open(&self) -> Opened<'_> {
        let (size, start) = (self.fixity.size, self.start.as_slice());
        match &self.rest {
            Some(rest) => Opened::stream(size, start.chain(rest.bytes())),
            None => Opened::stream(size, start),
        }
    }

    pub(crate) fn bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open().read_to_end(&mut bytes).map(|_| bytes)
    }
}
