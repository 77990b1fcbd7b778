//! What becomes of each reference when a bundle moves or is sealed again.

use std::collections::BTreeMap;

use refseal_core::{Base, Reach, without_fragment};
use refseal_manifest::entry::{Entry, Group};
use refseal_manifest::verify::Retargeted;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::Groups;

/// What a change means to a reader who follows the reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// Only the new seal has it.
    Added,
    /// Only the old seal has it.
    Removed,
    /// It no longer names what it did.
    Retargeted,
    /// The seals do not show whether it is retargeted.
    Undecided,
    /// The same, for all the references of a document that was not read.
    Unread,
    /// It spells out the bundle's old place, and still points there.
    LeftBehind,
    /// Both targets are the same place in the bundle.
    Follows,
    /// A move changes neither its target nor its meaning.
    Stays,
}

impl Effect {
    /// Whether it fails the review.
    pub fn fails(self) -> bool {
        matches!(self, Self::Retargeted | Self::Undecided | Self::Unread)
    }
}

/// Why a change has its effect. The first five say what fixes a target, from the least of it to the
/// most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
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
    /// It is added or removed, and does not lead into the bundle.
    Outside,
}

impl Reason {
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
    pub cause: Option<Reason>,
}

/// A base and the target under it.
pub(crate) type Side<'a> = (&'a str, Option<&'a str>);

pub(crate) const ABSENT: Side = ("", None);

impl Change {
    pub(crate) fn new(
        entry: &Entry,
        reference: &str,
        [old, new]: [Side; 2],
        (effect, cause): (Effect, Option<Reason>),
    ) -> Self {
        let binding = Retargeted {
            document: entry.name().to_string(),
            reference: reference.to_owned(),
            old_base: old.0.to_owned(),
            new_base: new.0.to_owned(),
            old_target: old.1.map(str::to_owned),
            new_target: new.1.map(str::to_owned),
        };
        Self { binding, effect, cause }
    }

    pub(crate) fn unread(entry: &Entry) -> Self {
        Self::new(entry, "", [ABSENT; 2], (Effect::Unread, None))
    }

    /// Whether its target stays in the bundle's old place.
    pub fn is_left_behind(&self) -> bool {
        self.binding.old_target.is_some() && self.binding.old_target == self.binding.new_target
    }
}

/// Every change has the same keys, with null for what it lacks.
impl Serialize for Change {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { binding, effect, cause } = self;
        let [old_base, new_base] =
            [&binding.old_base, &binding.new_base].map(|it| Some(it).filter(|it| !it.is_empty()));
        let reference = Some(&binding.reference).filter(|_| *effect != Effect::Unread);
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

/// The sum of all changes.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    pub(crate) counts: BTreeMap<Effect, u64>,
    /// Those that neither follow nor stay, by effect and cause, and then by their targets.
    pub groups: BTreeMap<(Effect, Option<Reason>), Groups<Change>>,
}

impl Changes {
    pub(crate) fn add(&mut self, change: &Change) {
        *self.counts.entry(change.effect).or_default() += 1;
        if change.effect == Effect::Follows {
            return;
        }
        let Retargeted { document, reference, old_base, new_base, .. } = &change.binding;
        let targets = [&change.binding.old_target, &change.binding.new_target];
        let [old, new] = targets.map(|it| it.as_deref().map(without_fragment));
        let subject = match (change.effect, old.or(new)) {
            (Effect::Unread, _) => document.clone(),
            (_, None) => reference.clone(),
            _ => [old.unwrap_or_default(), new.unwrap_or_default()].join("#"),
        };
        let texts = targets.into_iter().flatten().chain([document, reference, old_base, new_base]);
        let groups = self.groups.entry((change.effect, change.cause)).or_default();
        groups.add(&subject, document, texts.map(String::len).sum(), || change.clone());
    }

    /// The number of changes with this effect.
    pub fn count(&self, effect: Effect) -> u64 {
        self.counts.get(&effect).copied().unwrap_or_default()
    }

    /// Whether no reference is retargeted, and none may be.
    pub fn passes(&self) -> bool {
        !self.counts.keys().any(|effect| effect.fails())
    }
}
