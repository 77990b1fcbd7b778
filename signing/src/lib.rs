//! Keys, signatures, trust and timestamps, as refseal's seals and logs use them.
//!
//! A [`Signer`] signs a payload into an [`Envelope`]. Decoding an envelope checks every signature
//! in it, and a [`Policy`] says whose signatures count. A [`TimestampRequest`] gets proof of when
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
//! A verdict depends on the modules `envelope`, `key`, `trust`, `timestamp` and `merkle`. All that
//! touches a private key is in `sign` and `secret`.
//!
//! Both features are on by default:
//!
//! | feature | gives | without it |
//! |---|---|---|
//! | `system` | all that uses the disk, the clock or random numbers | the caller hands in bytes, the time, seeds and nonces, as WebAssembly needs |
//! | `key-files` | private keys in OpenSSH and PEM files | an Ed25519 key comes from a seed, or is any [`Signer`] |

#![warn(unreachable_pub)]

#[doc(hidden)]
pub mod cbor;
mod envelope;
mod error;
mod key;
mod limits;
#[doc(hidden)]
pub mod merkle;
mod report;
mod secret;
mod sign;
pub mod ssh;
#[cfg(feature = "system")]
mod system;
mod timestamp;
mod trust;

pub use envelope::Envelope;
#[doc(hidden)]
pub use envelope::{Head, Kind, UncheckedTimestamp};
#[doc(hidden)]
pub use error::KeyForm;
pub use error::{EnvelopeError, KeyError, ListError, SignError, TimestampError};
pub use key::PublicKey;
#[doc(hidden)]
pub use limits::MAX_ENVELOPE_BYTES;
#[doc(hidden)]
pub use report::Draft;
pub use report::{Gap, Report, Subject, Verified};
#[cfg(feature = "key-files")]
#[doc(hidden)]
pub use secret::KeyDetector;
#[doc(hidden)]
pub use secret::find_private_key;
#[cfg(feature = "key-files")]
pub use sign::{KeyFile, LockedKey};
pub use sign::{PrivateKey, Signer, Stamp, TimestampRequest};
#[cfg(feature = "system")]
#[doc(hidden)]
pub use system::{amend, read_small_file};
pub use trust::{
    Identity, Judgement, KeylessError, KeylessVerifier, Policy, SignerReport, Standing, TrustNote,
    TrustProblem,
};
