//! What becomes of one reference when a bundle moves or is sealed anew, and the sum of it.

use std::collections::BTreeMap;

use refseal_core::{Base, Reach};
use serde::Serialize;

use super::Groups;
use crate::entry::{Entry, Group};
use crate::host::before;

/// What a change means to a reader who follows the reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// It no longer names what it did.
    Retargeted,
    /// It spells out the bundle's old place, and still points there.
    LeftBehind,
    /// Both targets are the same place in the bundle.
    Follows,
}

/// Why a reference does not follow its bundle. The first five say what fixes its target, from the
/// least of it to the most.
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
}

impl Reason {
    /// What fixes the target of `reference`, under a base that these `declarations` made.
    pub(super) fn of<'a>(
        base: &Base,
        reference: &str,
        declarations: impl Iterator<Item = &'a str>,
    ) -> Self {
        let by = |text: &str, absolute| match base.reach(text) {
            Reach::Absolute => absolute,
            Reach::Network => Self::SchemeRelative,
            Reach::Root => Self::RootRelative,
            Reach::Path { .. } | Reach::Document => Self::Relative,
        };
        declarations
            .map(|text| by(text, Self::AbsoluteBase))
            .fold(by(reference, Self::Absolute), Self::max)
    }
}

/// The declarations that made the base of `group`, the innermost first.
pub(super) fn declarations<'a>(
    entry: &'a Entry,
    group: &'a Group,
) -> impl Iterator<Item = &'a str> {
    std::iter::successors(Some(group), |group| entry.groups.get(group.parent?))
        .filter_map(|group| group.declared)
}

/// One reference, before and after.
#[derive(Clone, Debug, Serialize)]
pub struct Change<Text> {
    /// Its document, as that is named now.
    pub document: Text,
    /// The reference, which is the same on both sides.
    pub reference: Text,
    /// Its target before.
    pub old_target: Option<Text>,
    /// Its target after.
    pub new_target: Option<Text>,
    /// What that means.
    pub effect: Effect,
    /// Why, unless it follows.
    pub cause: Option<Reason>,
    /// Its base before.
    pub old_base: Text,
    /// Its base after.
    pub new_base: Option<Text>,
}

impl Change<&str> {
    /// Whether the target differs. One that does not has lost its place in the bundle.
    pub fn moves(&self) -> bool {
        self.old_target != self.new_target
    }

    fn bytes(&self) -> usize {
        let texts = [self.old_target, self.new_target, self.new_base].into_iter().flatten();
        texts.chain([self.document, self.reference, self.old_base]).map(str::len).sum()
    }

    fn owned(&self) -> Change<String> {
        Change {
            document: self.document.to_owned(),
            reference: self.reference.to_owned(),
            old_target: self.old_target.map(str::to_owned),
            new_target: self.new_target.map(str::to_owned),
            effect: self.effect,
            cause: self.cause,
            old_base: self.old_base.to_owned(),
            new_base: self.new_base.map(str::to_owned),
        }
    }
}

/// What became of all the references.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// How many keep their place in the bundle, at another address.
    pub follow: u64,
    /// How many keep both their target and its meaning.
    pub stay: u64,
    /// The others, by effect and cause, and then by their targets without fragment.
    pub groups: BTreeMap<(Effect, Reason), Groups<Change<String>>>,
}

impl Changes {
    pub(super) fn add(&mut self, change: &Change<&str>) {
        let Some(cause) = change.cause else {
            self.follow += 1;
            return;
        };
        let [old, new] = [change.old_target, change.new_target]
            .map(|target| before(target.unwrap_or_default(), &['#']));
        let groups = self.groups.entry((change.effect, cause)).or_default();
        groups.add(&format!("{old}#{new}"), change.document, change.bytes(), || change.owned());
    }

    /// The number of references with this effect.
    pub fn count(&self, effect: Effect) -> u64 {
        let grouped = self.groups.iter().filter(|((found, _), _)| *found == effect);
        match effect {
            Effect::Follows => self.follow,
            _ => grouped.map(|(_, groups)| groups.count()).sum(),
        }
    }
}
