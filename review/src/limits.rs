//! Limits on what a review keeps. Past [`PAGE_BYTES`] it refuses. Past the others it still counts,
//! and says what it left out.

use refseal_manifest::limits::Limit;

/// Room for over ten thousand groups of one kind, of which a reader is shown the largest few.
pub(crate) const GROUP_BYTES: Limit = Limit { what: "bytes of groups of one kind", most: 16 << 20 };

/// A document's findings are sorted before they are handed on. This is about half a million.
pub(crate) const FINDING_BYTES: Limit =
    Limit { what: "bytes of findings from one document", most: 256 << 20 };

/// Each snippet is a search through its line, and a minified document is one line.
pub(crate) const SNIPPETS: Limit =
    Limit { what: "snippets of one kind from one document", most: 100 };

/// Four times what the Rust documentation needs. No browser takes a text of more than 512 MiB.
pub(crate) const PAGE_BYTES: Limit = Limit { what: "bytes of data in a report", most: 384 << 20 };

/// Longer than nearly every real URL. One of the longest possible ones would fill a terminal.
pub(crate) const TEXT_BYTES: Limit =
    Limit { what: "bytes of one text in a printed review", most: 500 };

/// Each takes some kilobytes until the page is written. Later ones are verified, and not shown.
pub(crate) const TIMELINE_RECORDS: Limit = Limit { what: "records in a timeline", most: 50_000 };

/// The files that pages load are read again in that role. This is under a minute. Past it, what
/// they load is undecided.
pub(crate) const CRAWL_BYTES: Limit = Limit { what: "bytes read to follow loads", most: 8 << 30 };

/// GitHub rejects a log that has more, and shows only 5,000. The rest are counted in one result.
pub(crate) const SARIF_RESULTS: Limit = Limit { what: "results in a SARIF log", most: 25_000 };

/// Each takes some hundred bytes in the page. Those that fail are listed first.
pub(crate) const PAGE_CHANGES: Limit =
    Limit { what: "changes in the report of a diff", most: 100_000 };

/// It becomes base64 in one page, which a browser must print. A larger file is named, and not shown.
pub(crate) const EXHIBIT_FILE_BYTES: Limit =
    Limit { what: "bytes of one file shown in an exhibit", most: 64 << 20 };

/// Hundreds of captured pages. Further files are verified, and only their digests are shown.
pub(crate) const STORED_BYTES: Limit =
    Limit { what: "bytes of a log's stored files in a report", most: 128 << 20 };

/// A long book. A browser lays all of it out at once.
pub(crate) const SHOWN_TEXT_BYTES: Limit =
    Limit { what: "bytes of one record's text in a report", most: 1 << 20 };
