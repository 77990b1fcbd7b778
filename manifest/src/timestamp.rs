//! RFC 3161 timestamps, which prove that a signature existed at some time.

pub use refseal_signing::{ReplyError, Request, Stamp, StampError, TokenError};
