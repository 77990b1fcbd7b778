//! The files of a log or an excerpt, in a folder or in the archive that it was sent in.

use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;

use refseal_bundle::{Bundle, Exclusions, Files, ListOptions, Node, NodeKind, Opened};
use refseal_readers::ReadError;

use crate::limits::ARCHIVE_BYTES;
use crate::{CHECKPOINT, EXCERPT, LogError, RECORDS, Span};

/// What macOS and Windows leave in a folder that was opened, or in an archive that they made.
fn is_litter(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    matches!(name, ".DS_Store" | "Thumbs.db" | "desktop.ini")
        || name.starts_with("._")
        || path.split('/').next() == Some("__MACOSX")
}

/// A log's files, by their `/`-separated names in its folder.
pub(crate) struct LogFolder {
    files: Arc<dyn Files>,
    /// Where that folder is among `files`: nothing, or a path with its final slash.
    prefix: String,
    /// The file `records`, if it can be read only from its start, as in a ZIP.
    inflated: Option<Vec<u8>>,
}

impl LogFolder {
    /// The folder of `files` that has a log or an excerpt. Archives often put it one folder down.
    pub(crate) fn find(name: &Path, files: Arc<dyn Files>) -> Result<Self, LogError> {
        let mut folder = Self { files, prefix: String::new(), inflated: None };
        if !folder.contains(RECORDS) && !folder.contains(EXCERPT) {
            let nodes = folder.nodes()?;
            let is_at =
                |prefix: &str, name: &str| folder.files.open(&format!("{prefix}{name}")).is_ok();
            let prefixes = nodes.iter().filter_map(|node| match node.path.strip_suffix(RECORDS) {
                Some(prefix) => Some(prefix).filter(|prefix| is_at(prefix, RECORDS)),
                None => node.path.strip_suffix(EXCERPT).filter(|prefix| is_at(prefix, CHECKPOINT)),
            });
            let mut prefixes = Vec::from_iter(prefixes.filter(|prefix| prefix.ends_with('/')));
            prefixes.sort_unstable();
            prefixes.dedup();
            folder.prefix = match prefixes[..] {
                [only] => only.to_owned(),
                [] => return Err(LogError::not_a_log(name, "it has no `records` file")),
                _ => return Err(LogError::not_a_log(name, "it contains several logs or excerpts")),
            };
        }
        let inflated =
            folder.inflate_records().map_err(crate::FileError::at("read", &name.join(RECORDS)))?;
        Ok(Self { inflated, ..folder })
    }

    /// The same for a folder, or for an archive that is within the limits on archives.
    pub(crate) fn find_in(bundle: &Bundle) -> Result<Self, LogError> {
        if bundle.is_archive() {
            let exclusions = &Exclusions::default();
            bundle.list(&ListOptions {
                exclusions,
                seal_path: None,
                is_seal: |_| false,
                layout: None,
            })?;
        }
        Self::find(bundle.path(), bundle.files()?)
    }

    fn inflate_records(&self) -> io::Result<Option<Vec<u8>>> {
        match self.open(RECORDS) {
            Ok(mut file) if file.span().is_none() => {
                ARCHIVE_BYTES.check(file.size()).map_err(io::Error::other)?;
                let mut bytes = Vec::new();
                file.read_to_end(&mut bytes).map(|_| Some(bytes))
            }
            _ => Ok(None),
        }
    }

    /// Opens a file. If there is no regular file, the error is [`NotFound`](ErrorKind::NotFound).
    pub(crate) fn open(&self, name: &str) -> io::Result<Opened<'_>> {
        let opened = self.files.open(&format!("{}{name}", self.prefix));
        // An archive wraps its errors.
        opened.map_err(|error| match error.downcast() {
            Ok(ReadError::Io(cause)) | Err(cause) => cause,
            Ok(other) => other.into(),
        })
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        !self.open(name).is_err_and(|error| error.kind() == ErrorKind::NotFound)
    }

    /// Up to `most` bytes from the start of a file.
    pub(crate) fn read(&self, name: &str, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(name)?.take(most).read_to_end(&mut bytes).map(|_| bytes)
    }

    /// Calls `read` with the file `records` as it is now.
    pub(crate) fn with_records<T>(
        &self,
        read: impl FnOnce(Span) -> io::Result<T>,
    ) -> io::Result<T> {
        if let Some(bytes) = &self.inflated {
            return read(Span::new(bytes));
        }
        let file = self.open(RECORDS)?;
        read(file.span().ok_or_else(|| io::Error::other("it can no longer be read in parts"))?)
    }

    /// All that is there but litter. What lies beside the log's folder has a path that starts with `../`.
    pub(crate) fn nodes(&self) -> Result<Vec<Node>, LogError> {
        let mut nodes = self.files.nodes(&Exclusions::default())?;
        let is_above = |node: &Node| {
            matches!(node.kind, NodeKind::Folder)
                && self.prefix.starts_with(&format!("{}/", node.path))
        };
        nodes.retain(|node| !is_litter(&node.path) && !is_above(node));
        let up = "../".repeat(self.prefix.matches('/').count());
        for Node { path, .. } in &mut nodes {
            *path = path
                .strip_prefix(&self.prefix)
                .map_or_else(|| format!("{up}{path}"), str::to_owned);
        }
        nodes.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        Ok(nodes)
    }
}
