//! Checks a bundle against its seal, in three steps:
//!
//! 1. **Authenticate** its signers, address and bytes. `refseal-seal` does that, and parses no document.
//! 2. **Check the links** of each authenticated document against the signed ones.
//! 3. **Explain** a failure, by what it does to bases and targets.

mod compare_entries;
mod edit;
mod explain;
mod findings;
mod later;
mod links;
mod list_limit;
mod moved;
mod names;
mod old_unread;
mod one_file;
mod reread;
mod steps;
mod summary;

#[doc(hidden)]
pub use findings::Findings;
pub use later::Later;
#[doc(hidden)]
pub use list_limit::ListLimit;
pub use moved::moved_targets;
#[doc(hidden)]
pub use one_file::verify_file;
pub use refseal_seal::{BaseChange, Cause, Checks, Problem, Retargeted};
pub use refseal_signing::Verified;
#[doc(hidden)]
pub use steps::verify_statement;
pub use steps::{verify, verify_observed};
pub use summary::{Report, Summary, VerifiedBundle};
