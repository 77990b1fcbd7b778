//! An entry: one file or member of a container, with its bindings, as a seal signs it. This module
//! also compares two entries, and says what a move does to one.

mod difference;
pub(crate) mod mirror;
mod relocation;

pub(crate) use difference::differences;
pub use difference::{Members, changed_bindings};
pub use refseal_seal::entry::*;
pub use refseal_seal::{AtMirror, Move, Retargeted};
pub use relocation::{Effect, Relocate};
