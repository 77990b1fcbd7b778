//! The end records of a ZIP, which say where its central directory is (APPNOTE §4.3.14 to §4.3.16).

use std::ops::Range;

use refseal_common::ReadError;

use super::header::{IN_ZIP64, numbers};
use crate::archive::Span;

const END: &[u8; 4] = b"PK\x05\x06";
const ZIP64_END: &[u8; 4] = b"PK\x06\x06";
const ZIP64_LOCATOR: &[u8; 4] = b"PK\x06\x07";

const END_BYTES: usize = 22;
const LOCATOR_BYTES: usize = 20;
/// Without the extensible data that it may have.
const ZIP64_END_BYTES: usize = 56;

/// Each field of the end record, when its value is in the ZIP64 record.
const FULL: [u64; 6] = [0xffff, 0xffff, 0xffff, 0xffff, IN_ZIP64, IN_ZIP64];

const DISAGREE: &str = "end records that disagree, or that name other disks";

/// The central directory, which ends where the end records start.
pub(super) struct Directory {
    pub range: Range<u64>,
    /// How many headers it has.
    pub count: u64,
    /// The bytes before the archive proper, which its offsets do not count.
    pub shift: u64,
    /// The first thing that usual packers do not write. Programs go by different records and fields.
    pub oddity: Option<&'static str>,
}

impl Directory {
    /// Goes by the last end record among the last `window` bytes.
    pub(super) fn find(archive: Span, window: u64) -> Result<Self, ReadError> {
        let tail_at = archive.size().saturating_sub(window);
        let tail = archive.bytes_in(tail_at..u64::MAX)?;
        let searched = &tail[..tail.len().saturating_sub(END_BYTES - END.len())];
        let found = memchr::memmem::rfind(searched, END);
        let found =
            found.ok_or_else(|| ReadError::damaged("it is not a ZIP archive, or is cut short"))?;
        let (mut end, mut rest) = (tail_at + found as u64, &tail[found + END.len()..]);
        let mut fields = numbers(&mut rest, [2, 2, 2, 2, 4, 4])?;
        let [comment] = numbers(&mut rest, [2])?;
        let after = rest
            .get(comment as usize..)
            .ok_or_else(|| ReadError::damaged(refseal_common::CUT_SHORT))?;
        if memchr::memmem::find(&tail[found + 1..], END).is_some() && !rest.is_empty() {
            return Err(ReadError::damaged(
                "it has a second end record, which only some programs go by",
            ));
        }
        let mut oddity =
            after.iter().any(|&byte| byte != 0).then_some("bytes after its end record");
        if let Some(wide) = Zip64End::before(archive, end, window)? {
            let agrees = |index: usize| [wide.fields[index], FULL[index]].contains(&fields[index]);
            if !agrees(4) {
                return Err(ReadError::unusual(DISAGREE));
            }
            oddity = oddity.or((!wide.is_usual || !(0..6).all(agrees)).then_some(DISAGREE));
            if (3..6).any(|index| fields[index] == FULL[index]) {
                fields = wide.fields;
            }
            end = wide.at;
        }
        let [disk, first_disk, here, count, size, stated_start] = fields;
        if here != count {
            return Err(ReadError::unusual(DISAGREE));
        }
        let start = end.checked_sub(size).filter(|start| *start >= stated_start);
        let start = start.ok_or_else(wrong_length)?;
        let shift = start - stated_start;
        let oddity = oddity
            .or((disk != 0 || first_disk != 0).then_some(DISAGREE))
            .or((shift != 0).then_some("bytes before its first member or its end record"));
        Ok(Self { range: start..end, count, shift, oddity })
    }
}

pub(super) fn wrong_length() -> ReadError {
    ReadError::damaged("its central directory is not as long as it states")
}

struct Zip64End {
    at: u64,
    /// In the order of the end record's.
    fields: [u64; 6],
    is_usual: bool,
}

impl Zip64End {
    /// The one whose locator ends at `end`, if there is such a locator.
    fn before(archive: Span, end: u64, window: u64) -> Result<Option<Self>, ReadError> {
        let locator = archive.bytes_in(end.saturating_sub(LOCATOR_BYTES as u64)..end)?;
        let Some(mut locator) = locator.strip_prefix(ZIP64_LOCATOR) else { return Ok(None) };
        let Some(locator_at) =
            end.checked_sub(LOCATOR_BYTES as u64).filter(|at| *at >= ZIP64_END_BYTES as u64)
        else {
            return Ok(None);
        };
        let before = archive.bytes_in(locator_at.saturating_sub(window)..locator_at)?;
        let searched = &before[..before.len() - ZIP64_END_BYTES + ZIP64_END.len()];
        let found = memchr::memmem::rfind(searched, ZIP64_END);
        let mut record = &before[found.ok_or_else(|| ReadError::unusual(DISAGREE))?..];
        let (at, size) = (locator_at - record.len() as u64, record.len());
        let [_, length, _] = numbers(&mut record, [4, 8, 4])?;
        // The length does not count the signature and itself.
        if length != size as u64 - 12 {
            return Err(ReadError::unusual(DISAGREE));
        }
        let fields = numbers(&mut record, [4, 4, 8, 8, 8, 8])?;
        let is_usual = size == ZIP64_END_BYTES && numbers(&mut locator, [4, 8, 4])? == [0, at, 1];
        Ok(Some(Self { at, fields, is_usual }))
    }
}
