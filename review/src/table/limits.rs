//! Limits on a table. Rows are read one at a time, so their number has none.

use refseal_manifest::limits::Limit;

/// This much is tried with every separator. A title is a few lines.
pub(super) const PREAMBLE_BYTES: Limit =
    Limit { what: "bytes above a table's header", most: 256 << 10 };

/// A row is held in memory. This is room for three of the longest URLs, and for notes.
pub(super) const ROW_BYTES: Limit = Limit { what: "bytes in a row of a table", most: 8 << 20 };
