//! A ZIP as a bundle, in the forms that real packers write. Every other form is refused by name.
//!
//! Some programs go by the central directory, and others read the local headers as a stream. The
//! zip crate is not used, because it does not show the raw names, local headers and end records
//! that must be compared so that both get the same files.

mod container;
mod end;
mod header;
mod names;

use std::io::{BufReader, Read};

pub use container::read_container;
use end::{Directory, wrong_length};
pub(super) use header::DESCRIPTOR;
use header::*;
use names::Names;
pub use names::{NameEncoding, UnknownEncoding};

use super::data::Packing;
use super::members::check_file_name;
use super::{Body, Data, Members, Span, limits, tar};
use refseal_common::READ_STEP;
use refseal_common::ReadError;

/// bsdtar looks no further for the end record, and without it unpacks the ZIP as a stream.
const END_WINDOW: u64 = 16_000;

/// Lists the members. If any name is not UTF-8, all that are not marked as such are in `encoding`.
pub fn read_zip(archive: Span, encoding: Option<NameEncoding>) -> Result<Members, ReadError> {
    let Directory { range: directory, count, oddity, .. } = Directory::find(archive, END_WINDOW)?;
    if let Some(oddity) = oddity {
        return Err(ReadError::unusual(oddity));
    }
    limits::MEMBERS.check(count)?;
    let headers = || BufReader::new(archive.part(directory.clone()));
    let mut input = headers();
    let legacy = (0..count).map_while(|_| ZipHeader::read(&mut input, DIRECTORY_HEADER).ok());
    let legacy_name =
        { legacy }.find(names::is_legacy).map(|it| it.name.escape_ascii().to_string());
    let mut names = Names::new(encoding.filter(|_| legacy_name.is_some()));

    let (mut members, mut extents, mut input) = (Members::default(), Vec::new(), headers());
    let mut respelled = Vec::new();
    for _ in 0..count {
        let listed = ZipHeader::read(&mut input, DIRECTORY_HEADER)?.usual()?;
        let name = names.decode(&listed);
        let name = name.map_err(ReadError::in_member(&String::from_utf8_lossy(&listed.name)))?;
        let (start, end) = locate(&listed, archive).map_err(ReadError::in_member(&name))?;
        extents.push((listed.offset, end));
        let body = body(&listed, &name, start, archive).map_err(ReadError::in_member(&name))?;
        members.add(name.as_bytes(), body)?;
        names::check_spelling(&listed, &name).map_err(ReadError::in_member(&name))?;
        respelled.extend(names::in_unzip(&listed));
    }
    if input.read(&mut [0])? > 0 {
        return Err(wrong_length());
    }
    members.legacy_name = legacy_name;
    let members = members.index()?;
    respelled.iter().try_for_each(|name| names::check_is_free(name, &members))?;

    extents.push((directory.start, directory.end));
    extents.sort_unstable();
    extents.iter().try_fold(0, |at, &(start, end)| match start == at {
        true => Ok(end),
        false => {
            Err(ReadError::unusual(format!("bytes at {} that are in no member", at.min(start))))
        }
    })?;
    // bsdtar prefers both of these readings to a ZIP.
    tar::check_is_no_tar(archive)?;
    match archive.bytes_in(32_769..32_774)? == b"CD001" {
        true => Err(ReadError::unusual("the signature of an ISO image")),
        false => Ok(members),
    }
}

/// Where the data of a member starts, and where the next member must. Its local header and its
/// descriptor must say what the directory does, but for times and owners.
fn locate(listed: &ZipHeader, archive: Span) -> Result<(u64, u64), ReadError> {
    let local = listed.local_header(archive)?.usual()?;
    listed.check_agrees(&local)?;
    if (local.flags ^ listed.flags) & UTF8 != 0 {
        return Err(disagreement());
    }
    // Bits 1 and 2 say how hard the packer tried, and bit 6 how a member is encrypted.
    let known = ENCRYPTED | 0b110 | HAS_DESCRIPTOR | UTF8 | (listed.flags & ENCRYPTED) << 6;
    if let flags @ 1.. = (local.flags | listed.flags) & !known {
        return Err(ReadError::unusual(format!("the flags {flags:#06x}")));
    }
    let start = listed.offset + local.length;
    let end = start.saturating_add(listed.stored_size);
    if listed.flags & HAS_DESCRIPTOR == 0 {
        return Ok((start, end));
    }
    let width =
        if local.is_zip64 || listed.size.max(listed.stored_size) >= IN_ZIP64 { 8 } else { 4 };
    let mut descriptor = &archive.bytes_in(end..end.saturating_add(24))?[..];
    let [signature, stated @ ..] = numbers(&mut descriptor, [4, 4, width, width])?;
    match signature == u64::from(u32::from_le_bytes(*DESCRIPTOR)) && stated == listed.sums() {
        true => Ok((start, end + 8 + 2 * width as u64)),
        false => Err(ReadError::damaged("its data descriptor and the central directory disagree")),
    }
}

/// What the member is whose data is at `start`.
fn body(listed: &ZipHeader, name: &str, start: u64, archive: Span) -> Result<Body, ReadError> {
    let range = start..start.saturating_add(listed.stored_size);
    let (stored, kind) = (archive.part(range.clone()), kind(listed, name)?);
    let unreadable = |reason| match stored.contains(LOCAL_HEADER)? {
        true => Err(ReadError::unusual("a local header inside data that cannot be read")),
        false => Ok(Body::Special(reason)),
    };
    let packing = match listed.method {
        _ if listed.flags & ENCRYPTED != 0 => return unreadable("it is encrypted"),
        0 => Packing::Plain,
        8 => Packing::Deflated,
        9 => Packing::Deflated64,
        _ => return unreadable("it is compressed by a method other than deflate"),
    };
    // unzip passes over a member that asks for more.
    if listed.version_needed > 45 {
        return Err(ReadError::unusual("a member that asks for a version above 4.5"));
    }
    let is_open_ended = listed.flags & HAS_DESCRIPTOR != 0 && listed.method != 8;
    if is_open_ended && ends_early(stored, listed.method == 0)? {
        return Err(ReadError::unusual("a data descriptor inside its data"));
    }
    let (crc, plain) = (Some(listed.crc as u32), Data::new(range, listed.size, packing));
    let data = Data { crc, is_exact: true, is_open_ended, ..plain };
    match kind {
        Kind::File => Ok(Body::File(data)),
        Kind::Folder if data.size > 0 => Err(ReadError::damaged("it has data, but is no file")),
        Kind::Folder => data.check_unread(archive).map(|()| Body::Folder),
        Kind::Link => {
            // Programs that make no symlinks write the text as a file. Without a detour through
            // `..` it can contain only the names on the way to its target.
            let text = data.link_text(archive)?;
            let mut down =
                text.split(|&byte| byte == b'/').skip_while(|it| matches!(*it, b"." | b".."));
            match down.any(|segment| segment == b"..") || text.contains(&0) {
                true => Err(ReadError::unusual("a symlink with a NUL, or with `..` after a name")),
                false => Ok(Body::Link(text)),
            }
        }
    }
}

enum Kind {
    File,
    Folder,
    Link,
}

/// Some programs go by the final slash of a name, and others by the attributes.
fn kind(listed: &ZipHeader, name: &str) -> Result<Kind, ReadError> {
    // DOS, Unix, two numbers for NTFS, VFAT and macOS.
    if ![0, 3, 10, 11, 14, 19].contains(&listed.system) {
        return Err(ReadError::unusual(format!("the attributes of system {}", listed.system)));
    }
    // The type in the Unix mode, and the DOS bits for a folder and a volume label.
    let kind = match (name.ends_with('/'), listed.attributes >> 28, listed.attributes & 0x18) {
        (true, 0 | 0o04 | 0o10, 0 | 0x10) => return Ok(Kind::Folder),
        // zip gives what it reads from a pipe the mode of a FIFO.
        (false, 0 | 0o01 | 0o10, 0) => Kind::File,
        (false, 0o12, 0) if listed.system == 3 => Kind::Link,
        _ => return Err(ReadError::unusual("attributes that do not fit its name")),
    };
    check_file_name(name.as_bytes()).map(|()| kind)
}

/// Whether a program that reads a stream would end the member inside `stored`. It stops at the
/// first descriptor, or, if it `checks` the data, at the first with the checksum of all before it.
fn ends_early(stored: Span, checks: bool) -> Result<bool, ReadError> {
    let mut crc = crc32fast::Hasher::new();
    for start in (0..stored.size()).step_by(READ_STEP as usize) {
        let (bytes, mut summed) = (stored.bytes_in(start..start + READ_STEP + 8)?, 0);
        for at in
            memchr::memmem::find_iter(&bytes, DESCRIPTOR).filter(|&at| at < READ_STEP as usize)
        {
            crc.update(&bytes[std::mem::replace(&mut summed, at)..at]);
            let sum = crc.clone().finalize().to_le_bytes();
            if !checks || bytes[at + 4..].iter().zip(sum).all(|(stated, sum)| *stated == sum) {
                return Ok(true);
            }
        }
        crc.update(&bytes[summed..bytes.len().min(READ_STEP as usize)]);
    }
    Ok(false)
}
