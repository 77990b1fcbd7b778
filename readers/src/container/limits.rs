//! Limits on containers, beside those that they share with archives.

pub(crate) use crate::archive::limits::{BUFFERED_BYTES, MEMBERS, expanded_from};
use crate::limits::Limit;

/// Each is read by a recursive call. A message in a WARC in a WACZ has three, and each forwarding
/// of a message adds one.
pub(crate) const NESTING: Limit = Limit { what: "levels of containers", most: 16 };

/// Each level is searched again for its boundary. Real messages have about four.
pub(crate) const MULTIPART_DEPTH: Limit =
    Limit { what: "levels of multipart in a message", most: 16 };

/// Chromium accepts no longer HTTP header.
pub(crate) const HEADER_BYTES: Limit = Limit { what: "bytes in a header", most: 256 << 10 };

/// Each has a decoder in memory. Real bodies and streams have two at most.
pub(crate) const CODINGS: Limit = Limit { what: "encodings of one body or stream", most: 4 };

/// Each takes about 50 bytes of memory. The PDF standard itself has about 130,000.
pub(crate) const PDF_OBJECTS: Limit = Limit { what: "objects in a PDF", most: 2_000_000 };

/// Each takes over 100 bytes of memory until the object has been searched.
pub(crate) const PDF_VALUES: Limit = Limit { what: "values in one PDF object", most: 1_000_000 };

/// Each is read by a recursive call. Real objects nest about five deep.
pub(crate) const PDF_DEPTH: Limit = Limit { what: "levels of nesting in a PDF object", most: 100 };

/// Only streams of objects and of cross-references are decoded. This has room for the most of either.
pub(crate) const PDF_STREAM_BYTES: Limit =
    Limit { what: "bytes in a decoded PDF stream", most: 32 << 20 };

/// Objects can overlap, and one can be named many times. This is a few seconds.
pub(crate) const PDF_STEPS: Limit = Limit { what: "steps to parse a PDF", most: 1_000_000_000 };
