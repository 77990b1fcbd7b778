//! What the other crates of refseal share: digests, limits, errors, threads and files on disk.
//!
//! Users reach these types through `refseal-manifest`. The feature `system` adds the module `disk`.

#![warn(unreachable_pub)]

mod count;
mod digest;
#[cfg(feature = "system")]
pub mod disk;
mod file_error;
mod fixity;
mod limit;
mod memory;
pub mod parallel;
mod progress;
mod read_error;
mod revision;
mod span;

pub use count::Count;
pub use digest::{Digest, NotADigest};
pub use file_error::FileError;
pub use fixity::{Fixity, Hashing};
pub use limit::{Exceeded, Limit};
pub use memory::{MemoryGuard, MemoryLock};
pub use progress::Progress;
pub use read_error::{CUT_SHORT, ReadError, is_damage};
pub use revision::Revision;
pub use span::{READ_STEP, ReadAt, SharedBytes, Span};
