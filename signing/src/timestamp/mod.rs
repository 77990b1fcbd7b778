//! RFC 3161 timestamps, which prove that a signature existed at some time.

mod algorithm;
mod authorities;
mod certificate;
mod chain;
mod curves;
mod renewal;
mod request;
mod token;

pub(crate) use authorities::Authorities;
pub(crate) use renewal::{Finding, check_tokens};
pub use request::{Request, Stamp};
