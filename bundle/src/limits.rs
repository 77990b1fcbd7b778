//! Limits on a bundle's paths. Those on archives are in [`archive::limits`](crate::archive::limits).

use refseal_common::Limit;

pub use crate::archive::limits::PATH_BYTES;

/// Folders that link to folders multiply. Sixteen aliases of every file is more than sites keep.
pub const LINKED_PATHS_PER_FILE: u64 = 16;

/// What any bundle may reach through symlinks, before [`LINKED_PATHS_PER_FILE`] adds to it.
pub const LINKED_PATHS: Limit = Limit { what: "paths reached through symlinks", most: 100_000 };
