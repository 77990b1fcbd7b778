//! The headers of a ZIP. Their fields are those of PKWARE's APPNOTE, §4.3.

use std::io::{self, BufReader, Read};

use crate::archive::Span;
use refseal_common::ReadError;

pub(super) const LOCAL_HEADER: &[u8; 4] = b"PK\x03\x04";
pub(super) const DIRECTORY_HEADER: &[u8; 4] = b"PK\x01\x02";
pub(crate) const DESCRIPTOR: &[u8; 4] = b"PK\x07\x08";

/// Without its name and its extra fields.
pub(super) const LOCAL_HEADER_BYTES: u64 = 30;

pub(super) const ENCRYPTED: u64 = 1;
pub(super) const HAS_DESCRIPTOR: u64 = 1 << 3;
pub(super) const UTF8: u64 = 1 << 11;

/// In a field of four bytes, it says that the value is in a ZIP64 field.
pub(super) const IN_ZIP64: u64 = u32::MAX as u64;

/// The extra fields that real packers write, and that decide no name, type or content.
const HARMLESS: &[u64] = &[
    0x000a, 0x5455, 0x5855, // times
    0x4453, 0x7855, 0x7875, // owners
    0x0000, 0xa11e, 0xa220, 0xd935, // padding
    0x0017, 0x9901, // encryption
    0x6375, 0xcafe, // a comment, and the mark of a jar
];

/// A local header, or one of the central directory.
#[derive(Default)]
pub(super) struct ZipHeader {
    pub version_needed: u64,
    pub flags: u64,
    pub method: u64,
    pub crc: u64,
    pub stored_size: u64,
    pub size: u64,
    pub name: Vec<u8>,
    /// Info-ZIP's Unicode path.
    pub unicode_name: Option<Vec<u8>>,
    pub is_zip64: bool,
    /// The bytes that a local header takes.
    pub length: u64,
    /// Only the directory has these three.
    pub system: u64,
    pub attributes: u64,
    pub offset: u64,
    /// The first thing in it that usual packers do not write.
    oddity: Option<ReadError>,
}

impl ZipHeader {
    pub(super) fn read(input: &mut impl Read, signature: &[u8; 4]) -> Result<Self, ReadError> {
        if bytes(input, 4)? != signature {
            return Err(ReadError::damaged("a header is not where the archive states"));
        }
        // A field that only the directory has is of no width in a local header.
        let listed = |width| if signature == DIRECTORY_HEADER { width } else { 0 };
        let mut header = Self::default();
        [_, header.system, header.version_needed, _] =
            numbers(input, [listed(1), listed(1), 1, 1])?;
        [header.flags, header.method, _, header.crc] = numbers(input, [2, 2, 4, 4])?;
        [header.stored_size, header.size] = numbers(input, [4, 4])?;
        let [name, extra, comment, disk, _] =
            numbers(input, [2, 2, listed(2), listed(2), listed(2)])?;
        [header.attributes, header.offset] = numbers(input, [listed(4); 2])?;
        header.length = LOCAL_HEADER_BYTES + name + extra;
        header.name = bytes(input, name)?;
        if disk != 0 {
            header.note(ReadError::unusual("a member on another disk"));
        }
        if listed(1) == 0 && (header.size == IN_ZIP64) != (header.stored_size == IN_ZIP64) {
            header.note(ReadError::unusual("a local header with only one size in ZIP64 form"));
        }
        header.take_in(&bytes(input, extra)?)?;
        Ok(bytes(input, comment).map(|_| header)?)
    }

    /// Refuses a header that usual packers do not write.
    pub(super) fn usual(mut self) -> Result<Self, ReadError> {
        self.oddity.take().map_or(Ok(self), Err)
    }

    /// The local header of a member in the directory.
    pub(super) fn local_header(&self, archive: Span) -> Result<Self, ReadError> {
        let mut input = BufReader::with_capacity(256, archive.part(self.offset..u64::MAX));
        Self::read(&mut input, LOCAL_HEADER)
    }

    /// A member's two headers must agree, but for times and owners.
    pub(super) fn check_agrees(&self, local: &Self) -> Result<(), ReadError> {
        let is_put_off = |stated| self.flags & HAS_DESCRIPTOR != 0 && stated == 0;
        let mut sums = local.sums().into_iter().zip(self.sums());
        let agrees = sums.all(|(stated, listed)| stated == listed || is_put_off(stated))
            && (local.flags ^ self.flags) & (ENCRYPTED | HAS_DESCRIPTOR) == 0
            && (local.method, &local.name) == (self.method, &self.name)
            && local.unicode_name == self.unicode_name;
        if agrees { Ok(()) } else { Err(disagreement()) }
    }

    /// What a data descriptor states.
    pub(super) fn sums(&self) -> [u64; 3] {
        [self.crc, self.stored_size, self.size]
    }

    fn note(&mut self, oddity: ReadError) {
        self.oddity.get_or_insert(oddity);
    }

    fn take_in(&mut self, mut extra: &[u8]) -> Result<(), ReadError> {
        const DAMAGED: &str = "it has a damaged extra field";
        let damaged = |_| ReadError::damaged(DAMAGED);
        while extra.len() >= 4 {
            let [id, length] = numbers(&mut extra, [2, 2]).map_err(damaged)?;
            let mut data = &bytes(&mut extra, length).map_err(damaged)?[..];
            match id {
                0x0001 if !self.is_zip64 => {
                    self.is_zip64 = true;
                    let fields = [&mut self.size, &mut self.stored_size, &mut self.offset];
                    for field in fields.into_iter().filter(|field| **field == IN_ZIP64) {
                        [*field] = numbers(&mut data, [8]).map_err(damaged)?;
                    }
                }
                0x7075 if self.unicode_name.is_none() => {
                    let [version, crc] = numbers(&mut data, [1, 4]).map_err(damaged)?;
                    let is_of_name = crc == u64::from(crc32fast::hash(&self.name));
                    if version != 1 || !is_of_name {
                        self.note(ReadError::unusual("the Unicode path of another name"));
                    }
                    // An empty one says that the name itself is UTF-8.
                    let name = if data.is_empty() { &self.name } else { data };
                    self.unicode_name = is_of_name.then(|| name.to_vec());
                }
                0x0001 | 0x7075 => {
                    return Err(ReadError::unusual("two names or sizes for one member"));
                }
                _ if HARMLESS.contains(&id) => {}
                _ if self.oddity.is_some() => {}
                _ => self.note(ReadError::unusual(format!("the extra field {id:#06x}"))),
            }
        }
        // Android's zipalign pads with any number of zeros.
        if extra.iter().any(|&byte| byte != 0) {
            self.note(ReadError::damaged(DAMAGED));
        }
        Ok(())
    }
}

pub(super) fn disagreement() -> ReadError {
    ReadError::damaged("its local header and the central directory disagree")
}

/// Reads little-endian numbers of these widths.
pub(super) fn numbers<const N: usize>(
    input: &mut impl Read,
    widths: [usize; N],
) -> io::Result<[u64; N]> {
    let mut numbers = [[0; 8]; N];
    for (number, width) in numbers.iter_mut().zip(widths) {
        input.read_exact(&mut number[..width])?;
    }
    Ok(numbers.map(u64::from_le_bytes))
}

fn bytes(input: &mut impl Read, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; count as usize];
    input.read_exact(&mut bytes).map(|()| bytes)
}
