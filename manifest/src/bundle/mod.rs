//! Bundles yield files: a folder, an archive or a single document.

pub(crate) mod archive;
mod disk_file;
mod exclusions;
mod folder;
mod globs;
mod listing;
mod opened;
mod single;
mod symlinks;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use archive::Archive;
use disk_file::DiskFile;
pub use exclusions::Exclusions;
pub use globs::Globs;
pub(crate) use listing::{Listed, Listing, What, starts_as_seal};
pub(crate) use opened::Opened;
pub use refseal_readers::archive::{NameEncoding, UnknownEncoding};
pub use symlinks::Unfollowed;

use crate::disk::FileError;
use crate::location::{check_base, check_names_no_file};
use crate::{Error, Fixity, Location, LocationError};

/// The name of the seal that travels inside a folder or an archive.
pub const SEAL_NAME: &str = "manifest.seal";

/// One thing that a store holds, before symlinks are followed or exclusions applied.
pub(crate) struct Node {
    /// Relative and `/`-separated, with no empty, `.` or `..` segment.
    pub path: String,
    pub kind: NodeKind,
}

pub(crate) enum NodeKind {
    File,
    /// The folders above a node exist whether or not they are nodes themselves.
    Folder,
    /// A symlink, with its text.
    Link(Box<[u8]>),
    /// Something that cannot be sealed, and why: "it is a FIFO".
    Special(&'static str),
}

/// Where a bundle's files are kept.
pub(crate) trait Store: Send + Sync {
    /// Every node, in any order. What cannot be listed is an error unless it is excluded.
    fn nodes(&self, exclusions: &Exclusions) -> Result<Vec<Node>, Error>;

    /// Refuses `files` if they are too much to read. It sees them with links followed.
    fn admit(&self, _files: &[Listed]) -> Result<(), Error> {
        Ok(())
    }

    /// Opens the [`NodeKind::File`] at `path`.
    fn open(&self, path: &str) -> io::Result<Opened<'_>>;
}

enum Shape {
    Folder,
    Archive(Arc<Archive>),
    Document(String),
}

/// A folder, an archive or a single document.
pub struct Bundle {
    path: PathBuf,
    shape: Shape,
    pub(crate) store: Arc<dyn Store>,
}

impl Bundle {
    /// Opens whatever is at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let (shape, store): (_, Arc<dyn Store>) =
            if path.metadata().map_err(FileError::at("read", path))?.is_dir() {
                (Shape::Folder, Arc::new(folder::Folder::open(path)?))
            } else if Archive::is_named(path) {
                let (file, metadata) =
                    crate::disk::open_regular(path).map_err(FileError::at("read", path))?;
                let bytes = Box::new(DiskFile::new(file, &metadata));
                let archive = Arc::new(Archive::new(path, bytes, DiskFile::scratch));
                (Shape::Archive(archive.clone()), archive)
            } else {
                let single = single::Single::open(path)?;
                (Shape::Document(single.name().to_owned()), Arc::new(single))
            };
        Ok(Self { path: path.to_owned(), shape, store })
    }

    /// The path that the bundle was opened by.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where its seal is kept by default: inside a folder, beside a file.
    pub fn seal_path(&self) -> PathBuf {
        match self.shape {
            Shape::Folder => self.path.join(SEAL_NAME),
            _ => self.path.with_added_extension("seal"),
        }
    }

    /// Whether it is a ZIP or a tar, whose members are its files.
    pub fn is_archive(&self) -> bool {
        self.archive().is_some()
    }

    pub(crate) fn archive(&self) -> Option<&Archive> {
        if let Shape::Archive(archive) = &self.shape { Some(archive) } else { None }
    }

    /// The size and digest of the archive that the files are read from, if they are.
    pub(crate) fn archive_fixity(&self) -> Result<Option<Fixity>, FileError> {
        self.archive().map(Archive::fixity).transpose()
    }

    /// Says which encoding the names of a ZIP are in, where they are not UTF-8. Sealing such a ZIP
    /// needs this, and its seal then states it.
    pub fn read_names_as(&self, encoding: NameEncoding) {
        self.archive().inspect(|archive| archive.read_names_as(encoding));
    }

    /// The bundle's location if it is published at `url`, or its default one. A URL that is plainly
    /// a [mistake](crate::BaseMistake) is refused.
    pub fn location(&self, url: Option<&str>) -> Result<Location, LocationError> {
        let document = if let Shape::Document(name) = &self.shape { Some(&**name) } else { None };
        let location = Location::new(url, document)?;
        url.map_or(Ok(()), check_base)?;
        if let (Some(url), None) = (url, document) {
            // What cannot be listed is reported when the bundle is read.
            let nodes = || self.store.nodes(&Exclusions::default()).unwrap_or_default().into_iter();
            let files = || nodes().filter(|node| !matches!(node.kind, NodeKind::Folder));
            check_names_no_file(url, location.uri(), || files().map(|node| node.path).collect())?;
        }
        Ok(location)
    }

    /// The bytes of the seal inside it, if it is an archive that carries one.
    ///
    /// An archive of one folder may carry it in that folder. The seal's paths start there, so from
    /// this call on the bundle is that folder.
    pub fn inner_seal(&self) -> Result<Option<Vec<u8>>, Error> {
        self.archive().map_or(Ok(None), Archive::inner_seal)
    }

    /// The path in the bundle of a file on disk, which need not exist yet.
    pub fn path_within(&self, file: &Path) -> Option<String> {
        let Ok(real) = file.canonicalize() else { return self.name_within(file) };
        Some(real.strip_prefix(self.path.canonicalize().ok()?).ok()?.to_str()?.to_owned())
    }

    /// As [`path_within`](Self::path_within), but of a symlink itself and not of what it leads to.
    pub(crate) fn name_within(&self, file: &Path) -> Option<String> {
        let (folder, name) = (crate::disk::folder_of(file), file.file_name()?.to_str()?);
        let folder = self.path_within(folder)?;
        Some(if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") })
    }
}
