//! RFC 3161 timestamps, which prove that a signature existed at some time.
//!
//! To get one, send the [`Request`] for each signature of an envelope to an authority, and add each
//! [`Stamp`] that it answers with. A later token covers the earlier ones, so it keeps them good
//! after their authority's certificate has expired. A [`Policy`](crate::Policy) checks them.

mod algorithm;
mod authorities;
mod certificate;
mod ecdsa;
mod evidence;
mod request;
mod token;

pub(crate) use authorities::Authorities;
pub use authorities::AuthoritiesError;
pub(crate) use evidence::{Finding, examine};
pub use request::{ReplyError, Request, Stamp, StampError};
pub use token::TokenError;
