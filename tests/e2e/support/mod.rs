//! A scratch folder to run the binary in, a web server on loopback, and a forger of seals.

pub mod forge;
mod keys;
pub mod reading;
mod sandbox;
mod server;

pub use sandbox::{BASE, LIMIT_MEMORY, Run, Sandbox, is_wine, refseal, repository};
pub use server::{Request, Response, Server};
