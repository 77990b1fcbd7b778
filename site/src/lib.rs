//! Checks a published site against its seal, as `spec/site.md` says.
//!
//! [`verify`] lists the steps. This crate opens no socket: the caller supplies the HTTP client, as
//! a [`Web`]. `refseal-net` has one.

#![warn(unreachable_pub)]

mod body;
mod crawl;
mod decide;
mod fallback;
mod fetch;
mod headers;
pub mod limits;
mod links;
mod media_type;
mod plan;
mod policy;
mod published;
mod purpose;
mod report;
mod server;
mod steps;
mod tags;
mod visit;

pub use fetch::Web;
pub use published::{Published, fetch_seal};
pub use report::{SiteCause, SiteNote, SiteProblem, SiteReport, SiteSummary};
pub use steps::{verify, verify_staging};
