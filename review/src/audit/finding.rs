//! One thing that a reviewer should know.

use refseal_core::{BaseSource, Rules};
use refseal_manifest::entry::Name;
use serde::{Serialize, Serializer};

use super::{Accepted, Snippet, Undecided};

/// What a finding is about. The kinds that let others decide what a reader gets come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "`ALL` gives the meaning of each")]
#[non_exhaustive]
pub enum FindingKind {
    ForeignBase,
    UnsealedResource,
    Escapes,
    Ambiguous,
    Unread,
    Unresolvable,
    WrongIntegrity,
    Dangling,
    NearMiss,
    NameClash,
    MissingFragment,
}

impl FindingKind {
    /// Every kind, in order, with its name and its meaning.
    pub const ALL: [(Self, &str, &str); 11] = [
        (Self::ForeignBase, "foreign-base", "a document declares a base outside the bundle"),
        (
            Self::UnsealedResource,
            "unsealed-resource",
            "a script, style, image or frame is loaded from outside the seal",
        ),
        (Self::Escapes, "escapes", "a relative reference leaves the bundle"),
        (Self::Ambiguous, "ambiguous", "programs disagree on a target or a base"),
        (Self::Unread, "unread", "a document's references were not read"),
        (Self::Unresolvable, "unresolvable", "a reference has no target"),
        (Self::WrongIntegrity, "wrong-integrity", "a file lacks the digest that a page demands"),
        (Self::Dangling, "dangling", "a target lies in the bundle, but no file is there"),
        (Self::NearMiss, "near-miss", "a target misses a file only by letter case or Unicode form"),
        (Self::NameClash, "name-clash", "two names differ only in letter case or Unicode form"),
        (
            Self::MissingFragment,
            "missing-fragment",
            "a target's document has no anchor of that name",
        ),
    ];

    /// Its name in reports and on the command line.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// What a finding of this kind says, in a few words.
    pub fn meaning(self) -> &'static str {
        Self::ALL[self as usize].2
    }
}

impl Serialize for FindingKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A finding about a binding, a base declaration or a whole file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub kind: FindingKind,
    /// The file, or the member of a container.
    pub document: String,
    /// The first line that it applies to, where the format has lines.
    pub line: Option<u32>,
    /// The reference or the base declaration, as written.
    pub reference: Option<String>,
    /// The base that it is resolved against.
    pub base: Option<String>,
    /// Why that base won.
    pub base_source: Option<BaseSource>,
    /// The line that declares that base, if one does.
    pub base_line: Option<u32>,
    /// The rules that it is resolved by.
    pub rules: Option<Rules>,
    /// Its target.
    pub target: Option<String>,
    /// What is the matter, as a clause.
    pub message: String,
    /// How often its document uses the reference for each purpose, such as `link` or `script`.
    #[serde(serialize_with = "as_map")]
    pub uses: Vec<(&'static str, u32)>,
    /// Why it fails no audit, if it is accepted.
    pub(crate) accepted: Option<Accepted>,
    /// The source around it.
    #[serde(skip)]
    pub snippet: Option<Snippet>,
    /// What findings of one group have in common.
    #[serde(skip)]
    pub(super) subject: String,
    /// What it leaves undecided.
    #[serde(skip)]
    pub(super) undecided: Option<Undecided>,
    /// The length of the file's path in `document`.
    #[serde(skip)]
    pub(super) path_bytes: usize,
}

fn as_map<S: Serializer>(uses: &[(&str, u32)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(uses.iter().copied())
}

impl Finding {
    /// Whether a pattern or the baseline accepts it, so that it fails no audit.
    pub fn is_accepted(&self) -> bool {
        self.accepted.is_some()
    }

    /// The file that is its document, or contains it.
    pub(super) fn file(&self) -> &str {
        self.document.get(..self.path_bytes).unwrap_or(&self.document)
    }

    /// The memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        let texts = [&self.reference, &self.base, &self.target].into_iter().flatten();
        let texts = texts.chain([&self.document, &self.message, &self.subject]);
        size_of::<Self>() + texts.map(String::len).sum::<usize>()
    }

    pub(super) fn of_file(kind: FindingKind, name: Name, message: String) -> Self {
        Self {
            kind,
            document: name.to_string(),
            line: None,
            reference: None,
            base: None,
            base_source: None,
            base_line: None,
            rules: None,
            target: None,
            subject: message.clone(),
            message,
            uses: Vec::new(),
            accepted: None,
            snippet: None,
            undecided: None,
            path_bytes: name.path.len(),
        }
    }
}
