//! The one way in which a bundle's files are reached, wherever they are kept.

use std::io;

use refseal_common::{ReadAt, SharedBytes};

use crate::{BundleError, Exclusions, Opened};

/// The files of a bundle: a folder on disk, an archive, or what a browser was given.
pub trait Files: Send + Sync {
    /// Every node, in any order. What cannot be listed is an error unless it is excluded.
    fn nodes(&self, exclusions: &Exclusions) -> Result<Vec<Node>, BundleError>;

    /// Opens the [`NodeKind::File`] at `path`.
    fn open(&self, path: &str) -> io::Result<Opened<'_>>;
}

/// One thing among [`Files`], before symlinks are followed or exclusions applied.
pub struct Node {
    /// Relative and `/`-separated, with no empty, `.` or `..` segment.
    pub path: String,
    /// What is there.
    pub kind: NodeKind,
}

/// What a [`Node`] is.
pub enum NodeKind {
    /// A regular file.
    File,
    /// A folder. The folders above a node exist whether or not they are nodes themselves.
    Folder,
    /// A symlink, with its text.
    Link(Box<[u8]>),
    /// Something that cannot be sealed, and why: "it is a FIFO".
    Special(&'static str),
}

/// Keeps all that its argument writes, to be read again. A gzipped tar is inflated into this.
pub type Scratch = fn(&dyn Fn(&mut dyn io::Write) -> io::Result<()>) -> io::Result<SharedBytes>;

/// A bundle that is one document.
pub(super) struct OneFile {
    pub name: String,
    pub bytes: SharedBytes,
}

impl Files for OneFile {
    fn nodes(&self, _: &Exclusions) -> Result<Vec<Node>, BundleError> {
        Ok(vec![Node { path: self.name.clone(), kind: NodeKind::File }])
    }

    fn open(&self, _: &str) -> io::Result<Opened<'_>> {
        Ok(Opened::whole(self))
    }
}

impl ReadAt for &OneFile {
    fn size(&self) -> u64 {
        self.bytes.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read_at(offset, buffer)
    }
}
