//! A ZIP, tar or gzipped tar as a bundle. `spec/containers.md` has the rules.

mod root;

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use refseal_readers::archive::*;
use root::Root;

use super::{Exclusions, Listed, Node, NodeKind, Opened, SEAL_NAME, Store, What};
use crate::disk::FileError;
use crate::readers::Format;
use crate::{Error, Fixity, Hashing};

/// Bytes that all threads can read.
pub(super) type Shared = Box<dyn ReadAt + Send + Sync>;

/// Keeps all that its argument writes, to be read again. A gzipped tar is inflated into this.
pub(super) type Scratch = fn(&dyn Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<Shared>;

pub(super) struct Archive {
    /// Its name says whether it is a ZIP.
    path: PathBuf,
    bytes: Shared,
    scratch: Scratch,
    /// Read on first use, so that a damaged archive still has a digest to compare.
    index: OnceLock<Index>,
    /// Chosen by the first seal that it is read for.
    root: OnceLock<Root>,
    /// The total size of the files that may expand further, which share one allowance.
    container_bytes: AtomicU64,
}

struct Index {
    members: Members,
    inflated: Option<Shared>,
}

fn ends_with(path: &Path, ending: &str) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().to_ascii_lowercase().ends_with(ending.as_bytes())
}

impl Archive {
    /// Whether `path` is named as an archive.
    pub fn is_named(path: &Path) -> bool {
        [".zip", ".tar", ".tar.gz", ".tgz"].iter().any(|ending| ends_with(path, ending))
    }

    pub fn new(path: &Path, bytes: Shared, scratch: Scratch) -> Self {
        let (index, root, container_bytes) = Default::default();
        Self { path: path.to_owned(), bytes, scratch, index, root, container_bytes }
    }

    fn index(&self) -> Result<&Index, Fault> {
        match self.index.get() {
            Some(index) => Ok(index),
            None => self.read_index().map(|index| self.index.get_or_init(|| index)),
        }
    }

    fn read_index(&self) -> Result<Index, Fault> {
        let whole = Span::new(&*self.bytes);
        if ends_with(&self.path, ".zip") {
            return Ok(Index { members: read_zip(whole, None)?, inflated: None });
        }
        // Browsers inflate a download and keep its name, so the bytes say whether a tar is gzipped.
        let inflate = || (self.scratch)(&|scratch| Ok(gunzip(whole, scratch)?));
        let inflated = (whole.bytes_in(0..2)? == GZIP_MAGIC).then(inflate).transpose()?;
        let members = read_tar(Span::new(&**inflated.as_ref().unwrap_or(&self.bytes)))?;
        Ok(Index { members, inflated })
    }

    /// The bytes that the members lie in.
    fn span<'a>(&'a self, index: &'a Index) -> Span<'a> {
        Span::new(&**index.inflated.as_ref().unwrap_or(&self.bytes))
    }

    fn root(&self) -> &Root {
        self.root.get().unwrap_or(const { &Root::TOP })
    }

    fn data(&self, path: &str) -> Result<&Data, Fault> {
        match self.index()?.members.body(&self.root().member(path)) {
            Some(Body::File(data)) => Ok(data),
            Some(Body::Special(reason)) => Err(Fault::in_member(path)(Fault::damaged(*reason))),
            _ => Err(Fault::Io(io::ErrorKind::NotFound.into())),
        }
    }

    fn error(&self, fault: Fault) -> Error {
        match fault {
            Fault::Io(cause) => FileError::at("read", &self.path)(cause).into(),
            fault => Error::Archive { path: self.path.clone(), reason: fault.to_string() },
        }
    }

    /// Reads the members that are no files of the bundle, since another could hide in them.
    fn check_all_but(&self, files: &HashSet<&str>) -> Result<(), Fault> {
        let (index, mut total) = (self.index()?, 0_u64);
        for Member { path, body } in index.members.all() {
            if let Body::File(data) = body
                && data.needs_reading()
                && !self.root().path(path).is_some_and(|path| files.contains(path))
            {
                total = total.saturating_add(data.size);
                limits::expanded_from(self.bytes.size()).check(total)?;
                data.check_unread(self.span(index)).map_err(Fault::in_member(path))?;
            }
        }
        Ok(())
    }
}

impl Store for Archive {
    fn nodes(&self, _: &Exclusions) -> Result<Vec<Node>, Error> {
        let members = &self.index().map_err(|fault| self.error(fault))?.members;
        let nodes = members.all().iter().filter_map(|member| {
            let inside = self.root().path(&member.path);
            let kind = match (&member.body, inside) {
                (Body::Folder, None) => return None,
                (_, None) => NodeKind::Special("it lies beside the sealed folder"),
                (Body::File(_), _) => NodeKind::File,
                (Body::Folder, _) => NodeKind::Folder,
                (Body::Link(text), _) => NodeKind::Link(text.clone()),
                (Body::Special(reason), _) => NodeKind::Special(reason),
            };
            Some(Node { path: inside.unwrap_or(&member.path).to_owned(), kind })
        });
        Ok(nodes.collect())
    }

    fn admit(&self, files: &[Listed]) -> Result<(), Error> {
        let (mut total, mut containers, mut read) = (0_u64, 0, HashSet::new());
        for file in files {
            let real = match &file.what {
                What::File => &*file.path,
                What::Alias(real) => real,
                What::Link(..) | What::Special(_) => continue,
            };
            read.insert(real);
            let size = self.data(real).map_err(|fault| self.error(fault))?.size;
            total = total.saturating_add(size);
            limits::expanded_from(self.bytes.size()).check(total).map_err(|exceeded| {
                Error::Bundle {
                    path: format!("{} at {}", self.path.display(), file.path),
                    exceeded,
                }
            })?;
            containers += if Format::from_path(&file.path).is_some_and(|format| !format.is_text()) {
                size
            } else {
                0
            };
        }
        self.container_bytes.store(containers, Ordering::Relaxed);
        self.check_all_but(&read).map_err(|fault| self.error(fault))
    }

    fn open(&self, path: &str) -> io::Result<Opened<'_>> {
        let (span, data) = (self.span(self.index()?), self.data(path)?);
        let all = u128::from(self.container_bytes.load(Ordering::Relaxed).max(data.size).max(1));
        let allowance = u128::from(limits::expanded_from(self.bytes.size()).most);
        let share = (allowance * u128::from(data.size) / all) as u64;
        Ok(Opened::member(data.size, data.open(span), data.span(span), share))
    }

    fn align(&self, sealed: &[&str]) -> Result<(), Error> {
        let members = &self.index().map_err(|fault| self.error(fault))?.members;
        self.root.get_or_init(|| Root::of_files(members, sealed));
        Ok(())
    }

    fn archive(&self) -> Result<Option<Fixity>, Error> {
        let fixity = Hashing::new(Span::new(&*self.bytes)).finish();
        Ok(Some(fixity.map_err(FileError::at("read", &self.path))?))
    }

    fn inner_seal(&self) -> Result<Option<Vec<u8>>, Error> {
        let read = || -> Result<_, Fault> {
            let Some(root) = Root::of_seal(&self.index()?.members) else { return Ok(None) };
            self.root.get_or_init(|| root);
            let (mut seal, mut bytes) = (self.open(SEAL_NAME)?, Vec::new());
            limits::HELD_BYTES.check(seal.size())?;
            seal.read_to_end(&mut bytes).map_err(Fault::in_member(SEAL_NAME))?;
            Ok(Some(bytes))
        };
        read().map_err(|fault| self.error(fault))
    }
}
