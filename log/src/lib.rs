//! Evidence logs: signed, append-only records of the reference that someone acted on, its base and
//! its target, with what they did and what they got. `spec/log.md` defines the formats.
//!
//! `refseal-manifest` re-exports this crate as `refseal_manifest::log`, whose page has an example.
//! It uses no network and prints nothing. The default feature `system` brings all that needs a disk,
//! a clock or random numbers.

#![warn(unreachable_pub)]
#![cfg_attr(not(feature = "system"), allow(dead_code, unused_imports))]

mod binding;
mod capture;
mod changed_words;
mod checkpoint;
mod compare;
mod credentials;
mod dates;
#[cfg(feature = "system")]
mod disk;
mod error;
mod excerpt;
mod fetch;
mod files;
mod frame;
mod left_out;
mod limits;
mod loading;
mod names;
mod note;
#[cfg(feature = "system")]
mod output;
mod parts;
mod pin;
mod problem;
mod reader;
mod record;
mod rendering;
mod resources;
mod response;
#[cfg(feature = "system")]
mod search;
mod shown;
mod signed;
mod summary;
mod verify;
mod walk;
#[cfg(feature = "system")]
mod web_archive;
mod withheld;

pub use binding::{RecordedBase, RecordedBinding};
pub use capture::{Capture, Resource};
pub use checkpoint::Checkpoint;
pub use compare::{Difference, TargetState};
pub use credentials::without_credentials;
#[doc(hidden)]
pub use credentials::{contains_password, hands_out_credential};
pub use dates::Proven;
#[cfg(feature = "system")]
#[doc(hidden)]
pub use disk::new_folder;
#[cfg(feature = "system")]
pub use disk::{Appended, Log, Proof, Withholding, verify};
pub use error::{LogError, RecordError};
pub use fetch::{FailureKind, Fetch, FetchFailure, Redirect};
pub use left_out::{LeftOut, Omission};
#[doc(hidden)]
pub use loading::Retrieved;
#[cfg(feature = "system")]
#[doc(hidden)]
pub use output::Index;
#[cfg(feature = "system")]
pub use output::{Exported, Extracted};
pub use pin::{Comparison, FetchResult, Pin, Pins};
pub use reader::Reader;
pub use record::{Action, Imported, Record, SourceDocument, Withheld};
#[doc(hidden)]
pub use rendering::RequestedResources;
pub use rendering::{Outline, Rendering, ShownLink};
pub use response::Response;
#[doc(hidden)]
pub use response::kept_of_request;
#[cfg(feature = "system")]
pub use search::{Mention, TextSearch};
#[doc(hidden)]
pub use shown::Shown;
pub use signed::SignedRecord;
pub use summary::{LogReport, Summary, VerifiedLog};
#[cfg(feature = "system")]
pub use web_archive::{ArchiveImport, WebArchive};

pub use names::file_name;
pub use note::LogNote;
#[doc(hidden)]
pub use note::name_records;
pub use problem::{LogFault, LogProblem};
use refseal_common::{
    Count, Digest, Exceeded, FileError, Fixity, Hashing, Limit, Progress, ReadAt, Span, parallel,
};
use refseal_readers::http;
use refseal_signing::cbor;
pub use verify::Checks;

// The names in the folder of a log, and of an excerpt.
const RECORDS: &str = "records";
const CONTENT: &str = "content";
const TORN: &str = "torn";
const EXCERPT: &str = "excerpt";
const CHECKPOINT: &str = "checkpoint";
/// An empty file. Those who store content share its lock, and whoever withholds needs it alone.
const LOCK: &str = ".lock";
