//! One file of a bundle, open for reading.

use std::io::{self, Read};

use refseal_common::{Fixity, ReadAt, Span};

/// Yields exactly as many bytes as it was said to have, or fails.
pub struct Opened<'a> {
    size: u64,
    left: u64,
    data: Data<'a>,
    known_fixity: Option<Fixity>,
    watcher: Option<Watcher<'a>>,
}

type Watcher<'a> = Box<dyn FnMut(&[u8]) + 'a>;

enum Data<'a> {
    Memory(&'a [u8]),
    Whole(Box<dyn ReadAt + 'a>),
    /// With the same bytes for random access, where they are stored as they are.
    Stream(Box<dyn Read + 'a>, Option<Span<'a>>),
}

impl<'a> Opened<'a> {
    fn new(size: u64, data: Data<'a>) -> Self {
        Self { size, left: size, data, known_fixity: None, watcher: None }
    }

    /// All of `bytes`.
    pub fn whole(bytes: impl ReadAt + 'a) -> Self {
        Self::new(bytes.size(), Data::Whole(Box::new(bytes)))
    }

    /// Bytes that are in memory, and so need not be copied there.
    pub fn in_memory(bytes: &'a [u8]) -> Self {
        Self::new(bytes.len() as u64, Data::Memory(bytes))
    }

    /// A file that can be read only from its start.
    pub fn stream(size: u64, reader: impl Read + 'a) -> Self {
        Self::member(size, reader, None)
    }

    pub(super) fn member(size: u64, reader: impl Read + 'a, span: Option<Span<'a>>) -> Self {
        Self::new(size, Data::Stream(Box::new(reader), span))
    }

    /// Says that it has just been hashed, with this result.
    pub fn with_known_fixity(self, fixity: Fixity) -> Self {
        Self { known_fixity: Some(fixity), ..self }
    }

    /// Its size and digest, if they are known without reading it.
    pub fn known_fixity(&self) -> Option<Fixity> {
        self.known_fixity
    }

    /// Shows `watcher` its bytes as they are read.
    pub fn watched_by(self, watcher: impl FnMut(&[u8]) + 'a) -> Self {
        Self { watcher: Some(Box::new(watcher)), ..self }
    }

    /// Its bytes for random access, if it has that. Only reading it to its end afterwards shows
    /// that they were whole and did not change.
    pub fn span(&self) -> Option<Span<'_>> {
        match &self.data {
            Data::Memory(bytes) => Some(Span::new(bytes)),
            Data::Whole(bytes) => Some(Span::new(&**bytes)),
            Data::Stream(_, span) => *span,
        }
    }

    /// How many bytes it has.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Its size and digest. None of it may have been read yet.
    pub fn fixity(self) -> io::Result<Fixity> {
        self.known_fixity.map_or_else(|| Fixity::of_reader(self), Ok)
    }

    /// All its bytes, which are read into `buffer` unless they are in memory.
    pub fn read_all<'b>(&mut self, buffer: &'b mut Vec<u8>) -> io::Result<&'b [u8]>
    where
        'a: 'b,
    {
        match self.data {
            Data::Memory(bytes) if self.watcher.is_none() => Ok(bytes),
            _ => self.read_into(buffer),
        }
    }

    /// Reads the whole file into the front of `buffer`, which only ever grows.
    pub fn read_into<'b>(&mut self, buffer: &'b mut Vec<u8>) -> io::Result<&'b [u8]> {
        let size = usize::try_from(self.size).map_err(io::Error::other)?;
        if buffer.len() < size {
            *buffer = vec![0; size];
        }
        if size == 0 {
            self.check_end()?;
        }
        self.read_exact(&mut buffer[..size])?;
        Ok(&buffer[..size])
    }

    fn check_end(&mut self) -> io::Result<()> {
        let more = match &mut self.data {
            Data::Memory(_) => 0,
            Data::Whole(_) if self.size > 0 => 0,
            Data::Whole(bytes) => bytes.read_at(0, &mut [0])?,
            Data::Stream(reader, _) => reader.read(&mut [0])?,
        };
        if more == 0 { Ok(()) } else { Err(wrong_size()) }
    }
}

fn wrong_size() -> io::Error {
    io::Error::other("it does not have the size that is stated for it")
}

impl Read for Opened<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.left.min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return if self.size == 0 { self.check_end().map(|()| 0) } else { Ok(0) };
        }
        let count = match &mut self.data {
            Data::Memory(bytes) => bytes.read_at(self.size - self.left, &mut buffer[..wanted])?,
            Data::Whole(bytes) => bytes.read_at(self.size - self.left, &mut buffer[..wanted])?,
            Data::Stream(reader, _) => reader.read(&mut buffer[..wanted])?,
        };
        self.watcher.iter_mut().for_each(|watcher| watcher(&buffer[..count]));
        self.left -= count as u64;
        match (count, self.left) {
            (0, _) => Err(wrong_size()),
            (_, 0) => self.check_end().map(|()| count),
            _ => Ok(count),
        }
    }
}
