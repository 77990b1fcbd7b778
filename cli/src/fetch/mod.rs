//! Retrieving a target as evidence: every redirect is a binding, and every failure is a fact.

mod address;
mod agent;
mod fetcher;
mod limits;
mod many;
mod options;
mod url;

pub use agent::watched;
pub use fetcher::{Fetched, Fetcher};
pub use options::FetchArgs;
pub use url::{host, request};
