//! Compares the scanner with the tree builder. Both are private, so this is built into the crate.

#[cfg(test)]
mod generated;
#[cfg(test)]
mod real;

use std::collections::HashSet;

use super::read_with_tree_builder;
use crate::{Anchors, Declaration, ReadError, ReadOptions, Reading, ScopeId};

/// Reads a page with the scanner and without, with detail and without, and returns whether the
/// scanner took all of it.
///
/// # Panics
///
/// If the readings differ, or if the tree builder alone can read the page.
#[cfg_attr(not(feature = "fuzzing"), expect(unreachable_pub))]
pub fn compare_html_parsers(bytes: &[u8]) -> bool {
    let reading = |detail| -> Result<Reading, ReadError> {
        let mut out = Reading::default();
        super::read(bytes, ReadOptions { detail, ..Default::default() }, &mut out).map(|()| out)
    };
    let options = ReadOptions { detail: true, ..Default::default() };
    let Ok(tree) = read_with_tree_builder(bytes, options) else { return false };
    let [plain, detailed] = [false, true].map(|detail| reading(detail).expect("a reading"));
    let page = || String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]);
    assert_eq!(summary(&plain, false), summary(&tree, false), "in {:?}", page());
    assert_eq!(summary(&detailed, true), summary(&tree, true), "in {:?}", page());
    assert_eq!(detailed.ambiguities, tree.ambiguities, "in {:?}", page());
    let [found, wanted] = [&detailed, &tree]
        .map(|it| it.anchors.iter().flat_map(Anchors::iter).chain([""]).collect::<HashSet<_>>());
    assert_eq!(found, wanted, "in {:?}", page());
    plain.html_work.tree_steps == 0
}

/// The set of references, each with all that its binding depends on.
fn summary(reading: &Reading, with_lines: bool) -> Vec<String> {
    let describe = |found: &crate::Occurrence| {
        let (text, line) = (reading.reference(found), found.line.filter(|_| with_lines));
        let encoding = reading.scopes[found.scope.0 as usize].encoding.name();
        let (role, undecodable, bases) =
            (found.role, found.undecodable, bases(reading, found.scope));
        format!("{text:?} {role:?} {undecodable} {line:?} {encoding} {bases:?}")
    };
    let mut lines: Vec<_> = reading.occurrences.iter().map(describe).collect();
    lines.sort();
    lines.dedup();
    lines
}

/// The declarations that give a scope its base, innermost first.
fn bases(reading: &Reading, mut id: ScopeId) -> Vec<&Declaration> {
    let mut declarations = Vec::new();
    while id != ScopeId::DOCUMENT {
        let scope = &reading.scopes[id.0 as usize];
        declarations.extend(Some(&scope.declaration).filter(|&kind| *kind != Declaration::Same));
        id = scope.parent;
    }
    declarations
}
