//! Keys, their files, and whatever signs with one.

mod curve;
#[cfg(feature = "key-files")]
mod file;
#[cfg(feature = "key-files")]
mod openssh;
#[cfg(feature = "key-files")]
mod pair;
pub(crate) mod pem;
#[cfg(feature = "key-files")]
mod pkcs;
mod private;
mod public;
mod secret;
mod signature;
mod signer;
pub(crate) mod text;

#[cfg(feature = "key-files")]
pub use self::file::{KeyFile, LockedKey};
pub use self::private::PrivateKey;
pub use self::public::PublicKey;
pub use self::secret::find_private_key;
pub use self::signer::Signer;
