//! Every limit on what is sealed, each with the reason for its number. `spec/limits.md` lists them.

pub use refseal_bundle::limits::*;
pub use refseal_readers::limits::{BINDING_BYTES, DOCUMENT_BYTES, Exceeded, Limit, URL_BYTES};
pub use refseal_seal::limits::*;

/// Each takes about 600 bytes until the verdict is given. Past this, each changed file lists its
/// first few and counts the rest.
pub const LISTED_CHANGES: Limit =
    Limit { what: "changed bases and references listed in a verdict", most: 100_000 };

const _: () = assert!(BINDING_BYTES.most + (8 << 20) <= BLOCK_BYTES.most);
