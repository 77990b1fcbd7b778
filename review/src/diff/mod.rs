//! What differs between two seals, from the seals alone.

mod by_text;
mod entries;
mod files;
mod loads;

use refseal_manifest::Digest;
use refseal_manifest::seal::{SealError, SealedFile, VerifiedSeal};
use serde::Serialize;

use self::entries::Comparison;
use self::files::Pairing;
pub use self::loads::{Load, Loads, loads};
use crate::{Change, Changes};

/// A file that has another path.
#[derive(Clone, Debug, Serialize)]
pub struct Renamed {
    /// Its path in the old seal.
    pub from: String,
    /// Its path in the new one.
    pub to: String,
}

/// What two seals say of each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// They are one seal.
    Same,
    /// The new seal supersedes the old.
    Supersedes,
    /// The old seal supersedes the new.
    Reversed,
    /// The new seal supersedes this third one.
    Other(Digest),
    /// The new seal supersedes none.
    #[default]
    Unrelated,
}

/// How the files and references of two seals differ.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// Files that only the new seal lists.
    pub added: Vec<String>,
    /// Files that only the old seal lists.
    pub removed: Vec<String>,
    /// Files whose content differs, by their new path.
    pub changed: Vec<String>,
    /// Files that have another path. One that was also edited is in `changed` too.
    pub renamed: Vec<Renamed>,
    /// Documents whose references only the old seal holds.
    pub uncovered: Vec<String>,
    /// Documents with other bytes or another address, whose references the old seal does not hold.
    pub unread: Vec<String>,
    /// How many files were not compared, because an excerpt leaves them out.
    pub not_compared: u64,
    /// Which seal comes first.
    #[serde(skip)]
    pub order: Order,
    /// What became of the references.
    #[serde(skip)]
    pub changes: Changes,
}

impl Diff {
    /// Whether no reference is retargeted, and none may be. With `excerpt`, the files that an
    /// excerpt leaves out do not count.
    pub fn passes(&self, excerpt: bool) -> bool {
        self.changes.passes() && (excerpt || self.not_compared == 0)
    }
}

/// Compares two seals. `each` is called for every reference that is added, removed or has another
/// target, and for whatever cannot be compared.
pub fn diff(
    old: &VerifiedSeal,
    new: &VerifiedSeal,
    mut each: impl FnMut(&Change),
) -> Result<Diff, SealError> {
    let (order, old, new) = (order(old, new), old.manifest(), new.manifest());
    let Pairing { pairs, added, removed } = Pairing::of(old, new)?;
    let paths = |files: &[&SealedFile]| files.iter().map(|it| it.path.to_string()).collect();
    let mut diff =
        Diff { added: paths(&added), removed: paths(&removed), order, ..Diff::default() };
    for (was, is) in &pairs {
        let renamed = || Renamed { from: was.path.to_string(), to: is.path.to_string() };
        diff.renamed.extend((was.path != is.path).then(renamed));
        diff.changed.extend((was.content != is.content).then(|| is.path.to_string()));
    }
    if old.is_excerpt() || new.is_excerpt() {
        let left = |all: u64, own: usize| all.saturating_sub((pairs.len() + own) as u64);
        diff.not_compared = left(old.statement().files, removed.len())
            .max(left(new.statement().files, added.len()));
    }

    let renamed = pairs.iter().map(|(was, is)| (&*was.path, &*is.path));
    let renamed = renamed.filter(|(was, is)| was != is).collect();
    let mut comparison = Comparison { old, new, renamed, diff, each: &mut each, edits: Vec::new() };
    let mut cursors = (old.cursor(), new.cursor());
    let files = (pairs.iter().map(|&(was, is)| (Some(was), Some(is))))
        .chain(removed.into_iter().map(|was| (Some(was), None)))
        .chain(added.into_iter().map(|is| (None, Some(is))));
    for (was, is) in files {
        comparison.files(was, is, &mut cursors)?;
    }
    comparison.by_text()?;
    Ok(comparison.diff)
}

fn order(old: &VerifiedSeal, new: &VerifiedSeal) -> Order {
    let (old_id, new_id) = (old.seal().id(), new.seal().id());
    match [old, new].map(|seal| seal.manifest().statement().supersedes) {
        _ if old_id == new_id => Order::Same,
        [_, Some(named)] if named == old_id => Order::Supersedes,
        [Some(named), _] if named == new_id => Order::Reversed,
        [_, named] => named.map_or(Order::Unrelated, Order::Other),
    }
}
