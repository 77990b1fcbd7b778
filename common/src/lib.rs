//! What the other crates of refseal share: digests, limits, errors, threads and files on disk.
//!
//! Users reach these types through `refseal-manifest`. The feature `system` adds the module `disk`.

#![warn(unreachable_pub)]

mod count;
mod digest;
#[cfg(feature = "system")]
#[doc(hidden)]
pub mod disk;
mod file_error;
mod fixity;
mod limit;
mod memory;
#[doc(hidden)]
pub mod parallel;
mod progress;
mod read_error;
mod revision;
mod span;

pub use count::Count;
pub use digest::{Digest, NotADigest};
pub use file_error::FileError;
pub use fixity::Fixity;
#[doc(hidden)]
pub use fixity::Hashing;
pub use limit::{Exceeded, Limit};
#[doc(hidden)]
pub use memory::{MemoryGuard, MemoryLock};
pub use progress::Progress;
pub use read_error::ReadError;
#[doc(hidden)]
pub use read_error::{CUT_SHORT, is_damage};
pub use revision::Revision;
#[doc(hidden)]
pub use span::READ_STEP;
pub use span::{ReadAt, SharedBytes, Span};
