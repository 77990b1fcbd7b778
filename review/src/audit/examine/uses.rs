//! A document's occurrences of references, gathered into its distinct bindings.

use refseal_manifest::document::{Document, Reference};
use refseal_manifest::readers::Role;

/// One binding, by its first occurrences.
pub(super) struct Uses<'a> {
    /// The position of its base among the document's.
    pub base: usize,
    pub first: Reference<'a>,
    /// The first that is loaded as a part of the document.
    pub loaded: Option<Reference<'a>>,
    /// The first that asks for a file. Forms and pings are answered by programs.
    pub fetched: Option<Reference<'a>>,
}

/// The bindings of `document`, in the order of their first lines.
pub(super) fn of(document: &Document) -> Vec<Uses<'_>> {
    let keyed = document.references().map(|it| ((it.base_index, it.text, it.obstacle()), it));
    let mut all: Vec<_> = keyed.collect();
    all.sort_unstable_by_key(|(key, reference)| (*key, reference.occurrence.line));
    let mut bindings: Vec<_> = all
        .chunk_by(|(a, _), (b, _)| a == b)
        .map(|run| {
            let first_as = |roles: &[Role]| {
                run.iter().map(|(_, it)| *it).find(|it| roles.contains(&it.occurrence.role))
            };
            let ((base, ..), first) = run[0];
            let loaded = first_as(&[Role::Resource, Role::Prefix]);
            Uses { base, first, loaded, fetched: first_as(&[Role::Resource, Role::Link]) }
        })
        .collect();
    bindings.sort_by_key(|uses| uses.first.occurrence.line);
    bindings
}
