//! Retrieving a target as evidence: every redirect is a binding, and every failure is a fact.

mod address;
mod agent;
mod fetcher;
mod hosts;
mod limits;
mod many;
mod options;
mod peer;
mod url;

pub use agent::watched;
pub use fetcher::Job;
pub use options::FetchArgs;
pub use url::{host, request};
