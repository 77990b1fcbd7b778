//! Signed manifests and evidence logs that bind each reference to its base and target.
//!
//! ```
//! use refseal_manifest::signing::{Policy, PrivateKey, Signer};
//! use refseal_manifest::{seal_bundle, verify_bundle};
//!
//! # let site = tempfile::tempdir()?;
//! # std::fs::write(site.path().join("index.html"), r#"<a href="../source">source</a>"#)?;
//! let key = PrivateKey::generate()?;
//! seal_bundle(&site, "https://example.org/2025/report/", &key)?;
//!
//! let policy = Policy::trusting(key.public_key());
//! assert!(verify_bundle(&site, "https://example.org/2025/report/", &policy).is_ok());
//! assert!(verify_bundle(&site, "https://example.org/2026/report/", &policy).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`bundle`] yields files, [`readers`] find the references in them, and each file becomes an
//! [`entry`] of a [`seal`]. [`verify`] compares the bytes first, and then the references. This crate
//! uses no network and prints nothing.
//!
//! The default feature `system` brings all that needs a disk, a clock or random numbers. Without it
//! the crate builds for WebAssembly, and verifies what is handed in through [`bundle::Files`].

#![warn(unreachable_pub)]
#![cfg_attr(not(feature = "system"), allow(dead_code, unused_imports))]

#[cfg(feature = "system")]
pub mod bag;
pub mod entry;
mod error;
#[cfg(feature = "system")]
mod excerpt;
pub mod limits;
pub mod log;
mod not_read;
mod note;
mod pipeline;
pub mod seal;
#[cfg(feature = "system")]
mod simple;
mod survey;
#[cfg(feature = "system")]
pub mod timestamp;
pub mod verify;

pub use error::{Error, Invented};
#[cfg(feature = "system")]
pub use excerpt::excerpt;
pub use not_read::NotRead;
pub use note::Note;
pub use pipeline::{Item, Observer, Settings};
pub use refseal_bundle as bundle;
pub use refseal_bundle::{
    BaseMistake, DEFAULT_BASE, Location, LocationError, check_base, host, with_scheme,
};
#[cfg(feature = "system")]
use refseal_common::disk;
pub use refseal_common::{Count, Digest, FileError, Fixity, NotADigest, Progress};
use refseal_common::{Hashing, parallel};
pub use refseal_readers as readers;
pub use refseal_signing as signing;
use refseal_signing::cbor;
#[cfg(feature = "system")]
pub use simple::{seal_bundle, verify_bundle};
pub use survey::Survey;

/// Whose signatures count: trusted and revoked keys, their lifetimes, and how many people must sign.
pub mod trust {
    pub use refseal_signing::{Judgement, Policy, SignerReport, Standing, TrustNote, TrustProblem};
}

/// One document at an address: each of its references has a base.
pub mod document {
    pub use refseal_readers::{Address, Document, DocumentBase, Reference};
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct Guide;

/// Programs that follow a released guide keep working.
#[cfg(doctest)]
#[doc = include_str!("../../tests/released/format-2/library.md")]
struct ReleasedGuide;
