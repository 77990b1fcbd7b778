//! Limits on what a review keeps. Past all but [`FINDING_BYTES`] it still counts, and says what it
//! left out.

use refseal_manifest::limits::Limit;

/// Room for over ten thousand groups of one kind, of which a reader is shown the largest few.
pub(crate) const GROUP_BYTES: Limit = Limit { what: "bytes of groups of one kind", most: 16 << 20 };

/// A document's findings are sorted before they are handed on. This is about half a million.
pub(crate) const FINDING_BYTES: Limit =
    Limit { what: "bytes of findings from one document", most: 256 << 20 };

/// Each snippet is a search through its line, and a minified document is one line.
pub(crate) const SNIPPETS: Limit =
    Limit { what: "snippets of one kind from one document", most: 100 };

/// About 2 MB of a page, which a browser opens and searches without a pause.
pub(crate) const TABLE_ROWS: Limit = Limit { what: "bindings in a report's table", most: 20_000 };

/// Longer than nearly every real URL. A table of the longest possible ones would take gigabytes.
pub(crate) const CELL_BYTES: Limit = Limit { what: "bytes of one text in a report", most: 500 };
