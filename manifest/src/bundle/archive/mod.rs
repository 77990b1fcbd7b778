//! A ZIP, tar or gzipped tar as a bundle. `spec/containers.md` has the rules.

mod root;

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use refseal_readers::archive::*;
use root::Root;

use super::opened::ByRevision;
use super::{
    Exclusions, Files, Listed, Node, NodeKind, Opened, SEAL_NAME, Scratch, SharedBytes, What,
};
use crate::FileError;
use crate::readers::{Format, ReadError, Revision};
use crate::{Error, Fixity, Hashing};

pub(crate) struct Archive {
    /// Its name says whether it is a ZIP.
    path: PathBuf,
    bytes: SharedBytes,
    scratch: Scratch,
    /// Read on first use, so that a damaged archive still has a digest to compare.
    index: OnceLock<Index>,
    /// The encoding of its names, and the index that takes the other's place once that is known.
    encoding: OnceLock<NameEncoding>,
    decoded_index: OnceLock<Index>,
    /// Chosen by the first seal that it is read for.
    root: OnceLock<Root>,
    /// The members that this seal lists and that may be AppleDouble files.
    sealed_doubles: OnceLock<HashSet<String>>,
    /// The total size of the files that may expand further, which share one allowance.
    container_bytes: ByRevision<AtomicU64>,
}

struct Index {
    members: Members,
    inflated: Option<SharedBytes>,
    apple_doubles: HashSet<String>,
}

fn ends_with(path: &Path, ending: &str) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().to_ascii_lowercase().ends_with(ending.as_bytes())
}

impl Archive {
    /// Whether `path` is named as an archive.
    pub(crate) fn is_named(path: &Path) -> bool {
        [".zip", ".tar", ".tar.gz", ".tgz"].iter().any(|ending| ends_with(path, ending))
    }

    pub(super) fn new(path: &Path, bytes: SharedBytes, scratch: Scratch) -> Self {
        let (index, encoding, decoded_index, root, sealed_doubles, container_bytes) =
            Default::default();
        Self {
            path: path.to_owned(),
            bytes,
            scratch,
            index,
            encoding,
            decoded_index,
            root,
            sealed_doubles,
            container_bytes,
        }
    }

    fn index(&self) -> Result<&Index, ReadError> {
        let kept = if self.encoding.get().is_some() { &self.decoded_index } else { &self.index };
        match kept.get() {
            Some(index) => Ok(index),
            None => self.read_index().map(|index| kept.get_or_init(|| index)),
        }
    }

    fn checked_index(&self) -> Result<&Index, Error> {
        self.index().map_err(|fault| self.error(fault))
    }

    fn read_index(&self) -> Result<Index, ReadError> {
        let (whole, is_zip) = (Span::new(&*self.bytes), ends_with(&self.path, ".zip"));
        // Browsers inflate a download and keep its name, so the bytes say whether a tar is gzipped.
        let inflate = || (self.scratch)(&|scratch| Ok(gunzip(whole, scratch)?));
        let inflated =
            (!is_zip && whole.bytes_in(0..2)? == GZIP_MAGIC).then(inflate).transpose()?;
        let span = Span::new(&**inflated.as_ref().unwrap_or(&self.bytes));
        let members =
            if is_zip { read_zip(span, self.encoding.get().copied()) } else { read_tar(span) }?;
        let doubles = members.all().iter().filter(|member| is_apple_double(member, &members, span));
        let apple_doubles = doubles.map(|member| member.path.clone()).collect();
        Ok(Index { members, inflated, apple_doubles })
    }

    /// The bytes that the members lie in.
    fn span<'a>(&'a self, index: &'a Index) -> Span<'a> {
        Span::new(&**index.inflated.as_ref().unwrap_or(&self.bytes))
    }

    fn root(&self) -> &Root {
        self.root.get().unwrap_or(const { &Root::TOP })
    }

    fn data(&self, path: &str) -> Result<&Data, ReadError> {
        match self.index()?.members.body(&self.root().member(path)) {
            Some(Body::File(data)) => Ok(data),
            Some(Body::Special(reason)) => {
                Err(ReadError::in_member(path)(ReadError::damaged(*reason)))
            }
            _ => Err(ReadError::Io(io::ErrorKind::NotFound.into())),
        }
    }

    fn error(&self, fault: ReadError) -> Error {
        match fault {
            ReadError::Io(cause) => FileError::at("read", &self.path)(cause).into(),
            fault => Error::Archive { path: self.path.clone(), reason: fault.to_string() },
        }
    }

    /// Reads the names of a ZIP in `encoding`, if they are not UTF-8. The first call counts.
    pub(crate) fn read_names_as(&self, encoding: NameEncoding) {
        if ends_with(&self.path, ".zip") {
            self.encoding.get_or_init(|| encoding);
        }
    }

    /// The encoding that a seal of it must state. Names that are not UTF-8 are never signed on a
    /// guess, and code page 437 is what a seal that states none means.
    pub(crate) fn encoding_to_seal(&self) -> Result<Option<NameEncoding>, Error> {
        match (&self.checked_index()?.members.legacy_name, self.encoding.get()) {
            (Some(name), None) => {
                Err(Error::NameEncoding { path: self.path.clone(), name: name.clone() })
            }
            (Some(_), Some(&encoding)) if encoding != NameEncoding::CP437 => Ok(Some(encoding)),
            _ => Ok(None),
        }
    }

    /// Lets an archive of one folder be that folder, if that is where the `sealed` paths are.
    /// AppleDouble files among them are files like any other.
    pub(crate) fn align(&self, sealed: &[&str]) -> Result<(), Error> {
        let index = self.checked_index()?;
        let root = self.root.get_or_init(|| Root::of_files(&index.members, sealed));
        let named = sealed.iter().filter(|path| path.contains("._"));
        self.sealed_doubles.get_or_init(|| named.map(|path| root.member(path)).collect());
        Ok(())
    }

    /// How many AppleDouble files are taken for packing, and are thus no files of the bundle.
    pub(crate) fn apple_double_files(&self) -> Result<u64, Error> {
        let index = self.checked_index()?;
        Ok(index.apple_doubles.iter().filter(|path| self.is_packing(index, path)).count() as u64)
    }

    fn is_packing(&self, index: &Index, member: &str) -> bool {
        index.apple_doubles.contains(member)
            && !self.sealed_doubles.get().is_some_and(|sealed| sealed.contains(member))
    }

    /// The paths of its symlinks, if it is a ZIP: only some programs unpack those as symlinks.
    pub(crate) fn zip_symlinks(&self) -> Result<impl Iterator<Item = &str>, Error> {
        let (members, is_zip) =
            (self.checked_index()?.members.all(), ends_with(&self.path, ".zip"));
        let links = members.iter().filter(move |it| is_zip && matches!(it.body, Body::Link(_)));
        Ok(links.filter_map(|link| self.root().path(&link.path)))
    }

    /// The size and digest of its own bytes.
    pub(crate) fn fixity(&self) -> Result<Fixity, FileError> {
        Hashing::new(Span::new(&*self.bytes)).finish().map_err(FileError::at("read", &self.path))
    }

    /// The bytes of the seal that it carries.
    pub(crate) fn inner_seal(&self) -> Result<Option<Vec<u8>>, Error> {
        let read = || -> Result<_, ReadError> {
            let Some(root) = Root::of_seal(&self.index()?.members) else { return Ok(None) };
            self.root.get_or_init(|| root);
            let (mut seal, mut bytes) = (self.open(SEAL_NAME)?, Vec::new());
            limits::HELD_BYTES.check(seal.size())?;
            seal.read_to_end(&mut bytes).map_err(ReadError::in_member(SEAL_NAME))?;
            Ok(Some(bytes))
        };
        read().map_err(|fault| self.error(fault))
    }

    /// Refuses `files` if they are too much to read. It sees them with links followed.
    pub(super) fn admit(&self, files: &[Listed]) -> Result<(), Error> {
        let (mut total, mut containers, mut read) =
            (0_u64, ByRevision::<u64>::default(), HashSet::new());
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
            for (revision, bytes) in (1..).map_while(Revision::new).zip(&mut containers) {
                let format = Format::from_path_at(&file.path, revision);
                *bytes += if format.is_some_and(|it| it.has_reader() && !it.is_text()) {
                    size
                } else {
                    0
                };
            }
        }
        for (kept, bytes) in self.container_bytes.iter().zip(containers) {
            kept.store(bytes, Ordering::Relaxed);
        }
        self.check_all_but(&read).map_err(|fault| self.error(fault))
    }

    /// Reads the members that are no files of the bundle, since another could hide in them.
    fn check_all_but(&self, files: &HashSet<&str>) -> Result<(), ReadError> {
        let (index, mut total) = (self.index()?, 0_u64);
        for Member { path, body } in index.members.all() {
            if let Body::File(data) = body
                && data.needs_reading()
                && !self.root().path(path).is_some_and(|path| files.contains(path))
            {
                total = total.saturating_add(data.size);
                limits::expanded_from(self.bytes.size()).check(total)?;
                data.check_unread(self.span(index)).map_err(ReadError::in_member(path))?;
            }
        }
        Ok(())
    }
}

impl Files for Archive {
    fn nodes(&self, _: &Exclusions) -> Result<Vec<Node>, Error> {
        let index = self.checked_index()?;
        let nodes = index.members.all().iter().filter_map(|member| {
            let inside = self.root().path(&member.path);
            let kind = match (&member.body, inside) {
                _ if self.is_packing(index, &member.path) => return None,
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

    fn open(&self, path: &str) -> io::Result<Opened<'_>> {
        let (span, data) = (self.span(self.index()?), self.data(path)?);
        let allowance = u128::from(limits::expanded_from(self.bytes.size()).most);
        let share = self.container_bytes.each_ref().map(|all| {
            let all = u128::from(all.load(Ordering::Relaxed).max(data.size).max(1));
            (allowance * u128::from(data.size) / all) as u64
        });
        Ok(Opened::member(data.size, data.open(span), data.span(span), share))
    }
}
