//! An I/O error that names its file.

use std::io;
use std::path::{Path, PathBuf};

/// An I/O error, with what was being done and to which path.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct FileError {
    /// A verb, such as `read` or `write`.
    pub action: &'static str,
    /// The file or folder.
    pub path: PathBuf,
    /// What the system said.
    pub cause: io::Error,
}

impl FileError {
    /// For `map_err`: `fs::read(path).map_err(FileError::at("read", path))`.
    pub fn at(
        action: &'static str,
        path: &(impl AsRef<Path> + ?Sized),
    ) -> impl Fn(io::Error) -> Self {
        move |cause| Self { action, path: path.as_ref().to_owned(), cause }
    }
}
