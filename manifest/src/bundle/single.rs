//! A bundle that is one document.

use std::io;
use std::path::{Path, PathBuf};

use super::disk_file::DiskFile;
use super::{Exclusions, Node, NodeKind, Opened, Store};
use crate::Error;
use crate::disk::{self, FileError};

pub(super) struct Single {
    path: PathBuf,
    name: String,
}

impl Single {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let name = disk::open_regular(path).and_then(|_| {
            path.file_name()
                .and_then(|name| name.to_str())
                .ok_or_else(|| io::Error::other("its name is not UTF-8"))
        });
        Ok(Self {
            path: path.to_owned(),
            name: name.map_err(FileError::at("read", path))?.to_owned(),
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }
}

impl Store for Single {
    fn nodes(&self, _: &Exclusions) -> Result<Vec<Node>, Error> {
        Ok(vec![Node { path: self.name.clone(), kind: NodeKind::File }])
    }

    fn open(&self, _: &str) -> io::Result<Opened<'_>> {
        disk::open_regular(&self.path)
            .map(|(file, metadata)| Opened::whole(DiskFile::new(file, &metadata)))
    }
}
