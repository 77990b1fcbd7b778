//! A folder on disk.

use std::fs::{self, File, FileType};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};

use super::disk_file::DiskFile;
use super::{Exclusions, Node, NodeKind, Opened, Store};
use crate::Error;
use crate::disk::FileError;

pub(super) struct Folder {
    path: PathBuf,
    handle: File,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Ok(Self {
            path: path.to_owned(),
            handle: File::open(path).map_err(FileError::at("read", path))?,
        })
    }

    /// Adds the children of `folder`, which is empty or ends in a slash.
    fn list(&self, folder: &str, nodes: &mut Vec<Node>) -> io::Result<()> {
        for child in fs::read_dir(self.path.join(folder))? {
            let child = child?;
            let (name, file_type) = (child.file_name(), child.file_type()?);
            nodes.push(match name.to_str() {
                Some(name) => {
                    Node { path: [folder, name].concat(), kind: kind(file_type, || child.path())? }
                }
                None => Node {
                    path: format!("{folder}{}", name.as_bytes().escape_ascii()),
                    kind: NodeKind::Special("its name is not UTF-8"),
                },
            });
        }
        Ok(())
    }
}

fn kind(file_type: FileType, path: impl Fn() -> PathBuf) -> io::Result<NodeKind> {
    Ok(match file_type {
        _ if file_type.is_file() => NodeKind::File,
        _ if file_type.is_dir() => NodeKind::Folder,
        _ if file_type.is_symlink() => {
            NodeKind::Link(fs::read_link(path())?.into_os_string().into_vec().into())
        }
        _ if file_type.is_fifo() => NodeKind::Special("it is a FIFO, not a regular file"),
        _ if file_type.is_socket() => NodeKind::Special("it is a socket, not a regular file"),
        _ => NodeKind::Special("it is a device, not a regular file"),
    })
}

impl Store for Folder {
    fn nodes(&self, exclusions: &Exclusions) -> Result<Vec<Node>, Error> {
        let mut nodes = Vec::new();
        self.list("", &mut nodes).map_err(FileError::at("list", &self.path))?;
        let mut next = 0;
        while let Some(node) = nodes.get(next) {
            next += 1;
            if matches!(node.kind, NodeKind::Folder) {
                let folder = format!("{}/", node.path);
                // Excluded folders are walked only to count their files.
                match self.list(&folder, &mut nodes) {
                    Err(cause) if !exclusions.covers(&folder) => {
                        return Err(FileError::at("list", &self.path.join(folder))(cause).into());
                    }
                    _ => {}
                }
            }
        }
        Ok(nodes)
    }

    fn open(&self, path: &str) -> io::Result<Opened<'_>> {
        // What was listed as a file may since have become a symlink or a FIFO.
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::openat(&self.handle, path, flags, Mode::empty())?);
        let (file, metadata) = crate::disk::regular(file)?;
        Ok(Opened::whole(DiskFile::new(file, &metadata)))
    }
}
