//! RFC 3161 timestamps, which prove that a signature existed at some time.

mod algorithm;
mod authorities;
mod certificate;
mod chain;
mod curves;
mod renewal;
pub(crate) mod token;

pub(crate) use algorithm::SHA256;
pub(crate) use authorities::Authorities;
pub(crate) use renewal::{TokenOutcome, check_tokens};
