//! Reading a log from first record to last, with each record checked on whichever core is free.

use std::fs::File;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::contents::Contents;
use super::file::{self, End, RECORDS};
use super::frame::{Frames, Next};
use super::signed::Place;
use super::store::Store;
use super::{Excerpt, Finding, LogError, NoteKind, Problem, ProblemKind, SignedRecord};
use crate::count::Count;
use crate::disk::{self, FileError};
use crate::{Progress, parallel};

/// How much is read before the cores set to work on it: some ten thousand usual records.
const BATCH_BYTES: u64 = 4 << 20;

/// One frame of the log, and all that is wrong with it but for trust.
pub(super) struct Step {
    /// The frame's body.
    pub bytes: Vec<u8>,
    /// Its record, if that is well signed.
    pub signed: Option<SignedRecord>,
    pub problems: Vec<Problem>,
}

impl Step {
    /// Makes the checks that need no other record.
    pub(super) fn examine(
        bytes: &[u8],
        contents: Option<&Contents>,
    ) -> Result<(Option<SignedRecord>, Vec<Problem>), FileError> {
        let signed = match SignedRecord::decode(bytes) {
            Ok(signed) => signed,
            Err(problem) => return Ok((None, vec![problem])),
        };
        let mut problems = Vec::from_iter(signed.record.replay().err());
        if let Some((contents, content)) = contents.zip(signed.record.content) {
            problems.extend(contents.check(content)?);
        }
        Ok((Some(signed), problems))
    }
}

/// A log as it stood between two writes.
pub(super) struct Reader {
    folder: PathBuf,
    file: File,
    end: End,
}

impl Reader {
    pub(super) fn open(folder: &Path) -> Result<Self, LogError> {
        let path = folder.join(RECORDS);
        let not_a_log = |reason| Err(LogError::NotALog { path: folder.to_owned(), reason });
        if !folder.metadata().map_err(FileError::at("read", folder))?.is_dir() {
            return not_a_log("it is not a folder");
        }
        let file = match disk::open_regular(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return not_a_log("it has no `records` file");
            }
            opened => opened.map_err(FileError::at("read", &path))?.0,
        };
        let end = End::between_writes(&file).map_err(FileError::at("read", &path))?;
        Ok(Self { folder: folder.to_owned(), file, end })
    }

    /// Makes what was read outlast a power cut. A writer that was killed may not have.
    pub(super) fn sync(&self) -> Result<(), FileError> {
        match self.file.sync_data() {
            // A file system that cannot be written has nothing to sync.
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => Ok(()),
            synced => synced.map_err(FileError::at("sync", &self.folder)),
        }
    }

    /// A note for each interrupted write, whether it is still at the end or was moved aside.
    pub(super) fn torn_writes(&self) -> Vec<Finding<NoteKind>> {
        let moved = Store::torn_writes_of(&self.folder).list().into_iter().map(|path| {
            Finding::new(NoteKind::TornWrite, "an interrupted write was moved aside").in_file(&path)
        });
        let mut notes: Vec<_> = moved.collect();
        if let End::Sound { torn: torn @ 1.., .. } = self.end {
            let bytes = Count::of(torn, "byte");
            let message = format!("the log ends in {bytes} of an interrupted write, not a record");
            notes.push(Finding::new(NoteKind::TornWrite, message));
        }
        notes
    }

    /// Visits each frame in order. Gives the problem that ended the walk early, if one did.
    pub(super) fn walk(
        &self,
        contents: Option<&Contents>,
        progress: &dyn Progress,
        mut visit: impl FnMut(u64, Step) -> ControlFlow<()>,
    ) -> Result<Option<Problem>, FileError> {
        let end = match self.end {
            End::Sound { offset: end, .. } | End::Damaged { size: end, .. } => end,
            End::Foreign => return Ok(Some(file::foreign())),
        };
        let path = self.folder.join(RECORDS);
        let mut frames = Frames::before(&self.file, end).map_err(FileError::at("read", &path))?;
        let (mut position, mut expected) = (0, Some(Place::FIRST));
        progress.start(end);
        loop {
            let start = frames.offset();
            let (batch, last) = read_batch(&mut frames).map_err(FileError::at("read", &path))?;
            let examine = |(): &mut (), index: usize| Step::examine(&batch[index], contents);
            let examined = parallel::map(parallel::cores(), batch.len(), || (), examine)?;
            for (bytes, (signed, mut problems)) in batch.into_iter().zip(examined) {
                position += 1;
                // After a record that cannot be read, a broken link would say nothing new.
                let link = expected.zip(signed.as_ref().map(SignedRecord::place));
                problems.extend(link.and_then(|(expected, found)| broken_link(expected, found)));
                problems.iter_mut().for_each(|problem| problem.record = Some(position));
                expected = signed.as_ref().map(SignedRecord::next_place);
                if visit(position, Step { bytes, signed, problems }).is_break() {
                    return Ok(None);
                }
            }
            progress.advance(frames.offset() - start);
            match last {
                None => {}
                Some(Next::End) if position > 0 => return Ok(None),
                Some(Next::End) => {
                    return Ok(Some(Problem::new(ProblemKind::Truncated, "it holds no records")));
                }
                Some(_) => return Ok(Some(file::damage(position + 1))),
            }
        }
    }

    /// Visits each record and its bytes in order, and fails at the first that has a problem.
    pub(super) fn walk_while_sound(
        &self,
        contents: Option<&Contents>,
        progress: &dyn Progress,
        mut visit: impl FnMut(SignedRecord, Vec<u8>) -> ControlFlow<()>,
    ) -> Result<(), LogError> {
        let mut first = None;
        let ending = self.walk(contents, progress, |_, step| {
            first = step.problems.into_iter().next();
            match step.signed {
                Some(signed) if first.is_none() => visit(signed, step.bytes),
                _ => ControlFlow::Break(()),
            }
        })?;
        first.or(ending).map_or(Ok(()), |problem| Err(LogError::failed(&self.folder, problem)))
    }
}

/// The next bodies, and what follows them unless it is another.
fn read_batch(frames: &mut Frames<&File>) -> io::Result<(Vec<Vec<u8>>, Option<Next>)> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while bytes < BATCH_BYTES {
        let body = match frames.next()? {
            Next::Body(body) => body,
            last => return Ok((batch, Some(last))),
        };
        // No real record is shorter, and the problem with one that is takes this much room.
        bytes += body.len().max(256) as u64;
        batch.push(body);
    }
    Ok((batch, None))
}

fn broken_link(expected: Place, found: Place) -> Option<Problem> {
    let message = if found.number != expected.number {
        format!(
            "it was signed as record {}, where record {} should follow: records were removed, \
             inserted or reordered",
            found.number, expected.number
        )
    } else if found.previous != expected.previous {
        "it was signed after another record than the one before it".to_owned()
    } else {
        return None;
    };
    Some(Problem::new(ProblemKind::Malformed, message))
}

/// Visits the records of a log, oldest first, or the one record of an excerpt, and gives notes on
/// what is there besides. It fails at the first record whose signature, link or target is wrong.
/// Whose keys signed, stored content and the log's length are not judged: that takes
/// [`verify`](super::verify).
pub fn read_untrusted(
    folder: &Path,
    mut visit: impl FnMut(SignedRecord) -> ControlFlow<()>,
) -> Result<Vec<Finding<NoteKind>>, LogError> {
    if Excerpt::is_in(folder) {
        let (signed, note) = Excerpt::read_untrusted(folder)?;
        let _ = visit(signed);
        return Ok(vec![note]);
    }
    let reader = Reader::open(folder)?;
    reader.walk_while_sound(None, &(), |signed, _| visit(signed))?;
    Ok(reader.torn_writes())
}
