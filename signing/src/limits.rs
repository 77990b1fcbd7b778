//! Every limit on envelopes, keys and timestamps, each with the reason for its number.

use refseal_common::Limit;

/// The longest envelope that is written or read.
pub const MAX_ENVELOPE_BYTES: usize = 4 << 20;

/// An envelope is parsed before anything vouches for it. This has room for ten usual timestamps on each
/// of the most signatures.
pub(crate) const ENVELOPE_BYTES: Limit =
    Limit { what: "bytes of signatures and timestamps", most: MAX_ENVELOPE_BYTES as u64 };

/// Each is checked on every reading. Boards that sign releases are far smaller.
pub(crate) const SIGNATURES: Limit = Limit { what: "signatures", most: 64 };

/// Renewed every other year, that lasts a lifetime.
pub(crate) const TOKENS: Limit = Limit { what: "timestamps on one signature", most: 64 };

/// About 30,000 keys, or twenty times a system's bundle of root certificates.
#[cfg(feature = "system")]
pub(crate) const KEY_FILE_BYTES: Limit =
    Limit { what: "bytes in a file of keys or certificates", most: 4 << 20 };

/// About a minute's work. `ssh-keygen` uses 16 or 24, and careful people a few hundred.
#[cfg(feature = "key-files")]
pub(crate) const KDF_ROUNDS: Limit = Limit { what: "rounds of passphrase hashing", most: 10_000 };

/// A token with its authority's whole chain of certificates is a tenth of this.
pub(crate) const TOKEN_BYTES: Limit = Limit { what: "bytes in a timestamp token", most: 64 << 10 };

/// An authority's clock may be this far ahead of ours, or of the next authority's. Kerberos allows
/// the same.
pub(crate) const CLOCK_SKEW_SECONDS: Limit =
    Limit { what: "seconds between two clocks", most: 300 };
