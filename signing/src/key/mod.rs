//! Public keys, their text, and the check of a signature.

pub(crate) mod certificate;
pub(crate) mod curve;
pub(crate) mod pem;
pub(crate) mod public;
pub(crate) mod signature;
pub(crate) mod text;

pub use self::public::PublicKey;
