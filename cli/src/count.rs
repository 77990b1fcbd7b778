//! Numbers as messages print them.

pub use refseal_manifest::Count;
