//! Reading a log from first record to last, with each record checked on whichever core is free.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::sync::{OnceLock, PoisonError, RwLock};

use crate::FileError;
use crate::frame::{self, End, Frames, Next, START};
use crate::signed::{Place, SignedRecord};
use crate::withheld::Withholdings;
use crate::{CONTENT, LogError, RECORDS, Reader};
use crate::{Digest, Fixity, Progress, parallel};
use crate::{LogFault, LogProblem};

/// How much is read before the cores start on it: some two thousand usual records.
const BATCH_BYTES: u64 = 1 << 20;

/// How many contents are remembered as checked, so that one which many records name is hashed once.
const REMEMBERED_CONTENTS: usize = 100_000;

/// One frame of the log, and all that is wrong with it but for trust.
pub(crate) struct Step {
    /// The frame's body.
    pub bytes: Vec<u8>,
    /// Its record, if that is well signed.
    pub signed: Option<SignedRecord>,
    pub problems: Vec<LogProblem>,
}

/// The frames of a log, in order. A log that is empty or damaged ends in [`LogError::Failed`].
pub(crate) struct Walk<'a> {
    reader: &'a Reader,
    progress: &'a dyn Progress,
    /// The contents that are as their records say, unless content is not checked.
    contents: Option<RwLock<HashSet<(Digest, u64)>>>,
    /// Sought when the first file is found missing.
    withholdings: OnceLock<Withholdings>,
    batch: std::vec::IntoIter<Step>,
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
        let (contents, batch) = (checks_content.then(RwLock::default), Vec::new().into_iter());
        let (offset, expected) = (Some(START), Some(Place::FIRST));
        let withholdings = OnceLock::new();
        Self { reader, progress, contents, withholdings, batch, offset, position: 0, expected }
    }

    /// Each record with its bytes. The first problem is an error.
    pub(crate) fn records(self) -> impl Iterator<Item = Result<(SignedRecord, Vec<u8>), LogError>> {
        let reader = self.reader;
        self.map(move |step| {
            let Step { bytes, signed, problems } = step?;
            match problems.into_iter().next() {
                Some(problem) => Err(reader.failed(problem)),
                None => Ok((signed.expect("a frame with no problem holds a record"), bytes)),
            }
        })
    }

    /// Makes the checks on a record that need no other.
    pub(crate) fn check(
        &self,
        bytes: &[u8],
    ) -> Result<(Option<SignedRecord>, Vec<LogProblem>), FileError> {
        let signed = match SignedRecord::decode(bytes) {
            Ok(signed) => signed,
            Err(problem) => return Ok((None, vec![*problem])),
        };
        let mut problems = Vec::from_iter(signed.record.problem());
        problems.extend(self.check_stored(&signed)?);
        Ok((Some(signed), problems))
    }

    /// What is wrong with the files that are stored for a record. Withheld ones may be missing.
    fn check_stored(&self, signed: &SignedRecord) -> Result<Vec<LogProblem>, FileError> {
        let is_withheld = || {
            // If the search fails, the file is reported as missing.
            let all =
                self.withholdings.get_or_init(|| self.reader.withholdings().unwrap_or_default());
            all.contains_key(&(signed.number, signed.id))
        };
        let (mut seen, mut problems) = (HashSet::new(), Vec::new());
        let mut stored = match self.reader.end {
            Some(_) => Vec::from_iter(signed.record.stored()),
            None => Vec::from_iter(signed.record.own_files()),
        };
        stored.retain(|it| seen.insert((it.sha256, it.size)));
        for content in stored {
            let problem = self.check_content(content)?;
            problems.extend(
                problem
                    .filter(|it| !matches!(it.fault, LogFault::Missing { .. }) || !is_withheld()),
            );
        }
        Ok(problems)
    }

    fn check_content(&self, content: Fixity) -> Result<Option<LogProblem>, FileError> {
        let (Some(checked), key) = (&self.contents, (content.sha256, content.size)) else {
            return Ok(None);
        };
        if checked.read().unwrap_or_else(PoisonError::into_inner).contains(&key) {
            return Ok(None);
        }
        let name = format!("{CONTENT}/{}", content.sha256);
        let path = self.reader.folder.join(&name).display().to_string();
        let is_same = self
            .reader
            .files
            .open(&name)
            .and_then(|file| Ok(file.size() == content.size && file.fixity()? == content));
        if is_same.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            return Ok(Some(LogFault::Missing { path }.into()));
        } else if !is_same.map_err(FileError::at("read", &path))? {
            return Ok(Some(LogFault::Changed { path }.into()));
        }
        let mut checked = checked.write().unwrap_or_else(PoisonError::into_inner);
        if checked.len() < REMEMBERED_CONTENTS {
            checked.insert(key);
        }
        Ok(None)
    }

    /// Reads and checks the frames from `start` on, up to a batch of them.
    fn read_batch(&mut self, start: u64) -> Result<(), LogError> {
        let (reader, path) = (self.reader, self.reader.folder.join(RECORDS));
        let end = reader.end_of_frames()?;
        if start == START {
            self.progress.start(end);
        }
        let (mut bodies, mut bytes) = (Vec::new(), 0);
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
                bodies.push(body);
            }
            Ok((frames.offset(), false))
        });
        let (offset, is_at_end) = read.map_err(FileError::at("read", &path))?;
        match (bodies.is_empty(), is_at_end) {
            (false, _) => {}
            (true, true) if start > START => return Ok(()),
            (true, true) => return Err(reader.failed(LogProblem::truncated("it has no records"))),
            (true, false) => return Err(reader.failed(frame::damaged(self.position + 1))),
        }
        let check = |(): &mut (), index: usize| self.check(&bodies[index]);
        let checked = parallel::map(parallel::cores(), bodies.len(), || (), check)?;
        let step = |(bytes, (signed, problems))| Step { bytes, signed, problems };
        self.batch = Vec::from_iter(bodies.into_iter().zip(checked).map(step)).into_iter();
        self.offset = Some(offset);
        self.progress.advance(offset - start);
        Ok(())
    }
}

impl Reader {
    fn end_of_frames(&self) -> Result<u64, LogError> {
        match self.end {
            Some(End::Whole { offset: end, .. } | End::Damaged { size: end, .. }) => Ok(end),
            Some(End::NotALog) => Err(self.failed(frame::not_a_log())),
            None => Err(LogError::not_a_log(&self.folder, "it is an excerpt")),
        }
    }

    /// Hands over the bodies of up to `count` frames, with no check of what they hold.
    #[cfg(feature = "system")]
    pub(crate) fn each_frame(
        &self,
        count: u64,
        progress: &dyn Progress,
        mut each: impl FnMut(Vec<u8>),
    ) -> Result<(), LogError> {
        let (end, path) = (self.end_of_frames()?, self.folder.join(RECORDS));
        progress.start(end);
        let damaged = self.files.with_records(|file| {
            let (mut frames, mut told) = (Frames::new(file.part(0..end), START), 0);
            for number in 1..=count {
                match frames.next()? {
                    Next::Body(body) => each(body),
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
        match damaged.map_err(FileError::at("read", &path))? {
            Some(number) => Err(self.failed(frame::damaged(number))),
            None => Ok(()),
        }
    }
}

impl Iterator for Walk<'_> {
    type Item = Result<Step, LogError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.batch.as_slice().is_empty() {
            let start = self.offset.take()?;
            if let Err(error) = self.read_batch(start) {
                return Some(Err(error));
            }
        }
        let Step { bytes, signed, problems } = self.batch.next()?;
        self.position += 1;
        let link = self.expected.zip(signed.as_ref()).and_then(|(place, it)| place.problem(it));
        self.expected = signed.as_ref().map(SignedRecord::next_place);
        let problems =
            problems.into_iter().chain(link).map(|it| it.in_record(self.position)).collect();
        Some(Ok(Step { bytes, signed, problems }))
    }
}
