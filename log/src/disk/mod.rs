//! Logs in folders. Only this part of `log` uses the disk, the clock or random numbers.

mod barred;
mod checkpoints;
mod excerpts;
mod store;
mod withhold;
mod writer;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub use excerpts::Proof;
use refseal_bundle::{Bundle, BundleError, Exclusions, Files, Node, NodeKind, Opened};
pub use store::new_folder;
pub use withhold::Withholding;
pub use writer::{Appended, Log};

use super::{CHECKPOINT, Checkpoint, EXCERPT, LogError, RECORDS, Reader};
use crate::FileError;
use crate::{CONTENT, Checks, LogReport, TORN};
use refseal_common::disk;
use refseal_signing::{Head, Kind, Signer};

/// [Verifies](Reader::verify) the log in `folder`, with no checkpoint.
pub fn verify(folder: &Path, checks: &Checks) -> Result<LogReport, LogError> {
    Reader::open(folder)?.verify(checks, [], &())
}

struct Folder(PathBuf);

impl Files for Folder {
    /// A log's content is not listed. It may be millions of files, and its records name those that count.
    fn nodes(&self, _: &Exclusions) -> Result<Vec<Node>, BundleError> {
        let mut nodes = Vec::new();
        for folder in ["", TORN, CONTENT, "timestamps"] {
            let path = self.0.join(folder);
            if !path.is_dir() || (folder == CONTENT && self.0.join(RECORDS).is_file()) {
                continue;
            }
            for entry in fs::read_dir(&path).map_err(FileError::at("list", &path))?.flatten() {
                let name = entry.file_name().to_string_lossy().into_owned();
                let path = if folder.is_empty() { name } else { format!("{folder}/{name}") };
                nodes.push(Node {
                    path,
                    kind: if entry.path().is_dir() { NodeKind::Folder } else { NodeKind::File },
                });
            }
        }
        Ok(nodes)
    }

    fn open(&self, name: &str) -> io::Result<Opened<'_>> {
        let path = self.0.join(name);
        match disk::open_regular(&path) {
            Err(error) if error.kind() != ErrorKind::PermissionDenied && !path.is_file() => {
                Err(io::Error::new(ErrorKind::NotFound, error))
            }
            file => Ok(Opened::whole(file?)),
        }
    }
}

impl Reader {
    /// The log or excerpt in `folder`, which may be a ZIP or a tar, as it stands between two writes.
    pub fn open(folder: &Path) -> Result<Self, LogError> {
        if !folder.metadata().map_err(FileError::at("read", folder))?.is_dir() {
            let bundle = Bundle::open(folder)?;
            if !bundle.is_archive() {
                return Err(LogError::not_a_log(folder, "it is not a folder, a ZIP or a tar"));
            }
            return Self::in_bundle(&bundle);
        }
        // No writer changes what lies before the end that is found under this lock.
        let lock = refseal_system::pause_writers(&folder.join(RECORDS));
        let _lock = lock.map_err(FileError::at("read", folder))?;
        Self::of_locked(folder)
    }

    /// The log in `folder`, for a caller that keeps other writers out.
    fn of_locked(folder: &Path) -> Result<Self, LogError> {
        Self::new(folder, Folder(folder.to_owned()))
    }

    /// A copy would make an excerpt fail, and in a log it would outlast a withholding.
    pub fn refuse_inside(&self, output: &Path) -> Result<(), LogError> {
        let absolute = std::path::absolute(output).map_err(FileError::at("write", output))?;
        let real = absolute.ancestors().find_map(|folder| folder.canonicalize().ok());
        if real
            .zip(self.folder.canonicalize().ok())
            .is_some_and(|(real, own)| real.starts_with(own))
        {
            let (output, folder) = (output.display(), self.folder.display());
            return Err(LogError::Refused(format!(
                "cannot write {output}: it must be outside {folder}, which it is a copy of"
            )));
        }
        Ok(())
    }
}

impl Checkpoint {
    /// Reads the checkpoint at `path`, and checks its signatures.
    pub fn read(path: &Path) -> Result<Self, LogError> {
        Self::new(
            path,
            &disk::open_regular(path).map_err(FileError::at("read the checkpoint", path))?,
        )
    }

    /// Whether the file at `path` says that it is a checkpoint. It may still be damaged.
    pub fn is_at(path: &Path) -> bool {
        let start = disk::open_regular(path).and_then(|file| file.bytes().bytes_in(0..96));
        let names_it = |start: &[u8]| memchr::memmem::find(start, b"refseal.checkpoint").is_some();
        start.is_ok_and(|start| start.starts_with(Head::MAGIC) && names_it(&start))
    }

    /// Adds a signature to its file. Gives whether that is a new one, and how many there are now.
    pub fn add_signature(&self, signer: &dyn Signer) -> Result<(bool, usize), LogError> {
        refseal_signing::amend(&self.path, &[Kind::Checkpoint], |envelope| {
            if envelope.payload() != self.envelope.payload() {
                let path = self.path.display();
                return Err(LogError::Refused(format!("{path} was replaced after it was checked")));
            }
            Ok((envelope.add_signature(signer)?, envelope.keys().count()))
        })
    }

    /// The path of the checkpoint in `folder`, if that is an excerpt.
    pub fn path_in(folder: &Path) -> Option<PathBuf> {
        (folder.join(EXCERPT).exists() && !folder.join(RECORDS).exists())
            .then(|| folder.join(CHECKPOINT))
    }
}
