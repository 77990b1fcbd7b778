//! A log or an excerpt, open for reading.

use std::collections::HashSet;
use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use refseal_bundle::{Bundle, Files, NodeKind};

use crate::files::LogFolder;
use crate::frame::End;
use crate::proof::Excerpt;
use crate::walk::Walk;
use crate::{
    CHECKPOINT, CONTENT, Checkpoint, Digest, EXCERPT, FileError, Fixity, Hashing, LogError,
    LogFault, LogNote, LogProblem, README, README_TEXT, RECORDS, Record, SignedRecord, TORN,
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
            return Ok(self.torn_writes());
        }
        let (excerpt, checkpoint) = self.excerpt()?;
        let signed = SignedRecord::decode(&excerpt.record).map_err(|it| self.failed(*it))?;
        let problem = signed.record.problem().or_else(|| excerpt.problem(&signed, &checkpoint));
        problem.map_or(Ok(()), |problem| Err(self.failed(problem)))?;
        let note = LogNote::Excerpt { number: signed.number, of: checkpoint.size() };
        visit(signed).map(|()| vec![note])
    }

    pub(crate) fn failed(&self, problem: LogProblem) -> LogError {
        LogError::failed(&self.folder, problem)
    }

    /// The proof in an excerpt, and the checkpoint that came with it.
    pub(crate) fn excerpt(&self) -> Result<(Excerpt, Checkpoint), LogError> {
        let read = |name| {
            let bytes = self.files.read(name, 2 * crate::limits::RECORD_BYTES.most + 4096);
            bytes.map_err(FileError::at("read", &self.folder.join(name)))
        };
        let checkpoint = Checkpoint::new(&self.folder.join(CHECKPOINT), &read(CHECKPOINT)?)?;
        Ok((Excerpt::new(&self.folder.join(EXCERPT), &read(EXCERPT)?)?, checkpoint))
    }

    /// A problem for each file of this excerpt that has no place in one of `record`.
    pub(crate) fn planted(&self, record: &Record) -> Result<Vec<LogProblem>, LogError> {
        let stored: HashSet<_> =
            record.own_files().map(|file| format!("{CONTENT}/{}", file.sha256)).collect();
        let mut problems = Vec::new();
        for node in self.files.nodes()? {
            let is_expected = match (&*node.path, node.kind) {
                (EXCERPT | CHECKPOINT, _) | (CONTENT, NodeKind::Folder) => true,
                (README, _) => self
                    .files
                    .read(README, README_TEXT.len() as u64 + 1)
                    .is_ok_and(|text| text == README_TEXT),
                (path, _) => stored.contains(path),
            };
            if !is_expected {
                problems.push(
                    LogFault::Added { path: self.folder.join(node.path).display().to_string() }
                        .into(),
                );
            }
        }
        Ok(problems)
    }

    /// A note for each interrupted write, whether it was moved aside or is still at the end.
    pub(crate) fn torn_writes(&self) -> Vec<LogNote> {
        let is_torn = |path: &str| {
            path.split_once('/')
                .is_some_and(|(folder, name)| folder == TORN && name.parse::<Digest>().is_ok())
        };
        let nodes =
            self.files.nodes().unwrap_or_default().into_iter().filter(|node| is_torn(&node.path));
        let paths = nodes.map(|node| self.folder.join(node.path).display().to_string());
        let mut notes = Vec::from_iter(paths.map(|path| LogNote::MovedTornWrite { path }));
        if let Some(End::Whole { torn: bytes @ 1.., .. }) = self.end {
            notes.push(LogNote::TornWrite { bytes });
        }
        notes
    }
}
