//! Why a bundle cannot be listed.

use std::path::PathBuf;

use refseal_common::{Exceeded, FileError};

/// Why a bundle cannot be opened or listed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BundleError {
    /// A file or a folder could not be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// The bundle as a whole is past a limit.
    #[error("cannot take in {path}: {exceeded}")]
    Limit {
        /// Where the limit was reached.
        path: String,
        /// The limit.
        exceeded: Exceeded,
    },
    /// Symlinks to folders multiply the bundle's paths past the limit.
    #[error("cannot follow the symlink {path}: {exceeded}")]
    Links {
        /// The symlink at which the limit was reached.
        path: String,
        /// The limit.
        exceeded: Exceeded,
    },
    /// Something in the bundle has no single content that a seal could state.
    #[error("cannot seal {path}: {reason}")]
    Unsealable {
        /// Its path in the bundle.
        path: String,
        /// What it is.
        reason: String,
    },
    /// An archive given as the bundle is damaged, means two things, or is past a limit.
    #[error("cannot read {}: {reason}", path.display())]
    Archive {
        /// The archive.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// A ZIP has a name that is not UTF-8, and no encoding was given.
    #[error("cannot seal {}: the name `{name}` is not UTF-8, and a ZIP does not say which encoding it is in", path.display())]
    NameEncoding {
        /// The archive.
        path: PathBuf,
        /// The first such name, with escapes.
        name: String,
    },
    /// A bag has something that is no folder `data`, and that some systems would put in its place.
    #[error("the bag has {0}, which on some systems takes the place of its payload")]
    BesidePayload(String),
    /// A glob is not valid.
    #[error("the pattern `{pattern}` is not valid: {reason}")]
    Pattern {
        /// The glob as it was given.
        pattern: String,
        /// What is wrong with it.
        reason: String,
    },
}
