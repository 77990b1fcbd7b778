//! Retrieving a target as evidence: every redirect is a binding, and every failure is a fact.

mod browse;
mod fetcher;
mod hop;
mod hosts;
pub mod limits;
mod many;
mod relay;

pub use browse::InBrowser;
pub use fetcher::{FetchError, FetchOptions, Fetched, Fetcher, Job};
pub use hosts::HostFilter;
