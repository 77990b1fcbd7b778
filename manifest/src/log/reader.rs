//! A log or an excerpt, open for reading.

use std::collections::HashSet;
use std::fmt::Debug;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use refseal_readers::archive::{ReadAt, Span};

use super::frame::End;
use super::proof::{Checkpoint, Excerpt};
use super::walk::Walk;
use super::{
    CHECKPOINT, CONTENT, EXCERPT, LogError, README, README_TEXT, RECORDS, Record, SignedRecord,
    TORN,
};
use crate::FileError;
use crate::verify::Problem;
use crate::{Digest, Note};

/// The files of a log or an excerpt, by their `/`-separated names in its folder.
pub trait LogFiles: Debug + Send + Sync {
    /// Opens a file. If there is no regular file, the error is [`NotFound`](ErrorKind::NotFound).
    fn open(&self, name: &str) -> io::Result<Box<dyn ReadAt + '_>>;

    /// The names of all that is in `folder`, which need not exist. The empty name is the top.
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

    /// Hands `visit` the records, oldest first, and gives notes on what is there besides. It fails at
    /// the first record whose signature, link or target is wrong. Signers, stored content and the
    /// log's length are not checked: that takes [`verify`](Self::verify).
    pub fn unverified_records<E: From<LogError>>(
        &self,
        mut visit: impl FnMut(SignedRecord) -> Result<(), E>,
    ) -> Result<Vec<Note>, E> {
        if self.end.is_some() {
            Walk::new(self, false, &()).records().try_for_each(|record| visit(record?.0))?;
            return Ok(self.torn_writes());
        }
        let (excerpt, checkpoint) = self.excerpt()?;
        let signed = SignedRecord::decode(&excerpt.record).map_err(|it| self.failed(*it))?;
        let problem = signed.record.problem().or_else(|| excerpt.problem(&signed, &checkpoint));
        problem.map_or(Ok(()), |problem| Err(self.failed(problem)))?;
        let note = Note::Excerpt { number: signed.number, of: checkpoint.size() };
        visit(signed).map(|()| vec![note])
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

    /// A problem for each file of this excerpt that has no place in one of `record`.
    pub(super) fn planted(&self, record: &Record) -> Vec<Problem> {
        let is_expected = |name: &str| match (name, self.files.open(name)) {
            (EXCERPT | CHECKPOINT, _) | (CONTENT, Err(_)) => true,
            (README, Ok(file)) => {
                let text = Span::new(&*file).bytes_in(0..README_TEXT.len() as u64 + 1);
                text.is_ok_and(|text| text == README_TEXT)
            }
            _ => false,
        };
        let stored: HashSet<_> = record.own_files().map(|it| it.sha256.to_string()).collect();
        let content = self.files.list(CONTENT).into_iter().filter(|name| !stored.contains(name));
        let mut names = self.files.list("");
        names.retain(|name| !is_expected(name));
        names.extend(content.map(|name| format!("{CONTENT}/{name}")));
        names.sort_unstable();
        let path = |name| self.folder.join(name).display().to_string();
        names.into_iter().map(|name| Problem::Added { path: path(name) }).collect()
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
}
