//! The paths of a bundle's files, and those that are the same but for letter case or Unicode form.

use foldhash::{HashMap, HashMapExt};
use refseal_manifest::entry::Name;
use refseal_manifest::host::fold;
use unicode_normalization::UnicodeNormalization;

use super::{Finding, FindingKind};

/// Files are given by their positions in `paths`.
pub(super) struct PathNames {
    /// Sorted, so those under one folder come together.
    paths: Vec<String>,
    positions: HashMap<String, usize>,
    /// The first file of each path without case and Unicode form.
    folded: HashMap<String, usize>,
    /// For the first file at or under a name that clashes in its folder: the earlier file that it
    /// clashes with, and how many segments of both paths lead up to the clash.
    clashes: HashMap<usize, (usize, usize)>,
}

impl PathNames {
    pub(super) fn new(paths: Vec<String>) -> Self {
        let (mut clashes, mut previous) = (HashMap::new(), "");
        // The folded names met so far in each folder that leads to the current file.
        let mut folders: Vec<HashMap<String, (&str, usize)>> = Vec::new();
        for (number, path) in paths.iter().enumerate() {
            let segments = || path.split('/');
            let shared = segments().zip(previous.split('/')).take_while(|(a, b)| a == b).count();
            folders.truncate(shared + 1);
            folders.resize_with(segments().count(), HashMap::new);
            for (depth, name) in segments().enumerate().skip(shared) {
                let (first, other) = *folders[depth].entry(fold(name)).or_insert((name, number));
                if first != name {
                    clashes.insert(number, (other, depth + 1));
                }
            }
            previous = path;
        }
        let folded = paths.iter().enumerate().rev().map(|(at, path)| (fold(path), at)).collect();
        let positions = paths.iter().cloned().zip(0..).collect();
        Self { paths, positions, folded, clashes }
    }

    fn position(&self, path: &str) -> usize {
        self.paths.partition_point(|known| **known < *path)
    }

    pub(super) fn find(&self, path: &str) -> Option<usize> {
        self.positions.get(path).copied()
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.positions.contains_key(path)
    }

    pub(super) fn has_prefix(&self, prefix: &str) -> bool {
        self.paths.get(self.position(prefix)).is_some_and(|path| path.starts_with(prefix))
    }

    /// The file whose name is `path` but for letter case or Unicode form.
    pub(super) fn similar(&self, path: &str) -> Option<&str> {
        Some(&*self.paths[*self.folded.get(&fold(path))?]).filter(|found| *found != path)
    }

    /// The clash of the file at `path` with an earlier one, or else of a name that leads to it.
    pub(super) fn clash(&self, path: &str) -> Option<Finding> {
        let (own, other) = self.similar(path).map(|other| (path, other)).or_else(|| {
            let &(other, segments) = self.clashes.get(&self.find(path)?)?;
            Some((start(path, segments), start(&self.paths[other], segments)))
        })?;
        let how = difference(own.trim_end_matches('/'), other.trim_end_matches('/'));
        let message =
            format!("{own} and {other} differ only in {how}, so some file systems keep only one");
        Some(Finding::of_file(FindingKind::NameClash, Name { path, member: None }, message))
    }
}

/// How two similar names differ.
pub(super) fn difference(one: &str, other: &str) -> &'static str {
    if one.nfc().eq(other.nfc()) { "Unicode form (NFC, NFD)" } else { "letter case" }
}

/// The first `segments` of `path`, with the slash if they name a folder.
fn start(path: &str, segments: usize) -> &str {
    &path[..path.split_inclusive('/').take(segments).map(str::len).sum()]
}
