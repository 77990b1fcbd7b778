//! Taking what a verified log stores out of it, as ordinary files or as a web archive.

mod export;
mod extract;
mod wacz;
mod warc;

pub use extract::{Extracted, Index};
pub use warc::Exported;
