//! Which entries of two versions of a file belong together, and how their bindings differ.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use refseal_seal::entry::{Entry, SignedBinding};

/// The entries of a file's old version that have no partner yet, by their numbers. Members are paired
/// by name, and those of one name in order.
#[derive(Debug, Default)]
pub struct Members(HashMap<Option<String>, VecDeque<usize>>);

impl Members {
    /// Adds an old entry.
    pub fn add(&mut self, old: &Entry, number: usize) {
        self.0.entry(old.header.member.map(str::to_owned)).or_default().push_back(number);
    }

    /// Takes out the partner of a new entry.
    pub fn take(&mut self, new: &Entry) -> Option<usize> {
        self.0.get_mut(&new.header.member.map(str::to_owned))?.pop_front()
    }

    /// Those that are left, in order.
    pub fn rest(self) -> Vec<usize> {
        let mut rest: Vec<_> = self.0.into_values().flatten().collect();
        rest.sort_unstable();
        rest
    }
}

/// The bindings of one reference that only one of two entries has.
#[derive(Debug)]
pub(crate) struct Difference<'a> {
    /// Those that only the old entry has.
    pub old: Vec<SignedBinding<'a>>,
    /// Those that only the new entry has.
    pub new: Vec<SignedBinding<'a>>,
    /// One that both have.
    kept: Option<SignedBinding<'a>>,
}

impl<'a> Difference<'a> {
    /// Old and new bindings side by side, in the order of their declarations. The shorter side repeats its
    /// last; if either is empty there are no pairs.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = (SignedBinding<'a>, SignedBinding<'a>)> {
        let at = |side: &[SignedBinding<'a>], index| side.get(index).or(side.last()).copied();
        (0..self.old.len().max(self.new.len()))
            .filter_map(move |index| at(&self.old, index).zip(at(&self.new, index)))
    }
}

/// What makes two bindings of one reference the same.
fn identity<'a>(binding: &SignedBinding<'a>) -> impl Hash + Eq + use<'a> {
    (binding.group.base, binding.group.source, binding.group.encoding, binding.target)
}

impl<'a> Difference<'a> {
    /// Compares the bindings that two entries have for one reference.
    fn between(old: &[SignedBinding<'a>], new: &[SignedBinding<'a>]) -> Self {
        let [in_old, in_new] =
            [old, new].map(|side| side.iter().map(identity).collect::<HashSet<_>>());
        let only = |side: &[SignedBinding<'a>], other: &HashSet<_>| {
            let mut only: Vec<_> = side
                .iter()
                .filter(|binding| !other.contains(&identity(binding)))
                .copied()
                .collect();
            only.sort_by_key(|binding| binding.group.declared);
            only
        };
        let kept = old.iter().rfind(|binding| in_new.contains(&identity(binding))).copied();
        Self { old: only(old, &in_new), new: only(new, &in_old), kept }
    }
}

/// Calls `each` with the old and the new bindings of every reference, in the order of their texts.
/// An entry that is absent has no bindings.
fn for_each_reference<'a>(
    old: Option<&'a Entry>,
    new: Option<&'a Entry>,
    mut each: impl FnMut(&'a str, &[SignedBinding<'a>], &[SignedBinding<'a>]),
) {
    let [old, new] = [old, new].map(|entry| {
        let mut bindings: Vec<_> = entry.into_iter().flat_map(Entry::bindings).collect();
        bindings.sort_by_key(|binding| binding.reference);
        bindings
    });
    let mut rests = [&old[..], &new[..]];
    while let Some(reference) = rests.iter().filter_map(|rest| Some(rest.first()?.reference)).min()
    {
        let [old, new] = rests.each_mut().map(|rest| {
            let count = rest.iter().take_while(|binding| binding.reference == reference).count();
            rest.split_off(..count).unwrap_or_default()
        });
        each(reference, old, new);
    }
}

/// Each reference whose bindings differ in base, base source, encoding or target.
pub(crate) fn differences<'a>(
    old: Option<&'a Entry>,
    new: Option<&'a Entry>,
) -> Vec<(&'a str, Difference<'a>)> {
    let mut found = Vec::new();
    for_each_reference(old, new, |reference, old, new| {
        let difference = Difference::between(old, new);
        if !difference.old.is_empty() || !difference.new.is_empty() {
            found.push((reference, difference));
        }
    });
    found
}

/// The old and the new binding of each reference that differs. One side is `None` only if its entry
/// does not have that text at all: a seal does not say which occurrence is which, so a text that
/// gains or loses one of several meanings has changed its meaning.
pub fn changed_bindings<'a>(
    old: Option<&'a Entry>,
    new: Option<&'a Entry>,
) -> impl Iterator<Item = (Option<SignedBinding<'a>>, Option<SignedBinding<'a>>)> {
    let mut changed = Vec::new();
    for_each_reference(old, new, |_, old, new| {
        // Nearly every reference has one meaning in a document.
        if let ([old], [new]) = (old, new) {
            return changed
                .extend((identity(old) != identity(new)).then_some((Some(*old), Some(*new))));
        }
        let Difference { old, new, kept } = Difference::between(old, new);
        let at =
            |side: &[SignedBinding<'a>], index| side.get(index).or(side.last()).copied().or(kept);
        changed
            .extend((0..old.len().max(new.len())).map(|index| (at(&old, index), at(&new, index))));
    });
    changed.into_iter()
}
