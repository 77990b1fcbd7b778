//! A log or an excerpt, open for reading.

use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use refseal_bundle::{Bundle, Files, Node};

use crate::files::LogFolder;
use crate::frame::{self, End, MAGIC, START};
use crate::walk::Walk;
use crate::{
    CONTENT, Digest, FileError, Fixity, Hashing, LogError, LogFault, LogNote, LogProblem, RECORDS,
    SignedRecord, TORN, excerpt,
};

/// A log as it stood when it was opened, or an excerpt of one. Nothing in it has been checked.
#[derive(Clone)]
pub struct Reader {
    pub(crate) folder: PathBuf,
    pub(crate) files: Arc<LogFolder>,
    /// How the records end. An excerpt has no such file.
    pub(crate) end: Option<End>,
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("folder", &self.folder).finish_non_exhaustive()
    }
}

impl Reader {
    /// The log or excerpt in `files`, which messages call `name`. Nobody may append during this call.
    pub fn new(name: &Path, files: impl Files + 'static) -> Result<Self, LogError> {
        Self::of(name, LogFolder::find(name, Arc::new(files))?)
    }

    /// The log or excerpt in a folder, a ZIP or a tar. It may lie in a folder of that.
    pub fn in_bundle(bundle: &Bundle) -> Result<Self, LogError> {
        Self::of(bundle.path(), LogFolder::find_in(bundle)?)
    }

    fn of(name: &Path, files: LogFolder) -> Result<Self, LogError> {
        let end = files.contains(RECORDS).then(|| files.with_records(End::of)).transpose();
        let end = end.map_err(FileError::at("read", &name.join(RECORDS)))?;
        Ok(Self { folder: name.to_owned(), files: Arc::new(files), end })
    }

    /// Whether it is an excerpt, and not a whole log.
    pub fn is_excerpt(&self) -> bool {
        self.end.is_none()
    }

    /// Copies a stored file to `out`, and fails if it did not have this size and digest.
    pub fn copy_stored(&self, content: Fixity, out: &mut dyn Write) -> Result<(), LogError> {
        let name = format!("{CONTENT}/{}", content.sha256);
        let (path, mut copy) = (self.folder.join(&name), Hashing::new(out));
        let copied = self.files.open(&name).and_then(|mut file| io::copy(&mut file, &mut copy));
        copied.map_err(FileError::at("copy", &path))?;
        if copy.fixity() != content {
            return Err(self.failed(LogFault::Changed { path: path.display().to_string() }.into()));
        }
        Ok(())
    }

    /// Hands `visit` the records, oldest first, and gives notes on what is there besides. It fails at
    /// the first record whose signature, link or target is wrong. Signers, stored content and the
    /// log's length are not checked: that takes [`verify`](Self::verify).
    pub fn unverified_records<E: From<LogError>>(
        &self,
        mut visit: impl FnMut(SignedRecord) -> Result<(), E>,
    ) -> Result<Vec<LogNote>, E> {
        if self.end.is_some() {
            Walk::new(self, false, &()).records().try_for_each(|record| visit(record?.0))?;
            return Ok(self.notes_on_folder());
        }
        let ((excerpt, checkpoint), walk) = (self.excerpt()?, Walk::new(self, false, &()));
        let mut records = Vec::new();
        for proved in &excerpt.records {
            let checked = walk.check(&proved.record, 0)?;
            if let Some(problem) = checked.problems.into_iter().next() {
                return Err(self.failed(problem).into());
            }
            let signed = checked.signed.expect("a record with no problem is well signed");
            proved
                .problem(&signed, &checkpoint)
                .map_or(Ok(()), |problem| Err(self.failed(problem)))?;
            records.push(signed);
        }
        let note = excerpt::note_on(records.iter(), &checkpoint);
        records.into_iter().try_for_each(visit).map(|()| vec![note])
    }

    /// Where its last frame ends.
    pub(crate) fn end_of_frames(&self) -> Result<u64, LogError> {
        match self.end {
            Some(End::Whole { offset: end, .. } | End::Damaged { size: end, .. }) => Ok(end),
            Some(End::NotALog) => Err(self.failed(frame::not_a_log())),
            None => Err(LogError::not_a_log(&self.folder, "it is an excerpt")),
        }
    }

    pub(crate) fn failed(&self, problem: LogProblem) -> LogError {
        LogError::failed(&self.folder, problem)
    }

    /// A note for each interrupted write, whether it was moved aside or is still at the end, and for
    /// each other copy of the records.
    pub(crate) fn notes_on_folder(&self) -> Vec<LogNote> {
        let mut notes = Vec::new();
        for Node { path: name, .. } in self.files.nodes().unwrap_or_default() {
            let path = self.folder.join(&name).display().to_string();
            match name.split_once('/') {
                Some((TORN, digest)) if digest.parse::<Digest>().is_ok() => {
                    notes.push(LogNote::MovedTornWrite { path })
                }
                None if name != RECORDS
                    && self.files.read(&name, START).is_ok_and(|start| start == MAGIC) =>
                {
                    notes.push(LogNote::StrayCopy { path });
                }
                _ => {}
            }
        }
        if let Some(End::Whole { torn: bytes @ 1.., .. }) = self.end {
            notes.push(LogNote::TornWrite { bytes });
        }
        notes
    }
}
