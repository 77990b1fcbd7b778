//! What a record says.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use refseal_core::BaseSource;
use serde::{Deserialize, Serialize};

use crate::credentials::{Removal, contains_password};
use crate::limits::{ACTION_BYTES, COLUMN_BYTES, NOTE_BYTES, REMOVED_NAMES};
use crate::{
    Digest, Fetch, Fixity, LeftOut, LogProblem, RecordError, RecordedBinding, Rendering, Resource,
    cbor,
};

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
    /// The names of the credentials whose values were [removed](Self::remove_credentials) from it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<String>,
    /// The document that contains the reference.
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
    /// How a browser showed the target, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rendering: Option<Box<Rendering>>,
    /// What a browser loads to show the target.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<Resource>,
}

/// The statement that a record's stored files, or all that it says, were removed on purpose.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Withheld {
    /// That record's id.
    pub id: Digest,
    /// Whether its facts and notes were erased too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub whole: bool,
    /// Why. It is empty if this statement was itself erased.
    pub reason: String,
    /// That record's number.
    pub record: u64,
    /// What lets writers know its addresses and bodies again. These are among the notes.
    #[serde(skip)]
    pub(crate) marks: Vec<Digest>,
}

impl Withheld {
    pub(crate) fn new(record: u64, id: Digest, whole: bool) -> Self {
        Self { id, whole, reason: String::new(), record, marks: Vec::new() }
    }
}

/// The document that a reference was taken from. The log does not keep its bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceDocument {
    /// Its name in that seal, or in its file if that contains several documents.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The id of the seal that it was verified against.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seal: Option<Digest>,
    /// Its address, if the binding does not give that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// The size and digest of its file.
    pub content: Fixity,
}

/// Where an imported binding was kept before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Imported {
    /// Whether the log stores the table. Only format 2 did that.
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
        Self {
            note: None,
            time,
            fetch: None,
            action,
            binding,
            content: None,
            removed: Vec::new(),
            document: None,
            imported: None,
            left_out: Vec::new(),
            withheld: None,
            rendering: None,
            resources: Vec::new(),
        }
    }

    /// What stands for the record with this `number` once it is erased.
    pub(crate) fn erased(number: u64, time: Timestamp) -> Self {
        Self::at(time, Action("erased".to_owned()), RecordedBinding::of_record(number))
    }

    /// The binding, fetch and body of its target, if that was fetched, and of each resource.
    pub fn fetches(&self) -> impl Iterator<Item = (&RecordedBinding, &Fetch, Option<Fixity>)> {
        let own = self.fetch.iter().map(|fetch| (&self.binding, fetch, self.content));
        own.chain(
            self.resources.iter().map(|loaded| (&loaded.binding, &loaded.fetch, loaded.content)),
        )
    }

    /// Each file that the log stores for it: content, resources, certificates and an imported table.
    pub fn stored(&self) -> impl Iterator<Item = Fixity> {
        self.own_files().chain(self.imported.iter().filter(|row| row.kept).map(|row| row.table))
    }

    /// The stored files that an excerpt has. The table is not one: it would show other records.
    pub(crate) fn own_files(&self) -> impl Iterator<Item = Fixity> {
        let resources = self.resources.iter().filter_map(|resource| resource.content);
        let rendered =
            self.rendering.iter().flat_map(|rendering| rendering.files()).map(|(_, file)| file);
        let responses = self.fetches().flat_map(|(_, fetch, _)| fetch.responses());
        let certificates = responses.filter_map(|response| response.certificates);
        self.content.into_iter().chain(resources).chain(certificates).chain(rendered)
    }

    /// The first format that has all its fields.
    pub(crate) fn oldest_format(&self) -> u64 {
        // Every field is named, so that a new one cannot pass as part of an older format.
        let Self {
            note: _,
            time: _,
            action: _,
            binding: _,
            content: _,
            fetch,
            removed,
            document,
            imported,
            left_out,
            withheld,
            rendering,
            resources,
        } = self;
        let needs_3 = !removed.is_empty()
            || rendering.is_some()
            || document.as_ref().is_some_and(|document| document.address.is_some())
            || withheld.as_ref().is_some_and(|withheld| withheld.whole)
            || left_out.iter().any(|left_out| {
                left_out.reason.is_blind_spot() || left_out.reason == crate::Omission::Erased
            })
            || resources.iter().any(|resource| resource.binding.has_no_base());
        let needs_2 = !left_out.is_empty()
            || !resources.is_empty()
            || withheld.is_some()
            || imported.as_ref().is_some_and(|row| row.kept || !row.columns.is_empty());
        let own = if needs_3 { 3 } else { 1 + u64::from(needs_2) };
        let fetches = fetch.iter().chain(resources.iter().map(|resource| &resource.fetch));
        fetches.map(Fetch::oldest_format).fold(own, u64::max)
    }

    /// Whether [`remove_credentials`](Self::remove_credentials) could change it. Most plain records
    /// are spared a copy by this.
    pub(crate) fn may_have_credential(&self) -> bool {
        self.binding.may_have_credential()
            || self.note.is_some()
            || self.fetch.is_some()
            || self.document.is_some()
            || self.imported.is_some()
            || self.withheld.is_some()
    }

    /// Puts `REMOVED` in place of the value of each parameter or column that is named as a credential,
    /// and lists their names. [`Log::append`](crate::Log::append) does this to every record.
    pub fn remove_credentials(&mut self) {
        let mut removal = Removal(self.removed.drain(..).collect());
        self.binding.remove_credentials(&mut removal);
        self.fetch.iter_mut().for_each(|fetch| fetch.remove_credentials(&mut removal));
        self.resources.iter_mut().for_each(|resource| resource.remove_credentials(&mut removal));
        let reason = self.withheld.as_mut().map(|withheld| &mut withheld.reason);
        self.note.iter_mut().chain(reason).for_each(|text| removal.in_text(text));
        if let Some(SourceDocument { path, address, .. }) = &mut self.document {
            path.iter_mut().chain(address).for_each(|url| removal.in_url(url));
        }
        for (name, cell) in self.imported.iter_mut().flat_map(|imported| &mut imported.columns) {
            removal.in_cell(name, cell);
        }
        self.removed = removal.0.into_iter().take(REMOVED_NAMES.most as usize).collect();
    }

    /// Passes if a log would take the record: it contains no password, and it would verify.
    pub fn check(&self) -> Result<(), RecordError> {
        let claims = self.imported.iter().flat_map(|imported| {
            [("time", imported.claimed_time.as_ref()), ("sha256", imported.claimed_sha256.as_ref())]
        });
        let reason = self.withheld.as_ref().map(|withheld| &withheld.reason);
        for (part, text) in claims.chain([("note", self.note.as_ref()), ("reason", reason)]) {
            let text = text.map_or("", String::as_str);
            NOTE_BYTES.check(text.len()).map_err(|limit| RecordError::TooLong(part, limit))?;
            if contains_password(text) {
                return Err(RecordError::Password(part));
            }
        }
        let columns = self.imported.as_ref().map_or(&[][..], |imported| &imported.columns);
        let bytes = cbor::encode(&columns).len();
        COLUMN_BYTES.check(bytes).map_err(|limit| RecordError::TooLong("row", limit))?;
        if columns.iter().any(|(name, text)| contains_password(name) || contains_password(text)) {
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

/// The blocks that contain Unicode's spaces, line breaks and marks of direction.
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
