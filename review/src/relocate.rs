//! What publishing a sealed bundle at another address would do to each reference.

use refseal_manifest::Location;
use refseal_manifest::bundle::Globs;
use refseal_manifest::entry::{Entry, Move, Relocate};
use refseal_manifest::seal::SealError;

use crate::older::may_have_missed;
use crate::{Change, ChangeCause, Changes, Effect, Release};

/// Resolves every binding of `release` again at `to`. `each` is called, in the seal's order, for all
/// but those that [stay](Effect::Stays). A document that is `bytes_only` passes although it is not read.
pub fn relocate(
    release: &Release,
    to: &Location,
    bytes_only: &Globs,
    mut each: impl FnMut(&Change),
) -> Result<Changes, SealError> {
    let from = release.manifest().location();
    let (mut changes, mut stay, mut cursor) = (Changes::default(), 0, release.cursor());
    let mut add = |change| changes.report(change, bytes_only, &mut each);
    for file in release.manifest().files() {
        for number in release.entries(file) {
            let entry = cursor.entry(number)?;
            if entry.moves_unread(from, to) {
                add(Change::unread(entry.name()));
            }
            if from != to && may_have_missed(&entry, release.revision_of(file)) {
                add(Change::of_older_revision(&file.path));
            }
            stay += entry.relocate(from, to, |moved, effect| add(change(&entry, moved, effect)));
        }
    }
    changes.counts.insert(Effect::Stays, stay);
    Ok(changes)
}

fn change(entry: &Entry, moved: &Move, effect: Effect) -> Change {
    let (reference, group) = (moved.binding.reference, moved.binding.group);
    let cause = match (effect, moved.new_base) {
        (Effect::LeftBehind | Effect::Retargeted, Some(base)) => {
            Some(ChangeCause::of(base, reference, entry, group))
        }
        (Effect::LeftBehind | Effect::Retargeted, None) => Some(ChangeCause::Relative),
        (Effect::Undecided, _) => Some(ChangeCause::NoTarget),
        _ => None,
    };
    let new = (moved.new_base.map_or("", |base| base.uri()), moved.new_target);
    Change::new(
        entry.name(),
        reference,
        [(group.base, moved.binding.target.uri()), new],
        (effect, cause),
    )
}
