//! Finds the references in a document, each under the base that the document's readers would use.
//! It touches no disk and knows nothing of keys or seals. `spec/readers.md` and `spec/containers.md`
//! say what each format yields.
//!
//! [`Document::read`] reads a text format. [`read_parts`] reads a PDF, or a container with all its
//! members.
//!
//! ```
//! use refseal_core::BaseSource;
//! use refseal_readers::{Address, Document, Format, ReadOptions};
//!
//! let feed = br#"<feed xml:base="2026/"><link href="report.html"/></feed>"#;
//! let format = Format::from_path("news.atom").unwrap();
//! let address = Address { uri: "https://example.org/", source: BaseSource::Retrieval, rules: None };
//! let document = Document::read(format, feed, ReadOptions::default(), address)?;
//!
//! let link = document.references().next().unwrap();
//! assert_eq!((link.text, &*link.target()?), ("report.html", "https://example.org/2026/report.html"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(unreachable_pub)]

mod coding;
mod container;
mod document;
mod formats;
#[doc(hidden)]
pub mod http;
pub mod limits;
#[doc(hidden)]
pub mod loading;
mod markup_text;
mod reading;
mod walk;

#[doc(hidden)]
pub use coding::decode_content;
#[doc(hidden)]
pub use container::SMALL_BYTES;
pub use document::{Address, Document, DocumentBase, Reference};
pub use formats::Format;
#[cfg(feature = "fuzzing")]
pub use formats::html::tests::compare_html_parsers;
#[doc(hidden)]
pub use formats::warc::{WarcRecord, read_warc_records};
#[doc(hidden)]
pub use formats::{JsonPointers, json_pointers, package_folder};
#[doc(hidden)]
pub use markup_text::MarkupText;
#[doc(hidden)]
pub use reading::{
    Ambiguity, AmbiguityCause, HashFunction, Integrity, Reading, ScopeId, xml_encoding,
};
use reading::{Anchors, Declaration, Remapping, Scope};
pub use reading::{Destination, Occurrence, ReadOptions, Role};
use refseal_bundle::archive;
use refseal_common::MemoryLock;
pub use refseal_common::{ReadError, Revision};
#[doc(hidden)]
pub use walk::{FilePart, InputFile, PartContent, read_parts};
