//! Every limit on a log, each with the reason for its number.

use crate::limits::Limit;
use crate::signing::MAX_ENVELOPE_BYTES;

/// A record is one envelope. The limits on its parts add up to less.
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

/// Every record of a long log can be bad. Those past this number are counted, not listed.
pub(crate) const LISTED_PROBLEMS: Limit = Limit { what: "listed problems", most: 10_000 };
