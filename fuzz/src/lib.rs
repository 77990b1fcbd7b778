//! The shapes of input that the fuzz targets and their seeds share.

mod files;
mod seals;

pub use files::{CONTAINERS, TEXTS, read, read_twice};
pub use seals::{BODY, LEAVES, SEPARATOR, STAMPED, WHOLE, first_item, key, signed, with_token};
