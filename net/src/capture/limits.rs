//! The bounds on fetching, each with the reason for its number. Options change the first two.

use refseal_manifest::limits::Limit;

/// For one target with all its redirects. It is long enough for a slow site's page.
pub const SECONDS: Limit = Limit { what: "seconds", most: 30 };

/// More than any page or report, and about what a fast line brings in [`SECONDS`].
pub const BODY_BYTES: Limit = Limit { what: "bytes in a body", most: 256 << 20 };

/// Each host is asked for one target at a time. Most of a fetch is waiting, so this exceeds the cores.
pub const HOSTS_AT_ONCE: Limit = Limit { what: "hosts fetched from at once", most: 8 };

/// No resource is requested after this many times the time for one target.
pub const PAGE_TIME: Limit = Limit { what: "time-outs for one page with its resources", most: 10 };
