//! What a problem says beyond its kind: the cause, and the bases that changed.

use std::fmt;

use refseal_common::Count;
use refseal_core::BaseSource;
use serde::Serialize;

use crate::entry::SignedBinding;

/// What happened to a file that is changed or missing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize)]
#[serde(tag = "cause", content = "now", rename_all = "kebab-case")]
#[non_exhaustive]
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
    /// An archive has the sealed files, in other bytes.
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
        "it differs only in letter case or Unicode form from the sealed {0}, and a folder on Windows or macOS may keep only one of them"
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

/// A reference whose text is the same, but whose base or target is not.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize)]
#[error(
    "`{reference}` is signed with {} from {old_base}, and now has {} from {new_base}",
    Aim(old_target),
    Aim(new_target)
)]
pub struct Retargeted {
    /// The document.
    pub document: String,
    /// The reference.
    pub reference: String,
    /// The signed base.
    pub old_base: String,
    /// The base now.
    pub new_base: String,
    /// The signed target.
    pub old_target: Option<String>,
    /// The target now.
    pub new_target: Option<String>,
}

impl Retargeted {
    /// What became of the binding `old` in `document`.
    pub fn new(
        document: &str,
        old: SignedBinding,
        new_base: &str,
        new_target: Option<&str>,
    ) -> Self {
        Self {
            document: document.to_owned(),
            reference: old.reference.to_owned(),
            old_base: old.group.base.to_owned(),
            new_base: new_base.to_owned(),
            old_target: old.target.uri().map(str::to_owned),
            new_target: new_target.map(str::to_owned),
        }
    }
}

pub(crate) struct Aim<'a>(pub &'a Option<String>);

impl fmt::Display for Aim<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(target) => write!(f, "the target {target}"),
            None => f.write_str("no target"),
        }
    }
}

/// What a bundle's references come to at one mirror. It displays as the reason to refuse it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct AtMirror {
    /// The mirror.
    pub mirror: String,
    /// How many references name something else there.
    pub retargeted: u64,
    /// How many have no target to compare, and another base there.
    pub undecided: u64,
    /// How many documents have another address there, and references that are not known.
    pub unread: u64,
    /// How many references lead to the base from the mirror too. They do no harm.
    pub left_behind: u64,
    /// The first references that are retargeted or undecided.
    pub targets: Vec<Retargeted>,
    /// The first of the unread documents.
    pub documents: Vec<String>,
}

impl AtMirror {
    /// Whether a reference is retargeted there, or may be.
    pub fn is_bad(&self) -> bool {
        self.retargeted + self.undecided + self.unread > 0
    }
}

impl fmt::Display for AtMirror {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let faults = [
            (self.retargeted, "reference", "would be retargeted"),
            (self.undecided, "reference", "with no target may be retargeted"),
            (self.unread, "unread document", "may have references that are retargeted"),
        ];
        let faults: Vec<_> = (faults.into_iter().filter(|fault| fault.0 > 0))
            .map(|(count, noun, what)| format!("{} {what}", Count::of(count, noun)))
            .collect();
        write!(f, "at the mirror {}, {}", self.mirror, faults.join(", and "))
    }
}
