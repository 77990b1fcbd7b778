//! Drives an installed Chromium or Chrome through the DevTools protocol.
//!
//! A page is hostile input, so the browser gets no network: no host resolves, not even an IP
//! address, and the caller answers each request in its place. Only [`Profile::sign_in`] opens a
//! window with a network, for a person to use.

mod error;
mod events;
pub mod limits;
mod pdf;
mod pipe;
mod process;
mod profile;
mod tab;
mod visit;

pub use error::BrowserError;
pub(crate) use events::{PageRequest, Reply};
pub use pdf::print_to_pdf;
pub use process::Chromium;
pub use profile::Profile;
pub(crate) use tab::{Browser, LANGUAGE, WINDOW};
pub(crate) use visit::{ShownDocument, ShownPage, Visit};
