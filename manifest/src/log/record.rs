//! What a record says.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use refseal_core::BaseSource;
use serde::{Deserialize, Serialize};

use super::binding::refuse_password;
use super::limits::{ACTION_BYTES, NOTE_BYTES};
use super::{Fetch, RecordError, RecordedBinding};
use crate::digest::{Digest, Fixity};
use crate::verify::Problem;

/// One binding that someone acted on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// Free text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// When they acted, by the signer's clock. It is kept to the millisecond.
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    pub time: Timestamp,
    /// What happened when the target was retrieved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fetch: Option<Fetch>,
    /// What they did.
    pub action: Action,
    /// The reference, its base and its target.
    pub binding: RecordedBinding,
    /// What they got, as [`Log::keep`](super::Log::keep) stored it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<Fixity>,
    /// The document that holds the reference.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub document: Option<SourceDocument>,
    /// Present if the signer copied the binding from elsewhere. `time` is then that of the copying.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<Imported>,
}

/// The document that a reference was taken from. The log does not keep its bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceDocument {
    /// Its name in that seal, or in its file if that holds several documents.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The id of the seal that it was verified against.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seal: Option<Digest>,
    /// The size and digest of its file.
    pub content: Fixity,
}

/// Where an imported binding was kept before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Imported {
    /// The line of the table on which its row starts, from 1.
    pub line: u64,
    /// The size and digest of the table.
    pub table: Fixity,
    /// The time that the row gives, as it is written there. The signer does not vouch for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claimed_time: Option<String>,
    /// The digest of content that the row gives, as it is written there. The log lacks that content.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claimed_sha256: Option<String>,
}

impl Record {
    /// Passes if a log would take the record: it holds no password, and it would verify.
    pub fn check(&self) -> Result<(), RecordError> {
        let claims = self.imported.iter().flat_map(|imported| {
            [("time", &imported.claimed_time), ("sha256", &imported.claimed_sha256)]
        });
        for (part, text) in claims.chain([("note", &self.note)]) {
            let text = text.as_deref().unwrap_or_default();
            NOTE_BYTES.check(text.len()).map_err(|limit| RecordError::TooLong(part, limit))?;
            // A URL in prose may start anywhere in a word, as it does after a bracket.
            let mut urls = text.split_whitespace().flat_map(|word| word.split("//").skip(1));
            urls.try_for_each(|url| refuse_password(part, &format!("//{url}")))?;
        }
        self.problem().map_or(Ok(()), |problem| Err(RecordError::Inconsistent(problem.to_string())))
    }

    /// What is wrong, unless every target in the record follows from its base and reference.
    pub(super) fn problem(&self) -> Option<Problem> {
        // A table can say that a base was embedded, but not how.
        let outermost = self.binding.bases().next().map(|base| base.source);
        let is_undeclared = outermost == Some(BaseSource::Embedded) && self.imported.is_none();
        let reason = "its base is embedded, but the declaration is not under the signature";
        (self.binding.problem())
            .or_else(|| is_undeclared.then(|| self.binding.base_not_covered(reason.to_owned())))
            .or_else(|| self.fetch.as_ref()?.problem(self.binding.target(), self.content.is_some()))
    }
}

/// One word for what was done with a reference, such as `cite` or `download`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Action(String);

impl Action {
    /// The word.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Action {
    type Error = RecordError;

    fn try_from(word: String) -> Result<Self, RecordError> {
        ACTION_BYTES.check(word.len()).map_err(|limit| RecordError::TooLong("action", limit))?;
        // Unicode's classes grow, and what verifies must not depend on their version.
        let is_letter = |c: char| c.is_ascii_alphabetic() || c >= '\u{c0}' && !is_separator(c);
        let fits = |c: char| is_letter(c) || c.is_ascii_digit() || matches!(c, '-' | '_');
        let is_word = word.starts_with(is_letter) && word.chars().all(fits);
        if is_word { Ok(Self(word)) } else { Err(RecordError::Action) }
    }
}

/// The blocks that hold Unicode's spaces, line breaks and marks of direction.
fn is_separator(character: char) -> bool {
    matches!(character, '\u{1680}' | '\u{2000}'..='\u{206f}' | '\u{3000}' | '\u{feff}')
}

impl FromStr for Action {
    type Err = RecordError;

    fn from_str(word: &str) -> Result<Self, RecordError> {
        word.to_owned().try_into()
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
