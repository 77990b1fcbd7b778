//! The content of a member, which fails rather than differ from what the archive states of it.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use deflate64::Deflate64Decoder;
use flate2::bufread::DeflateDecoder;

use super::tar::Sparse;
use super::zip::DESCRIPTOR;
use super::{Span, limits};
use refseal_common::READ_STEP;
use refseal_common::ReadError;

/// Where a file's content is, and how it is stored there.
#[derive(Clone)]
pub struct Data {
    /// The size of the content.
    pub size: u64,
    pub(super) stored: Range<u64>,
    pub(super) packing: Packing,
    pub(super) crc: Option<u32>,
    /// Whether the compressed data must use all that is stored. A program that unpacks a ZIP as a
    /// stream looks for the next member right after it.
    pub(super) is_exact: bool,
    /// Whether such a program has to search for its end, since only a descriptor marks it.
    pub(super) is_open_ended: bool,
}

#[derive(Clone)]
pub(super) enum Packing {
    Plain,
    Deflated,
    Deflated64,
    Sparse(Sparse),
}

impl Data {
    pub(super) fn new(stored: Range<u64>, size: u64, packing: Packing) -> Self {
        Self { size, stored, packing, crc: None, is_exact: false, is_open_ended: false }
    }

    /// The content. Its last bytes come only once all of it has been checked.
    pub fn open<'a>(&'a self, archive: Span<'a>) -> impl Read + 'a {
        let stored = archive.part(self.stored.clone());
        let input = || BufReader::with_capacity(stored.size().clamp(1, READ_STEP) as usize, stored);
        let decoder = match &self.packing {
            Packing::Plain => Decoder::Other(Box::new(stored)),
            Packing::Deflated => Decoder::Deflate(DeflateDecoder::new(input())),
            Packing::Deflated64 => Decoder::Deflate64(Deflate64Decoder::with_buffer(input())),
            Packing::Sparse(map) => Decoder::Other(Box::new(map.expand(stored, self.size))),
        };
        Checked { decoder, data: self, left: self.size, crc: crc32fast::Hasher::new() }
    }

    /// The content for random access, unchecked, if it is stored as it is.
    pub fn span<'a>(&self, archive: Span<'a>) -> Option<Span<'a>> {
        matches!(self.packing, Packing::Plain).then(|| archive.part(self.stored.clone()))
    }

    /// Whether another member could hide in it, which only reading it shows.
    pub fn needs_reading(&self) -> bool {
        self.is_exact
    }

    /// Checks a member whose content nobody else will read, and which may thus be anything.
    pub fn check_unread(&self, archive: Span) -> Result<(), ReadError> {
        // bsdtar skips a member that it cannot write by searching for these four bytes alone.
        if self.is_open_ended && archive.part(self.stored.clone()).contains(DESCRIPTOR)? {
            return Err(ReadError::unusual("a data descriptor inside its data"));
        }
        Ok(io::copy(&mut self.open(archive), &mut io::sink()).map(drop)?)
    }

    /// The content, as the text of a symlink.
    pub(super) fn link_text(&self, archive: Span) -> Result<Box<[u8]>, ReadError> {
        limits::PATH_BYTES.check(self.size)?;
        let mut text = Vec::new();
        self.open(archive).read_to_end(&mut text)?;
        Ok(text.into())
    }
}

enum Decoder<'a> {
    Deflate(DeflateDecoder<BufReader<Span<'a>>>),
    Deflate64(Deflate64Decoder<BufReader<Span<'a>>>),
    Other(Box<dyn Read + 'a>),
}

struct Checked<'a> {
    decoder: Decoder<'a>,
    data: &'a Data,
    left: u64,
    crc: crc32fast::Hasher,
}

impl Checked<'_> {
    fn decode(&mut self, buffer: &mut [u8]) -> Result<usize, ReadError> {
        Ok(match &mut self.decoder {
            Decoder::Deflate(decoder) => decoder.read(buffer),
            Decoder::Deflate64(decoder) => decoder.read(buffer),
            Decoder::Other(decoder) => decoder.read(buffer),
        }?)
    }

    fn has_unused_input(&mut self) -> io::Result<bool> {
        Ok(match &mut self.decoder {
            Decoder::Deflate(decoder) => !decoder.get_mut().fill_buf()?.is_empty(),
            Decoder::Deflate64(decoder) => !decoder.get_mut().fill_buf()?.is_empty(),
            Decoder::Other(_) => false,
        })
    }
}

impl Read for Checked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.left.min(buffer.len() as u64) as usize;
        let count = if wanted == 0 { 0 } else { self.decode(&mut buffer[..wanted])? };
        self.left -= count as u64;
        if self.data.crc.is_some() {
            self.crc.update(&buffer[..count]);
        }
        let fault = if (count == 0 && wanted > 0) || (self.left == 0 && self.decode(&mut [0])? > 0)
        {
            ReadError::damaged("it does not have the size that the archive states")
        } else if self.left > 0 {
            return Ok(count);
        } else if self.data.crc.is_some_and(|crc| crc != self.crc.clone().finalize()) {
            ReadError::damaged("it does not have the checksum that the archive states")
        } else if self.data.is_exact && self.has_unused_input()? {
            ReadError::unusual("bytes after the end of its compressed data")
        } else {
            return Ok(count);
        };
        Err(fault.into())
    }
}
