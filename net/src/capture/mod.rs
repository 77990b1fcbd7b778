//! Retrieving a target as evidence: every redirect is a binding, and every failure is a fact.

mod fetcher;
mod hosts;
pub mod limits;
mod many;

pub use fetcher::{FetchError, FetchOptions, Fetched, Fetcher, Job};
pub use hosts::HostFilter;
