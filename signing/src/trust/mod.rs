//! Whose signatures count: trusted and revoked keys, their lifetimes, and how many people must sign.

mod identity;
mod judgement;
mod key_list;
mod line;
mod line_options;
mod pattern;
mod people;
mod policy;
mod principals;

pub use identity::{Identity, KeylessError, KeylessVerifier};
pub use judgement::{Judgement, SignerReport, Standing, TrustNote, TrustProblem};
pub use policy::Policy;
