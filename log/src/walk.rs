//! Reading a log from first record to last, with each record checked on whichever core is free.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::sync::{Mutex, PoisonError, RwLock};

use crate::frame::{self, Frames, Next, START};
use crate::parts::Gap;
use crate::signed::{Place, Undecoded, unchecked_id};
use crate::withheld::{WithholdingRecord, Withholdings};
use crate::{
    CONTENT, Digest, FileError, Fixity, LogError, LogFault, LogProblem, Progress, RECORDS, Reader,
    SignedRecord, parallel,
};

/// How much is read before the cores start on it: some two thousand usual records.
const BATCH_BYTES: u64 = 1 << 20;

/// How many contents are remembered as checked, so that one which many records name is hashed once.
const REMEMBERED_CONTENTS: usize = 100_000;

/// A record, if it is well signed, and all that is wrong with it but for trust.
pub(crate) struct CheckedRecord {
    pub signed: Option<SignedRecord>,
    pub problems: Vec<LogProblem>,
}

impl CheckedRecord {
    /// The record at this `position`, unless anything is wrong with it.
    pub(crate) fn into_record(
        self,
        reader: &Reader,
        position: u64,
    ) -> Result<SignedRecord, LogError> {
        match self.problems.into_iter().next() {
            Some(problem) => Err(reader.failed(problem.in_record(position))),
            None => Ok(self.signed.expect("a frame with no problem has a record")),
        }
    }
}

/// The body of one frame, and where that is in the file.
pub(crate) struct FrameBody {
    pub body: Vec<u8>,
    pub offset: u64,
}

/// The frames of a log, in order. A log that is empty or damaged ends in [`LogError::Failed`].
pub(crate) struct Walk<'a> {
    reader: &'a Reader,
    progress: &'a dyn Progress,
    /// The contents that are as their records say, unless content is not checked.
    contents: Option<RwLock<HashSet<(Digest, u64)>>>,
    /// Sought when something is first found missing.
    withholdings: Mutex<Option<Withholdings>>,
    batch: std::vec::IntoIter<(CheckedRecord, FrameBody)>,
    /// Where the next batch starts, unless the walk has ended.
    offset: Option<u64>,
    position: u64,
    /// After a record that cannot be read this is `None`, as a broken link would say nothing new.
    expected: Option<Place>,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(
        reader: &'a Reader,
        checks_content: bool,
        progress: &'a dyn Progress,
    ) -> Self {
        Self {
            reader,
            progress,
            contents: checks_content.then(RwLock::default),
            withholdings: Mutex::default(),
            batch: Vec::new().into_iter(),
            offset: Some(START),
            position: 0,
            expected: Some(Place::FIRST),
        }
    }

    /// Each record with its frame. The first problem is an error.
    pub(crate) fn records(
        self,
    ) -> impl Iterator<Item = Result<(SignedRecord, FrameBody), LogError>> {
        let reader = self.reader;
        (1..).zip(self).map(move |(position, step)| {
            let (checked, frame) = step?;
            Ok((checked.into_record(reader, position)?, frame))
        })
    }

    /// Makes the checks on the record at this `position` that need no other.
    pub(crate) fn check(&self, body: &[u8], position: u64) -> Result<CheckedRecord, LogError> {
        let signed = match SignedRecord::decode(body) {
            Ok(signed) => signed,
            Err(Undecoded::Failed(problem)) => {
                return Ok(CheckedRecord { signed: None, problems: vec![*problem] });
            }
            Err(newer) if self.reader.is_excerpt() => {
                return Err(LogError::undecoded(&self.reader.folder, "a record", newer));
            }
            Err(newer) => {
                return Err(LogError::undecoded(
                    &self.reader.folder,
                    &format!("record {position}"),
                    newer,
                ));
            }
        };
        let mut problems =
            Vec::from_iter(self.check_parts(&signed).or_else(|| signed.record.problem()));
        problems.extend(self.check_stored(&signed)?);
        Ok(CheckedRecord { signed: Some(signed), problems })
    }

    /// Whether a record withholds `signed`, and the `whole` of it if that is asked. If the search
    /// fails, none does.
    fn is_withheld(&self, signed: &SignedRecord, whole: bool) -> bool {
        let mut all = self.withholdings.lock().unwrap_or_else(PoisonError::into_inner);
        let all = all.get_or_insert_with(|| self.reader.withholdings().unwrap_or_default());
        let is_in =
            |all: &Withholdings| all.of(signed).is_some_and(|found| found.is_whole() || !whole);
        is_in(all) || (self.reader.update(all).is_ok() && is_in(all))
    }

    /// The withholdings that were met after the log was opened, and that may have excused something.
    pub(crate) fn late_withholdings(&self) -> Vec<WithholdingRecord> {
        let all = self.withholdings.lock().unwrap_or_else(PoisonError::into_inner);
        let all = all.iter().flat_map(|all| all.by_record.values().flatten());
        all.filter(|found| found.is_late).cloned().collect()
    }

    /// What is wrong with a record's facts and notes. Those of an erased record may be gone.
    fn check_parts(&self, signed: &SignedRecord) -> Option<LogProblem> {
        let gap = signed.gap?;
        let only_lacks_notes = gap == Gap::Absent && !signed.erased && self.reader.is_excerpt();
        if only_lacks_notes || self.is_withheld(signed, true) {
            return None;
        }
        let reason = "its facts or notes are not those that were signed".to_owned();
        Some(
            if gap == Gap::Altered {
                LogFault::BadSignature { reason }
            } else {
                LogFault::PartsMissing
            }
            .into(),
        )
    }

    /// What is wrong with the files that are stored for a record. Withheld ones may be missing.
    fn check_stored(&self, signed: &SignedRecord) -> Result<Vec<LogProblem>, FileError> {
        let (mut seen, mut problems) = (HashSet::new(), Vec::new());
        let mut stored = match self.reader.is_excerpt() {
            true => Vec::from_iter(signed.record.own_files()),
            false => Vec::from_iter(signed.record.stored()),
        };
        stored.retain(|file| seen.insert((file.sha256, file.size)));
        for content in stored {
            match self.check_content(content)? {
                Some(LogFault::Missing { .. }) if self.is_withheld(signed, false) => {}
                fault => problems.extend(fault.map(LogProblem::from)),
            }
        }
        Ok(problems)
    }

    fn check_content(&self, content: Fixity) -> Result<Option<LogFault>, FileError> {
        let (Some(checked), key) = (&self.contents, (content.sha256, content.size)) else {
            return Ok(None);
        };
        if checked.read().unwrap_or_else(PoisonError::into_inner).contains(&key) {
            return Ok(None);
        }
        let name = format!("{CONTENT}/{}", content.sha256);
        let path = self.reader.folder.join(&name).display().to_string();
        let file = self.reader.files.open(&name);
        let is_same =
            file.and_then(|file| Ok(file.size() == content.size && file.fixity()? == content));
        if is_same.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            return Ok(Some(LogFault::Missing { path }));
        } else if !is_same.map_err(FileError::at("read", &path))? {
            return Ok(Some(LogFault::Changed { path }));
        }
        let mut checked = checked.write().unwrap_or_else(PoisonError::into_inner);
        if checked.len() < REMEMBERED_CONTENTS {
            checked.insert(key);
        }
        Ok(None)
    }

    /// Reads and checks the frames from `start` on, up to a batch of them.
    fn read_batch(&mut self, start: u64) -> Result<(), LogError> {
        let (reader, end) = (self.reader, self.reader.end_of_frames()?);
        if start == START {
            self.progress.start(end);
        }
        let (mut batch, mut bytes) = (Vec::new(), 0);
        let read = reader.files.with_records(|file| {
            let mut frames = Frames::new(file.part(0..end), start);
            // The first batches are short, so that the first records come at once.
            while bytes < BATCH_BYTES.min(start * 64) {
                let next = frames.next()?;
                let Next::Body(body) = next else {
                    return Ok((frames.offset(), next == Next::End));
                };
                // No real record is shorter, and the problem with one that is takes this much room.
                bytes += body.len().max(256) as u64;
                batch.push(FrameBody {
                    offset: frame::body_offset(frames.offset(), body.len()),
                    body,
                });
            }
            Ok((frames.offset(), false))
        });
        let (offset, is_at_end) =
            read.map_err(FileError::at("read", &reader.folder.join(RECORDS)))?;
        match (batch.is_empty(), is_at_end) {
            (false, _) => {}
            (true, true) if start > START => return Ok(()),
            (true, true) => return Err(reader.failed(LogProblem::truncated("it has no records"))),
            (true, false) => return Err(reader.failed(frame::damaged(self.position + 1))),
        }
        let check = |(): &mut (), index: usize| {
            self.check(&batch[index].body, self.position + 1 + index as u64)
        };
        let checked = parallel::map(parallel::cores(), batch.len(), || (), check)?;
        self.batch = Vec::from_iter(checked.into_iter().zip(batch)).into_iter();
        self.offset = Some(offset);
        self.progress.advance(offset - start);
        Ok(())
    }
}

impl Iterator for Walk<'_> {
    type Item = Result<(CheckedRecord, FrameBody), LogError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.batch.as_slice().is_empty() {
            let start = self.offset.take()?;
            if let Err(error) = self.read_batch(start) {
                return Some(Err(error));
            }
        }
        let (mut checked, frame) = self.batch.next()?;
        self.position += 1;
        if let (Some(place), Some(signed)) = (self.expected, &checked.signed) {
            checked.problems.extend(place.problem(signed));
        }
        self.expected = checked.signed.as_ref().map(SignedRecord::next_place);
        Some(Ok((checked, frame)))
    }
}

impl Reader {
    /// Hands over the number, the id and the body of up to `count` frames, with no check of their records.
    pub(crate) fn each_frame(
        &self,
        count: u64,
        progress: &dyn Progress,
        mut each: impl FnMut(u64, Digest, Vec<u8>),
    ) -> Result<(), LogError> {
        let end = self.end_of_frames()?;
        progress.start(end);
        let damaged = self.files.with_records(|file| {
            let (mut frames, mut told) = (Frames::new(file.part(0..end), START), 0);
            for number in 1..=count {
                match frames.next()? {
                    Next::Body(body) => each(number, unchecked_id(&body), body),
                    Next::End => break,
                    _ => return Ok(Some(number)),
                }
                if frames.offset() - told > BATCH_BYTES {
                    progress
                        .advance(frames.offset() - std::mem::replace(&mut told, frames.offset()));
                }
            }
            Ok(None)
        });
        match damaged.map_err(FileError::at("read", &self.folder.join(RECORDS)))? {
            Some(number) => Err(self.failed(frame::damaged(number))),
            None => Ok(()),
        }
    }
}
