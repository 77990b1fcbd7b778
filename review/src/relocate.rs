//! What publishing a sealed bundle at another address would do to each reference.

use refseal_common::parallel;
use refseal_manifest::Location;
use refseal_manifest::bundle::Globs;
use refseal_manifest::entry::{Entry, Move, Relocate};
use refseal_manifest::seal::SealError;

use crate::older::may_have_missed;
use crate::release::ReleaseCursor;
use crate::{Change, ChangeCause, Changes, EachChange, Effect, Release};

/// Resolves every binding of `release` again at `to`. `each` is called, in the seal's order, for all
/// but those that [stay](Effect::Stays). A document that is `bytes_only` passes although it is not read.
pub fn relocate(
    release: &Release,
    to: &Location,
    bytes_only: &Globs,
    mut each: EachChange,
) -> Result<Changes, SealError> {
    let (from, lists_all) = (release.manifest().location(), each.is_some());
    let runs = parallel::runs(release.manifest().files());
    let relocate_run = |cursor: &mut ReleaseCursor, run: usize, report: &mut dyn FnMut(Change)| {
        let (mut stay, mut follow) = (0, 0);
        for file in runs[run] {
            for number in release.entries(file) {
                let entry = cursor.entry(number)?;
                if entry.moves_unread(from, to) {
                    report(Change::unread(entry.name()));
                }
                if from != to && may_have_missed(&entry, release.revision_of(file)) {
                    report(Change::of_older_revision(&file.path));
                }
                stay += entry.relocate(from, to, |moved, effect| match effect {
                    Effect::Follows if !lists_all => follow += 1,
                    _ => report(change(&entry, moved, effect)),
                });
            }
        }
        Ok::<_, SealError>((stay, follow))
    };
    let mut changes = Changes::default();
    let report = &mut |change| changes.report(change, bytes_only, &mut each);
    let cursor = || release.cursor();
    for (stay, follow) in
        parallel::map_in_order(release.threads(), runs.len(), cursor, relocate_run, report)?
    {
        changes.add_count(Effect::Stays, stay);
        changes.add_count(Effect::Follows, follow);
    }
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
