//! What resolving a document's references will cost, beyond the size of their targets.

use refseal_core::idna_bytes;

use super::limits::{BASE_STEPS, HOST_BYTES};
use super::{Declaration, Reading, Scope};
use crate::limits::Exceeded;

/// Checks a finished reading. A page of usual size with no base of its own takes no work here.
pub(super) fn check(reading: &Reading) -> Result<(), Exceeded> {
    let declarations = reading.scopes.iter().map(declared);
    let mut hosts: usize = declarations.map(idna_bytes).sum();
    if HOST_BYTES.check(hosts + reading.reference_bytes()).is_err() {
        let references = reading.occurrences.iter().map(|found| reading.reference(found));
        hosts += references.map(idna_bytes).sum::<usize>();
        HOST_BYTES.check(hosts)?;
    }
    if reading.scopes.len() > 1 { BASE_STEPS.check(base_steps(reading)) } else { Ok(()) }
}

fn declared(scope: &Scope) -> &str {
    match &scope.declaration {
        Declaration::Html(text) | Declaration::Strict(text) => text,
        _ => "",
    }
}

/// For each reference and each scope, the length of all the declarations that make up its base.
fn base_steps(reading: &Reading) -> u64 {
    let mut lengths = vec![0];
    for scope in &reading.scopes[1..] {
        lengths.push(lengths[scope.parent.0 as usize] + declared(scope).len() as u64);
    }
    let references = reading.occurrences.iter().map(|found| lengths[found.scope.0 as usize]);
    references.chain(lengths.iter().copied()).sum()
}
