//! What publishing a sealed bundle at another address would do to each reference.

use refseal_manifest::Location;
use refseal_manifest::entry::{Entry, Move, Treatment};
use refseal_manifest::host::{follows, place};
use refseal_manifest::seal::{SealError, VerifiedSeal};

use crate::change::{is_unread, uses_base};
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
    for file in manifest.files() {
        // A captured page keeps its own address, wherever its archive goes.
        let is_capture = file.entries.len() > 1
            && matches!(
                cursor.entry(file.entries.end - 1)?.header.treatment,
                Treatment::Container("mime" | "mbox" | "warc" | "wacz")
            );
        for number in file.entries.clone() {
            let entry = cursor.entry(number)?;
            if is_unread(&entry) && !is_capture && from.uri() != to.uri() {
                add(Change::unread(&entry));
            }
            match entry.address_after_move(from, to) {
                Some(address) if address != entry.groups[0].base => {
                    entry.replay_at(&address, |moved| match judge(&entry, &moved, from, to) {
                        Some(change) => add(change),
                        None => stay += 1,
                    });
                }
                _ => stay += entry.header.bindings,
            }
        }
    }
    changes.counts.insert(Effect::Stays, stay);
    Ok(changes)
}

/// `None` if the move means nothing to this binding.
fn judge(entry: &Entry, moved: &Move, from: &Location, to: &Location) -> Option<Change> {
    let (reference, group) = (moved.binding.reference, moved.binding.group);
    let (old, new) = (moved.binding.target.uri(), moved.new_target);
    let new_base = moved.new_base.map_or("", |base| base.uri());
    let verdict = if old.or(new).is_none() {
        let may_change = new_base != group.base && uses_base(reference, group.base);
        may_change.then_some((Effect::Undecided, Some(Reason::NoTarget)))?
    } else if follows((from, old), (to, new), |_, _| false) {
        (old != new).then_some((Effect::Follows, None))?
    } else if old == new && old.and_then(|old| place(from, old)).is_none() {
        return None;
    } else {
        let cause = moved
            .new_base
            .map_or(Reason::Relative, |base| Reason::of(base, reference, entry, group));
        // One that names its host means that place. One that does not meant the bundle, and loses it.
        let names_its_host = old == new && cause > Reason::RootRelative;
        (if names_its_host { Effect::LeftBehind } else { Effect::Retargeted }, Some(cause))
    };
    Some(Change::new(entry, reference, [(group.base, old), (new_base, new)], verdict))
}
