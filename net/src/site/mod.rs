//! The client with which a live site is checked.

mod client;
mod credentials;
pub mod limits;
mod pace;
mod throttle;

pub use client::SiteClient;
pub use credentials::{Credentials, HeaderError};
