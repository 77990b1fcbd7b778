//! A seal: a manifest and its signatures in one file, as `spec/seal.md` defines it.
//!
//! [`create`] writes one. [`Seal::open`] checks its signatures and its root, which shows that it is
//! whole but not who made it; [`Seal::trusted_by`] does that.

mod blocks;
mod canonical;
mod create;
mod excerpt;
mod index;
mod invented;
mod leaf;
mod manifest;
mod open;
mod own_key;
mod replaced;
mod statement;
mod storage;

pub use create::{Request, Sealed, create};
pub use excerpt::excerpt;
pub use invented::Invented;
pub(crate) use invented::invented;
pub use manifest::{Cursor, Manifest, SealedFile};
pub use open::{Seal, SealError, VerifiedSeal};
pub use statement::{READER_REVISION, Statement};
