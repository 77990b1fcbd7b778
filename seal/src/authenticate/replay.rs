//! Resolves each signed reference again from its signed base, without its document.

use refseal_bundle::Location;

use crate::entry::Entry;
use crate::{Cursor, Manifest, Problem, SealError, SealedFile};

/// Adds a problem for each base and target of `file` that does not follow from its address.
pub(super) fn check(
    manifest: &Manifest,
    file: &SealedFile,
    cursor: &mut Cursor,
    problems: &mut Vec<Problem>,
) -> Result<(), SealError> {
    let _guard = manifest.lock_for(file);
    for number in file.entries.clone() {
        match cursor.entry_with_defects(number) {
            Ok(entry) => check_entry(&entry, manifest.location(), problems),
            Err(damage @ SealError::Malformed(_)) => {
                let (path, reason) = (Some(file.path.to_string()), damage.to_string());
                problems.push(Problem::Malformed { path, reason });
            }
            Err(error) => return Err(error),
        }
    }
    cursor.free_if_large();
    Ok(())
}

fn check_entry(entry: &Entry, location: &Location, problems: &mut Vec<Problem>) {
    let path = || Some(entry.name().to_string());
    // Only its container can say where a member is.
    let address = match (entry.header.member, entry.groups.first()) {
        (Some(_), Some(first)) => first.base.to_owned(),
        _ => location.address(entry.header.path),
    };
    for (group, derived) in entry.groups.iter().zip(entry.bases_at(&address)) {
        if derived.is_none_or(|derived| derived.uri() != group.base) {
            let reason = format!(
                "the signed base `{}` does not follow from its address {address}",
                group.base
            );
            return problems.push(Problem::BaseNotCovered {
                path: path(),
                reference: None,
                reason,
            });
        }
    }
    if let Some(defect) = entry.defect() {
        return problems
            .push(Problem::Malformed { path: path(), reason: format!("its entry {defect}") });
    }
    entry.replay_at(&address, |replayed| {
        let (binding, resolved) = (replayed.binding, replayed.new_target);
        if binding.target.uri() != resolved {
            problems.push(Problem::TargetMismatch {
                path: path(),
                reference: binding.reference.to_owned(),
                base: binding.group.base.to_owned(),
                signed: binding.target.uri().map(str::to_owned),
                resolved: resolved.map(str::to_owned),
            });
        }
    });
}
