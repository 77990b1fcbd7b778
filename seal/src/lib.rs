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
#[doc(hidden)]
pub mod write;

#[doc(hidden)]
pub use authenticate::{AuthenticFile, LinkCheck, OpenFile, check_file};
pub use authenticate::{
    Authenticated, Authentication, Checks, NewestSeals, StatementCheck, authenticate,
    check_statement,
};
pub use error::SealError;
pub use evidence::{AtMirror, BaseChange, Cause, Retargeted};
pub use format::claims::{Claim, Claims};
pub use format::entry;
pub use format::manifest::{Cursor, Manifest, SealedFile};
pub use format::replay::Move;
pub use format::statement::{FORMAT_VERSION, READER_REVISION, Statement};
pub use open::{Seal, VerifiedSeal};
#[doc(hidden)]
pub use open::{list_without_seal, starts_as_seal};
pub use problem::Problem;
