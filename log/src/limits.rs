//! Every limit on a log, each with the reason for its number.

use refseal_signing::MAX_ENVELOPE_BYTES;

use crate::Limit;

/// A record is one envelope and its parts. The limits on its parts add up to less.
pub(crate) const RECORD_BYTES: Limit =
    Limit { what: "bytes in a record", most: MAX_ENVELOPE_BYTES as u64 };

/// Sixteen times the longest URL that can be requested.
pub(crate) const BINDING_BYTES: Limit =
    Limit { what: "bytes in a recorded binding", most: 1 << 20 };

/// A server chooses these, and must not be able to make its record too long to sign.
pub(crate) const REDIRECT_BYTES: Limit = Limit { what: "bytes of redirects", most: 1 << 20 };

/// An action is one word, which listings print in a column.
pub(crate) const ACTION_BYTES: Limit = Limit { what: "bytes in an action", most: 64 };

/// Some twenty pages of text. Anything longer belongs in the content.
pub(crate) const NOTE_BYTES: Limit = Limit { what: "bytes in a note", most: 64 << 10 };

/// A server chooses these names. A page uses a few.
pub(crate) const REMOVED_NAMES: Limit =
    Limit { what: "names of removed credentials listed in a record", most: 100 };

/// The file `excerpt` is read into memory. This is sixteen of the largest records, or 50,000 usual ones.
pub(crate) const EXCERPT_BYTES: Limit =
    Limit { what: "bytes of records and proofs in an excerpt", most: 64 << 20 };

/// Every record of a long log can be bad. Those past this number are counted, not listed.
pub(crate) const LISTED_PROBLEMS: Limit = Limit { what: "listed problems", most: 10_000 };

/// Servers refuse to send more, and every redirect of a fetch can have this much.
pub(crate) const HEADER_BYTES: Limit =
    Limit { what: "bytes of headers kept of one response", most: 32 << 10 };

/// A heavy page loads a few hundred.
pub(crate) const RESOURCES: Limit = Limit { what: "resources of one page", most: 1_000 };

/// Many documents of one page can each name the same resources.
pub(crate) const RESOURCE_REFERENCES: Limit =
    Limit { what: "references looked at for the resources of one page", most: 20_000 };

/// The pages of an archive share resources, and each page's record lists them all. So that records
/// grow no faster than the archive, they may list this much,
pub(crate) const BORROWED_BYTES: Limit =
    Limit { what: "bytes that the records of a web archive may list at first", most: 4 << 20 };

/// and this much more for each byte of a response. A crawl of a usual site needs a tenth of it.
pub(crate) const BORROWED_BYTES_PER_BYTE: Limit =
    Limit { what: "bytes that those may list for each byte of the archive", most: 32 };

/// A frame in a frame, with a style that imports a style that loads a font, is five.
pub(crate) const RESOURCE_DEPTH: Limit =
    Limit { what: "steps from a page to one of its resources", most: 8 };

/// With its own binding and note, the record then still fits in an envelope.
pub(crate) const RESOURCE_LIST_BYTES: Limit =
    Limit { what: "bytes of bindings and headers of one page", most: 2 << 20 };

/// A page must not be able to fill the disk. The resource that passes this number is the last.
pub(crate) const CAPTURE_BYTES: Limit =
    Limit { what: "bytes in the resources of one page", most: 1 << 30 };

/// Each is undone in memory. Servers apply one.
pub(crate) const CONTENT_CODINGS: Limit =
    Limit { what: "content codings undone in a capture", most: 4 };

/// A row's cells are signed with it. Longer text belongs in a file.
pub(crate) const COLUMN_BYTES: Limit =
    Limit { what: "bytes in the columns of an imported row", most: 1 << 20 };

/// It is read to its end before any of it is signed, so it and its decoded bodies are kept in memory.
pub(crate) const ARCHIVE_BYTES: Limit =
    Limit { what: "bytes in an imported web archive", most: 1 << 30 };

/// More than a person reads. The two texts are in the log for a full comparison.
pub(crate) const LISTED_CHANGES: Limit =
    Limit { what: "changed passages or links listed for one page", most: 100 };
