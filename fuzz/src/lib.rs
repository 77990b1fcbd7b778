//! The shapes of input that the fuzz targets and their seeds share.

mod files;
mod folder;
mod logs;
mod seals;

pub use files::{CONTAINERS, TEXTS, read, read_twice};
pub use folder::{Folder, zip_if_folder};
pub use logs::{FACTS, LOG_MAGIC, NOTES, PAYLOAD, signed_log};
pub use seals::{BODY, LEAVES, SEPARATOR, STAMPED, WHOLE, first_item, key, signed, with_token};

/// Starts an input of `trust` that is a list of keys.
pub const KEY_LIST: u8 = 0;
/// Starts one that is an SSH certificate, in SSH's wire format.
pub const CERTIFICATE: u8 = 1;
/// Starts one that is a file of `--remember`.
pub const REMEMBERED: u8 = 2;
