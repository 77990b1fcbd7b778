//! Every limit on a seal, each with the reason for its number. `spec/limits.md` lists them.

use refseal_common::Limit;

const MIB: u64 = 1 << 20;

/// Room for about 100 million bindings, and still only seconds to decompress.
pub const SEAL_BYTES: Limit = Limit { what: "uncompressed bytes in a seal", most: 16 << 30 };

/// A block is closed once it passes a mebibyte, so it is little more than the largest entry, which
/// has 128 MiB.
pub const BLOCK_BYTES: Limit =
    Limit { what: "uncompressed bytes in one block of a seal", most: 136 * MIB };

/// Patterns are compiled, and matched against every path and target. This is thousands of them.
pub const EXCLUSION_BYTES: Limit = Limit { what: "bytes of exclusion patterns", most: 256 << 10 };

/// Every binding is resolved again for each, whenever the seal is verified. Sites have two or three.
pub const MIRRORS: Limit = Limit { what: "mirrors in a seal", most: 16 };

/// An excerpt is checked in memory. This is more than the entries of most whole sites.
pub const EXCERPT_BYTES: Limit = Limit { what: "bytes of entries in an excerpt", most: 256 * MIB };

/// Reading a seal takes about 300 bytes of memory for each.
pub const SEAL_LEAVES: Limit = Limit { what: "files and members in a seal", most: 20_000_000 };

/// Every verdict prints them all.
pub const CLAIMS: Limit = Limit { what: "claims in a seal", most: 64 };

/// Room for a paragraph that gives the reason for a correction.
pub const CLAIM_BYTES: Limit = Limit { what: "bytes in a claim's name and value", most: 4 << 10 };
