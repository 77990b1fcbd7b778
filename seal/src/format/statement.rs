//! The few signed facts that everything else in a seal is checked against.

use refseal_bundle::{Location, NameEncoding};
use refseal_common::{Digest, Fixity, Revision};
use refseal_core::{BaseSource, Rules};
use refseal_signing::cbor;
use serde::{Deserialize, Serialize};

use super::claims::Claims;
use crate::{SealError, limits};

/// The format of the seals that this release writes.
pub const FORMAT_VERSION: u64 = 3;

/// Rises whenever a release gives any document other bindings than the release before it did.
pub const READER_REVISION: u64 = Revision::CURRENT.number();

/// The payload of a seal's signatures.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    /// Whether the files are the payload of a BagIt bag, whose tag files are not covered. Format 3.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bag: bool,
    /// Where the bundle is published. A statement that leaves it out still decodes, so that the
    /// fault can be named.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub base: String,
    /// The Merkle root of the leaves.
    pub root: Digest,
    /// The size of the leaves, uncompressed.
    pub size: u64,
    /// The number of files.
    pub files: u64,
    /// The encoding of a ZIP's names that are not UTF-8, unless it is code page 437. Format 2.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub names: Option<String>,
    /// The rules, if the signer overrode those of the formats.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<Rules>,
    /// All that follows the head of the file.
    pub blocks: Fixity,
    /// What the signer states about the bundle's origin. Format 3.
    #[serde(default, skip_serializing_if = "Claims::is_empty")]
    pub claims: Claims,
    /// The number of leaves: the exclusions, the files and the members of containers.
    pub leaves: u64,
    /// Its [place among releases](Self::serial), where its date would put it too early. Format 3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub serial: Option<i64>,
    /// `retrieval` if the signer gave the base, else `default`.
    pub source: BaseSource,
    /// The archive's own bytes, if the bundle is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archive: Option<Fixity>,
    /// When the signer claims to have made it. No signature is judged by this.
    #[serde(with = "jiff::fmt::serde::timestamp::second::required")]
    pub created: jiff::Timestamp,
    /// The last second in which it passes. Format 3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(with = "jiff::fmt::serde::timestamp::second::optional")]
    pub expires: Option<jiff::Timestamp>,
    /// The further bases at which the bundle is published, sorted. Format 2.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mirrors: Vec<String>,
    /// The format version.
    pub version: u64,
    /// The number of bindings.
    pub bindings: u64,
    /// The file's name, if the bundle is one document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub document: Option<String>,
    /// The [`READER_REVISION`] of the release that made it.
    pub revision: u64,
    /// The id of the seal that this one replaces.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub supersedes: Option<Digest>,
}

impl Statement {
    pub(crate) fn decode(payload: &[u8]) -> Result<(Self, Location), SealError> {
        // A later release may have added fields, so these two are read before anything is decoded strictly.
        for (key, what, latest) in [
            ("version", "format version", FORMAT_VERSION),
            ("revision", "reader revision", READER_REVISION),
        ] {
            if let Some(found) = cbor::number_in_map(payload, key).filter(|found| *found > latest) {
                return Err(SealError::Newer { what, found });
            }
        }
        let statement: Self = cbor::decode(payload)?;
        // Format 1 was written only by revision 1.
        if !matches!((statement.version, statement.revision), (1, 1) | (2.., 1..)) {
            return Err(SealError::malformed("it states a version or revision that never existed"));
        }
        let is_allowed = statement.version >= 2 && statement.archive.is_some();
        if statement.names.is_some() && !(is_allowed && statement.name_encoding().is_some()) {
            return Err(SealError::malformed("it states an encoding of names that it cannot have"));
        }
        let has_fields_of_3 = statement.bag
            || !statement.claims.is_empty()
            || statement.serial.is_some()
            || statement.expires.is_some();
        if has_fields_of_3 && statement.version < 3 {
            return Err(SealError::malformed("it has fields that its format lacks"));
        }
        if statement.bag && (statement.archive.is_some() || statement.document.is_some()) {
            return Err(SealError::malformed("it is of a bag, and not of a folder"));
        }
        limits::SEAL_BYTES.check(statement.size)?;
        limits::SEAL_LEAVES.check(statement.leaves)?;
        limits::MIRRORS.check(statement.mirrors.len())?;
        let location = statement.location(&statement.base).ok_or(SealError::NoBase)?;
        let Self { mirrors, base, source, .. } = &statement;
        // Revision 1 misses references, which a mirror could then retarget unseen.
        let may_have_mirrors = statement.revision >= 2 && *source != BaseSource::Default;
        let is_usable = |mirror: &String| {
            may_have_mirrors && mirror != base && statement.location(mirror).is_some()
        };
        if !mirrors.is_sorted_by(|a, b| a < b) || !mirrors.iter().all(is_usable) {
            return Err(SealError::malformed("it states mirrors that it cannot have"));
        }
        Ok((statement, location))
    }

    /// A number that is greater in each later release: the second of its date, or one more than the
    /// serial of the seal that it supersedes.
    pub fn serial(&self) -> i64 {
        self.serial.unwrap_or(self.created.as_second())
    }

    /// The revision of the readers that made the seal.
    pub fn reader_revision(&self) -> Revision {
        Revision::new(self.revision).expect("a statement of any other revision does not decode")
    }

    pub(crate) fn name_encoding(&self) -> Option<NameEncoding> {
        self.names.as_ref()?.parse().ok()
    }

    /// Whether `location` is its base or one of its mirrors.
    pub fn is_published_at(&self, location: &Location) -> bool {
        self.base == location.uri() || self.mirrors.iter().any(|mirror| mirror == location.uri())
    }

    /// The bundle at each of its mirrors.
    pub fn mirror_locations(&self) -> impl Iterator<Item = Location> {
        self.mirrors.iter().filter_map(|mirror| self.location(mirror))
    }

    /// The bundle at `base`, if that is one that sealing could have stored.
    fn location(&self, base: &str) -> Option<Location> {
        let given = (self.source != BaseSource::Default).then_some(base);
        let read = Location::new(given, self.document.as_deref()).ok()?;
        // A later URL standard may spell a base otherwise; the signed spelling stands.
        let plausible = match given {
            Some(base) => !base.contains('#') && (self.document.is_some() || base.ends_with('/')),
            None => base == read.uri(),
        };
        (plausible && read.source() == self.source).then(|| read.spelled_as(base))
    }
}
