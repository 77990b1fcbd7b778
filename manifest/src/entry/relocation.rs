//! What a move of the whole bundle means to each reference. Planning a move, signing a mirror and
//! verifying one all ask here.

use refseal_core::Reach;
use refseal_readers::Format;

use super::{Entry, Group, Move, Treatment};
use crate::Location;
use crate::host::{follows, place, uses_base};

/// What becomes of a reference when its bundle moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// Neither its target nor its meaning changes.
    Stays,
    /// Both targets are the same place in the bundle.
    Follows,
    /// It spells out the bundle's old place, and still points there.
    LeftBehind,
    /// It no longer names what it did.
    Retargeted,
    /// It has no target to compare, and its base changes.
    Undecided,
}

impl<'a> Entry<'a> {
    /// Whether it is a document whose references the seal does not hold.
    pub fn is_unread(&self) -> bool {
        matches!(self.header.treatment, Treatment::BytesOnly | Treatment::Unread(_))
    }

    /// Whether a move may retarget references of it that the seal does not hold.
    pub fn moves_unread(&self, from: &Location, to: &Location) -> bool {
        // A captured page keeps its own address, wherever its archive goes.
        let is_captured = || {
            use Format::{Mbox, Mime, Wacz, Warc};
            self.header.member.is_some()
                && matches!(Format::from_path(self.header.path), Some(Mime | Mbox | Warc | Wacz))
        };
        self.is_unread() && from.uri() != to.uri() && !is_captured()
    }

    /// The declarations that made the base of `group`, the innermost first.
    pub fn declarations<'s>(&'s self, group: &'s Group<'a>) -> impl Iterator<Item = &'a str> + 's {
        // A parent that is not an earlier group is a defect, and must not make this endless.
        std::iter::successors(Some(group), |group| self.groups.get(group.parent?))
            .take(self.groups.len())
            .filter_map(|group| group.declared)
    }

    /// Calls `each` for the bindings that a move of the bundle does not leave as they are, and gives
    /// the number of those that [stay](Fate::Stays).
    pub fn relocate(
        &self,
        from: &Location,
        to: &Location,
        mut each: impl FnMut(&Move, Fate),
    ) -> u64 {
        let address = self.address_after_move(from, to);
        let Some(address) = address.filter(|address| address != self.groups[0].base) else {
            return self.header.bindings;
        };
        let mut stay = 0;
        self.replay_at(&address, |moved| match self.fate(&moved, from, to) {
            Fate::Stays => stay += 1,
            fate => each(&moved, fate),
        });
        stay
    }

    fn fate(&self, moved: &Move, from: &Location, to: &Location) -> Fate {
        let (reference, group) = (moved.binding.reference, moved.binding.group);
        let (old, new) = (moved.binding.target.uri(), moved.new_target);
        // One that names its host means that place. One that does not meant the bundle, and loses it.
        let names_its_host = || {
            let mut texts = self.declarations(group).chain([reference]);
            moved.new_base.is_some_and(|base| {
                texts.any(|text| matches!(base.reach(text), Reach::Absolute | Reach::Network))
            })
        };
        if old.or(new).is_none() {
            let has_new_base = moved.new_base.is_none_or(|base| base.uri() != group.base);
            if has_new_base && uses_base(reference, group.base) {
                Fate::Undecided
            } else {
                Fate::Stays
            }
        } else if follows((from, old), (to, new), |_, _| false) {
            if old == new { Fate::Stays } else { Fate::Follows }
        } else if old == new && old.and_then(|old| place(from, old)).is_none() {
            Fate::Stays
        } else if old == new && names_its_host() {
            Fate::LeftBehind
        } else {
            Fate::Retargeted
        }
    }
}
