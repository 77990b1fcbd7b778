//! Signed manifests and evidence logs that bind each reference to its base and target.
//!
//! A [`bundle`] yields files, [`readers`] find the references in them, and each file becomes an
//! [`entry`] of a [`seal`]. To [`verify`] is to build each entry again and compare. This crate
//! uses no network and prints nothing.
//!
//! ```
//! use refseal_manifest::Settings;
//! use refseal_manifest::bundle::Bundle;
//! use refseal_manifest::seal::{self, Request, Seal};
//! use refseal_manifest::signing::{PrivateKey, Signer};
//! use refseal_manifest::trust::Policy;
//! use refseal_manifest::verify::{Checks, verify};
//!
//! # let site = tempfile::tempdir()?;
//! std::fs::write(site.path().join("index.html"), r#"<a href="../source">source</a>"#)?;
//! let bundle = Bundle::open(site.path())?;
//! let (key, path) = (PrivateKey::generate()?, bundle.seal_path());
//! let location = bundle.location(Some("https://example.org/2025/report/"))?;
//! seal::create(&bundle, &Request::new(Settings::at(location), &path), &key, &())?;
//!
//! let (seal, policy) = (Seal::open(&path)?, Policy::trusting(key.public_key()));
//! let at = |url| Checks { found_at: Some(url), ..Checks::new(&policy) };
//! assert!(verify(&bundle, &seal, &at("https://example.org/2025/report/"), &())?.holds());
//! assert!(!verify(&bundle, &seal, &at("https://example.org/2026/report/"), &())?.holds());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The default feature `system` brings all that needs a disk, a clock or random numbers. Without it
//! the crate builds for WebAssembly, and verifies what is handed in through [`bundle::Files`].

#![warn(unreachable_pub)]
#![cfg_attr(not(feature = "system"), allow(dead_code, unused_imports))]

pub mod entry;
mod error;
#[cfg(feature = "system")]
mod excerpt;
pub mod limits;
pub mod log;
mod note;
mod pipeline;
pub mod seal;
mod survey;
#[cfg(feature = "system")]
pub mod timestamp;
pub mod verify;

pub use error::{Error, Invented};
#[cfg(feature = "system")]
pub use excerpt::excerpt;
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
pub use refseal_readers::http;
pub use refseal_signing as signing;
use refseal_signing::{cbor, merkle};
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
