//! Evidence logs: all of [`refseal_log`], and the search of documents for the references to record.
//!
//! ```
//! use refseal_core::{Base, BaseSource, Rules};
//! use refseal_manifest::log::{self, Checks, Log, Record, RecordedBinding};
//! use refseal_manifest::signing::{PrivateKey, Signer};
//! use refseal_manifest::trust::Policy;
//!
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path();
//! let key = PrivateKey::generate()?;
//! let base = Base::new("https://example.org/a/b/", BaseSource::Retrieval, Rules::Rfc3986)?;
//!
//! let log = Log::open_or_create(folder)?;
//! let mut record = Record::now("download".parse()?, RecordedBinding::new(&base, "../source")?);
//! record.content = Some(log.keep(&b"what was got"[..])?);
//! log.append(&[record], &key)?;
//!
//! let report = log::verify(folder, &Checks::new(&Policy::trusting(key.public_key())))?;
//! let verified = report.verified().expect("nothing has touched the log");
//! let targets = verified.fold(Vec::new(), |targets, signed| {
//!     targets.push(signed.record.binding.target().to_owned());
//! })?;
//! assert_eq!(targets, ["https://example.org/a/source"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cited;
mod source;
mod typed;

pub use cited::{Cited, CitedOptions};
pub use refseal_log::*;
pub use source::Choice;
