//! The ZIP of an EPUB, a WACZ or an Office file. What is read here is signed, so these rules change
//! only with the reader revision. They allow more than a bundle's: a container's own digest covers
//! all its bytes. But every way to find its members, by their local headers or by the directory,
//! must give the same ones.

use std::io::{BufReader, Read};
use std::ops::Range;

use refseal_common::ReadError;

use super::end::{Directory, wrong_length};
use super::header::{DIRECTORY_HEADER, ENCRYPTED, LOCAL_HEADER, LOCAL_HEADER_BYTES, ZipHeader};
use super::names::NameEncoding;
use crate::archive::data::Packing;
use crate::archive::{Body, Data, Members, Span, limits};

/// An end record with the longest comment.
const END_WINDOW: u64 = 66 << 10;

const DIGITAL_SIGNATURE: &[u8; 4] = b"PK\x05\x05";

/// Lists the members. A backslash in a name is left for the caller to judge.
pub fn read_container(archive: Span) -> Result<Members, ReadError> {
    let directory = Directory::find(archive, END_WINDOW)?;
    limits::MEMBERS.check(directory.count)?;
    let mut input = BufReader::new(archive.part(directory.range.clone()));
    let (mut members, mut extents, mut disagreement) = (Members::default(), Vec::new(), None);
    for _ in 0..directory.count {
        let mut listed =
            ZipHeader::read(&mut input, DIRECTORY_HEADER).map_err(|error| match error {
                ReadError::Damaged(_) => ReadError::damaged("its central directory is damaged"),
                other => other,
            })?;
        listed.offset = listed.offset.saturating_add(directory.shift);
        let name = name(&listed);
        match body(&listed, archive).map_err(ReadError::in_member(&name)) {
            Ok((body, end)) => {
                members.add(name.as_bytes(), body)?;
                extents.push((listed.offset..end, format!("`{name}`")));
            }
            // A bad name says more than the damage that comes with it.
            Err(fault @ ReadError::Damaged(_)) => {
                disagreement.get_or_insert(fault);
                members.add(name.as_bytes(), Body::Special("it is damaged"))?;
            }
            Err(fault) => return Err(fault),
        }
    }
    let members = members.index()?;
    disagreement.map_or(Ok(()), Err)?;
    check_is_ended(input)?;
    extents.sort_by_key(|(extent, _)| extent.start);
    extents.push((directory.range, "the central directory".to_owned()));
    check_layout(&extents, archive)?;
    Ok(members)
}

fn name(header: &ZipHeader) -> String {
    let mut names = header.unicode_name.iter().chain([&header.name]);
    let utf8 = names.find_map(|name| String::from_utf8(name.clone()).ok());
    utf8.or_else(|| NameEncoding::CP437.decode(&header.name)).unwrap_or_default()
}

/// What a member is, and where its data ends.
fn body(listed: &ZipHeader, archive: Span) -> Result<(Body, u64), ReadError> {
    let least_end = listed.offset.saturating_add(LOCAL_HEADER_BYTES);
    let special =
        |reason| Ok((Body::Special(reason), least_end.saturating_add(listed.stored_size)));
    let packing = match listed.method {
        _ if listed.flags & ENCRYPTED != 0 => return special("it is encrypted"),
        0 => Packing::Plain,
        8 => Packing::Deflated,
        _ => return special("it is compressed by a method other than deflate"),
    };
    let local = listed.local_header(archive)?;
    listed.check_agrees(&local)?;
    let start = listed.offset + local.length;
    let end = start.saturating_add(listed.stored_size);
    let data = Data { crc: Some(listed.crc as u32), ..Data::new(start..end, listed.size, packing) };
    // The attributes of DOS, which is system 0, have no Unix mode.
    if listed.system != 0 && listed.attributes >> 28 & 0o12 == 0o12 {
        return Ok((Body::Link(data.link_text(archive)?), end));
    }
    Ok((Body::File(data), end))
}

/// Only a signature may follow as many headers as the directory counts.
fn check_is_ended(directory: impl Read) -> Result<(), ReadError> {
    let mut rest = Vec::new();
    directory.take(END_WINDOW).read_to_end(&mut rest)?;
    match rest.strip_prefix(DIGITAL_SIGNATURE) {
        None if rest.is_empty() => Ok(()),
        Some([low, high, data @ ..])
            if data.len() == usize::from(u16::from_le_bytes([*low, *high])) =>
        {
            Ok(())
        }
        _ => Err(wrong_length()),
    }
}

/// Members may share no bytes, and none may hide between those that are listed.
fn check_layout(extents: &[(Range<u64>, String)], archive: Span) -> Result<(), ReadError> {
    let (mut end, mut earlier) = (0, "");
    for (extent, name) in extents {
        if extent.start < end {
            return Err(ReadError::Damaged(format!("its member {earlier} overlaps {name}")));
        }
        // A data descriptor is shorter than any local header.
        let gap = archive.part(end..extent.start);
        if gap.size() > LOCAL_HEADER_BYTES && gap.contains(LOCAL_HEADER)? {
            let reason = format!("before {name} lies a member that its directory does not list");
            return Err(ReadError::Damaged(reason));
        }
        (end, earlier) = (extent.end, name);
    }
    Ok(())
}
