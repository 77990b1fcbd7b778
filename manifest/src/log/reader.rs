//! Reading a log from first record to last, with each record checked on whichever core is free.

use std::collections::HashSet;
use std::fmt::Debug;
use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use refseal_readers::archive::{ReadAt, Span};

use super::frame::{self, End, Frames, Next};
use super::proof::{Checkpoint, Excerpt};
use super::signed::{Place, SignedRecord};
use super::{CHECKPOINT, CONTENT, EXCERPT, LogError, RECORDS, TORN};
use crate::disk::FileError;
use crate::verify::Problem;
use crate::{Digest, Fixity, Note, Progress, parallel};

/// How much is read before the cores start on it: some ten thousand usual records.
const BATCH_BYTES: u64 = 4 << 20;

/// How many contents are remembered as checked, so that one which many records name is hashed once.
const REMEMBERED_CONTENTS: usize = 100_000;

/// The files of a log or an excerpt, by their `/`-separated names in its folder.
pub trait LogFiles: Debug + Send + Sync {
    /// Opens a file. If there is no regular file, the error is [`NotFound`](ErrorKind::NotFound).
    fn open(&self, name: &str) -> io::Result<Box<dyn ReadAt + '_>>;

    /// The names of the files in `folder`, which need not exist.
    fn list(&self, folder: &str) -> Vec<String>;
}

/// A log as it stood when it was opened, or an excerpt of one. Nothing in it has been checked.
#[derive(Clone, Debug)]
pub struct Reader {
    pub(super) folder: PathBuf,
    pub(super) files: Arc<dyn LogFiles>,
    /// How the records end. An excerpt has no such file.
    pub(super) end: Option<End>,
}

/// One frame of the log, and all that is wrong with it but for trust.
pub(super) struct Step {
    /// The frame's body.
    pub bytes: Vec<u8>,
    /// Its record, if that is well signed.
    pub signed: Option<SignedRecord>,
    pub problems: Vec<Problem>,
}

/// The contents that were found to be as their records say.
pub(super) type CheckedContents = RwLock<HashSet<(Digest, u64)>>;

impl Reader {
    /// The log or excerpt in `files`, which messages call `name`. Nobody may append during this call.
    pub fn new(name: &Path, files: impl LogFiles + 'static) -> Result<Self, LogError> {
        let end = match files.open(RECORDS).and_then(|file| End::of(Span::new(&*file))) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                files
                    .open(EXCERPT)
                    .map_err(|_| LogError::not_a_log(name, "it has no `records` file"))?;
                None
            }
            end => Some(end.map_err(FileError::at("read", &name.join(RECORDS)))?),
        };
        Ok(Self { folder: name.to_owned(), files: Arc::new(files), end })
    }

    /// Visits the records, oldest first, and gives notes on what is there besides. It fails at the
    /// first record whose signature, link or target is wrong. Signers, stored content and the log's
    /// length are not checked: that takes [`verify`](Self::verify).
    pub fn unverified_records(
        &self,
        mut visit: impl FnMut(SignedRecord) -> ControlFlow<()>,
    ) -> Result<Vec<Note>, LogError> {
        if self.end.is_some() {
            self.walk_until_problem(None, &(), |signed, _| visit(signed))?;
            return Ok(self.torn_writes());
        }
        let (excerpt, checkpoint) = self.excerpt()?;
        let signed =
            SignedRecord::decode(&excerpt.record).map_err(|problem| self.failed(*problem))?;
        if let Some(problem) =
            signed.record.problem().or_else(|| excerpt.problem(&signed, &checkpoint))
        {
            return Err(self.failed(problem));
        }
        let note = Note::Excerpt { number: signed.number, of: checkpoint.size() };
        let _ = visit(signed);
        Ok(vec![note])
    }

    pub(super) fn failed(&self, problem: Problem) -> LogError {
        LogError::failed(&self.folder, problem)
    }

    /// The proof in an excerpt, and the checkpoint that came with it.
    pub(super) fn excerpt(&self) -> Result<(Excerpt, Checkpoint), LogError> {
        let open =
            |name| self.files.open(name).map_err(FileError::at("read", &self.folder.join(name)));
        let checkpoint = Checkpoint::new(&self.folder.join(CHECKPOINT), &*open(CHECKPOINT)?)?;
        Ok((Excerpt::new(&self.folder.join(EXCERPT), &*open(EXCERPT)?)?, checkpoint))
    }

    /// A note for each interrupted write, whether it was moved aside or is still at the end.
    pub(super) fn torn_writes(&self) -> Vec<Note> {
        let mut names = self.files.list(TORN);
        names.retain(|name| name.parse::<Digest>().is_ok());
        names.sort_unstable();
        let moved = |name| Note::MovedTornWrite {
            path: self.folder.join(TORN).join(name).display().to_string(),
        };
        let mut notes: Vec<_> = names.iter().map(moved).collect();
        if let Some(End::Whole { torn: bytes @ 1.., .. }) = self.end {
            notes.push(Note::TornWrite { bytes });
        }
        notes
    }

    /// Makes the checks on a record that need no other. With `contents`, its content is checked too.
    pub(super) fn check_record(
        &self,
        bytes: &[u8],
        contents: Option<&CheckedContents>,
    ) -> Result<(Option<SignedRecord>, Vec<Problem>), FileError> {
        let signed = match SignedRecord::decode(bytes) {
            Ok(signed) => signed,
            Err(problem) => return Ok((None, vec![*problem])),
        };
        let mut problems = Vec::from_iter(signed.record.problem());
        if let Some((checked, content)) = contents.zip(signed.record.content) {
            problems.extend(self.check_content(content, checked)?);
        }
        Ok((Some(signed), problems))
    }

    pub(super) fn check_content(
        &self,
        content: Fixity,
        checked: &CheckedContents,
    ) -> Result<Option<Problem>, FileError> {
        let key = (content.sha256, content.size);
        if checked.read().unwrap_or_else(PoisonError::into_inner).contains(&key) {
            return Ok(None);
        }
        let name = format!("{CONTENT}/{}", content.sha256);
        let path = self.folder.join(&name).display().to_string();
        let is_same = self.files.open(&name).and_then(|file| {
            Ok(file.size() == content.size && Fixity::of_reader(Span::new(&*file))? == content)
        });
        match is_same {
            Ok(true) => {}
            Ok(false) => return Ok(Some(Problem::changed(path, None))),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Some(Problem::Missing { path, cause: None }));
            }
            Err(error) => return Err(FileError::at("read", &path)(error)),
        }
        let mut checked = checked.write().unwrap_or_else(PoisonError::into_inner);
        if checked.len() < REMEMBERED_CONTENTS {
            checked.insert(key);
        }
        Ok(None)
    }

    /// Visits each frame of a whole log in order. Gives the problem that ended the walk, if one did.
    pub(super) fn walk(
        &self,
        contents: Option<&CheckedContents>,
        progress: &dyn Progress,
        mut visit: impl FnMut(u64, Step) -> ControlFlow<()>,
    ) -> Result<Option<Problem>, LogError> {
        let end = match self.end {
            Some(End::Whole { offset: end, .. } | End::Damaged { size: end, .. }) => end,
            Some(End::NotALog) => return Ok(Some(frame::not_a_log())),
            None => return Err(LogError::not_a_log(&self.folder, "it is an excerpt")),
        };
        let path = self.folder.join(RECORDS);
        let file = self.files.open(RECORDS).map_err(FileError::at("read", &path))?;
        let mut frames = Frames::new(Span::new(&*file).part(0..end));
        let (mut position, mut expected) = (0, Some(Place::FIRST));
        progress.start(end);
        loop {
            let start = frames.offset();
            let (batch, last) = read_batch(&mut frames).map_err(FileError::at("read", &path))?;
            let check = |(): &mut (), index: usize| self.check_record(&batch[index], contents);
            let checked = parallel::map(parallel::cores(), batch.len(), || (), check)?;
            for (bytes, (signed, mut problems)) in batch.into_iter().zip(checked) {
                position += 1;
                // After a record that cannot be read, a broken link would say nothing new.
                problems.extend(
                    expected.zip(signed.as_ref()).and_then(|(place, it)| place.problem(it)),
                );
                let problems = problems.into_iter().map(|it| it.in_record(position)).collect();
                expected = signed.as_ref().map(SignedRecord::next_place);
                if visit(position, Step { bytes, signed, problems }).is_break() {
                    return Ok(None);
                }
            }
            progress.advance(frames.offset() - start);
            match last {
                None => {}
                Some(Next::End) if position > 0 => return Ok(None),
                Some(Next::End) => return Ok(Some(Problem::truncated("it holds no records"))),
                Some(_) => return Ok(Some(frame::damaged(position + 1))),
            }
        }
    }

    /// Visits each record and its bytes in order, and fails at the first that has a problem.
    pub(super) fn walk_until_problem(
        &self,
        contents: Option<&CheckedContents>,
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
        first.or(ending).map_or(Ok(()), |problem| Err(self.failed(problem)))
    }
}

/// The next bodies, and what follows them unless it is another.
fn read_batch(frames: &mut Frames) -> io::Result<(Vec<Vec<u8>>, Option<Next>)> {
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
