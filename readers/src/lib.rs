//! Readers turn one document into its references and base declarations. They know nothing of
//! files, addresses or signatures. `spec/readers.md` says what each one yields.

pub mod archive;
mod cost;
mod css;
mod decode;
mod detail;
mod document;
mod format;
mod html;
pub mod limits;
mod markdown;
mod reading;
mod source;
mod xml;

use encoding_rs::Encoding;

pub use detail::{Ambiguity, AmbiguityCause};
pub use document::{Address, Document, DocumentBase, Placed, Reference};
pub use format::Format;
#[cfg(feature = "fuzzing")]
pub use html::tests::compare_html_parsers;
pub use reading::{Declaration, Occurrence, Reading, Role, Scope, ScopeId};
#[doc(hidden)]
pub use xml::XmlText;

use crate::limits::{DOCUMENT_BYTES, Exceeded};

/// How to read a document.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    /// The encoding that a container or an HTTP header gives. It yields to a byte order mark, and
    /// overrides the document's own declaration.
    pub charset: Option<&'static Encoding>,
    /// Whether to gather lines, anchors and ambiguities. It changes no reference and no base.
    pub detail: bool,
}

/// Why a document was not read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    /// It cannot be parsed. The reason is signed, so its words are ours and do not change.
    #[error("{0}")]
    Unreadable(String),
    /// It is past a limit.
    #[error(transparent)]
    Limit(#[from] Exceeded),
}

/// Reads one document into `out`, in place of what that held.
pub fn read(
    format: Format,
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    DOCUMENT_BYTES.check(bytes.len())?;
    match format {
        Format::Html => html::read(bytes, options, out),
        Format::Css => css::read(bytes, options, out),
        Format::Markdown => markdown::read(bytes, options, out),
        Format::Xhtml | Format::Svg | Format::Xml => xml::read(format, bytes, options, out),
    }?;
    Ok(cost::check(out)?)
}
