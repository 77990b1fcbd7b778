//! Holds the scanner against the tree builder, for tests and fuzzing.

use crate::{Declaration, Format, ReadError, ReadOptions, Reading, ScopeId, read};

/// Reads a page with the scanner and without, with detail and without, and returns whether the
/// scanner took all of it.
///
/// # Panics
///
/// If the readings differ, or if the tree builder alone can read the page.
#[doc(hidden)]
pub fn compare_html_parsers(bytes: &[u8]) -> bool {
    let reading = |tree_only, detail| -> Result<Reading, ReadError> {
        let mut out = Reading::default();
        out.effort.tree_only = tree_only;
        read(Format::Html, bytes, ReadOptions { charset: None, detail }, &mut out).map(|()| out)
    };
    let Ok(tree) = reading(true, true) else { return false };
    let [plain, detailed] = [false, true].map(|detail| reading(false, detail).expect("a reading"));
    let page = || String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]);
    assert_eq!(summary(&plain, false), summary(&tree, false), "in {:?}", page());
    assert_eq!(summary(&detailed, true), summary(&tree, true), "in {:?}", page());
    assert_eq!(detailed.ambiguities, tree.ambiguities, "in {:?}", page());
    plain.effort.steps == 0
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
pub(crate) fn bases(reading: &Reading, mut id: ScopeId) -> Vec<&Declaration> {
    let mut declarations = Vec::new();
    while id != ScopeId::DOCUMENT {
        let scope = &reading.scopes[id.0 as usize];
        declarations.extend(Some(&scope.declaration).filter(|&kind| *kind != Declaration::Same));
        id = scope.parent;
    }
    declarations
}
