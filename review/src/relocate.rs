//! What publishing a sealed bundle at another address would do to each reference.

use refseal_manifest::Location;
use refseal_manifest::entry::{Entry, Fate, Move, Relocate};
use refseal_manifest::seal::{SealError, VerifiedSeal};

use crate::{Change, Changes, Effect, Reason};

/// Resolves every binding of `seal` again at `to`. `each` is called, in the seal's order, for all
/// but those that [stay](Effect::Stays).
pub fn relocate(
    seal: &VerifiedSeal,
    to: &Location,
    mut each: impl FnMut(&Change),
) -> Result<Changes, SealError> {
    let manifest = seal.manifest();
    let from = manifest.location();
    let (mut changes, mut stay, mut cursor) = (Changes::default(), 0, manifest.cursor());
    let mut add = |change: Change| {
        changes.add(&change);
        each(&change);
    };
    for number in manifest.entries() {
        let entry = cursor.entry(number)?;
        if entry.moves_unread(from, to) {
            add(Change::unread(&entry));
        }
        stay += entry.relocate(from, to, |moved, fate| add(change(&entry, moved, fate)));
    }
    changes.counts.insert(Effect::Stays, stay);
    Ok(changes)
}

fn change(entry: &Entry, moved: &Move, fate: Fate) -> Change {
    let (reference, group) = (moved.binding.reference, moved.binding.group);
    let cause = || {
        Some(
            moved
                .new_base
                .map_or(Reason::Relative, |base| Reason::of(base, reference, entry, group)),
        )
    };
    let verdict = match fate {
        Fate::Stays => (Effect::Stays, None),
        Fate::Follows => (Effect::Follows, None),
        Fate::LeftBehind => (Effect::LeftBehind, cause()),
        Fate::Retargeted => (Effect::Retargeted, cause()),
        Fate::Undecided => (Effect::Undecided, Some(Reason::NoTarget)),
    };
    let new = (moved.new_base.map_or("", |base| base.uri()), moved.new_target);
    Change::new(entry, reference, [(group.base, moved.binding.target.uri()), new], verdict)
}
