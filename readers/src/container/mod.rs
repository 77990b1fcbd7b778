//! What the readers of containers are built from.

mod budget;
mod hashed;
pub(crate) mod header;
pub(crate) mod limits;
mod member;
mod package;

pub(crate) use budget::{Budget, Earning, Held};
pub(crate) use hashed::Hashed;
pub use hashed::SMALL_BYTES;
pub(crate) use member::{Container, Member, Method, Names, ReadText, Reader, Row, Sink, Table};
pub(crate) use package::Package;
