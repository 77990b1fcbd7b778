//! Limits on what is asked of a server.

use refseal_common::Limit;

/// A fetched seal is kept in memory before its signatures are checked. This is over ten times the
/// seal of the Rust documentation.
pub const FETCHED_SEAL_BYTES: Limit =
    Limit { what: "bytes in a seal that is fetched", most: 256 << 20 };

/// What browsers keep open to one host, so that no server meets more than it does from a visitor.
pub const REQUESTS: Limit = Limit { what: "requests at a time", most: 6 };

/// A page that has grown is read, to say which of its targets moved. Few whole pages are this long.
pub const EXTRA_BYTES: Limit =
    Limit { what: "bytes read past a file's signed size", most: 4 << 20 };

/// Hosts give a page two or three addresses. One that keeps redirecting to new ones must not be
/// able to keep the check running.
pub const ADDRESSES: Limit = Limit { what: "addresses for each sealed file or binding", most: 16 };

/// A few addresses that a host cannot serve must not hide what became of the others. With more, it is down.
pub const UNFETCHED: Limit = Limit { what: "addresses that cannot be fetched", most: 20 };
