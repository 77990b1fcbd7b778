//! A document's occurrences of references, gathered into its distinct bindings.

use refseal_manifest::document::{Document, Reference};
use refseal_manifest::readers::{Destination, Integrity, Occurrence, Reading, Role};

use crate::audit::Kind;

/// One binding, by its occurrences.
pub(super) struct Uses<'a> {
    /// The position of its base among the document's.
    pub base: usize,
    pub first: Reference<'a>,
    /// By line.
    pub all: &'a [Reference<'a>],
    reading: &'a Reading,
}

/// The occurrences in `document`, with those of each binding together.
pub(super) fn sorted(document: &Document) -> Vec<Reference<'_>> {
    let mut all: Vec<_> = document.references().collect();
    all.sort_by_cached_key(|reference| (binding(reference), reference.occurrence.line));
    all
}

fn binding<'a>(reference: &Reference<'a>) -> impl Ord + use<'a> {
    (reference.base_index, reference.text, reference.obstacle())
}

/// The bindings of the [`sorted`] occurrences, in the order of their first lines.
pub(super) fn of<'a>(sorted: &'a [Reference<'a>], reading: &'a Reading) -> Vec<Uses<'a>> {
    let runs = sorted.chunk_by(|a, b| binding(a) == binding(b));
    let mut bindings: Vec<_> =
        runs.map(|all| Uses { base: all[0].base_index, first: all[0], all, reading }).collect();
    bindings.sort_by_key(|uses| uses.first.occurrence.line);
    bindings
}

impl<'a> Uses<'a> {
    /// Whether it is loaded as a part of the document.
    pub(super) fn is_loaded(&self) -> bool {
        self.all.iter().any(|it| is_loaded(it.occurrence))
    }

    /// The first occurrence that loads whatever is at the target.
    pub(super) fn unpinned(&self) -> Option<Reference<'a>> {
        self.all.iter().copied().find(|it| self.is_unpinned(it.occurrence))
    }

    /// The first that asks for a file. Forms and pings are answered by programs.
    pub(super) fn fetched(&self) -> Option<Reference<'a>> {
        self.all.iter().copied().find(|it| it.occurrence.role.is_fetched())
    }

    /// How many of the occurrences that a finding of this `kind` is about have each purpose.
    pub(super) fn count(&self, kind: Kind) -> Vec<(&'static str, u32)> {
        let all = self.all.iter().map(|it| it.occurrence);
        let about = all.filter(|it| kind != Kind::UnsealedResource || self.is_unpinned(it));
        let mut purposes: Vec<_> = about.map(purpose).collect();
        purposes.sort_unstable();
        purposes.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect()
    }

    fn is_unpinned(&self, occurrence: &Occurrence) -> bool {
        is_loaded(occurrence) && !self.reading.integrity(occurrence).is_some_and(Integrity::pins)
    }
}

fn is_loaded(occurrence: &Occurrence) -> bool {
    matches!(occurrence.role, Role::Resource | Role::Prefix)
}

/// Baselines hold these names.
fn purpose(occurrence: &Occurrence) -> &'static str {
    match (occurrence.role, occurrence.destination) {
        (Role::Link, Destination::Document) => "refresh",
        (Role::Link, _) => "link",
        (Role::FormAction, _) => "form",
        (Role::Ping, _) => "ping",
        (Role::Name, _) => "name",
        (Role::Prefix, _) => "scripts",
        (Role::Resource, Destination::Document) => "frame",
        (Role::Resource, Destination::Script | Destination::Module) => "script",
        (Role::Resource, Destination::Style) => "style",
        (Role::Resource, Destination::Image) => "image",
        (Role::Resource, _) => "resource",
    }
}
