//! Limits on archives, which also apply to the ZIP of an EPUB, a WACZ or an Office file.

use refseal_common::Limit;

/// The list of members is kept in memory. The Rust documentation has about 55,000.
pub const MEMBERS: Limit = Limit { what: "members in an archive or container", most: 1_000_000 };

/// Long names compress to nothing. This is over 100 bytes for each of the most members.
pub const NAME_BYTES: Limit = Limit { what: "bytes of names in an archive", most: 128 << 20 };

/// unzip cuts a path short, with the folder that it unpacks into, at 1,023 bytes on macOS and 4,095
/// on Linux. What is left may be the name of another file.
pub const ZIP_NAME_BYTES: Limit = Limit { what: "bytes in a name in a ZIP", most: 800 };

/// Each is read into memory. Real ones have a path and a few attributes, or a sparse file's map.
pub const TAR_HEADER_BYTES: Limit = Limit { what: "bytes in a tar header", most: 1 << 20 };

/// What any file may expand to, however small it is. This takes about a second to read.
pub const EXPANDED_BYTES: Limit = Limit { what: "bytes expanded from this file", most: 256 << 20 };

/// What each byte of a file adds to [`EXPANDED_BYTES`]. Generated HTML expands about 20 times, and
/// a run of one byte 1,000 times.
pub const EXPANSION_RATIO: u64 = 200;

/// What must be in memory at once: a seal inside an archive, a PDF, a message, or a ZIP that is
/// itself compressed. It leaves room to parse the largest document within a gigabyte.
pub const BUFFERED_BYTES: Limit = Limit { what: "bytes of a file kept in memory", most: 256 << 20 };

/// What `stored` bytes of a file may expand to.
pub fn expanded_from(stored: u64) -> Limit {
    let most = EXPANDED_BYTES.most.saturating_add(stored.saturating_mul(EXPANSION_RATIO));
    Limit { most, ..EXPANDED_BYTES }
}

/// Linux's longest path. Only symlinks and archives can spell a longer one.
pub const PATH_BYTES: Limit = Limit { what: "bytes in a path", most: 4 << 10 };
