//! What other places than its signed base do to a bundle: its mirrors, and one where it was found.

use std::collections::HashSet;

use refseal_bundle::host;
use refseal_seal::{AtMirror, Manifest, Problem, Retargeted};

use crate::entry::Relocate;
use crate::entry::mirror::MirrorCheck;
use crate::limits::LISTED_CHANGES;

/// `relocate` lists them all.
const EXAMPLES: usize = 20;

/// What the references come to at each signed mirror.
pub(super) fn at_mirrors(manifest: &Manifest) -> impl Iterator<Item = AtMirror> {
    let mut mirrors: Vec<_> = manifest
        .statement()
        .mirror_locations()
        .map(|mirror| MirrorCheck::new(mirror, manifest.statement().reader_revision()))
        .collect();
    let (mut cursor, entries) =
        (manifest.cursor(), if mirrors.is_empty() { 0..0 } else { manifest.entries() });
    for number in entries {
        // An entry that does not decode is reported when its file is checked.
        let Ok(entry) = cursor.entry(number) else { continue };
        mirrors.iter_mut().for_each(|mirror| mirror.add(&entry, manifest.location()));
    }
    mirrors.into_iter().map(|mirror| mirror.found)
}

/// If `problem` is that the bundle was found at no signed base, adds some targets that move there.
pub(super) fn explain(problem: &mut Problem, manifest: &Manifest) {
    let Problem::BaseMismatch { path: None, found, moved, targets, .. } = problem else { return };
    let mut shown = HashSet::new();
    let is_new = |old: Option<&str>| shown.insert(old.map(str::to_owned));
    (*moved, *targets) = list(manifest, found, EXAMPLES, is_new);
}

/// The bindings that have another target if the bundle is at `found`, as many as a verdict can list.
/// Those that no longer name the same file of the bundle come first.
pub fn moved_targets(manifest: &Manifest, found: &str) -> Vec<Retargeted> {
    list(manifest, found, LISTED_CHANGES.most as usize, |_| true).1
}

/// Counts the bindings that move, and lists the first `most` whose signed target `is_wanted`.
fn list(
    manifest: &Manifest,
    found: &str,
    most: usize,
    mut is_wanted: impl FnMut(Option<&str>) -> bool,
) -> (u64, Vec<Retargeted>) {
    let signed = manifest.location();
    let Ok(found) = &signed.moved_to(found) else { return (0, Vec::new()) };
    let (mut moved, mut retargeted, mut following) = (0, Vec::new(), Vec::new());
    let mut cursor = manifest.cursor();
    for number in manifest.entries() {
        // An entry that does not decode is reported when its file is checked.
        let Ok(entry) = cursor.entry(number) else { continue };
        let Some(address) = entry.address_after_move(signed, found) else { continue };
        entry.replay_at(&address, |change| {
            let (old, new) = (change.binding.target.uri(), change.new_target);
            if old == new {
                return;
            }
            moved += 1;
            let follows = host::follows((signed, old), (found, new), |_, _| false);
            let examples = if follows { &mut following } else { &mut retargeted };
            if examples.len() < most && is_wanted(old) {
                let base = change.new_base.map_or("", |base| base.uri());
                examples.push(Retargeted::new(
                    &entry.name().to_string(),
                    change.binding,
                    base,
                    new,
                ));
            }
        });
    }
    (moved, retargeted.into_iter().chain(following).take(most).collect())
}
