//! Bundles yield files: a folder, an archive or a single document.

pub(crate) mod archive;
#[cfg(feature = "system")]
mod disk;
mod exclusions;
mod files;
mod glob_set;
mod globs;
mod listing;
mod opened;
mod symlinks;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use archive::Archive;
pub use exclusions::Exclusions;
use files::OneFile;
pub use files::{Files, Node, NodeKind, Scratch, SharedBytes};
pub use globs::Globs;
pub(crate) use listing::{Listed, Listing, What, starts_as_seal};
pub use opened::Opened;
pub use refseal_readers::archive::{NameEncoding, ReadAt, UnknownEncoding};
pub use symlinks::Unfollowed;

use crate::FileError;
use crate::location::{check_base, check_names_no_file};
use crate::{Error, Fixity, Location, LocationError};

/// The name of the seal that travels inside a folder or an archive.
pub const SEAL_NAME: &str = "manifest.seal";

enum Shape {
    Folder,
    Archive(Arc<Archive>),
    Document(String),
}

/// A folder, an archive or a single document.
pub struct Bundle {
    path: PathBuf,
    shape: Shape,
    pub(crate) files: Arc<dyn Files>,
}

impl Bundle {
    /// The folder with these `files`, which messages call `name`.
    pub fn of_folder(name: &Path, files: impl Files + 'static) -> Self {
        Self { path: name.to_owned(), shape: Shape::Folder, files: Arc::new(files) }
    }

    /// The archive or the single document with these `bytes`. Its `name` says which it is.
    pub fn of_file(name: &Path, bytes: SharedBytes, scratch: Scratch) -> Result<Self, Error> {
        let path = name.to_owned();
        if Archive::is_named(name) {
            let archive = Arc::new(Archive::new(name, bytes, scratch));
            return Ok(Self { path, shape: Shape::Archive(archive.clone()), files: archive });
        }
        let not_text = || FileError::at("read", name)(io::Error::other("its name is not UTF-8"));
        let name = name.file_name().and_then(|name| name.to_str()).ok_or_else(not_text)?;
        let files = Arc::new(OneFile { name: name.to_owned(), bytes });
        Ok(Self { path, shape: Shape::Document(name.to_owned()), files })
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
            let nodes = || self.files.nodes(&Exclusions::default()).unwrap_or_default().into_iter();
            let files = || nodes().filter(|node| !matches!(node.kind, NodeKind::Folder));
            check_names_no_file(url, location.uri(), || files().map(|node| node.path).collect())?;
        }
        Ok(location)
    }

    /// The bytes of the seal inside it, if it is an archive that carries one.
    ///
    /// An archive of one folder may carry it in that folder. The seal's paths start there, so from
    /// this call on the bundle is that folder.
    pub(crate) fn inner_seal(&self) -> Result<Option<Vec<u8>>, Error> {
        self.archive().map_or(Ok(None), Archive::inner_seal)
    }
}
