//! Where the parts of a container lie. Programs find its members in different ways: by their local
//! headers, by the directory's count or by its size, and from its first end record or its last.
//! Every way must give the same members. Offsets are those of PKWARE's APPNOTE, §4.3.

use std::ops::Range;

use super::header::{END, LOCAL_HEADER, ZIP64_END, numbers};
use crate::archive::Span;
use refseal_common::ReadError;

pub(super) const LOCAL_HEADER_BYTES: u64 = 30;
const DIRECTORY_HEADER_BYTES: u64 = 46;
const END_BYTES: u64 = 22;
const ZIP64_LOCATOR_BYTES: u64 = 20;

const DIGITAL_SIGNATURE: &[u8; 4] = b"PK\x05\x05";

#[derive(Default)]
pub(super) struct Layout {
    extents: Vec<(Range<u64>, String)>,
    /// Where the directory's first header starts, and its last.
    headers: Option<(u64, u64)>,
}

impl Layout {
    /// Adds the directory's next member, whose header there is at `listed_at`.
    pub(super) fn add(&mut self, name: &str, extent: Range<u64>, listed_at: u64) {
        self.extents.push((extent, format!("`{name}`")));
        self.headers.get_or_insert((listed_at, listed_at)).1 = listed_at;
    }

    /// Members may share no bytes, and none may hide between or after those that are listed.
    pub(super) fn check(mut self, archive: Span) -> Result<(), ReadError> {
        let directory = self.headers.map_or(archive.size(), |(first, _)| first);
        self.extents.sort_by_key(|(extent, _)| extent.start);
        self.extents.push((directory..directory, "the central directory".to_owned()));
        let (mut end, mut earlier) = (0, "");
        for (extent, name) in &self.extents {
            if extent.start < end {
                return Err(ReadError::Damaged(format!("its member {earlier} overlaps {name}")));
            }
            // A data descriptor is shorter than any local header.
            let gap = archive.part(end..extent.start);
            if gap.size() > LOCAL_HEADER_BYTES && gap.contains(LOCAL_HEADER)? {
                let reason =
                    format!("before {name} lies a member that its directory does not list");
                return Err(ReadError::Damaged(reason));
            }
            (end, earlier) = (extent.end, name);
        }
        self.headers.map_or(Ok(()), |(first, last)| check_end(archive, first, last))
    }
}

/// The directory must stop after as many headers as it counts, have the size that it states, and be
/// the archive's only one.
fn check_end(archive: Span, first: u64, last: u64) -> Result<(), ReadError> {
    let number = |at, width| numbers(&mut archive.part(at..u64::MAX), [width]).map(|[it]| it);
    let is_at = |at, signature: &[u8; 4]| {
        number(at, 4).map(|found| found == u64::from(u32::from_le_bytes(*signature)))
    };
    let variable = number(last + 28, 2)? + number(last + 30, 2)? + number(last + 32, 2)?;
    let mut at = last + DIRECTORY_HEADER_BYTES + variable;
    if is_at(at, DIGITAL_SIGNATURE)? {
        at += 6 + number(at + 4, 2)?;
    }
    let size = at - first;
    let is_zip64 = is_at(at, ZIP64_END)?;
    let mut agrees = true;
    if is_zip64 {
        agrees = number(at + 40, 8)? == size;
        at = number(at + 4, 8)?.saturating_add(at + 12 + ZIP64_LOCATOR_BYTES);
    }
    let fits = |stated| stated == size || (is_zip64 && stated == u64::from(u32::MAX));
    if !(agrees && is_at(at, END)? && fits(number(at + 12, 4)?)) {
        return Err(ReadError::damaged("its central directory is not as long as it states"));
    }
    if archive.part(at + END_BYTES..u64::MAX).contains(END)? {
        return Err(ReadError::damaged(
            "it has a second end record, which only some programs go by",
        ));
    }
    Ok(())
}
