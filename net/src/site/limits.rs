//! How long a site is waited for, each limit with the reason for its number.

use refseal_manifest::limits::Limit;

/// Long enough for a cold cache or a host that wakes on demand. `--timeout` changes it.
pub const SILENCE: Limit = Limit { what: "seconds in which a server sends nothing", most: 30 };

/// A server that drips bytes is never silent. This is about 100 kbit/s for each request.
pub const SECONDS_PER_MIB: Limit = Limit { what: "seconds for each MiB of a file", most: 80 };

/// Enough for a dropped connection or a restart; a server that fails four times is down.
pub const RETRIES: Limit = Limit { what: "retries of one request", most: 3 };

/// Rate limits are mostly counted by the minute. A longer wait is better spent outside a CI job.
pub const RETRY_AFTER: Limit = Limit { what: "seconds of Retry-After", most: 60 };
