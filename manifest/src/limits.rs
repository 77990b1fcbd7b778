//! Every limit on what is sealed, each with the reason for its number. `spec/limits.md` lists them.

pub use refseal_bundle::limits::*;
pub use refseal_readers::limits::{BINDING_BYTES, DOCUMENT_BYTES, Exceeded, Limit, URL_BYTES};

const MIB: u64 = 1 << 20;

/// Room for about 100 million bindings, and still only seconds to decompress.
pub const SEAL_BYTES: Limit = Limit { what: "uncompressed bytes in a seal", most: 16 << 30 };

/// A block is closed once it passes a mebibyte, so it holds little more than the largest entry.
pub const BLOCK_BYTES: Limit =
    Limit { what: "uncompressed bytes in one block of a seal", most: BINDING_BYTES.most + 8 * MIB };

/// Patterns are compiled, and held against every path and target. This is thousands of them.
pub const EXCLUSION_BYTES: Limit = Limit { what: "bytes of exclusion patterns", most: 256 << 10 };

/// Every binding is resolved again for each, whenever the seal is verified. Sites have two or three.
pub const MIRRORS: Limit = Limit { what: "mirrors in a seal", most: 16 };

/// An excerpt is checked in memory. This is more than the entries of most whole sites.
pub const EXCERPT_BYTES: Limit = Limit { what: "bytes of entries in an excerpt", most: 256 * MIB };

/// Reading a seal takes about 300 bytes of memory for each.
pub const SEAL_LEAVES: Limit = Limit { what: "files and members in a seal", most: 20_000_000 };

/// Each takes about 600 bytes until the verdict is given. Past this, each changed file lists its
/// first few and counts the rest.
pub const LISTED_CHANGES: Limit =
    Limit { what: "changed bases and references listed in a verdict", most: 100_000 };
