//! The bytes of a seal: a signed statement, and the entries under its Merkle root.

mod blocks;
pub(crate) mod claims;
pub mod entry;
pub(crate) mod excerpt;
mod index;
pub(crate) mod leaf;
pub(crate) mod manifest;
pub(crate) mod replay;
pub(crate) mod statement;
