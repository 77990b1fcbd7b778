//! A seal: a manifest and its signatures in one file, as `spec/seal.md` defines it.
//!
//! [`create`] writes one. [`Seal::open`] checks its signatures and its root, which shows that it is
//! whole but not who made it; [`Seal::trusted_by`] does that.

mod blocks;
#[cfg(feature = "system")]
mod create;
#[cfg(feature = "system")]
mod disk;
mod excerpt;
mod index;
mod invented;
mod leaf;
mod manifest;
mod open;
mod statement;

#[cfg(feature = "system")]
pub use create::{Request, Sealed, create};
pub(crate) use excerpt::prove;
pub(crate) use invented::invented;
pub use manifest::{Cursor, Manifest, SealedFile};
pub use open::{Seal, VerifiedSeal};
pub(crate) use open::{list, starts_as_seal};
pub use statement::{READER_REVISION, Statement};

pub use crate::error::SealError;
