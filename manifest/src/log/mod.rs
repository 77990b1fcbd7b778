//! Evidence logs: signed, append-only records of the reference that someone acted on, its base and
//! its target, with what they did and what they got. `spec/log.md` defines the formats.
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

mod binding;
mod capture;
mod cited;
mod compare;
mod dates;
#[cfg(feature = "system")]
mod disk;
mod error;
mod fetch;
mod frame;
mod left_out;
mod limits;
mod loading;
#[cfg(feature = "system")]
mod output;
mod pin;
mod proof;
mod reader;
mod record;
mod resources;
mod response;
mod signed;
mod source;
mod summary;
mod tree;
mod verify;
mod walk;
mod web_archive;
mod withheld;

pub use binding::{RecordedBase, RecordedBinding, holds_password};
pub use capture::{Capture, Resource};
pub use cited::Cited;
pub use compare::{Difference, TargetState};
pub use dates::Proven;
#[cfg(feature = "system")]
pub(crate) use disk::new_folder;
#[cfg(feature = "system")]
pub use disk::{Appended, Log, Proof, Withholding, verify};
pub use error::{LogError, RecordError};
pub use fetch::{FailureKind, Fetch, FetchFailure, Redirect};
pub use left_out::{LeftOut, Omission};
#[cfg(feature = "system")]
pub use output::{Exported, Extracted, Index};
pub use pin::{Comparison, FetchResult, Pin, Pins};
pub use proof::Checkpoint;
pub use reader::{LogFiles, Reader};
pub use record::{Action, Imported, Record, SourceDocument, Withheld};
pub use resources::Retrieved;
pub use response::Response;
pub use signed::SignedRecord;
pub use source::Choice;
pub use summary::{Summary, VerifiedLog};
pub use web_archive::{ArchiveImport, WebArchive};

pub use crate::verify::Checks;

// The names in the folder of a log, and of an excerpt.
const RECORDS: &str = "records";
const CONTENT: &str = "content";
const TORN: &str = "torn";
const EXCERPT: &str = "excerpt";
const CHECKPOINT: &str = "checkpoint";
const README: &str = "README.txt";

/// What an excerpt tells a stranger. Verification compares it, so it can never change.
const README_TEXT: &[u8] = include_bytes!("excerpt-readme.txt");
