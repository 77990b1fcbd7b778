//! Every limit on what is sealed, each with the reason for its number. `spec/limits.md` lists them.

pub use refseal_bundle::limits::*;
pub use refseal_readers::limits::{BINDING_BYTES, DOCUMENT_BYTES, Exceeded, Limit, URL_BYTES};
pub use refseal_seal::limits::*;

/// Each takes about 600 bytes until the verdict is given. Past this, each changed file lists its
/// first few and counts the rest.
pub const LISTED_CHANGES: Limit =
    Limit { what: "changed bases and references listed in a verdict", most: 100_000 };

/// A backup of a few keys is far smaller. Unpacking every download would double the time to seal.
pub const SEARCHED_ARCHIVE_BYTES: Limit = Limit {
    what: "bytes of a ZIP or gzip file that is searched for the signing key",
    most: 1 << 20,
};

/// Text rarely shrinks to less than a sixteenth.
pub const SEARCHED_UNPACKED_BYTES: Limit =
    Limit { what: "unpacked bytes of such a file that are searched", most: 16 << 20 };

/// Each is read into memory. This is a manifest of SHA-512 for a million files.
pub const TAG_FILE_BYTES: Limit = Limit { what: "bytes in a tag file of a bag", most: 256 << 20 };

const _: () = assert!(BINDING_BYTES.most + (8 << 20) <= BLOCK_BYTES.most);
