//! A document's occurrences of references, gathered into its distinct bindings.

use std::ops::Range;

use refseal_manifest::document::{Document, Reference};
use refseal_manifest::readers::{Destination, Integrity, Occurrence, Reading, Role};

use crate::audit::{FindingKind, purpose};

/// One binding, by its occurrences.
pub(super) struct Uses<'a> {
    /// By line.
    pub all: &'a [Reference<'a>],
    reading: &'a Reading,
}

/// The occurrences in a document, with those of each binding together.
pub(super) struct Grouped<'a> {
    references: Vec<Reference<'a>>,
    bindings: Vec<Range<usize>>,
    reading: &'a Reading,
}

impl<'a> Grouped<'a> {
    pub(super) fn of(document: &'a Document) -> Self {
        // A counting sort, by the position of each binding's first occurrence.
        let count = document.reading().occurrences.len();
        let (mut firsts, mut bindings) = (Vec::with_capacity(count), vec![0..0; count]);
        document.for_each_with_first(|_, first| {
            firsts.push(first);
            bindings[first].end += 1;
        });
        let mut start = 0;
        for range in &mut bindings {
            (*range, start) = (start..start, start + range.end);
        }
        let mut references = Vec::from_iter(document.references());
        for (reference, first) in document.references().zip(firsts) {
            references[bindings[first].end] = reference;
            bindings[first].end += 1;
        }
        bindings.retain(|range| !range.is_empty());
        for range in &bindings {
            references[range.clone()].sort_by_key(|reference| reference.occurrence.line);
        }
        bindings.sort_by_key(|range| references[range.start].occurrence.line);
        Self { references, bindings, reading: document.reading() }
    }

    /// The bindings, in the order of their first occurrences.
    pub(super) fn bindings(&self) -> impl Iterator<Item = Uses<'_>> {
        let all = self.bindings.iter().map(|range| &self.references[range.clone()]);
        all.map(|all| Uses { all, reading: self.reading })
    }
}

impl<'a> Uses<'a> {
    pub(super) fn first(&self) -> Reference<'a> {
        self.all[0]
    }

    /// Whether it is loaded as a part of the document.
    pub(super) fn is_loaded(&self) -> bool {
        self.all.iter().any(|reference| is_loaded(reference.occurrence))
    }

    /// The first occurrence that loads whatever is at the target.
    pub(super) fn unpinned(&self) -> Option<Reference<'a>> {
        self.all.iter().copied().find(|reference| self.is_unpinned(reference.occurrence))
    }

    /// What the occurrences that `integrity` pins are loaded as.
    pub(super) fn pinned(&self) -> impl Iterator<Item = Destination> {
        let all = self.all.iter().map(|reference| reference.occurrence);
        all.filter(|found| is_loaded(found) && !self.is_unpinned(found))
            .map(|found| found.destination)
    }

    /// The first that asks for a file. Forms and pings are answered by programs.
    pub(super) fn fetched(&self) -> Option<Reference<'a>> {
        self.all.iter().copied().find(|reference| reference.occurrence.role.is_fetched())
    }

    /// How many of the occurrences that a finding of this `kind` is about have each purpose.
    pub(super) fn count(&self, kind: FindingKind) -> Vec<(&'static str, u32)> {
        let all = self.all.iter().map(|reference| reference.occurrence);
        let about = all.filter(|occurrence| {
            kind != FindingKind::UnsealedResource || self.is_unpinned(occurrence)
        });
        let mut purposes: Vec<_> = about.map(purpose::of).collect();
        purposes.sort_unstable();
        purposes.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect()
    }

    fn is_unpinned(&self, occurrence: &Occurrence) -> bool {
        is_loaded(occurrence) && !self.reading.integrity(occurrence).is_some_and(Integrity::pins)
    }
}

fn is_loaded(occurrence: &Occurrence) -> bool {
    matches!(occurrence.role, Role::Resource | Role::Prefix | Role::Schema)
}
