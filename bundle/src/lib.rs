//! A bundle's files: those of a folder, a ZIP or a tar, or one document. This crate lists and opens
//! them, and says at which address each is published. It sees no key and parses no document.
//!
//! The feature `system` adds bundles on disk. Without it, the caller hands in [`Files`].

#![warn(unreachable_pub)]

pub mod archive;
mod archive_root;
mod bundle;
#[cfg(feature = "system")]
mod disk;
mod error;
mod exclusions;
mod files;
mod glob_set;
mod globs;
pub mod host;
pub mod limits;
mod listing;
mod location;
mod name;
mod opened;
mod packed;
mod payload;
mod symlinks;

pub use archive::{NameEncoding, UnknownEncoding};
pub use bundle::{Bundle, ListOptions};
pub use error::BundleError;
pub use exclusions::Exclusions;
pub use files::{Files, Node, NodeKind, Scratch};
pub use globs::Globs;
pub use listing::{Listed, ListedKind, Listing, Unfollowed};
pub use location::{
    BaseMistake, DEFAULT_BASE, Location, LocationError, check_base, check_is_no_doi,
    container_root, with_scheme,
};
pub use name::{Name, SEAL_NAME};
pub use opened::Opened;
pub use packed::SealLayout;
pub use payload::{BAG_DECLARATION, PAYLOAD_FOLDER};
pub use refseal_common::{ReadAt, SharedBytes, Span};
