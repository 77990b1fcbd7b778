//! What a move of the whole bundle means to each reference. Planning a move, signing a mirror and
//! verifying one all ask here.

use refseal_bundle::host::{follows, place, uses_base};
use refseal_bundle::{Location, container_root};
use refseal_core::Reach;
use refseal_readers::{Format, package_folder};
use refseal_seal::Move;
use refseal_seal::entry::Entry;

/// What a move of the bundle, or a new release, means to a reader who follows a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Effect {
    /// Only the new release has it.
    Added,
    /// Only the old release has it.
    Removed,
    /// It no longer names what it did.
    Retargeted,
    /// It may be retargeted, as when it has no target to compare and its base changes.
    Undecided,
    /// The same, for all the references of a document that was not read.
    Unread,
    /// The same, and the reviewer accepts that.
    BytesOnly,
    /// It spells out the bundle's old place, and still points there.
    LeftBehind,
    /// Both targets are the same place in the bundle.
    Follows,
    /// Neither its target nor its meaning changes.
    Stays,
}

impl Effect {
    /// Whether it fails a review.
    pub fn fails(self) -> bool {
        matches!(self, Self::Retargeted | Self::Undecided | Self::Unread)
    }
}

/// What a move of its bundle does to an entry.
pub trait Relocate {
    /// The outermost base that it would have if the bundle moved. A member whose container states
    /// its address, as a web archive does, keeps that one.
    fn address_after_move(&self, from: &Location, to: &Location) -> Option<String>;

    /// The same, if just its file moved from the address `old` to `new`.
    fn address_with_file_at(&self, old: &str, new: &str) -> Option<String>;

    /// Whether a move may retarget references of it that the seal does not have.
    fn moves_unread(&self, from: &Location, to: &Location) -> bool;

    /// Calls `each` for the bindings that a move of the bundle does not leave as they are, and gives
    /// the number of those that [stay](Effect::Stays).
    fn relocate(&self, from: &Location, to: &Location, each: impl FnMut(&Move, Effect)) -> u64;
}

impl Relocate for Entry<'_> {
    fn address_after_move(&self, from: &Location, to: &Location) -> Option<String> {
        self.address_with_file_at(&from.address(self.header.path), &to.address(self.header.path))
    }

    fn address_with_file_at(&self, old: &str, new: &str) -> Option<String> {
        let (path, signed) = (self.header.path, self.groups.first()?.base);
        // The parts and attachments of a document take their bases from the file's own address.
        let is_document = matches!(
            Format::from_path(path),
            Some(Format::Office | Format::OpenDocument | Format::Pdf)
        );
        let moved = |root: fn(&str) -> String| Some(root(new) + signed.strip_prefix(&root(old))?);
        if self.header.member.is_none() || is_document && signed == old {
            return Some(new.to_owned());
        }
        let moved = moved(container_root).or_else(|| moved(package_folder).filter(|_| is_document));
        Some(moved.unwrap_or_else(|| signed.to_owned()))
    }

    fn moves_unread(&self, from: &Location, to: &Location) -> bool {
        // A captured page keeps its own address, wherever its archive goes.
        let is_captured = || {
            use Format::{Mbox, Mime, Wacz, Warc};
            self.header.member.is_some()
                && matches!(Format::from_path(self.header.path), Some(Mime | Mbox | Warc | Wacz))
        };
        self.is_unread() && from.uri() != to.uri() && !is_captured()
    }

    fn relocate(&self, from: &Location, to: &Location, mut each: impl FnMut(&Move, Effect)) -> u64 {
        let address = self.address_after_move(from, to);
        let Some(address) = address.filter(|address| address != self.groups[0].base) else {
            return self.header.bindings;
        };
        let mut stay = 0;
        self.replay_at(&address, |moved| match effect(self, &moved, from, to) {
            Effect::Stays => stay += 1,
            effect => each(&moved, effect),
        });
        stay
    }
}

fn effect(entry: &Entry, moved: &Move, from: &Location, to: &Location) -> Effect {
    let (reference, group) = (moved.binding.reference, moved.binding.group);
    let (old, new) = (moved.binding.target.uri(), moved.new_target);
    // One that names its host means that place. One that does not meant the bundle, and loses it.
    let names_its_host = || {
        let mut texts = entry.declarations(group).chain([reference]);
        moved.new_base.is_some_and(|base| {
            texts.any(|text| matches!(base.reach(text), Reach::Absolute | Reach::Network))
        })
    };
    if old.or(new).is_none() {
        let has_new_base = moved.new_base.is_none_or(|base| base.uri() != group.base);
        if has_new_base && uses_base(reference, group.base) {
            Effect::Undecided
        } else {
            Effect::Stays
        }
    } else if follows((from, old), (to, new), |_, _| false) {
        if old == new { Effect::Stays } else { Effect::Follows }
    } else if old == new && old.and_then(|old| place(from, old)).is_none() {
        Effect::Stays
    } else if old == new && names_its_host() {
        Effect::LeftBehind
    } else {
        Effect::Retargeted
    }
}
