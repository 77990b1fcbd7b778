//! What a problem says beyond its kind: the cause, and the bases that changed.

use refseal_core::BaseSource;
use serde::Serialize;

/// What happened to a file that is changed or missing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize)]
#[serde(tag = "cause", content = "now", rename_all = "kebab-case")]
pub enum Cause {
    /// Only its line endings differ; they are now these.
    #[error("only its line endings differ: they are now {0}")]
    LineEndings(&'static str),
    /// It is another kind of thing, such as a symlink.
    #[error("{0}")]
    Replaced(&'static str),
    /// What is there now is refused as a document, for this reason.
    #[error("its references were not compared: {0}")]
    Refused(String),
    /// A server sends far more bytes than were signed; the rest were not fetched.
    #[error("it is much longer than the sealed file")]
    Longer,
    /// A server answers with this status, and not with the file.
    #[error("the server refuses it with status {0}")]
    Withheld(u16),
    /// A server redirects to this address, and sends other bytes from there.
    #[error("the server redirects it to {0}, which has other bytes")]
    Redirected(String),
    /// A server sends other bytes at this address, which visitors use for the file.
    #[error("other bytes are served at {0}")]
    OtherAddress(String),
    /// A server sends an error at this address, which visitors use for the file.
    #[error("the server answers with an error at {0}")]
    NotAt(String),
    /// A server sends other bytes to clients that accept this content coding.
    #[error("other bytes are served in the content coding {0}")]
    Coding(String),
    /// A server sends the file with a header that has this effect.
    #[error("{0}")]
    Header(String),
    /// An archive holds the sealed files, in other bytes.
    #[error("its files are as sealed, but the archive's own bytes differ")]
    Repacked,
    /// An archive, or this member of it, cannot be read, for this reason.
    #[error("{0}")]
    Damaged(String),
    /// This name differs from the sealed one only in its Unicode form.
    #[error("it is here as {0}, which differs only in Unicode normalization form (NFC, NFD)")]
    UnicodeForm(String),
    /// This name differs from the sealed one only in letter case.
    #[error("it is here as {0}, which differs only in letter case")]
    LetterCase(String),
    /// The seal also has this name, which some systems take for the same.
    #[error(
        "it differs only in letter case or Unicode form from the sealed {0}, and a folder on Windows or macOS may hold only one of them"
    )]
    SameName(String),
    /// No file on this system can have its name, for this reason.
    #[error("{0}")]
    ImpossibleName(&'static str),
    /// The same bytes are there under this name.
    #[error("it was renamed to {0}")]
    Renamed(String),
}

/// A base that gave way to another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct BaseChange {
    /// The document.
    pub document: String,
    /// The signed base.
    pub old_base: String,
    /// Why that won.
    pub old_source: BaseSource,
    /// The base now.
    pub new_base: String,
    /// Why that wins.
    pub new_source: BaseSource,
}
