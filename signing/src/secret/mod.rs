//! Finds private keys where none should be: in a message, or in a file that is to be published.

#[cfg(feature = "key-files")]
mod detector;
mod search;
#[cfg(feature = "key-files")]
mod wrapping;

#[cfg(feature = "key-files")]
pub use self::detector::KeyDetector;
pub use self::search::find_private_key;
