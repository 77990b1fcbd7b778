//! Bundles on disk.

use std::fs::{self, File, FileType};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};

use super::{Bundle, Exclusions, Files, Node, NodeKind, Opened};
use crate::disk::{self, DiskFile};
use crate::{Error, FileError};

impl Bundle {
    /// Opens whatever is at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let unreadable = FileError::at("read", path);
        if path.is_dir() {
            let handle = File::open(path).map_err(unreadable)?;
            return Ok(Self::of_folder(path, Folder { path: path.to_owned(), handle }));
        }
        let bytes = Box::new(disk::open_regular(path).map_err(unreadable)?.unchanging());
        Self::of_file(path, bytes, |fill| Ok(Box::new(DiskFile::scratch(fill)?)))
    }

    /// The path in the bundle of a file on disk, which need not exist yet.
    pub fn path_within(&self, file: &Path) -> Option<String> {
        let Ok(real) = file.canonicalize() else { return self.name_within(file) };
        Some(real.strip_prefix(self.path.canonicalize().ok()?).ok()?.to_str()?.to_owned())
    }

    /// As [`path_within`](Self::path_within), but of a symlink itself and not of what it leads to.
    pub(crate) fn name_within(&self, file: &Path) -> Option<String> {
        let (folder, name) = (disk::folder_of(file), file.file_name()?.to_str()?);
        let folder = self.path_within(folder)?;
        Some(if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") })
    }
}

struct Folder {
    path: PathBuf,
    handle: File,
}

impl Folder {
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

impl Files for Folder {
    fn nodes(&self, exclusions: &Exclusions) -> Result<Vec<Node>, Error> {
        let mut nodes = Vec::new();
        let unlistable = FileError::at("list", &self.path);
        self.list("", &mut nodes).map_err(&unlistable)?;
        // Another process may be about to rename its new seal into place, and then holds this lock.
        if nodes.iter().any(|node| node.path.starts_with(".manifest.seal.")) {
            let folder = File::open(&self.path).map_err(&unlistable)?;
            nodes.clear();
            folder.lock_shared().and_then(|()| self.list("", &mut nodes)).map_err(&unlistable)?;
        }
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
        Ok(Opened::whole(DiskFile::new(file)?.unchanging()))
    }
}
