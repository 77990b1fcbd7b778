//! What publishing a sealed bundle at another address would do to each reference.

use super::change::declarations;
use super::{Change, Changes, Effect, Reason};
use crate::Location;
use crate::entry::{Entry, Move};
use crate::host::place;
use crate::seal::{SealError, VerifiedSeal};

/// Replays every binding of `seal` at `to`. `each` is called, in the seal's order, for those whose
/// target differs there, and for those whose target stays but no longer lies at its place in the
/// bundle.
pub fn relocate<E: From<SealError>>(
    seal: &VerifiedSeal,
    to: &Location,
    mut each: impl FnMut(&Change<&str>) -> Result<(), E>,
) -> Result<Changes, E> {
    let manifest = seal.manifest();
    let from = manifest.location();
    let (mut changes, mut cursor) = (Changes::default(), manifest.cursor());
    for number in manifest.entries() {
        let entry = cursor.entry(number)?;
        let Some(address) = entry.address_after_move(from, to) else { continue };
        // A captured page keeps its own address, wherever its archive goes.
        if address == entry.groups[0].base {
            changes.stay += entry.header.bindings;
            continue;
        }
        let document = entry.name().to_string();
        let mut result = Ok(());
        entry.replay_at(&address, |moved| {
            let Some((effect, cause)) = judge(&entry, &moved, from, to) else {
                changes.stay += 1;
                return;
            };
            let change = Change {
                document: &*document,
                reference: moved.binding.reference,
                old_target: moved.binding.target.uri(),
                new_target: moved.new_target,
                effect,
                cause,
                old_base: moved.binding.group.base,
                new_base: moved.new_base.map(|base| base.uri()),
            };
            changes.add(&change);
            if result.is_ok() {
                result = each(&change);
            }
        });
        result?;
    }
    Ok(changes)
}

/// `None` if the move means nothing to this binding.
fn judge(
    entry: &Entry,
    moved: &Move,
    from: &Location,
    to: &Location,
) -> Option<(Effect, Option<Reason>)> {
    let (old, new) = (moved.binding.target.uri(), moved.new_target);
    let was_at = old.and_then(|old| place(from, old));
    if was_at.is_some() && was_at == new.and_then(|new| place(to, new)) {
        return (old != new).then_some((Effect::Follows, None));
    }
    if old == new && was_at.is_none() {
        return None;
    }
    let cause = moved.new_base.map_or(Reason::Relative, |base| {
        Reason::of(base, moved.binding.reference, declarations(entry, moved.binding.group))
    });
    // One that names its host means that place. One that does not meant the bundle, and loses it.
    let names_its_host = old == new && cause > Reason::RootRelative;
    Some((if names_its_host { Effect::LeftBehind } else { Effect::Retargeted }, Some(cause)))
}
