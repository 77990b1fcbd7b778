//! The `records` file: a magic, then one frame for each record.
//!
//! A frame is a head (the body's length and that length's CRC-32), the body, and a foot that
//! mirrors the head. The head lets a reader tell a write that stopped early from a length that was
//! damaged; the foot lets a writer find the last record without reading the others.

use std::io::{self, BufRead, BufReader, Read};

use crate::limits::RECORD_BYTES;
use crate::{LogProblem, Span};

/// What a `records` file starts with. The version of the format is in each record, signed.
pub(crate) const MAGIC: &[u8; 12] = b"refseal log\n";

/// Where the first frame starts.
pub(crate) const START: u64 = MAGIC.len() as u64;

/// The size of a head, and of a foot.
const MARK: usize = 8;

/// Disks keep or lose whole sectors, whose sizes are all multiples of this.
const SECTOR: u64 = 512;

type Mark = [u8; MARK];

fn head(length: u32) -> Mark {
    let checksum = crc32fast::hash(&length.to_be_bytes());
    (u64::from(length) << 32 | u64::from(checksum)).to_be_bytes()
}

/// A head's foot, or a foot's head. A foot ends in `0xff`, which no text in a body can contain.
fn mirror(mark: Mark) -> Mark {
    (!u64::from_be_bytes(mark)).to_le_bytes()
}

/// The length that `mark` gives, if it is a valid head.
fn length_in(mark: Mark) -> Option<usize> {
    let length = (u64::from_be_bytes(mark) >> 32) as u32;
    (RECORD_BYTES.check(length).is_ok() && mark == head(length)).then_some(length as usize)
}

/// Appends the frame of `body`, which is within [`RECORD_BYTES`], to `out`.
pub(crate) fn append(out: &mut Vec<u8>, body: &[u8]) {
    let head = head(body.len() as u32);
    out.extend(head);
    out.extend(body);
    out.extend(mirror(head));
}

/// The body of the frame that `file` ends with, if it ends with a whole one.
pub(crate) fn last(file: Span) -> io::Result<Option<Vec<u8>>> {
    let end = |length: usize| match file.size().checked_sub(length as u64) {
        Some(start @ START..) => file.bytes_in(start..file.size()),
        _ => Ok(Vec::new()),
    };
    let Ok(foot) = Mark::try_from(end(MARK)?) else { return Ok(None) };
    let Some(length) = length_in(mirror(foot)) else { return Ok(None) };
    Ok(end(length + 2 * MARK)?.strip_prefix(&mirror(foot)).map(|rest| rest[..length].to_vec()))
}

/// Whether `is_wanted` accepts the body of a whole frame. It is shown only those that contain `needle`,
/// which makes this far quicker than decoding each.
pub(crate) fn any_with(
    file: Span,
    needle: &[u8],
    mut is_wanted: impl FnMut(Vec<u8>) -> bool,
) -> io::Result<bool> {
    let (mut frames, finder) = (Frames::new(file, START), memchr::memmem::Finder::new(needle));
    while let Next::Body(body) = frames.next()? {
        if finder.find(&body).is_some() && is_wanted(body) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// How a `records` file ends.
#[derive(Clone, Copy, Debug)]
pub(crate) enum End {
    NotALog,
    /// Its frames end at `offset`, where nothing follows but `torn` bytes of an interrupted write.
    Whole {
        offset: u64,
        torn: u64,
    },
    /// The frame after the first `whole` is damaged. The file has `size` bytes.
    Damaged {
        whole: u64,
        size: u64,
    },
}

impl End {
    /// Only a broken end costs more than reading one frame.
    pub(crate) fn of(file: Span) -> io::Result<Self> {
        let (size, magic) = (file.size(), file.bytes_in(0..START)?);
        if magic != MAGIC {
            // The magic is synced before any frame is written.
            let unfinished = MAGIC.starts_with(&magic) || magic.iter().all(|byte| *byte == 0);
            let torn = Self::Whole { offset: 0, torn: size };
            return Ok(if unfinished && size <= START { torn } else { Self::NotALog });
        }
        if last(file)?.is_some() {
            return Ok(Self::Whole { offset: size, torn: 0 });
        }
        let (mut frames, mut whole) = (Frames::new(file, START), 0);
        loop {
            match frames.next()? {
                Next::Body(_) => whole += 1,
                Next::Damaged => return Ok(Self::Damaged { whole, size }),
                _ => return Ok(Self::Whole { offset: frames.offset, torn: size - frames.offset }),
            }
        }
    }
}

/// The offset of the body of `length` bytes whose frame ends at `end`.
pub(crate) fn body_offset(end: u64, length: usize) -> u64 {
    end - (length + MARK) as u64
}

pub(crate) fn not_a_log() -> LogProblem {
    LogProblem::malformed("its `records` file does not start as a log's does")
}

pub(crate) fn damaged(number: u64) -> LogProblem {
    let reason = "its frame is damaged, so it and any records after it cannot be read";
    LogProblem::malformed(reason).in_record(number)
}

/// What a reader meets next.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Next {
    /// The body of a whole frame.
    Body(Vec<u8>),
    /// Nothing.
    End,
    /// All that is left is what an interrupted write leaves.
    Torn,
    /// Bytes that no write leaves, whether it ends or not.
    Damaged,
}

/// Reads frames in order, until the first [`Next`] that is not a body.
pub(crate) struct Frames<'a> {
    input: io::Take<BufReader<Span<'a>>>,
    offset: u64,
}

impl<'a> Frames<'a> {
    /// The frames of `file`, of which one starts at `offset`.
    pub(crate) fn new(file: Span<'a>, offset: u64) -> Self {
        let frames = file.part(offset..file.size());
        Self { input: BufReader::with_capacity(1 << 18, frames).take(frames.size()), offset }
    }

    /// Where the last whole frame ended.
    pub(crate) fn offset(&self) -> u64 {
        self.offset
    }

    pub(crate) fn next(&mut self) -> io::Result<Next> {
        let mut frame = Vec::new();
        self.read_more(&mut frame, MARK)?;
        if let Some(&head) = frame.first_chunk()
            && let Some(length) = length_in(head)
        {
            self.read_more(&mut frame, length + MARK)?;
            if frame.get(MARK + length..) == Some(&mirror(head)) {
                self.offset += frame.len() as u64;
                frame.truncate(MARK + length);
                frame.drain(..MARK);
                return Ok(Next::Body(frame));
            }
        }
        Ok(match frame.as_slice() {
            [] => Next::End,
            broken if self.is_torn(broken)? => Next::Torn,
            _ => Next::Damaged,
        })
    }

    fn read_more(&mut self, frame: &mut Vec<u8>, count: usize) -> io::Result<()> {
        let start = frame.len();
        frame.resize(start + self.input.limit().min(count as u64) as usize, 0);
        self.input.read_exact(&mut frame[start..])
    }

    /// Whether `broken` and all that follows it is the start of a frame, or zeros where a power cut
    /// kept the file's new size but not its data.
    fn is_torn(&mut self, broken: &[u8]) -> io::Result<bool> {
        if self.input.limit() == 0 && is_unfinished(broken) {
            return Ok(true);
        }
        let nonzero = broken.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
        // What was written may end in a few zeros of its own: a head begins with up to three.
        let own_zeros = (self.offset + nonzero as u64).wrapping_neg() % SECTOR;
        let written = broken.get(..nonzero + own_zeros as usize).filter(|_| own_zeros <= 3);
        Ok((nonzero == 0 || written.is_some_and(is_unfinished)) && self.rest_is_zeros()?)
    }

    fn rest_is_zeros(&mut self) -> io::Result<bool> {
        loop {
            let bytes = self.input.fill_buf()?;
            let count = bytes.len();
            if count == 0 || bytes.iter().any(|byte| *byte != 0) {
                return Ok(count == 0);
            }
            self.input.consume(count);
        }
    }
}

/// Whether `bytes` can be the start of a frame, short of its end.
fn is_unfinished(bytes: &[u8]) -> bool {
    let Some(&length) = bytes.first_chunk() else { return bytes.first() == Some(&0) };
    let head = head(u32::from_be_bytes(length));
    let Some(length) = length_in(head) else { return false };
    let foot = bytes.get(MARK + length..).unwrap_or_default();
    // A foot in the wrong place shows that the frame was once whole, and has lost bytes since.
    let has_a_foot = bytes.array_windows().any(|mark| length_in(mirror(*mark)).is_some());
    head.starts_with(&bytes[..bytes.len().min(MARK)])
        && mirror(head).starts_with(foot)
        && !has_a_foot
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A file of three frames, and the offsets at which they end.
    fn sample() -> (Vec<u8>, [usize; 3]) {
        let (mut file, mut random) = (MAGIC.to_vec(), fastrand::Rng::with_seed(5));
        let ends = [300, 40, 900].map(|length| {
            append(&mut file, &(0..length).map(|_| random.u8(1..)).collect::<Vec<_>>());
            file.len()
        });
        (file, ends)
    }

    /// The number of whole frames, and what follows them.
    fn read(file: &[u8]) -> (usize, Next) {
        let file = file.to_vec();
        let mut frames = Frames::new(Span::new(&file), START);
        let mut met = std::iter::repeat_with(|| frames.next().unwrap()).enumerate();
        met.find(|(_, next)| !matches!(next, Next::Body(_))).unwrap()
    }

    #[test]
    fn a_write_that_stops_at_any_byte_is_torn() {
        let (file, ends) = sample();
        for cut in MAGIC.len() + 1..=file.len() {
            let whole = ends.iter().filter(|end| **end <= cut).count();
            let rest = if ends.contains(&cut) { Next::End } else { Next::Torn };
            assert_eq!(read(&file[..cut]), (whole, rest), "cut at {cut}");
        }
    }

    #[test]
    fn no_changed_head_or_foot_is_taken_for_a_torn_write() {
        let (file, ends) = sample();
        for (frame, start) in [MAGIC.len(), ends[0], ends[1]].into_iter().enumerate() {
            for at in (start..start + MARK).chain(ends[frame] - MARK..ends[frame]) {
                for value in (0..=255).filter(|value| *value != file[at]) {
                    let mut changed = file.clone();
                    changed[at] = value;
                    assert_eq!(read(&changed), (frame, Next::Damaged), "byte {at} = {value}");
                }
            }
        }
    }

    #[test]
    fn no_bytes_lost_or_gained_before_the_end_are_taken_for_a_torn_write() {
        let (file, _) = sample();
        for at in MAGIC.len()..file.len() - 1 {
            for count in [1, 30, 700].into_iter().filter(|count| at + count + MARK <= file.len()) {
                let shorter = [&file[..at], &file[at + count..]].concat();
                assert_eq!(read(&shorter).1, Next::Damaged, "{count} bytes lost at {at}");
            }
            let longer = [&file[..at], b"x", &file[at..]].concat();
            assert_eq!(read(&longer).1, Next::Damaged, "a byte gained at {at}");
        }
    }

    #[test]
    fn zeros_are_torn_only_from_the_start_of_a_frame_or_sector_to_the_end() {
        let (file, ends) = sample();
        let zeroed =
            |from: usize, size: usize| read(&[&file[..from], &vec![0; size - from]].concat());
        assert_eq!(zeroed(ends[2], ends[2] + 5000), (3, Next::Torn));
        assert_eq!(zeroed(ends[1], ends[2]), (2, Next::Torn));
        assert_eq!(zeroed(1024, ends[2]), (2, Next::Torn));
        assert_eq!(zeroed(512, 4096), (2, Next::Torn));
        assert_eq!(zeroed(1000, ends[2]), (2, Next::Damaged));
        assert_eq!(zeroed(ends[2] - 1, ends[2]), (2, Next::Damaged));
        let hole = [&file[..ends[0]], &[0; 56], &file[ends[1]..]].concat();
        assert_eq!(read(&hole), (1, Next::Damaged));
    }
}
