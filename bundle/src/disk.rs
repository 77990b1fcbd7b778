//! Bundles on disk.

use std::fs::DirEntry;
use std::io;
use std::path::{Path, PathBuf};

use refseal_common::FileError;
use refseal_common::disk::{self, DiskFile};
use refseal_system as system;

use crate::{Bundle, BundleError, Exclusions, Files, Node, NodeKind, Opened, SEAL_NAME};

impl Bundle {
    /// Opens whatever is at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, BundleError> {
        let path = path.as_ref();
        let unreadable = FileError::at("read", path);
        if path.is_dir() {
            let handle = system::Folder::new(path).map_err(unreadable)?;
            return Ok(Self::of_folder(path, Folder { path: path.to_owned(), handle }));
        }
        let bytes = Box::new(disk::open_regular(path).map_err(unreadable)?.unchanging());
        Self::of_file(&system::as_listed(path), bytes, |fill| {
            Ok(Box::new(DiskFile::scratch(fill)?))
        })
    }

    /// The path in the bundle of a file on disk, which need not exist yet.
    pub fn path_within(&self, file: &Path) -> Option<String> {
        let Ok(real) = file.canonicalize() else { return self.name_within(file) };
        let names = real.strip_prefix(self.path().canonicalize().ok()?).ok()?.iter();
        Some(names.map(|name| name.to_str()).collect::<Option<Vec<_>>>()?.join("/"))
    }

    /// As [`path_within`](Self::path_within), but of a symlink itself and not of what it leads to.
    pub fn name_within(&self, file: &Path) -> Option<String> {
        let file = system::as_listed(file);
        let (folder, name) = (disk::folder_of(&file), file.file_name()?.to_str()?);
        let folder = self.path_within(folder)?;
        Some(if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") })
    }
}

struct Folder {
    path: PathBuf,
    handle: system::Folder,
}

/// Adds the `children` of `folder`, which is empty or ends in a slash.
fn add(folder: &str, children: Vec<DirEntry>, nodes: &mut Vec<Node>) -> io::Result<()> {
    for child in children {
        let name = child.file_name();
        nodes.push(match name.to_str() {
            Some(name) => Node { path: [folder, name].concat(), kind: kind(&child)? },
            None => Node {
                path: format!("{folder}{}", name.as_encoded_bytes().escape_ascii()),
                kind: NodeKind::Special("its name is not UTF-8"),
            },
        });
    }
    Ok(())
}

fn kind(entry: &DirEntry) -> io::Result<NodeKind> {
    Ok(match (system::oddity(entry)?, entry.file_type()?) {
        (Some(reason), _) => NodeKind::Special(reason),
        (_, kind) if kind.is_file() => NodeKind::File,
        (_, kind) if kind.is_dir() => NodeKind::Folder,
        _ => NodeKind::Link(system::read_link(&entry.path())?.into()),
    })
}

impl Files for Folder {
    fn nodes(&self, exclusions: &Exclusions) -> Result<Vec<Node>, BundleError> {
        let mut nodes = Vec::new();
        let top = self.handle.list_top(&format!(".{SEAL_NAME}."));
        top.and_then(|top| add("", top, &mut nodes)).map_err(FileError::at("list", &self.path))?;
        let mut next = 0;
        while let Some(node) = nodes.get(next) {
            next += 1;
            if matches!(node.kind, NodeKind::Folder) {
                let folder = format!("{}/", node.path);
                // Excluded folders are walked only to count their files.
                match self.handle.list(&folder).and_then(|found| add(&folder, found, &mut nodes)) {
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
        Ok(Opened::whole(DiskFile::new(self.handle.open(path)?)?.unchanging()))
    }
}
