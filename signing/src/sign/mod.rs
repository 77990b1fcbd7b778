//! All that makes signatures and asks for timestamps. No verdict depends on this module.

mod envelope;
#[cfg(feature = "key-files")]
mod file;
#[cfg(feature = "key-files")]
mod openssh;
#[cfg(feature = "key-files")]
mod pair;
#[cfg(feature = "key-files")]
mod pkcs;
mod private;
mod signer;
mod timestamp;

#[cfg(feature = "key-files")]
pub(crate) use self::file::public_key_of;
#[cfg(feature = "key-files")]
pub use self::file::{KeyFile, LockedKey};
pub use self::private::PrivateKey;
pub use self::signer::Signer;
pub use self::timestamp::{Stamp, TimestampRequest};
