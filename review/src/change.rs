//! What becomes of each reference when a bundle moves or is sealed again.

use std::collections::BTreeMap;

use refseal_core::{Base, Reach, without_fragment};
use refseal_manifest::Count;
use refseal_manifest::bundle::Globs;
use refseal_manifest::entry::{Effect, Entry, Group, Name};
use refseal_manifest::verify::Retargeted;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::Groups;
use crate::bytes_only::is_bytes_only;

/// Why a change has its effect. The first five say what fixes a target, from the least of it to the
/// most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ChangeCause {
    /// It is relative to its document's address, and goes outside the bundle.
    Relative,
    /// It, or its document's declared base, starts at the root of the host.
    RootRelative,
    /// It, or its document's declared base, takes only the scheme from the address.
    SchemeRelative,
    /// Its document declares an absolute base.
    AbsoluteBase,
    /// It is absolute.
    Absolute,
    /// Its document declares another base than it did.
    DeclaredBase,
    /// Its document has another path.
    DocumentMoved,
    /// Its base is the same, and the rules or the document's encoding are not.
    Rules,
    /// It is relative and its base changes, but the rules give it no target to compare.
    NoTarget,
    /// Its text had another target in a document that is gone, and that may be this one.
    MaybeMoved,
    /// An import map sends it elsewhere.
    ImportMap,
    /// An older revision of the readers may have missed references, and the file is not at hand.
    OlderRevision,
    /// It is added or removed, and does not lead into the bundle.
    Outside,
}

impl ChangeCause {
    /// The words that follow a number of references or documents with this cause.
    pub fn words(self) -> &'static str {
        match self {
            Self::Relative => "by a relative path that leaves the bundle",
            Self::RootRelative => "by a path from the root of the host",
            Self::SchemeRelative => "with a host but no scheme",
            Self::AbsoluteBase => "under a declared base that is absolute",
            Self::Absolute => "by an absolute URL into the old place",
            Self::DeclaredBase => "under a base declaration that changed",
            Self::DocumentMoved => "whose document moved",
            Self::Rules => "under other rules or another encoding",
            Self::NoTarget => "with no target to compare, under a base that changes",
            Self::MaybeMoved => "whose text had another target in a document that may have moved",
            Self::ImportMap => "by an import map",
            Self::OlderRevision => {
                "in which an older refseal may have missed references; give the bundle, or seal it again"
            }
            Self::Outside => "outside the bundle",
        }
    }

    /// What fixes the target of `reference`, which is in `group` and has `base`.
    pub(crate) fn of<'a>(
        base: &Base,
        reference: &str,
        entry: &Entry<'a>,
        group: &Group<'a>,
    ) -> Self {
        let by = |text: &str, absolute| match base.reach(text) {
            Reach::Absolute => absolute,
            Reach::Network => Self::SchemeRelative,
            Reach::Root => Self::RootRelative,
            Reach::Path { .. } | Reach::Document => Self::Relative,
        };
        entry
            .declarations(group)
            .map(|text| by(text, Self::AbsoluteBase))
            .fold(by(reference, Self::Absolute), Self::max)
    }
}

/// One reference, or one unread document, before and after.
#[derive(Clone, Debug)]
pub struct Change {
    /// Its document, bases and targets. A side that does not have it has an empty base.
    pub binding: Retargeted,
    /// What that means.
    pub effect: Effect,
    /// Why, where the effect does not say it all.
    pub cause: Option<ChangeCause>,
    /// The length of the file's path in the document's name.
    path_bytes: usize,
}

/// A base and the target under it.
pub(crate) type Side<'a> = (&'a str, Option<&'a str>);

pub(crate) const ABSENT: Side = ("", None);

impl Change {
    pub(crate) fn new(
        document: Name,
        reference: &str,
        [old, new]: [Side; 2],
        (effect, cause): (Effect, Option<ChangeCause>),
    ) -> Self {
        let binding = Retargeted {
            document: document.to_string(),
            reference: reference.to_owned(),
            old_base: old.0.to_owned(),
            new_base: new.0.to_owned(),
            old_target: old.1.map(str::to_owned),
            new_target: new.1.map(str::to_owned),
        };
        Self { binding, effect, cause, path_bytes: document.path.len() }
    }

    pub(crate) fn unread(document: Name) -> Self {
        Self::new(document, "", [ABSENT; 2], (Effect::Unread, None))
    }

    pub(crate) fn of_older_revision(path: &str) -> Self {
        let verdict = (Effect::Undecided, Some(ChangeCause::OlderRevision));
        Self::new(Name { path, member: None }, "", [ABSENT; 2], verdict)
    }

    /// Whether it is about all the references of a document, which are not known.
    pub fn is_of_document(&self) -> bool {
        matches!(self.effect, Effect::Unread | Effect::BytesOnly)
            || self.cause == Some(ChangeCause::OlderRevision)
    }

    /// Whether its target stays in the bundle's old place.
    pub fn is_left_behind(&self) -> bool {
        self.binding.old_target.is_some() && self.binding.old_target == self.binding.new_target
    }
}

/// Every change has the same keys, with null for what it lacks.
impl Serialize for Change {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { binding, effect, cause, .. } = self;
        let [old_base, new_base] = [&binding.old_base, &binding.new_base]
            .map(|base| Some(base).filter(|base| !base.is_empty()));
        let reference = Some(&binding.reference).filter(|_| !self.is_of_document());
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("document", &binding.document)?;
        map.serialize_entry("reference", &reference)?;
        map.serialize_entry("old_target", &binding.old_target)?;
        map.serialize_entry("new_target", &binding.new_target)?;
        map.serialize_entry("effect", effect)?;
        map.serialize_entry("cause", cause)?;
        map.serialize_entry("old_base", &old_base)?;
        map.serialize_entry("new_base", &new_base)?;
        map.end()
    }
}

/// Is called with every change, in order. Without it, the references that follow their bundle are only
/// counted, which is much faster.
pub type EachChange<'a> = Option<&'a mut (dyn FnMut(&Change) + Send)>;

/// The sum of all changes.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    pub(crate) counts: BTreeMap<Effect, u64>,
    /// Those that neither follow nor stay, by effect and cause, and then by their targets.
    pub groups: BTreeMap<(Effect, Option<ChangeCause>), Groups<Change>>,
}

impl Changes {
    /// Counts changes that need no more than that.
    pub(crate) fn add_count(&mut self, effect: Effect, count: u64) {
        *self.counts.entry(effect).or_default() += count;
    }

    /// Counts `change`, and hands it to `each`. A document that is `bytes_only` need not be read.
    pub(crate) fn report(&mut self, mut change: Change, bytes_only: &Globs, each: &mut EachChange) {
        let document = &change.binding.document;
        if change.is_of_document()
            && is_bytes_only(bytes_only, document, &document[..change.path_bytes])
        {
            (change.effect, change.cause) = (Effect::BytesOnly, None);
        }
        self.add(&change);
        if let Some(each) = each {
            each(&change);
        }
    }

    fn add(&mut self, change: &Change) {
        self.add_count(change.effect, 1);
        if change.effect == Effect::Follows {
            return;
        }
        let Retargeted { document, reference, old_base, new_base, .. } = &change.binding;
        let targets = [&change.binding.old_target, &change.binding.new_target];
        let [old, new] = targets.map(|target| target.as_deref().map(without_fragment));
        let subject = match old.or(new) {
            _ if change.is_of_document() => document.clone(),
            None => reference.clone(),
            Some(_) => [old.unwrap_or_default(), new.unwrap_or_default()].join("#"),
        };
        let texts = targets.into_iter().flatten().chain([document, reference, old_base, new_base]);
        let groups = self.groups.entry((change.effect, change.cause)).or_default();
        groups.add(&subject, document, texts.map(String::len).sum(), || change.clone());
    }

    /// The number of changes with this effect.
    pub fn count(&self, effect: Effect) -> u64 {
        self.counts.get(&effect).copied().unwrap_or_default()
    }

    /// The number of references, which leaves out the documents that were not read.
    pub fn references(&self) -> u64 {
        let older = self.groups.get(&(Effect::Undecided, Some(ChangeCause::OlderRevision)));
        let documents = self.count(Effect::Unread)
            + self.count(Effect::BytesOnly)
            + older.map_or(0, Groups::count);
        self.counts.values().sum::<u64>() - documents
    }

    /// The part of a sentence that counts what could not be decided.
    pub fn describe_undecided(&self) -> String {
        let [references, documents] =
            [Effect::Undecided, Effect::Unread].map(|effect| self.count(effect));
        let accepted = self.count(Effect::BytesOnly);
        let parts = [
            (references > 0).then(|| format!(", {} undecided", Count(references))),
            (documents > 0).then(|| format!(", {}", Count::of(documents, "unread document"))),
            (accepted > 0)
                .then(|| format!(", {} taken as bytes only", Count::of(accepted, "document"))),
        ];
        parts.into_iter().flatten().collect()
    }

    /// Whether no reference is retargeted, and none may be.
    pub fn passes(&self) -> bool {
        !self.counts.keys().any(|effect| effect.fails())
    }
}
