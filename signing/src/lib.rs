//! Keys, signatures, trust and timestamps, as refseal's seals and logs use them.
//!
//! A [`Signer`] signs a payload into an [`Envelope`]. Decoding an envelope checks every signature
//! in it, and a [`Policy`] says whose signatures count. A timestamp [`Request`] gets proof of when
//! a signature existed. This crate knows nothing of documents, and uses no network.
//!
//! ```
//! use refseal_signing::{Envelope, Kind, Policy, PrivateKey, Signer};
//!
//! let (ours, theirs) = (PrivateKey::generate()?, PrivateKey::generate()?);
//! let bytes = Envelope::sign(Kind::Record, b"payload".to_vec(), &ours)?.encode();
//!
//! let (envelope, _) = Envelope::decode(Kind::Record, &bytes)?;
//! assert!(Policy::trusting(ours.public_key()).judge(&envelope).problems.is_empty());
//! assert!(!Policy::trusting(theirs.public_key()).judge(&envelope).problems.is_empty());
//! assert!(Envelope::decode(Kind::Seal, &bytes).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Only the default feature `system` uses the disk, the clock or random numbers. Without it, the
//! caller hands in the bytes of files, the time, seeds and nonces.

pub mod cbor;
mod digest;
mod envelope;
mod key;
mod limits;
pub mod merkle;
#[cfg(feature = "system")]
mod system;
mod timestamp;
mod trust;

pub use digest::{Digest, NotADigest};
pub use envelope::{Envelope, EnvelopeError, Head, HeadError, Kind};
pub use key::{
    KeyError, KeyFile, LockedKey, PrivateKey, PublicKey, SignError, Signer, find_private_key,
};
pub use limits::{Exceeded, MAX_ENVELOPE_BYTES};
#[cfg(feature = "system")]
pub use system::{FileError, read_small_file};
pub use timestamp::{AuthoritiesError, ReplyError, Request, Stamp, StampError, TokenError};
pub use trust::{
    Judgement, KeyListError, LineError, Policy, SignerReport, Standing, TrustNote, TrustProblem,
};
