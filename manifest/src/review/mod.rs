//! Reviews: what a move would change ([`relocate`]), what differs between two seals ([`diff`]), and
//! what a reviewer should know of a bundle's references ([`audit`]).
//!
//! Each hands its results to a closure as it finds them and keeps only [`Groups`], so memory does
//! not grow with the number of bindings.

pub mod audit;
mod change;
pub mod diff;
mod groups;
pub mod limits;
mod lines;
mod relocate;

pub use change::{Change, Changes, Effect, Reason};
pub use groups::{Group, Groups};
pub use lines::Lines;
pub use relocate::relocate;
