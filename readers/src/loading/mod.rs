//! What a page loads. The audit, the live check and the log all ask here.
//!
//! [`PageRequest::read`] takes the answer to one request, reads it in the role in which it was
//! asked for, and gives the requests that follow. What it cannot tell is an [`UnknownLoad`]. No
//! reader can follow a script that computes an address, so it also says whether scripts run.
//!
//! ```
//! use refseal_readers::loading::{PageRequest, Served};
//!
//! let address = "https://example.org/";
//! let body = br#"<script src="lib.txt"></script>"#;
//! let page = PageRequest::page(address).read(&Served { address, media_type: Some("text/html"), body });
//!
//! let script = &page.loads[0].request;
//! let body = br#"import("https://cdn.example/x.js")"#;
//! let loaded = script.read(&Served { address: script.url(), media_type: Some("text/plain"), body });
//! assert_eq!(loaded.loads[0].request.url(), "https://cdn.example/x.js");
//! ```

mod collect;
mod frames;
mod inline;
mod request;
mod role;

pub use request::{Load, Loaded, PageRequest, Served, UnknownLoad};
pub use role::{PLAYLIST_START, is_passive_in_frame};

pub use crate::formats::script::ImportMap;
pub use crate::reading::UnknownCause;
use crate::{Destination, Document};

impl PageRequest {
    /// What a browser goes on to load, once it has got `served` for this request.
    pub fn read(&self, served: &Served) -> Loaded {
        let (role, charset) = role::of_response(self, served);
        collect::read(self, role, served.address, charset, served.body)
    }

    /// The same for the file at `path`, whose media type a host will choose by that name.
    pub fn read_file(&self, path: &str, body: &[u8]) -> Loaded {
        collect::read(self, role::of_file(self, path), self.url(), None, body)
    }

    /// Whether [`read_file`](Self::read_file) needs all the bytes of the file at `path`. Of
    /// [media](Destination::Media) it needs only as many as [`PLAYLIST_START`] has.
    pub fn needs_body_of(&self, path: &str) -> bool {
        matches!(role::of_file(self, path), role::ReadAs::Format(_))
    }
}

impl Loaded {
    /// What a document loads that has already been read with detail. A stylesheet or a script is
    /// taken as one of a page that has no import map. Those of its own references that load nothing
    /// more, such as images, are left out.
    pub fn of(document: &Document) -> Self {
        let destination = match document.reading().reader {
            "css" => Destination::Style,
            "script" => Destination::Script,
            _ => Destination::Document,
        };
        let request = PageRequest::page(document.bases()[0].base.uri());
        collect::of_document(&PageRequest { destination, ..request }, document)
    }
}
