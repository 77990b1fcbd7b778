//! A bundle's files: those of a folder, a ZIP or a tar, or one document. This crate lists and opens
//! them, and says at which address each is published. It sees no key and parses no document.
//!
//! The feature `system` adds bundles on disk. Without it, the caller hands in [`Files`].

#![warn(unreachable_pub)]

#[doc(hidden)]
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
#[doc(hidden)]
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
pub use bundle::Bundle;
#[doc(hidden)]
pub use bundle::ListOptions;
pub use error::BundleError;
pub use exclusions::Exclusions;
pub use files::{Files, Node, NodeKind, Scratch};
pub use globs::Globs;
pub use listing::Unfollowed;
#[doc(hidden)]
pub use listing::{Listed, ListedKind, Listing};
#[doc(hidden)]
pub use location::container_root;
pub use location::{
    BaseMistake, DEFAULT_BASE, Location, LocationError, check_base, check_is_no_doi, with_scheme,
};
pub use name::{Name, SEAL_NAME};
pub use opened::Opened;
#[doc(hidden)]
pub use packed::SealLayout;
pub use payload::{BAG_DECLARATION, PAYLOAD_FOLDER};
#[doc(hidden)]
pub use refseal_common::Span;
pub use refseal_common::{ReadAt, SharedBytes};
