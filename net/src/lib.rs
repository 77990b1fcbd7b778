//! Every connection that refseal makes over HTTP. This crate decides no verdict and prints nothing.
//!
//! - [`capture`] fetches addresses from documents, as evidence. It keeps them from private hosts.
//! - [`browser`] drives Chromium, which gets no network of its own.
//! - [`site`] is the client with which a live site is checked.
//! - [`Endpoint`] makes single requests to an address that the user typed.

#![warn(unreachable_pub)]

mod address;
mod agent;
pub mod browser;
pub mod capture;
mod config;
mod endpoint;
mod error;
mod names;
mod peer;
mod proxy;
pub mod site;
mod url;

pub use endpoint::{Endpoint, NoAnswer, status_line};
pub use error::SetupError;
pub use url::{have_one_origin, host, is_url};
