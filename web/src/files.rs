//! A browser's files, as a bundle or a log needs them.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::sync::Arc;

use refseal_manifest::bundle::{
    BundleError, Exclusions, Files, Node, NodeKind, Opened, ReadAt, SharedBytes,
};
use serde::Deserialize;

use crate::Browser;

/// A file, as the request lists it.
#[derive(Debug, Deserialize)]
pub(crate) struct GivenFile {
    /// Its name, or its path in a folder.
    pub path: String,
    number: u32,
    size: u64,
}

impl GivenFile {
    pub(crate) fn open(&self, browser: Browser) -> BrowserFile {
        BrowserFile { browser, number: self.number, size: self.size }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BrowserFile {
    pub browser: Browser,
    pub number: u32,
    pub size: u64,
}

impl ReadAt for BrowserFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        (self.browser.read)(self.number, offset, buffer).ok_or_else(|| {
            io::Error::other("the browser cannot read it; if it has changed, choose it again")
        })
    }
}

/// The files under a folder, by path. A browser shows no symlinks and no empty folders.
#[derive(Debug)]
pub(crate) struct BrowserFolder(BTreeMap<String, BrowserFile>);

impl BrowserFolder {
    pub(crate) fn new(files: &[GivenFile], browser: Browser) -> Self {
        Self(files.iter().map(|file| (file.path.clone(), file.open(browser))).collect())
    }

    pub(crate) fn file(&self, path: &str) -> io::Result<BrowserFile> {
        self.0.get(path).copied().ok_or(ErrorKind::NotFound.into())
    }
}

impl Files for BrowserFolder {
    fn nodes(&self, _: &Exclusions) -> Result<Vec<Node>, BundleError> {
        Ok(self.0.keys().map(|path| Node { path: path.clone(), kind: NodeKind::File }).collect())
    }

    fn open(&self, path: &str) -> io::Result<Opened<'_>> {
        self.file(path).map(Opened::whole)
    }
}

/// The files under one folder of other files.
pub(crate) struct Subfolder {
    pub files: Arc<dyn Files>,
    /// Empty, or the folder's path with its final slash.
    pub prefix: String,
}

impl Files for Subfolder {
    fn nodes(&self, _: &Exclusions) -> Result<Vec<Node>, BundleError> {
        let inside = |node: Node| {
            Some(Node { path: node.path.strip_prefix(&self.prefix)?.to_owned(), ..node })
        };
        Ok(self.files.nodes(&Exclusions::default())?.into_iter().filter_map(inside).collect())
    }

    fn open(&self, path: &str) -> io::Result<Opened<'_>> {
        self.files.open(&format!("{}{path}", self.prefix))
    }
}

/// Keeps an inflated tar. A page has no disk to keep it on.
pub(crate) fn in_memory(
    write: &dyn Fn(&mut dyn io::Write) -> io::Result<()>,
) -> io::Result<SharedBytes> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    Ok(Box::new(bytes))
}
