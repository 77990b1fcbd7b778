//! What other places than its signed base do to a bundle: its mirrors, and one where it was found.

use std::collections::HashSet;

use refseal_bundle::host;
use refseal_seal::{AtMirror, Manifest, Problem, Retargeted};

use crate::entry::Relocate;
use crate::entry::mirror::MirrorCheck;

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

/// If `problem` is that the bundle was found at no signed base, adds the targets that move there.
pub(super) fn explain(problem: &mut Problem, manifest: &Manifest) {
    let Problem::BaseMismatch { path: None, found, moved, targets, .. } = problem else { return };
    let signed = manifest.location();
    let Ok(found) = &signed.moved_to(found) else { return };
    let (mut retargeted, mut following) = (Vec::new(), Vec::new());
    let mut shown = HashSet::new();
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
            *moved += 1;
            let follows = host::follows((signed, old), (found, new), |_, _| false);
            let examples = if follows { &mut following } else { &mut retargeted };
            if examples.len() < EXAMPLES && shown.insert(old.map(str::to_owned)) {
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
    *targets = retargeted.into_iter().chain(following).take(EXAMPLES).collect();
}
