//! A ZIP, tar or gzipped tar as a bundle. `spec/containers.md` has the rules.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use refseal_common::{FileError, Fixity, ReadAt, ReadError, SharedBytes, Span};

use crate::archive::{
    Body, Data, GZIP_MAGIC, Member, Members, NameEncoding, gunzip, is_apple_double, limits,
    read_tar, read_zip,
};
use crate::archive_root::Root;
use crate::{
    BundleError, Exclusions, Files, Listed, ListedKind, Listing, Node, NodeKind, Opened, SEAL_NAME,
    Scratch,
};

/// What a seal says about how its files lie in an archive.
#[derive(Clone, Copy)]
pub struct SealLayout<'a> {
    /// The sealed paths. An archive of one folder is that folder, if they are found there.
    pub paths: &'a [&'a str],
    /// The encoding of names that the seal states.
    pub encoding: Option<NameEncoding>,
    /// Whether the seal came out of this archive. Its paths then start in its own folder.
    pub is_inside: bool,
}

pub(crate) struct Archive {
    /// Its name says whether it is a ZIP.
    path: PathBuf,
    bytes: Arc<dyn ReadAt + Send + Sync>,
    scratch: Scratch,
    encoding: Option<NameEncoding>,
    /// A cache, so that a tar is inflated once. It is filled on first use, because a damaged archive
    /// still has a digest to compare.
    index: OnceLock<Arc<Index>>,
}

struct Index {
    members: Members,
    /// The bytes that the members lie in: the archive's own, or what they inflate to.
    bytes: Arc<dyn ReadAt + Send + Sync>,
    apple_doubles: HashSet<String>,
}

fn ends_with(path: &Path, ending: &str) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().to_ascii_lowercase().ends_with(ending.as_bytes())
}

/// For `map_err`: says which archive has the fault.
fn in_archive(path: &Path) -> impl Fn(ReadError) -> BundleError {
    move |fault| match fault {
        ReadError::Io(cause) => FileError::at("read", path)(cause).into(),
        fault => BundleError::Archive { path: path.to_owned(), reason: fault.to_string() },
    }
}

impl Archive {
    /// Whether `path` is named as an archive.
    pub(crate) fn is_named(path: &Path) -> bool {
        [".zip", ".tar", ".tar.gz", ".tgz"].iter().any(|ending| ends_with(path, ending))
    }

    pub(crate) fn new(path: &Path, bytes: SharedBytes, scratch: Scratch) -> Self {
        let (path, index) = (path.to_owned(), OnceLock::new());
        Self { path, bytes: bytes.into(), scratch, encoding: None, index }
    }

    pub(crate) fn with_encoding(self, encoding: NameEncoding) -> Self {
        Self { encoding: Some(encoding), index: OnceLock::new(), ..self }
    }

    fn is_zip(&self) -> bool {
        ends_with(&self.path, ".zip")
    }

    fn index(&self) -> Result<Arc<Index>, BundleError> {
        if let Some(index) = self.index.get() {
            return Ok(index.clone());
        }
        let index = self.read_index(self.encoding).map_err(in_archive(&self.path))?;
        Ok(self.index.get_or_init(|| index).clone())
    }

    fn read_index(&self, encoding: Option<NameEncoding>) -> Result<Arc<Index>, ReadError> {
        let whole = Span::new(&*self.bytes);
        // Browsers inflate a download and keep its name, so the bytes say whether a tar is gzipped.
        let bytes = if !self.is_zip() && whole.bytes_in(0..2)? == GZIP_MAGIC {
            (self.scratch)(&|scratch| Ok(gunzip(whole, scratch)?))?.into()
        } else {
            self.bytes.clone()
        };
        let span = Span::new(&*bytes);
        let members = if self.is_zip() { read_zip(span, encoding) } else { read_tar(span) }?;
        let doubles = members.all().iter().filter(|member| is_apple_double(member, &members, span));
        let apple_doubles = doubles.map(|member| member.path.clone()).collect();
        Ok(Arc::new(Index { members, bytes, apple_doubles }))
    }

    pub(crate) fn encoding_to_seal(&self) -> Result<Option<NameEncoding>, BundleError> {
        let Some(name) = self.index()?.members.legacy_name.clone() else { return Ok(None) };
        match self.encoding {
            None => Err(BundleError::NameEncoding { path: self.path.clone(), name }),
            Some(encoding) if encoding == NameEncoding::CP437 => Ok(None),
            encoding => Ok(encoding),
        }
    }

    pub(crate) fn fixity(&self) -> Result<Fixity, FileError> {
        Fixity::of_reader(Span::new(&*self.bytes)).map_err(FileError::at("read", &self.path))
    }

    pub(crate) fn inner_seal(&self) -> Result<Option<Vec<u8>>, BundleError> {
        let files = self.files(None)?;
        let Some(root) = Root::of_seal(&files.index.members) else { return Ok(None) };
        let files = ArchiveFiles { root, ..files };
        let read = || -> Result<_, ReadError> {
            let (mut seal, mut bytes) = (files.open(SEAL_NAME)?, Vec::new());
            limits::BUFFERED_BYTES.check(seal.size())?;
            seal.read_to_end(&mut bytes).map_err(ReadError::in_member(SEAL_NAME))?;
            Ok(Some(bytes))
        };
        read().map_err(in_archive(&self.path))
    }

    /// Its members as the files of a bundle, laid out as a seal says or else from the top.
    pub(crate) fn files(&self, layout: Option<SealLayout>) -> Result<ArchiveFiles, BundleError> {
        let index = match layout.and_then(|layout| layout.encoding) {
            Some(stated) if self.is_zip() && self.encoding.is_none() => {
                self.read_index(Some(stated)).map_err(in_archive(&self.path))?
            }
            _ => self.index()?,
        };
        let root = match layout {
            None => Root::TOP,
            Some(layout) if layout.is_inside => Root::of_seal(&index.members).unwrap_or(Root::TOP),
            Some(layout) => Root::of_files(&index.members, layout.paths),
        };
        // An AppleDouble file that the seal lists is a file like any other.
        let mut skipped = index.apple_doubles.clone();
        let sealed = layout.map_or(&[][..], |layout| layout.paths);
        for path in sealed.iter().filter(|path| path.contains("._")) {
            skipped.remove(&root.member(path));
        }
        let (path, size, is_zip) = (self.path.clone(), self.bytes.size(), self.is_zip());
        Ok(ArchiveFiles { path, size, is_zip, index, root, skipped })
    }
}

/// The members of an archive, with paths that start at `root`.
pub(crate) struct ArchiveFiles {
    path: PathBuf,
    size: u64,
    is_zip: bool,
    index: Arc<Index>,
    root: Root,
    /// The macOS metadata files, which are no files of the bundle.
    skipped: HashSet<String>,
}

impl ArchiveFiles {
    fn span(&self) -> Span<'_> {
        Span::new(&*self.index.bytes)
    }

    fn data(&self, path: &str) -> Result<&Data, ReadError> {
        match self.index.members.body(&self.root.member(path)) {
            Some(Body::File(data)) => Ok(data),
            Some(Body::Special(reason)) => {
                Err(ReadError::in_member(path)(ReadError::damaged(*reason)))
            }
            _ => Err(ReadError::Io(io::ErrorKind::NotFound.into())),
        }
    }

    /// The same, with paths that start in a `folder`.
    pub(crate) fn inside(&self, folder: &str) -> Self {
        let (path, index, skipped) = (self.path.clone(), self.index.clone(), self.skipped.clone());
        Self { path, index, skipped, root: self.root.inside(folder), ..*self }
    }

    /// Checks a listing of these files, and adds what is particular to an archive.
    pub(crate) fn complete(&self, mut listing: Listing) -> Result<Listing, BundleError> {
        let listed = self.check_size(&listing.files)?;
        self.check_all_but(&listed).map_err(in_archive(&self.path))?;

        let members = self.index.members.all().iter();
        let links = members.filter(|member| self.is_zip && matches!(member.body, Body::Link(_)));
        let links = links.filter_map(|link| self.root.path(&link.path));
        listing.zip_symlinks =
            links.filter(|path| listing.is_followed_link(path)).map(str::to_owned).collect();
        listing.apple_double = self.skipped.len() as u64;
        listing.archive_size = Some(self.size);
        Ok(listing)
    }

    /// Refuses `files` if they are too much to read. Gives the paths at which they are stored.
    fn check_size<'a>(&self, files: &'a [Listed]) -> Result<HashSet<&'a str>, BundleError> {
        let (mut total, mut stored) = (0_u64, HashSet::new());
        for file in files {
            let real = match &file.kind {
                ListedKind::File => &*file.path,
                ListedKind::Alias(real) => real,
                ListedKind::Link(..) | ListedKind::Special(_) => continue,
            };
            stored.insert(real);
            total = total.saturating_add(self.data(real).map_err(in_archive(&self.path))?.size);
            if let Err(exceeded) = limits::expanded_from(self.size).check(total) {
                let path = format!("{} at {}", self.path.display(), file.path);
                return Err(BundleError::Limit { path, exceeded });
            }
        }
        Ok(stored)
    }

    /// Reads the members that are no files of the bundle, since another could hide in them.
    fn check_all_but(&self, files: &HashSet<&str>) -> Result<(), ReadError> {
        let mut total = 0_u64;
        for Member { path, body } in self.index.members.all() {
            if let Body::File(data) = body
                && data.needs_reading()
                && !self.root.path(path).is_some_and(|path| files.contains(path))
            {
                total = total.saturating_add(data.size);
                limits::expanded_from(self.size).check(total)?;
                data.check_unread(self.span()).map_err(ReadError::in_member(path))?;
            }
        }
        Ok(())
    }
}

impl Files for ArchiveFiles {
    fn nodes(&self, _: &Exclusions) -> Result<Vec<Node>, BundleError> {
        let members = self.index.members.all().iter();
        let members = members.filter(|member| !self.skipped.contains(&member.path));
        let nodes = members.filter_map(|member| {
            let inside = self.root.path(&member.path);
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

    fn open(&self, path: &str) -> io::Result<Opened<'_>> {
        let (span, data) = (self.span(), self.data(path)?);
        Ok(Opened::member(data.size, data.open(span), data.span(span)))
    }
}
