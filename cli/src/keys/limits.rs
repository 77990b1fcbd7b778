//! Limits on an ssh-agent, and on a server of public keys.

use refseal_manifest::limits::Limit;

/// Listing keys needs no person, only perhaps a forwarded connection.
pub const AGENT_LIST_SECONDS: Limit =
    Limit { what: "seconds for ssh-agent to list keys", most: 10 };

/// The agent may be waiting for its owner to confirm, or to touch a token.
pub const AGENT_SIGN_SECONDS: Limit = Limit { what: "seconds for ssh-agent to sign", most: 60 };

/// OpenSSH's own limit.
pub const AGENT_REPLY_BYTES: Limit = Limit { what: "bytes in an agent's answer", most: 256 << 10 };

/// As long as a site may be silent.
pub const PUBLISHED_KEYS_SECONDS: Limit =
    Limit { what: "seconds to fetch published keys", most: 30 };

/// Several thousand keys.
pub const PUBLISHED_KEYS_BYTES: Limit = Limit { what: "bytes of published keys", most: 1 << 20 };
