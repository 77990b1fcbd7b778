//! Which folders have another name, as when `ar2025/` becomes `ar2026/`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use refseal_manifest::seal::{Manifest, SealedFile};

/// The old path and the new, each with its slash.
pub(super) type RenamedFolder<'a> = (&'a str, &'a str);

/// A folder was renamed if it is gone, another is new, and at least half the files of the smaller
/// one are at the same places in both. `hints` are the old and new paths of files that seem to be one file.
pub(super) fn renamed_folders<'a>(
    hints: impl Iterator<Item = (&'a str, &'a str)>,
    old: &Manifest,
    new: &Manifest,
) -> Vec<RenamedFolder<'a>> {
    // What an excerpt leaves out may well be in its bundle.
    if old.is_excerpt() || new.is_excerpt() {
        return Vec::new();
    }
    let mut votes = BTreeMap::<_, u32>::new();
    for (was, is) in hints.filter(|(was, is)| was != is) {
        let is_replaced =
            |(from, to): &RenamedFolder| under(new, from).is_empty() && under(old, to).is_empty();
        if let Some(outermost) = candidates(was, is).filter(is_replaced).last() {
            *votes.entry(outermost).or_default() += 1;
        }
    }
    let mut ranked = Vec::from_iter(votes);
    ranked.sort_by_key(|(_, votes)| Reverse(*votes));
    // Each folder has one chance, with its best partner, so the work stays linear.
    let (mut tried, mut folders) = (HashSet::new(), Vec::new());
    for ((from, to), _) in ranked {
        if tried.contains(from) || tried.contains(to) {
            continue;
        }
        tried.extend([from, to]);
        let (were, are) = (under(old, from), under(new, to));
        let kept =
            were.iter().filter(|file| new.file(&[to, &file.path[from.len()..]].concat()).is_some());
        if 2 * kept.count() >= were.len().min(are.len()) {
            folders.push((from, to));
        }
    }
    folders
}

/// The folders under which the two paths go on alike, the innermost first.
fn candidates<'a>(was: &'a str, is: &'a str) -> impl Iterator<Item = RenamedFolder<'a>> {
    let splits =
        |path: &'a str| path.rmatch_indices('/').map(move |(slash, _)| path.split_at(slash + 1));
    let alike = splits(was).zip(splits(is)).take_while(|(old, new)| old.1 == new.1);
    alike.map(|(old, new)| (old.0, new.0))
}

fn under<'a>(manifest: &'a Manifest, folder: &str) -> &'a [SealedFile] {
    let later = &manifest.files()[manifest.files().partition_point(|file| *file.path < *folder)..];
    &later[..later.partition_point(|file| file.path.starts_with(folder))]
}
