//! The headers and end records of a ZIP. Their fields are those of PKWARE's APPNOTE, §4.3.

use std::io::{self, Read};
use std::ops::Range;

use crate::archive::Span;
use refseal_common::ReadError;

pub(super) const LOCAL_HEADER: &[u8; 4] = b"PK\x03\x04";
pub(super) const DIRECTORY_HEADER: &[u8; 4] = b"PK\x01\x02";
pub(crate) const DESCRIPTOR: &[u8; 4] = b"PK\x07\x08";
pub(super) const END: &[u8; 4] = b"PK\x05\x06";
pub(super) const ZIP64_END: &[u8; 4] = b"PK\x06\x06";
const ZIP64_LOCATOR: &[u8; 4] = b"PK\x06\x07";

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
pub(super) struct Header {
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
}

impl Header {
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
        header.length = 30 + name + extra;
        header.name = bytes(input, name)?;
        if disk != 0 {
            return Err(ReadError::unusual("a member on another disk"));
        }
        if listed(1) == 0 && (header.size == IN_ZIP64) != (header.stored_size == IN_ZIP64) {
            return Err(ReadError::unusual("a local header with only one size in ZIP64 form"));
        }
        header.take_in(&bytes(input, extra)?)?;
        Ok(bytes(input, comment).map(|_| header)?)
    }

    fn take_in(&mut self, mut extra: &[u8]) -> Result<(), ReadError> {
        let damaged = |_| ReadError::damaged("it has a damaged extra field");
        // Android's zipalign pads with any number of zeros.
        while extra.len() >= 4 || extra.iter().any(|&byte| byte != 0) {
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
                    let of_name = [1, crc32fast::hash(&self.name).into()];
                    if numbers(&mut data, [1, 4]).map_err(damaged)? != of_name {
                        return Err(ReadError::unusual("the Unicode path of another name"));
                    }
                    // An empty one says that the name itself is UTF-8.
                    self.unicode_name =
                        Some(if data.is_empty() { &self.name } else { data }.to_vec());
                }
                0x0001 | 0x7075 => {
                    return Err(ReadError::unusual("two names or sizes for one member"));
                }
                _ if HARMLESS.contains(&id) => {}
                _ => return Err(ReadError::unusual(format!("the extra field {id:#06x}"))),
            }
        }
        Ok(())
    }
}

/// Where the central directory lies, and how many headers it has. The end records must follow it
/// at once and agree, since programs go by different ones, and by different fields of them.
pub(super) fn find_directory(archive: Span) -> Result<(Range<u64>, u64), ReadError> {
    // bsdtar looks no further for the end record, and without it unpacks the ZIP as a stream.
    let tail_at = archive.size().saturating_sub(16_000);
    let tail = archive.bytes_in(tail_at..u64::MAX)?;
    let found = memchr::memmem::rfind(&tail, END);
    let found =
        found.ok_or_else(|| ReadError::damaged("it is not a ZIP archive, or is cut short"))?;
    let (mut end, mut rest) = (tail_at + found as u64, &tail[found + 4..]);
    let mut fields = numbers(&mut rest, [2, 2, 2, 2, 4, 4])?;
    let [comment] = numbers(&mut rest, [2])?;
    if bytes(&mut rest, comment).map(|_| rest.iter().any(|&byte| byte != 0))? {
        return Err(ReadError::unusual("bytes after its end record"));
    }
    let mut agrees = true;
    if end >= 76 && archive.bytes_in(end - 20..end - 16)? == ZIP64_LOCATOR {
        end -= 76;
        let mut record = &archive.bytes_in(end..end + 76)?[..];
        let [signature, length, _] = numbers(&mut record, [4, 8, 4])?;
        let wide = numbers(&mut record, [4, 4, 8, 8, 8, 8])?;
        let [_, disk, record_at, disks] = numbers(&mut record, [4, 4, 8, 4])?;
        let full = [0xffff, 0xffff, 0xffff, 0xffff, IN_ZIP64, IN_ZIP64];
        agrees = [signature, length] == [u64::from(u32::from_le_bytes(*ZIP64_END)), 44]
            && (disk, record_at, disks) == (0, end, 1)
            && (0..6).all(|index| [wide[index], full[index]].contains(&fields[index]));
        fields = wide;
    }
    match fields {
        [0, 0, here, count, size, start] if agrees && here == count => {
            match start.checked_add(size) == Some(end) {
                true => Ok((start..end, count)),
                false => Err(ReadError::unusual("bytes before its first member or its end record")),
            }
        }
        _ => Err(ReadError::unusual("end records that disagree, or that name other disks")),
    }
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
