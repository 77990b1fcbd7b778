//! What a seal, or a verdict on it, does not cover.

use refseal_core::{BaseSource, Rules};
use refseal_seal::Statement;
use refseal_signing::Gap;
use serde::Serialize;

use crate::bundle::{Exclusions, Listing, Unfollowed};
use crate::entry::{Entry, SignedBinding, Treatment};
use crate::host;
use crate::trust::TrustNote;
use crate::{Item, Location};

/// Something that a passing verdict does not cover.
#[derive(Clone, Debug, thiserror::Error, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Note {
    /// Nobody said where the bundle was found.
    #[error("where the bundle was found was not checked; its targets are those at {base}")]
    UncheckedLocation {
        /// The signed base.
        base: String,
    },
    /// The seal has no base, so there is no location to check.
    #[error("where the bundle was found was not checked; its targets are those at {base}")]
    #[serde(rename = "unchecked-location")]
    NoLocation {
        /// The made-up base.
        base: String,
    },
    /// The seal is of an archive, and its files were checked without it.
    #[error("the seal is of an archive, whose own bytes were not checked")]
    UncheckedArchive,
    /// The signer replaced the rules of every format.
    #[error("references are resolved by {rules} rules, not by those of each format's readers")]
    OverriddenRules {
        /// The rules that were used.
        rules: Rules,
    },
    /// A document could not be parsed.
    #[error("{path}: unread, so its bytes are covered but not its references: {reason}")]
    Unread {
        /// The document.
        path: String,
        /// Why not.
        reason: String,
    },
    /// The signer asked that a document not be read.
    #[error("{path}: sealed as bytes only, so its references are not covered")]
    BytesOnly {
        /// The document.
        path: String,
    },
    /// The signer accepted that a document is of a format with no reader.
    #[error(
        "{path}: sealed as bytes only, since its format has no reader, so its references are not covered"
    )]
    #[serde(rename = "bytes-only")]
    NoReader {
        /// The document.
        path: String,
    },
    /// A symlink is sealed by its text.
    #[error("{path}: this symlink {reason}, so its content is not covered")]
    UnfollowedLink {
        /// The symlink.
        path: String,
        /// Why it is not followed.
        reason: Unfollowed,
    },
    /// A ZIP has a symlink where a folder's seal has a file, or files.
    #[error(
        "{path}: it is a symlink in a ZIP, which Python, jar and Windows unpack as other bytes"
    )]
    ZipSymlink {
        /// The symlink.
        path: String,
    },
    /// A target lies in the bundle but is left out of the seal.
    #[error("{path}: `{reference}` leads into the excluded path {excluded}, which is not covered")]
    ExcludedTarget {
        /// The document.
        path: String,
        /// The reference.
        reference: String,
        /// The path that it names.
        excluded: String,
    },
    /// The seal is of a bag's payload.
    #[error("only the bag's payload is sealed; its tag files are not covered: {}", first_few(.files))]
    TagFiles {
        /// The paths of those files, in the bag.
        files: Vec<String>,
    },
    /// The bundle carries a seal other than the one in use.
    #[error("{path}: another seal of this bundle, which is not covered")]
    OtherSeal {
        /// That seal.
        path: String,
    },
    /// Something about the signatures.
    #[error("{0}")]
    #[serde(untagged)]
    Trust(TrustNote),
}

impl Note {
    /// The note for a bundle of which nobody said where it was found.
    pub(crate) fn of_unchecked_location(statement: &Statement) -> Self {
        let base = statement.base.clone();
        match statement.source {
            BaseSource::Default => Self::NoLocation { base },
            _ => Self::UncheckedLocation { base },
        }
    }

    /// The note for a listing of a bag.
    pub(crate) fn of_tag_files(listing: &Listing) -> Option<Self> {
        let files = listing.tag_files.clone();
        (!files.is_empty()).then_some(Self::TagFiles { files })
    }
}

fn first_few(paths: &[String]) -> String {
    let (first, rest) = paths.split_at(paths.len().min(10));
    let more = (!rest.is_empty()).then(|| format!(" and {} more", rest.len()));
    first.join(", ") + &more.unwrap_or_default()
}

impl Gap for Note {
    /// No signer can supply a reader, a repository must be free to change tag files, and the links of a
    /// bundle with no base are the same at any address.
    fn is_avoidable(&self) -> bool {
        !matches!(self, Self::NoReader { .. } | Self::TagFiles { .. } | Self::NoLocation { .. })
    }
}

/// Finds the notes that the entries of one bundle call for.
pub(crate) struct Coverage<'a> {
    pub location: &'a Location,
    pub exclusions: &'a Exclusions,
    pub listing: &'a Listing,
}

impl Coverage<'_> {
    pub(crate) fn note(&self, entry: &Entry, item: &Item, notes: &mut Vec<Note>) {
        let path = || entry.name().to_string();
        notes.extend(item.unfollowed.map(|reason| Note::UnfollowedLink { path: path(), reason }));
        match &entry.header.treatment {
            Treatment::Unread(reason) => {
                notes.push(Note::Unread { path: path(), reason: reason.to_string() })
            }
            Treatment::BytesOnly if item.lacks_reader => {
                notes.push(Note::NoReader { path: path() })
            }
            Treatment::BytesOnly => notes.push(Note::BytesOnly { path: path() }),
            Treatment::Bytes
            | Treatment::Unserved
            | Treatment::Read { .. }
            | Treatment::Container(_) => {}
        }
        let names_itself = |binding: &SignedBinding| {
            binding.group.parent.is_none() && binding.reference.starts_with('#')
        };
        for binding in entry.bindings().filter(|binding| !names_itself(binding)) {
            let Some(named) = binding.target.uri().and_then(|target| self.location.path_of(target))
            else {
                continue;
            };
            if host::is_excluded(&named, self.exclusions, self.listing) {
                let (reference, excluded) = (binding.reference.to_owned(), named.into_owned());
                notes.push(Note::ExcludedTarget { path: path(), reference, excluded });
            }
        }
    }
}
