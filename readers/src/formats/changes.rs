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
/// In a file that is named as JSON, and in a page.
pub(crate) const JSON_LD: u64 = 3;
/// The links in a part of a split description that has no `$ref`.
pub(crate) const API_PARTS: u64 = 3;
/// The system identifiers of a DTD and of external entities.
pub(crate) const DOCTYPE_FILES: u64 = 3;
pub(crate) const KML_AND_OPML: u64 = 3;
pub(crate) const INLINE_XBRL_IN_HTML: u64 = 3;
/// A file with an XML declaration and a name that says nothing.
pub(crate) const XML_BY_CONTENT: u64 = 3;
pub(crate) const RAW_CELLS: u64 = 3;
pub(crate) const OTHER_WORKBOOKS: u64 = 3;

// Corrections of what earlier revisions bound.

/// Feeds, Office files and PDFs follow `whatwg` rules, and may have the paths of Windows.
pub(crate) const BROWSER_RULES: u64 = 2;
pub(crate) const OFFICE_FRAGMENTS: u64 = 2;
/// The flaws that [`Tolerance`](super::xml) passes over leave a document unread.
pub(crate) const STRICT_XML: u64 = 2;
/// Gzip members bound a WARC's records, a body has all of its own, and one may be stored decoded.
pub(crate) const WARC_CODINGS: u64 = 2;
/// OpenAPI's `$self` is not the base of a server's URL.
pub(crate) const SERVERS_IGNORE_SELF: u64 = 3;
/// A number ends where a keyword starts.
pub(crate) const NUMBERS_IN_SCRIPTS: u64 = 3;
/// `import "https:host/x.js"` does not take its host from the base.
pub(crate) const SPECIFIERS_WITHOUT_BASE: u64 = 3;
