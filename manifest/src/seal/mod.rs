//! A seal: a manifest and its signatures in one file, as `spec/seal.md` defines it.
//!
//! [`create`] writes one. [`Seal::open`] checks its signatures and its root, which shows that it is
//! whole but not who made it; [`Seal::trusted_by`] does that.

#[cfg(feature = "system")]
mod create;

#[cfg(feature = "system")]
pub use create::{Request, Sealed, create};
pub use refseal_seal::{
    Claim, Claims, Cursor, Manifest, NewestSeals, READER_REVISION, Seal, SealError, SealedFile,
    Statement, VerifiedSeal, starts_as_seal,
};
