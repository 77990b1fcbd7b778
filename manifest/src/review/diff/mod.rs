//! What differs between two seals, from the seals alone.

mod bindings;
mod files;

use std::collections::{HashMap, VecDeque};

use refseal_core::Base;
use serde::Serialize;

use self::files::Pairing;
use super::change::declarations;
use super::{Change, Changes, Effect, Reason};
use crate::entry::{Entry, SignedBinding, Treatment};
use crate::host::{before, place, served};
use crate::seal::{Cursor, Manifest, SealError, SealedFile, VerifiedSeal};

/// A file that has another path.
#[derive(Clone, Debug, Serialize)]
pub struct Renamed {
    /// Its path in the old seal.
    pub from: String,
    /// Its path in the new one.
    pub to: String,
}

/// How the files and references of two seals differ.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Diff {
    /// Files that only the new seal lists.
    pub added: Vec<String>,
    /// Files that only the old seal lists.
    pub removed: Vec<String>,
    /// Files whose content differs, by their new path.
    pub changed: Vec<String>,
    /// Files that have the same bytes under another path.
    pub renamed: Vec<Renamed>,
    /// Documents whose references only the old seal covers: the new one has them unread, or as bytes.
    pub uncovered: Vec<String>,
    /// Documents with other bytes or another address, whose references the old seal does not hold.
    pub unread: Vec<String>,
    /// How many files could not be compared, because the other seal is an excerpt without them.
    pub not_compared: u64,
    /// How many references the files of both seals have gained.
    pub references_added: u64,
    /// How many they have lost.
    pub references_removed: u64,
    /// What became of the references whose text is the same.
    #[serde(skip)]
    pub changes: Changes,
}

/// Compares two seals. `each` is called for every reference whose text is the same and whose
/// target is not.
pub fn diff<E: From<SealError>>(
    old: &VerifiedSeal,
    new: &VerifiedSeal,
    each: impl FnMut(&Change<&str>) -> Result<(), E>,
) -> Result<Diff, E> {
    let (old, new) = (old.manifest(), new.manifest());
    let Pairing { pairs, added, removed, not_compared } = Pairing::of(old, new);
    let mut diff = Diff { added, removed, not_compared, ..Diff::default() };
    let mut moved = HashMap::new();
    for (was, is) in &pairs {
        if was.path != is.path {
            moved.insert(&*was.path, &*is.path);
            diff.renamed.push(Renamed { from: was.path.to_string(), to: is.path.to_string() });
        }
        diff.changed.extend((was.content != is.content).then(|| is.path.to_string()));
    }
    let mut comparison = Comparison { old, new, moved, diff, each };
    let mut cursors = (old.cursor(), new.cursor());
    for (was, is) in pairs {
        comparison.files(was, is, &mut cursors)?;
    }
    Ok(comparison.diff)
}

struct Comparison<'a, F> {
    old: &'a Manifest,
    new: &'a Manifest,
    /// The new path of each renamed file.
    moved: HashMap<&'a str, &'a str>,
    diff: Diff,
    each: F,
}

impl<E: From<SealError>, F: FnMut(&Change<&str>) -> Result<(), E>> Comparison<'_, F> {
    fn files(
        &mut self,
        was: &SealedFile,
        is: &SealedFile,
        (old, new): &mut (Cursor, Cursor),
    ) -> Result<(), E> {
        let digests = was.entries.clone().map(|number| self.old.entry_digest(number));
        if digests.eq(is.entries.clone().map(|number| self.new.entry_digest(number)))
            && !self.has_moved(&was.path, &is.path)
        {
            return Ok(());
        }
        // A file's own entry is its last. Members are paired by name, and then in order.
        let (own_old, own_new) = (was.entries.end - 1, is.entries.end - 1);
        let mut members = HashMap::<_, VecDeque<_>>::new();
        for number in was.entries.start..own_old {
            let name = old.entry(number)?.header.member.map(str::to_owned);
            members.entry(name).or_default().push_back(number);
        }
        for number in is.entries.start..own_new {
            let entry = new.entry(number)?;
            let name = entry.header.member.map(str::to_owned);
            match members.get_mut(&name).and_then(VecDeque::pop_front) {
                Some(partner) => self.entries(&old.entry(partner)?, &entry)?,
                None => self.diff.references_added += entry.header.bindings,
            }
        }
        let mut lost: Vec<usize> = members.into_values().flatten().collect();
        lost.sort_unstable();
        for number in lost {
            self.diff.references_removed += old.entry(number)?.header.bindings;
        }
        self.entries(&old.entry(own_old)?, &new.entry(own_new)?)
    }

    fn has_moved(&self, was: &str, is: &str) -> bool {
        self.old.location().address(was) != self.new.location().address(is)
    }

    fn entries(&mut self, old: &Entry, new: &Entry) -> Result<(), E> {
        let document = new.name().to_string();
        let is_read = |entry: &Entry| {
            matches!(entry.header.treatment, Treatment::Read { .. } | Treatment::Container(_))
        };
        if is_read(old) && !is_read(new) {
            self.diff.uncovered.push(document.clone());
        }
        let (was, is) = (&old.header, &new.header);
        if matches!(was.treatment, Treatment::BytesOnly | Treatment::Unread(_))
            && (was.content != is.content || self.has_moved(was.path, is.path))
        {
            self.diff.unread.push(document.clone());
        }
        let mut result = Ok(());
        let (lost, gained) = bindings::pair(old, new, |was, is| {
            if was.target.uri() == is.target.uri() || result.is_err() {
                return;
            }
            let follows = self.follows(was, is);
            let change = Change {
                document: &*document,
                reference: is.reference,
                old_target: was.target.uri(),
                new_target: is.target.uri(),
                effect: if follows { Effect::Follows } else { Effect::Retargeted },
                cause: (!follows).then(|| cause((old, was), (new, is))),
                old_base: was.group.base,
                new_base: Some(is.group.base),
            };
            self.diff.changes.add(&change);
            result = (self.each)(&change);
        });
        self.diff.references_removed += lost;
        self.diff.references_added += gained;
        result
    }

    /// Whether both targets are the same place in the bundle, or one file that was renamed.
    fn follows(&self, old: SignedBinding, new: SignedBinding) -> bool {
        let was_at = old.target.uri().and_then(|target| place(self.old.location(), target));
        let is_at = new.target.uri().and_then(|target| place(self.new.location(), target));
        let Some((was_at, is_at)) = was_at.zip(is_at) else { return false };
        // A single document's query is a part of its address, and moves with it.
        if self.new.location().document().is_none() && query(old) != query(new) {
            return false;
        }
        let same_member = |((was_in, was), (is_in, is)): ((&str, &str), (&str, &str))| {
            was == is && self.moved.get(was_in) == Some(&is_in)
        };
        was_at == is_at
            || self.moved.get(served(self.old, &was_at)) == Some(&served(self.new, &is_at))
            || was_at.split_once("!/").zip(is_at.split_once("!/")).is_some_and(same_member)
    }
}

fn query<'a>(binding: SignedBinding<'a>) -> Option<&'a str> {
    before(binding.target.uri()?, &['#']).split_once('?').map(|(_, query)| query)
}

fn cause((old, was): (&Entry, SignedBinding), (new, is): (&Entry, SignedBinding)) -> Reason {
    if was.group.base == is.group.base {
        Reason::Rules
    } else if !declarations(old, was.group).eq(declarations(new, is.group)) {
        Reason::DeclaredBase
    } else if old.header.path != new.header.path {
        Reason::DocumentMoved
    } else {
        let base =
            new.rules().and_then(|by| Base::located(is.group.base, is.group.source, by).ok());
        match base.map(|base| Reason::of(&base, is.reference, declarations(new, is.group))) {
            Some(Reason::Absolute | Reason::AbsoluteBase) | None => Reason::Rules,
            Some(reason) => reason,
        }
    }
}
