//! What the readers of containers are built from.

mod budget;
mod hashed;
pub(crate) mod header;
pub(crate) mod limits;
mod member;
mod package;

pub(crate) use budget::{Budget, Buffered, Earning};
pub(crate) use hashed::Hashed;
pub use hashed::SMALL_BYTES;
pub(crate) use member::{
    Container, ContainerMember, FormatReader, FormatRow, FormatTable, MemberNames, MemberSink,
    Method, ReadText,
};
pub(crate) use package::Package;
