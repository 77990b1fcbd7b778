//! Which entries of two versions of a file belong together, and how their bindings differ.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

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
#[derive(Debug, Default)]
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

/// Each reference whose bindings differ in base, base source, encoding or target. An entry that is
/// absent has no bindings.
pub(crate) fn differences<'a>(
    old: Option<&'a Entry>,
    new: Option<&'a Entry>,
) -> BTreeMap<&'a str, Difference<'a>> {
    let identity = |binding: SignedBinding<'a>| {
        (
            binding.reference,
            binding.group.base,
            binding.group.source,
            binding.group.encoding,
            binding.target,
        )
    };
    let bindings = |entry: Option<&'a Entry>| entry.into_iter().flat_map(Entry::bindings);
    let [in_old, in_new] =
        [old, new].map(|entry| bindings(entry).map(identity).collect::<HashSet<_>>());
    let mut found = BTreeMap::<_, Difference>::new();
    for binding in bindings(old).filter(|binding| !in_new.contains(&identity(*binding))) {
        found.entry(binding.reference).or_default().old.push(binding);
    }
    for binding in bindings(new).filter(|binding| !in_old.contains(&identity(*binding))) {
        found.entry(binding.reference).or_default().new.push(binding);
    }
    for binding in bindings(old).filter(|binding| in_new.contains(&identity(*binding))) {
        found.entry(binding.reference).and_modify(|found| found.kept = Some(binding));
    }
    for side in found.values_mut().flat_map(|found| [&mut found.old, &mut found.new]) {
        side.sort_by_key(|binding| binding.group.declared);
    }
    found
}

/// The old and the new binding of each reference that differs. One side is `None` only if its entry
/// does not have that text at all: a seal does not say which occurrence is which, so a text that
/// gains or loses one of several meanings has changed its meaning.
pub fn changed_bindings<'a>(
    old: Option<&'a Entry>,
    new: Option<&'a Entry>,
) -> impl Iterator<Item = (Option<SignedBinding<'a>>, Option<SignedBinding<'a>>)> {
    differences(old, new).into_values().flat_map(|Difference { old, new, kept }| {
        (0..old.len().max(new.len())).map(move |index| {
            let at = |side: &[SignedBinding<'a>]| side.get(index).or(side.last()).copied().or(kept);
            (at(&old), at(&new))
        })
    })
}
