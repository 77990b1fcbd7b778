//! Which file of one seal is which file of the other.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::ops::Range;

use refseal_manifest::Digest;
use refseal_manifest::entry::Content;
use refseal_manifest::seal::{Manifest, SealError, SealedFile};

use super::folders::{RenamedFolder, renamed_folders};
use crate::Release;
use crate::release::ReleaseCursor;

type Pair<'a> = (&'a SealedFile, &'a SealedFile);

pub(super) struct Pairing<'a> {
    /// Old and new, sorted by the new path.
    pub pairs: Vec<Pair<'a>>,
    pub added: Vec<&'a SealedFile>,
    pub removed: Vec<&'a SealedFile>,
    pub folders: Vec<RenamedFolder<'a>>,
}

impl<'a> Pairing<'a> {
    pub(super) fn of(old: &Release<'a>, new: &Release<'a>) -> Result<Self, SealError> {
        let first = Self::with_folders(Vec::new(), old, new)?;
        // A file that is the only one of its name on both sides also hints at a renamed folder.
        let hints = first.pairs.iter().copied().chain(first.sole_matches(1));
        let folders = renamed_folders(
            hints.map(|(was, is)| (&*was.path, &*is.path)),
            old.manifest(),
            new.manifest(),
        );
        if folders.is_empty() { Ok(first) } else { Self::with_folders(folders, old, new) }
    }

    fn with_folders(
        folders: Vec<RenamedFolder<'a>>,
        old_release: &Release<'a>,
        new_release: &Release<'a>,
    ) -> Result<Self, SealError> {
        let (old, new) = (old_release.manifest(), new_release.manifest());
        // What an excerpt leaves out may well be in its bundle.
        let only = |one: &'a Manifest, other: &Manifest| {
            let lacks =
                |file: &&SealedFile| !other.is_excerpt() && other.file(&file.path).is_none();
            one.files().iter().filter(lacks).collect()
        };
        let pairs = new.files().iter().filter_map(|file| Some((old.file(&file.path)?, file)));
        let mut this = Self {
            pairs: pairs.collect(),
            added: only(new, old),
            removed: only(old, new),
            folders,
        };
        this.join(this.in_renamed_folders(new));

        if old.location().document().and(new.location().document()).is_some() {
            this.join(this.matches(|_| Some(())));
        }
        // Copies have the same bytes too, so those that kept their name go together first.
        this.join(this.matches(|file| Some((bytes(file)?, end(file, 1)))));
        this.join(this.matches(bytes));

        // A document that was moved and edited keeps its name and many of its references. Folder
        // names tell one `index.html` from another.
        let mut cursors = (old_release.cursor(), new_release.cursor());
        for segments in [3, 2, 1] {
            let mut alike = Vec::new();
            for pair in this.sole_matches(segments) {
                let was = references(old_release.entries(pair.0), &mut cursors.0)?;
                let is = references(new_release.entries(pair.1), &mut cursors.1)?;
                let shared = was.intersection(&is).count();
                alike.extend((shared > 0 && 2 * shared >= was.len().min(is.len())).then_some(pair));
            }
            this.join(alike);
        }
        this.pairs.sort_by_key(|(_, file)| &file.path);
        Ok(this)
    }

    /// The removed files that are at the same place in their folder's successor.
    fn in_renamed_folders(&self, new: &'a Manifest) -> Vec<Pair<'a>> {
        let successors: HashMap<_, _> = self.folders.iter().copied().collect();
        let partner = |was: &'a SealedFile| {
            let mut splits =
                was.path.rmatch_indices('/').map(|(slash, _)| was.path.split_at(slash + 1));
            splits.find_map(|(folder, rest)| new.file(&[successors.get(folder)?, rest].concat()))
        };
        let mut taken = HashSet::new();
        let pairs = self.removed.iter().filter_map(|was| Some((*was, partner(was)?)));
        pairs.filter(|(_, is)| taken.insert(&is.path)).collect()
    }

    /// The removed and added files whose paths end in the same `segments`, as no other's does.
    fn sole_matches(&self, segments: usize) -> Vec<Pair<'a>> {
        let mut counts = HashMap::<_, u32>::new();
        for file in self.removed.iter().chain(&self.added) {
            *counts.entry(end(file, segments)).or_default() += 1;
        }
        self.matches(|file| Some(end(file, segments)).filter(|end| counts[end] == 2))
    }

    /// The removed and added files that have the same `key`, in order.
    fn matches<K: Eq + Hash>(&self, key: impl Fn(&'a SealedFile) -> Option<K>) -> Vec<Pair<'a>> {
        let mut waiting = HashMap::<K, VecDeque<_>>::new();
        for (key, file) in self.removed.iter().filter_map(|file| Some((key(file)?, *file))) {
            waiting.entry(key).or_default().push_back(file);
        }
        let pair = |&new: &&'a SealedFile| Some((waiting.get_mut(&key(new)?)?.pop_front()?, new));
        self.added.iter().filter_map(pair).collect()
    }

    fn join(&mut self, pairs: Vec<Pair<'a>>) {
        let taken: HashSet<_> =
            pairs.iter().flat_map(|(old, new)| [&old.path, &new.path]).collect();
        self.removed.retain(|file| !taken.contains(&file.path));
        self.added.retain(|file| !taken.contains(&file.path));
        self.pairs.extend(pairs);
    }
}

/// Empty files are all alike, so their bytes tell nothing.
fn bytes(file: &SealedFile) -> Option<Digest> {
    match file.content {
        Content::File(fixity) if fixity.size > 0 => Some(fixity.sha256),
        _ => None,
    }
}

/// The last `segments` of a file's path.
fn end(file: &SealedFile, segments: usize) -> &str {
    file.path
        .rmatch_indices('/')
        .nth(segments - 1)
        .map_or(&file.path, |(at, _)| &file.path[at + 1..])
}

fn references(
    entries: Range<usize>,
    cursor: &mut ReleaseCursor,
) -> Result<HashSet<Digest>, SealError> {
    let mut found = HashSet::new();
    for number in entries {
        found.extend(
            cursor
                .entry(number)?
                .bindings()
                .map(|binding| Digest::of(binding.reference.as_bytes())),
        );
    }
    Ok(found)
}
