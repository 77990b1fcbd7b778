//! What an older seal calls unread. Such an entry claims nothing about references and is always
//! noted, so today's readers need not fail on the same documents as the older ones did.

use std::collections::{BTreeMap, HashSet};

use refseal_bundle::Name;
use refseal_seal::entry::{Entry, Treatment};
use refseal_seal::{Cursor, SealedFile};

use crate::Note;

/// The codes which say only that a reader gave up. A better reader may fail later, with another code.
const GAVE_UP: [&str; 3] = ["damaged", "unsupported", "ambiguous"];

/// The unread entries of one file of an older seal. It is empty for a seal of the current revision.
#[derive(Default)]
pub(super) struct OldUnread {
    path: String,
    /// Whether its reasons are codes. Format 1 has sentences, which are never compared.
    has_codes: bool,
    /// The signed reason, by member. `None` is the file itself.
    reasons: BTreeMap<Option<String>, String>,
    /// The members that have signed bindings.
    bound: HashSet<Option<String>>,
}

impl OldUnread {
    pub(super) fn of(file: &SealedFile, cursor: &mut Cursor, format: u64) -> Self {
        let mut unread =
            Self { path: file.path.to_string(), has_codes: format > 1, ..Self::default() };
        for number in file.entries.clone() {
            // An entry with a defect excuses nothing, and is reported when it is compared.
            let Ok(Entry { header, .. }) = cursor.entry(number) else { return Self::default() };
            let member = header.member.map(str::to_owned);
            if let Treatment::Unread(reason) = header.treatment {
                unread.reasons.insert(member, reason.signed.to_owned());
            } else if header.bindings > 0 {
                unread.bound.insert(member);
            }
        }
        unread
    }

    pub(super) fn is_empty(&self) -> bool {
        self.reasons.is_empty()
    }

    /// Whether the file itself is unread, and nothing in it has a binding.
    pub(super) fn covers_whole_file(&self) -> bool {
        self.reasons.contains_key(&None) && self.bound.is_empty()
    }

    /// Whether the seal claims nothing about the references of `member`: it is unread, or it lies in
    /// something unread and has no signed binding.
    pub(super) fn covers(&self, member: Option<&str>) -> bool {
        if self.is_empty() || self.bound.contains(&member.map(str::to_owned)) {
            return false;
        }
        let name = member.unwrap_or_default();
        let containers = name.match_indices("!/").map(|(end, _)| Some(&name[..end]));
        containers
            .chain([member, None])
            .any(|name| self.reasons.contains_key(&name.map(str::to_owned)))
    }

    /// Whether a signed and a rebuilt entry of the same name may differ.
    pub(super) fn excuses(&self, signed: Option<&Entry>, rebuilt: Option<&Entry>) -> bool {
        let reason = |entry: Option<&Entry>| match entry?.header.treatment {
            Treatment::Unread(reason) => Some(reason.signed.to_owned()),
            _ => None,
        };
        if let Some((signed, today)) = reason(signed).zip(reason(rebuilt))
            && self.has_codes
            && signed != today
            && !GAVE_UP.contains(&&*signed)
        {
            return false;
        }
        signed.or(rebuilt).is_some_and(|entry| self.covers(entry.header.member))
    }

    /// A note for each unread entry.
    pub(super) fn notes(&self) -> Vec<Note> {
        let note = |(member, reason): (&Option<String>, &String)| {
            let name = Name { path: &self.path, member: member.as_deref() };
            Note::Unread { path: name.to_string(), reason: reason.clone() }
        };
        self.reasons.iter().map(note).collect()
    }

    /// Adds those notes to `notes`, but for the ones that today's readers have made too.
    pub(super) fn add_notes(&self, notes: &mut Vec<Note>) {
        let unread_path = |note: &Note| match note {
            Note::Unread { path, .. } => Some(path.clone()),
            _ => None,
        };
        let noted: HashSet<_> = notes.iter().map(unread_path).collect();
        notes.extend(self.notes().into_iter().filter(|note| !noted.contains(&unread_path(note))));
    }
}
