//! The ZIP of an EPUB, a WACZ or an Office file, which the zip crate parses. What is read here is
//! signed, so these rules change only with the reader revision. They allow more than a bundle's:
//! a container's own digest covers all its bytes.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use zip::read::{Config, ZipFileEntry};
use zip::result::ZipError;
use zip::unstable::read::ZipIterable;
use zip::{CompressionMethod, HeaderConsistencyMode, ZipReadOptions};

use super::container_layout::{LOCAL_HEADER_BYTES, Layout};
use crate::archive::data::Packing;
use crate::archive::{Body, Data, Members, Span, limits};
use refseal_common::ReadError;

/// Lists the members. `ZipArchive` would merge those of one name, and load any number of them.
pub fn read_container(archive: Span) -> Result<Members, ReadError> {
    let unlisted = words("it is not a ZIP archive, or is cut short");
    let mut directory =
        ZipIterable::try_new(seekable(archive), Config::default()).map_err(&unlisted)?;
    limits::MEMBERS.check(directory.len())?;
    let (mut members, mut headers) = (Members::default(), seekable(archive));
    let (mut layout, mut disagreement) = (Layout::default(), None);
    for entry in directory.files().map_err(&unlisted)? {
        let entry = entry.map_err(words("its central directory is damaged"))?;
        let name = entry.name().map_err(&unlisted)?.into_owned();
        if name.contains('\\') {
            let flaw = "has a backslash, which only some programs take for a slash";
            return Err(ReadError::Ambiguous(format!("the path of its member `{name}` {flaw}")));
        }
        let (start, listed_at) = (entry.header_start(), entry.central_header_start());
        match body(entry, archive, &mut headers).map_err(ReadError::in_member(&name)) {
            Ok((body, end)) => {
                layout.add(&name, start..end, listed_at);
                members.add(name.as_bytes(), body)?;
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
    disagreement.map_or_else(|| layout.check(archive), Err)?;
    Ok(members)
}

/// For `map_err`: our words for whatever the library finds wrong with the bytes.
fn words(reason: &str) -> impl Fn(ZipError) -> ReadError {
    move |error| match error {
        ZipError::Io(error) => match ReadError::from(error) {
            fault @ ReadError::Io(_) => fault,
            _ => ReadError::damaged(reason),
        },
        _ => ReadError::damaged(reason),
    }
}

/// What a member is, and where its data ends.
fn body(
    entry: ZipFileEntry,
    archive: Span,
    headers: &mut (impl Read + Seek),
) -> Result<(Body, u64), ReadError> {
    let (size, stored_size, crc) = (entry.size(), entry.compressed_size(), Some(entry.crc32()));
    let least_end = entry.header_start().saturating_add(LOCAL_HEADER_BYTES);
    let special = |reason| Ok((Body::Special(reason), least_end.saturating_add(stored_size)));
    let packing = match entry.compression() {
        _ if entry.encrypted() => return special("it is encrypted"),
        CompressionMethod::Stored => Packing::Plain,
        CompressionMethod::Deflated => Packing::Deflated,
        _ => return special("it is compressed by a method other than deflate"),
    };
    let (is_link, is_folder) = (entry.is_symlink(), entry.is_dir() && size == 0);
    let options = ZipReadOptions::new().header_consistency_mode(Some(HeaderConsistencyMode::Full));
    let disagree = "its local header and the central directory disagree";
    let start = entry.with_reader(headers, options).map_err(words(disagree))?.data_start();
    let start = start.ok_or_else(|| ReadError::damaged(disagree))?;
    let end = start.saturating_add(stored_size);
    let data = Data { crc, ..Data::new(start..end, size, packing) };
    if is_link {
        return Ok((Body::Link(data.link_text(archive)?), end));
    }
    Ok((if is_folder { Body::Folder } else { Body::File(data) }, end))
}

/// The zip crate reads headers through this. They are small and scattered, so the buffer is small.
fn seekable(whole: Span) -> impl Read + Seek {
    BufReader::with_capacity(512, Cursor { whole, at: 0 })
}

struct Cursor<'a> {
    whole: Span<'a>,
    at: u64,
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.whole.part(self.at..u64::MAX).read(buffer).inspect(|count| self.at += *count as u64)
    }
}

impl Seek for Cursor<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let at = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.whole.size().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.at.checked_add_signed(offset),
        };
        self.at = at.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(self.at)
    }
}
