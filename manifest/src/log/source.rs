//! Finding a reference, and its base, in the document that contains it.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use refseal_core::{Base, BaseSource, Reach, Rules, Unresolvable, has_password, without_fragment};

use super::{LogError, RecordError, RecordedBinding, SourceDocument};
use crate::bundle::Bundle;
use crate::document::{Document, Reference};
use crate::entry::{Content, Name, Treatment};
use crate::{Fixity, Item, Location, Observer, Settings, Survey};

/// How many of a document's references or bases an error names.
const SUGGESTIONS: usize = 5;

/// Which binding of a document is meant. Errors quote it, so none of it may contain a password.
pub struct Choice<'a> {
    /// Where the document was retrieved from. It is used as it is given, but for a fragment.
    pub address: &'a str,
    /// Rules to use in place of the format's own.
    pub rules: Option<Rules>,
    /// The reference, as the document writes it.
    pub reference: &'a str,
    /// Its base, if the document contains it under several.
    pub under: Option<&'a str>,
}

/// The first occurrence that fits the choice.
struct Found {
    /// Its base and target. The base plays no part in an absolute reference, and is then left out.
    meaning: (Option<String>, Result<String, Unresolvable>),
    binding: Result<RecordedBinding, RecordError>,
    member: Option<String>,
}

#[derive(Default)]
struct Search {
    first: Option<Found>,
    ambiguous: bool,
    /// The bases that the reference is found under.
    bases: BTreeSet<String>,
    /// Other references that may be the one that was meant.
    near: BTreeSet<String>,
    is_present: bool,
    /// Why members could not be searched.
    unread: Vec<String>,
    /// The size and digest of the last item, which is the file itself, or why it was not read.
    file: Option<Result<Fixity, String>>,
}

impl Choice<'_> {
    /// The one binding that it means in `document`, or in a member of that.
    pub fn find(&self, document: &Bundle) -> Result<(RecordedBinding, SourceDocument), LogError> {
        let unreadable = |cause: &str| {
            LogError::Refused(format!("cannot read {}: {cause}", document.path().display()))
        };
        // The paths of a container's members are added to its address, and must not land in a fragment.
        let (uri, source) = (without_fragment(self.address).to_owned(), BaseSource::Retrieval);
        Base::located(&uri, source, self.rules.unwrap_or(Rules::Whatwg))
            .map_err(|cause| LogError::Refused(format!("cannot use the base: {cause}")))?;
        let location = document.location(None).ok();
        let Some(name) = location.as_ref().and_then(Location::document) else {
            return Err(unreadable(
                "it is not a single document, but a folder or an archive of files",
            ));
        };
        let settings =
            Settings { rules: self.rules, ..Settings::at(Location::of_document(name, &uri)) };
        let search = Mutex::new(Search::default());
        let each =
            |item: &Item| search.lock().unwrap_or_else(PoisonError::into_inner).add(self, item);
        Survey::new(document, settings)
            .and_then(|survey| survey.read_all(Observer { detail: false, each: &each }, &()))
            .map_err(|error| LogError::Refused(error.to_string()))?;

        let search = search.into_inner().unwrap_or_else(PoisonError::into_inner);
        let file = search.file.unwrap_or(Err("it contains no document".to_owned()));
        let content = file.map_err(|reason| unreadable(&reason))?;
        let path = document.path().to_owned();
        match search.first {
            Some(Found { binding, member, .. }) if !search.ambiguous => {
                let binding = binding?;
                let address = binding.has_no_base().then(|| self.address.to_owned());
                Ok((binding, SourceDocument { content, seal: None, path: member, address }))
            }
            _ if search.is_present => {
                Err(LogError::UnclearBase(path, search.bases.into_iter().collect()))
            }
            _ => {
                let near = search.near.iter().map(|text| format!("it contains `{text}`"));
                let remarks = near.chain(search.unread).collect();
                Err(LogError::NoSuchReference {
                    path,
                    reference: self.reference.to_owned(),
                    remarks,
                })
            }
        }
    }
}

impl Search {
    fn add(&mut self, choice: &Choice, item: &Item) {
        if let Some(document) = item.document {
            document
                .references()
                .for_each(|reference| self.consider(choice, item.name, document, reference));
        }
        self.file = Some(match (&item.treatment, item.content) {
            (Treatment::Read { .. } | Treatment::Container(_), Content::File(file)) => Ok(file),
            (Treatment::Unread(reason), _) => {
                self.unread
                    .push(format!("{} may contain it, but cannot be read: {reason}", item.name));
                self.unread.truncate(SUGGESTIONS);
                Err(reason.to_string())
            }
            _ => Err("its extension names no format that contains references".to_owned()),
        });
    }

    fn consider(&mut self, choice: &Choice, name: Name, document: &Document, reference: Reference) {
        let base = &reference.base.base;
        if reference.text != choice.reference {
            if !self.is_present && is_near(reference, choice.reference) {
                suggest(&mut self.near, reference.text);
            }
            return;
        }
        self.is_present = true;
        suggest(&mut self.bases, base.uri());
        if choice.under.is_some_and(|under| under != base.uri()) {
            return;
        }
        let is_relative = base.reach(reference.text) != Reach::Absolute;
        let meaning = (is_relative.then(|| base.uri().to_owned()), reference.target());
        if let Some(first) = &self.first {
            self.ambiguous |= first.meaning != meaning;
        } else {
            let binding = RecordedBinding::cited_in(document, reference);
            self.first =
                Some(Found { meaning, binding, member: name.member.map(|_| name.to_string()) });
        }
    }
}

/// Whether `typed` is the reference but for escaping, spaces or letter case, or has its target.
fn is_near(reference: Reference, typed: &str) -> bool {
    reference.text.trim().eq_ignore_ascii_case(typed.replace("&amp;", "&").trim())
        || reference.target().is_ok_and(|target| reference.base.base.resolve(typed) == Ok(target))
}

fn suggest(suggestions: &mut BTreeSet<String>, url: &str) {
    if suggestions.len() < SUGGESTIONS && !has_password(url) {
        suggestions.insert(url.to_owned());
    }
}
