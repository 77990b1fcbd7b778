//! Which file of one seal is which file of the other.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use refseal_manifest::Digest;
use refseal_manifest::entry::Content;
use refseal_manifest::seal::{Cursor, Manifest, SealError, SealedFile};

type Pair<'a> = (&'a SealedFile, &'a SealedFile);

pub(super) struct Pairing<'a> {
    /// Old and new, sorted by the new path.
    pub pairs: Vec<Pair<'a>>,
    pub added: Vec<&'a SealedFile>,
    pub removed: Vec<&'a SealedFile>,
}

impl<'a> Pairing<'a> {
    pub(super) fn of(old: &'a Manifest, new: &'a Manifest) -> Result<Self, SealError> {
        // What an excerpt leaves out may well be in its bundle.
        let only = |one: &'a Manifest, other: &Manifest| {
            let lacks =
                |file: &&SealedFile| !other.is_excerpt() && other.file(&file.path).is_none();
            one.files().iter().filter(lacks).collect()
        };
        let pairs = new.files().iter().filter_map(|file| Some((old.file(&file.path)?, file)));
        let mut this =
            Self { pairs: pairs.collect(), added: only(new, old), removed: only(old, new) };

        if old.location().document().and(new.location().document()).is_some() {
            this.join(this.matches(|_| Some(())));
        }
        // Copies have the same bytes too, so those that kept their name go together first.
        this.join(this.matches(|file| Some((bytes(file)?, end(file, 1)))));
        this.join(this.matches(bytes));

        // A document that was moved and edited keeps its name and many of its references. Folder
        // names tell one `index.html` from another.
        let mut cursors = (old.cursor(), new.cursor());
        for segments in [3, 2, 1] {
            let mut files = HashMap::<_, u32>::new();
            for file in this.removed.iter().chain(&this.added) {
                *files.entry(end(file, segments)).or_default() += 1;
            }
            let mut alike = Vec::new();
            for pair in this.matches(|file| Some(end(file, segments)).filter(|it| files[it] == 2)) {
                let was = references(pair.0, &mut cursors.0)?;
                let is = references(pair.1, &mut cursors.1)?;
                let shared = was.intersection(&is).count();
                alike.extend((shared > 0 && 2 * shared >= was.len().min(is.len())).then_some(pair));
            }
            this.join(alike);
        }
        this.pairs.sort_by_key(|(_, file)| &file.path);
        Ok(this)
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

fn references(file: &SealedFile, cursor: &mut Cursor) -> Result<HashSet<Digest>, SealError> {
    let mut found = HashSet::new();
    for number in file.entries.clone() {
        found
            .extend(cursor.entry(number)?.bindings().map(|it| Digest::of(it.reference.as_bytes())));
    }
    Ok(found)
}
