//! ZIP and tar, read where they lie, through [`ReadAt`]. `spec/containers.md` has the rules.

mod apple_double;
mod data;
mod gzip;
pub mod limits;
mod members;
mod tar;
mod zip;

pub use self::tar::read_tar;
pub use self::zip::{NameEncoding, UnknownEncoding, read_container, read_zip};
pub use apple_double::{has_apple_name, is_apple_double};
pub use data::Data;
pub use gzip::{GZIP_MAGIC, gunzip};
pub use members::{Body, Member, Members};
pub use refseal_common::{CUT_SHORT, ReadAt, Span};
