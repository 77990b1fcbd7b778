//! An entry: one file or member of a container, with its bindings, as a seal signs it.

use std::fmt;

pub use refseal_bundle::Name;
use refseal_common::{Digest, Fixity, ReadError};
use refseal_core::{BaseSource, Derivation, Rules, Unresolvable};
use refseal_signing::cbor::{self, CborError};
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// What is at an entry's path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Content {
    /// A file.
    File(Fixity),
    /// A symlink that is not followed, by the digest of its text.
    Link(Digest),
}

/// How an entry's content was read, or why it was not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Treatment<'a> {
    /// It is of no format that has references.
    Bytes,
    /// The signer asked that it not be read.
    BytesOnly,
    /// It is a document that a host need not serve. Its references would be public in the seal, so
    /// they are left out, and checked in the document alone. Revision 3.
    Unserved,
    /// It could not be parsed, for this reason.
    Unread(#[serde(borrow)] Reason<'a>),
    /// It was read as a document.
    Read {
        /// The rules that its references were resolved by.
        rules: Rules,
        /// The reader's name.
        reader: &'a str,
    },
    /// It was opened as a container of this kind. The entries of its members come just before it.
    Container(&'a str),
}

/// Why a document is unread. It displays as the most that is known.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Reason<'a> {
    /// A [code](ReadError::code), or in format 1 a sentence.
    pub signed: &'a str,
    /// What the reader said, if the document has just been read. It is neither signed nor compared.
    #[serde(skip)]
    pub detail: Option<&'a ReadError>,
}

impl<'a> Reason<'a> {
    /// The reason that `error` gives, which must have a code.
    pub fn of(error: &'a ReadError) -> Self {
        Self {
            signed: error.code().expect("only such an error leaves a document unread"),
            detail: Some(error),
        }
    }
}

impl PartialEq for Reason<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.signed == other.signed
    }
}

impl Eq for Reason<'_> {}

impl fmt::Display for Reason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.detail {
            Some(error) => error.fmt(f),
            None => f.write_str(self.signed),
        }
    }
}

/// The part of an entry that can be decoded without its bindings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header<'a> {
    /// The file's path in the bundle.
    pub path: &'a str,
    /// The path inside that file, for a member of a container.
    #[serde(default, borrow, skip_serializing_if = "Option::is_none")]
    pub member: Option<&'a str>,
    /// What is there.
    pub content: Content,
    /// The number of its bindings.
    pub bindings: u64,
    /// How it was read.
    #[serde(borrow)]
    pub treatment: Treatment<'a>,
}

/// A base, and the references that are resolved against it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group<'a> {
    /// The base. A seal that leaves it out still decodes, so that verification can name the fault.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub base: &'a str,
    /// The position of the group whose base this one derives from. The first has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<usize>,
    /// Why that base won.
    pub source: BaseSource,
    /// Each reference with its target, sorted by reference.
    #[serde(borrow)]
    pub bindings: Vec<(&'a str, Target<'a>)>,
    /// The declaration as the document writes it, if one made this base of its parent's.
    #[serde(default, borrow, skip_serializing_if = "Option::is_none")]
    pub declared: Option<&'a str>,
    /// The encoding of queries, unless it is UTF-8.
    #[serde(default, borrow, skip_serializing_if = "Option::is_none")]
    pub encoding: Option<&'a str>,
}

impl<'a> Group<'a> {
    /// How its base follows from its parent's, or from the document's address.
    pub fn derivation(&self) -> Derivation<'a> {
        Derivation::recorded(self.source, self.declared, self.encoding)
    }
}

/// What a reference resolves to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub enum Target<'a> {
    /// The target in full.
    Resolved(&'a str),
    /// The rules give it no target.
    None {
        /// Why not.
        reason: Unresolvable,
    },
}

/// A derived decoder would buffer each target, and try the variants in turn.
impl<'de: 'a, 'a> Deserialize<'de> for Target<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TargetVisitor)
    }
}

struct TargetVisitor;

impl<'de> Visitor<'de> for TargetVisitor {
    type Value = Target<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a target, or the reason why there is none")
    }

    fn visit_borrowed_str<E>(self, target: &'de str) -> Result<Self::Value, E> {
        Ok(Target::Resolved(target))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        match map.next_entry()? {
            Some(("reason", reason)) => Ok(Target::None { reason }),
            _ => Err(de::Error::missing_field("reason")),
        }
    }
}

impl<'a> Target<'a> {
    /// The target, if there is one.
    pub fn uri(self) -> Option<&'a str> {
        match self {
            Self::Resolved(uri) => Some(uri),
            Self::None { .. } => None,
        }
    }
}

/// One file, or one member of a container.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry<'a> {
    /// Its path, content and treatment.
    pub header: Header<'a>,
    /// Its bases, the outermost first. Only an entry that was read as a document has any.
    pub groups: Vec<Group<'a>>,
}

/// One signed binding.
#[derive(Clone, Copy, Debug)]
pub struct SignedBinding<'a> {
    /// The reference as the document gives it.
    pub reference: &'a str,
    /// Its base.
    pub group: &'a Group<'a>,
    /// Its target.
    pub target: Target<'a>,
}

impl<'a> Entry<'a> {
    /// Its name.
    pub fn name(&self) -> Name<'a> {
        Name { path: self.header.path, member: self.header.member }
    }

    /// The rules of its bindings, if it was read as a document.
    pub fn rules(&self) -> Option<Rules> {
        if let Treatment::Read { rules, .. } = self.header.treatment { Some(rules) } else { None }
    }

    /// All its bindings, base by base.
    pub fn bindings(&self) -> impl Iterator<Item = SignedBinding<'_>> {
        self.groups.iter().flat_map(|group| {
            group.bindings.iter().map(move |&(reference, target)| SignedBinding {
                reference,
                group,
                target,
            })
        })
    }

    /// Whether it is a document whose references the seal does not have.
    pub fn is_unread(&self) -> bool {
        matches!(self.header.treatment, Treatment::BytesOnly | Treatment::Unread(_))
    }

    /// What a seal has for this entry if its file is unserved: no references, and no members.
    pub fn as_unserved(&self) -> Option<Self> {
        if self.header.member.is_some() {
            return None;
        }
        let treatment = match self.header.treatment {
            Treatment::Read { .. } | Treatment::Container(_) | Treatment::Unread(_) => {
                Treatment::Unserved
            }
            other => other,
        };
        let header = Header { treatment, bindings: 0, ..self.header.clone() };
        Some(Self { header, groups: Vec::new() })
    }

    /// The declarations that made the base of `group`, the innermost first.
    pub fn declarations<'s>(&'s self, group: &'s Group<'a>) -> impl Iterator<Item = &'a str> + 's {
        // A parent that is not an earlier group is a defect, and must not make this endless.
        std::iter::successors(Some(group), |group| self.groups.get(group.parent?))
            .take(self.groups.len())
            .filter_map(|group| group.declared)
    }

    /// Replaces `out` with the entry's one encoding.
    pub fn encode(&self, out: &mut Vec<u8>) {
        out.clear();
        cbor::append(out, &self.header);
        cbor::append(out, &self.groups);
    }

    /// The entry with this encoding.
    pub fn decode(bytes: &'a [u8]) -> Result<Self, CborError> {
        let (header, rest) = cbor::decode_first(bytes)?;
        Ok(Self { header, groups: cbor::decode(rest)? })
    }

    /// What is wrong with an entry that decodes but that no bundle could give.
    pub fn defect(&self) -> Option<&'static str> {
        let misplaced = |(index, group): (usize, &Group)| {
            group.parent.map_or(index != 0, |parent| parent >= index)
        };
        if self.groups.iter().any(|group| group.base.is_empty()) {
            Some("leaves a base out")
        } else if self.groups.iter().enumerate().any(misplaced)
            || self.groups.is_empty() == self.rules().is_some()
        {
            Some("does not derive its bases from the document's address")
        } else if self.bindings().count() as u64 != self.header.bindings {
            Some("miscounts its bindings")
        } else if !self
            .groups
            .iter()
            .all(|group| group.bindings.is_sorted_by_key(|(reference, _)| *reference))
        {
            Some("does not sort its bindings")
        } else {
            None
        }
    }
}
