//! What differs between two releases.

mod by_text;
mod entries;
mod files;
mod folders;
mod imports;
mod loads;

use std::fmt;

use refseal_common::parallel;
use refseal_manifest::bundle::Globs;
use refseal_manifest::seal::{SealError, SealedFile, VerifiedSeal};
use refseal_manifest::{Count, Digest};
use serde::{Serialize, Serializer};

use self::entries::{ComparedReleases, ComparisonTotals, Cursors, ReleaseComparison};
use self::files::Pairing;
pub use self::loads::LoadChanges;
use crate::{Change, Changes, EachChange, Effect, Release};

/// What two seals say of each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SealOrder {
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

impl fmt::Display for SealOrder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Same => f.write_str("they are the same seal"),
            Self::Supersedes => f.write_str("the new seal supersedes the old"),
            Self::Reversed => f.write_str("reversed: the old seal supersedes the new"),
            Self::Other(named) => write!(f, "the new seal does not supersede the old, but {named}"),
            Self::Unrelated => f.write_str("the new seal does not supersede the old"),
        }
    }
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
    /// The old and new path of each file that has another. One that was also edited is in `changed` too.
    #[serde(serialize_with = "as_from_and_to")]
    pub renamed: Vec<(String, String)>,
    /// Documents whose references only the old seal has.
    pub uncovered: Vec<String>,
    /// Documents with other bytes or another address, whose references the old seal does not have.
    pub unread: Vec<String>,
    /// How many files were not compared, because an excerpt leaves them out.
    pub not_compared: u64,
    /// What edited documents load that they only linked to before.
    pub loads: LoadChanges,
    /// Which seal comes first.
    #[serde(skip)]
    pub order: SealOrder,
    /// What became of the references.
    #[serde(skip)]
    pub changes: Changes,
}

fn as_from_and_to<S: Serializer>(
    renamed: &[(String, String)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer
        .collect_seq(renamed.iter().map(|(from, to)| serde_json::json!({"from": from, "to": to})))
}

impl Diff {
    /// How many references had each effect, and what could not be compared.
    pub fn describe_changes(&self) -> String {
        let [followed, added, removed] = [Effect::Follows, Effect::Added, Effect::Removed]
            .map(|effect| Count(self.changes.count(effect)));
        let retargeted = Count::of(self.changes.count(Effect::Retargeted), "reference");
        let mut undecided = self.changes.describe_undecided();
        if self.not_compared > 0 {
            undecided += &format!(
                ", {} outside an excerpt not compared",
                Count::of(self.not_compared, "file")
            );
        }
        format!(
            "{retargeted} retargeted{undecided}; {followed} followed the bundle, {added} added, {removed} removed"
        )
    }

    /// Whether the seals are in order, no reference is retargeted, and none may be. With `excerpt`, the files that an
    /// excerpt leaves out do not count.
    pub fn passes(&self, excerpt: bool) -> bool {
        self.order != SealOrder::Reversed
            && self.changes.passes()
            && (excerpt || self.not_compared == 0)
    }
}

/// Compares two releases. `each` is called for every reference that is added, removed or has another
/// target, and for whatever cannot be compared. A document that is `bytes_only` passes although it is not read.
pub fn diff(
    old: &Release,
    new: &Release,
    bytes_only: &Globs,
    mut each: EachChange,
) -> Result<Diff, SealError> {
    let Pairing { pairs, added, removed, folders } = Pairing::of(old, new)?;
    let (releases, mut cursors) = ((old, new), (old.cursor(), new.cursor()));
    let (order, old, new) = (order(old.seal(), new.seal()), old.manifest(), new.manifest());
    let paths = |files: &[&SealedFile]| files.iter().map(|file| file.path.to_string()).collect();
    let mut diff =
        Diff { added: paths(&added), removed: paths(&removed), order, ..Diff::default() };
    for (was, is) in &pairs {
        if was.path != is.path {
            diff.renamed.push((was.path.to_string(), is.path.to_string()));
        }
        if was.content != is.content {
            diff.changed.push(is.path.to_string());
            diff.loads.compare((releases.0, was), (releases.1, is), &mut cursors)?;
        }
    }
    if old.is_excerpt() || new.is_excerpt() {
        let left = |all: u64, own: usize| all.saturating_sub((pairs.len() + own) as u64);
        diff.not_compared = left(old.statement().files, removed.len())
            .max(left(new.statement().files, added.len()));
    }

    let renamed = pairs.iter().map(|(was, is)| (&*was.path, &*is.path));
    let renamed = renamed.filter(|(was, is)| was != is).collect();
    let compared =
        ComparedReleases { releases, old, new, renamed, folders, lists_all: each.is_some() };
    let files: Vec<_> = (pairs.iter().map(|&(was, is)| (Some(was), Some(is))))
        .chain(removed.into_iter().map(|was| (Some(was), None)))
        .chain(added.into_iter().map(|is| (None, Some(is))))
        .collect();
    drop(cursors);
    let report = &mut |change| diff.changes.report(change, bytes_only, &mut each);
    let totals = compare_files(&compared, &files, report)?;

    let mut comparison = ReleaseComparison::new(&compared, totals, report);
    comparison.by_text()?;
    comparison.imports(&pairs)?;
    let ComparisonTotals { uncovered, unread, followed, .. } = comparison.totals;
    diff.changes.add_count(Effect::Follows, followed);
    Ok(Diff { uncovered, unread, ..diff })
}

/// Compares each old file with its new one, on several threads.
fn compare_files(
    compared: &ComparedReleases,
    files: &[(Option<&SealedFile>, Option<&SealedFile>)],
    report: &mut (dyn FnMut(Change) + Send),
) -> Result<ComparisonTotals, SealError> {
    let ((old, new), runs) = (compared.releases, parallel::runs(files));
    let compare_run = |cursors: &mut Cursors, run: usize, report: &mut dyn FnMut(Change)| {
        let mut comparison = ReleaseComparison::new(compared, ComparisonTotals::default(), report);
        for &(was, is) in runs[run] {
            comparison.files(was, is, cursors)?;
        }
        Ok::<_, SealError>(comparison.totals)
    };
    let (threads, cursors) = (old.threads().min(new.threads()), || (old.cursor(), new.cursor()));
    let totals = parallel::map_in_order(threads, runs.len(), cursors, compare_run, report)?;
    Ok(totals.into_iter().fold(ComparisonTotals::default(), ComparisonTotals::then))
}

fn order(old: &VerifiedSeal, new: &VerifiedSeal) -> SealOrder {
    let (old_id, new_id) = (old.seal().id(), new.seal().id());
    match [old, new].map(|seal| seal.manifest().statement().supersedes) {
        _ if old_id == new_id => SealOrder::Same,
        [_, Some(named)] if named == old_id => SealOrder::Supersedes,
        [Some(named), _] if named == new_id => SealOrder::Reversed,
        [_, named] => named.map_or(SealOrder::Unrelated, SealOrder::Other),
    }
}
