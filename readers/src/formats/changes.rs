//! The revision that brought each change to a reader that already existed. New formats have theirs in
//! the table of formats, and XML vocabularies in theirs.
//!
//! A change that only lets a reader read what it used to call `unread` needs no row: an older seal's
//! `unread` claims nothing.

// Kinds of reference, or of member, that earlier revisions did not look for.

pub(crate) const INLINE_SCRIPTS: u64 = 2;
pub(crate) const PAGE_PREVIEWS: u64 = 2;
pub(crate) const MARKDOWN_DIALECTS: u64 = 2;
pub(crate) const SITEMAPS: u64 = 2;
/// Formulas, shapes, `LINK` fields and embedded documents.
pub(crate) const MORE_OFFICE_PARTS: u64 = 2;
pub(crate) const PDF_ATTACHMENTS: u64 = 2;
/// `Link` and `Refresh`, besides `Location`.
pub(crate) const MORE_HTTP_HEADERS: u64 = 2;
pub(crate) const BYTES_ONLY_MEMBERS: u64 = 2;

// Corrections of what earlier revisions bound.

/// Feeds, Office files and PDFs follow `whatwg` rules, and may have the paths of Windows.
pub(crate) const BROWSER_RULES: u64 = 2;
pub(crate) const OFFICE_FRAGMENTS: u64 = 2;
/// The flaws that [`Tolerance`](super::xml) passes over leave a document unread.
pub(crate) const STRICT_XML: u64 = 2;
/// Gzip members bound a WARC's records, a body has all of its own, and one may be stored decoded.
pub(crate) const WARC_CODINGS: u64 = 2;
