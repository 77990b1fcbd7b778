//! The format of a seal, and the check that a bundle's bytes and address are as signed.
//! `spec/seal.md` defines both.
//!
//! Start reading at [`authenticate`]. This crate parses no document, and cannot: it does not depend
//! on the readers. `refseal-manifest` adds the check of each document's links.

#![warn(unreachable_pub)]

mod authenticate;
#[cfg(feature = "system")]
mod disk;
mod error;
mod evidence;
mod format;
pub mod limits;
mod open;
mod problem;
#[cfg(feature = "system")]
pub mod write;

pub use authenticate::{
    AuthenticFile, Authenticated, Authentication, Checks, LinkCheck, NewestSeals, OpenFile,
    StatementCheck, authenticate, check_file, check_statement,
};
pub use error::SealError;
pub use evidence::{AtMirror, BaseChange, Cause, Retargeted};
pub use format::claims::{Claim, Claims};
pub use format::entry;
pub use format::manifest::{Cursor, Manifest, SealedFile};
pub use format::replay::Move;
pub use format::statement::{FORMAT_VERSION, READER_REVISION, Statement};
pub use open::{Seal, VerifiedSeal, list_without_seal, starts_as_seal};
pub use problem::Problem;
