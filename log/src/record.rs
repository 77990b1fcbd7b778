//! What a record says.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use refseal_core::BaseSource;
use serde::{Deserialize, Serialize};

use crate::LogProblem;
use crate::cbor;
use crate::limits::{ACTION_BYTES, COLUMN_BYTES, NOTE_BYTES};
use crate::{Digest, Fixity};
use crate::{Fetch, LeftOut, RecordError, RecordedBinding, Resource, holds_password};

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
    /// What a browser loads to show the target, and was not fetched.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut>,
    /// Present if it says that the content of an earlier record was removed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withheld: Option<Withheld>,
    /// What a browser loads to show the target.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<Resource>,
}

/// The statement that a record's stored files were removed on purpose.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Withheld {
    /// That record's id.
    pub id: Digest,
    /// Why.
    pub reason: String,
    /// That record's number.
    pub record: u64,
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
    /// Whether the log stores the table.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub kept: bool,
    /// The line of the table on which its row starts, or the number of a web archive's response, from 1.
    pub line: u64,
    /// The size and digest of the table or web archive.
    pub table: Fixity,
    /// The name and the text of each other cell of the row that is not blank.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<(String, String)>,
    /// The time that the row gives, as it is written there. The signer does not vouch for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claimed_time: Option<String>,
    /// The digest of content that the row gives, as it is written there. The log lacks that content.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claimed_sha256: Option<String>,
}

impl Imported {
    /// The place of a binding in a table or web archive, with nothing else that was there.
    pub fn at(table: Fixity, line: u64) -> Self {
        let (kept, columns, claimed_time, claimed_sha256) = Default::default();
        Self { kept, line, table, columns, claimed_time, claimed_sha256 }
    }

    /// Where it came from, in words. A record that `has_fetch` came from a web archive.
    pub fn origin(&self, has_fetch: bool) -> String {
        let (item, source) =
            if has_fetch { ("response", "web archive") } else { ("line", "table") };
        let claim = self.claimed_time.iter().map(|time| format!(", which claims {time}"));
        format!("from {item} {} of a {source}{}", self.line, String::from_iter(claim))
    }
}

impl Record {
    /// A record of an action that was taken at `time`, with nothing else in it.
    pub fn at(time: Timestamp, action: Action, binding: RecordedBinding) -> Self {
        let (note, fetch, content, document, imported, left_out, withheld, resources) =
            Default::default();
        Self {
            note,
            time,
            fetch,
            action,
            binding,
            content,
            document,
            imported,
            left_out,
            withheld,
            resources,
        }
    }

    /// The binding, fetch and body of its target, if that was fetched, and of each resource.
    pub fn fetches(&self) -> impl Iterator<Item = (&RecordedBinding, &Fetch, Option<Fixity>)> {
        let own = self.fetch.iter().map(|fetch| (&self.binding, fetch, self.content));
        own.chain(self.resources.iter().map(|it| (&it.binding, &it.fetch, it.content)))
    }

    /// Each file that the log stores for it: content, resources, certificates and an imported table.
    pub fn stored(&self) -> impl Iterator<Item = Fixity> {
        self.own_files().chain(self.imported.iter().filter(|it| it.kept).map(|it| it.table))
    }

    /// The stored files that an excerpt has. The table is not one: it would show other records.
    pub(crate) fn own_files(&self) -> impl Iterator<Item = Fixity> {
        let resources = self.resources.iter().filter_map(|resource| resource.content);
        let responses = self.fetches().flat_map(|(_, fetch, _)| fetch.responses());
        let certificates = responses.filter_map(|response| response.certificates);
        self.content.into_iter().chain(resources).chain(certificates)
    }

    /// Whether format 1 can hold it.
    pub(crate) fn fits_format_1(&self) -> bool {
        (self.left_out.is_empty() && self.resources.is_empty() && self.withheld.is_none())
            && self.fetch.as_ref().is_none_or(Fetch::fits_format_1)
            && self.imported.as_ref().is_none_or(|it| !it.kept && it.columns.is_empty())
    }

    /// Passes if a log would take the record: it holds no password, and it would verify.
    pub fn check(&self) -> Result<(), RecordError> {
        let claims = self.imported.iter().flat_map(|imported| {
            [("time", imported.claimed_time.as_ref()), ("sha256", imported.claimed_sha256.as_ref())]
        });
        let reason = self.withheld.as_ref().map(|withheld| &withheld.reason);
        for (part, text) in claims.chain([("note", self.note.as_ref()), ("reason", reason)]) {
            let text = text.map_or("", String::as_str);
            NOTE_BYTES.check(text.len()).map_err(|limit| RecordError::TooLong(part, limit))?;
            if holds_password(text) {
                return Err(RecordError::Password(part));
            }
        }
        let columns = self.imported.as_ref().map_or(&[][..], |imported| &imported.columns);
        let bytes = cbor::encode(&columns).len();
        COLUMN_BYTES.check(bytes).map_err(|limit| RecordError::TooLong("row", limit))?;
        if columns.iter().any(|(name, text)| holds_password(name) || holds_password(text)) {
            return Err(RecordError::Password("row"));
        }
        self.problem().map_or(Ok(()), |problem| Err(RecordError::Inconsistent(problem.to_string())))
    }

    /// What is wrong, unless every target in the record follows from its base and reference.
    pub(crate) fn problem(&self) -> Option<LogProblem> {
        // A table can say that a base was embedded, but not how. A withholding repeats a binding.
        let is_copied = self.imported.is_some() || self.withheld.is_some();
        let outermost = self.binding.bases().next().map(|base| base.source);
        let is_undeclared = outermost == Some(BaseSource::Embedded) && !is_copied;
        let reason = "its base is embedded, but the declaration is not under the signature";
        (self.binding.problem())
            .or_else(|| is_undeclared.then(|| self.binding.base_not_covered(reason.to_owned())))
            .or_else(|| self.fetch.as_ref()?.problem(self.binding.target(), self.content.is_some()))
            .or_else(|| self.resource_problem())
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
