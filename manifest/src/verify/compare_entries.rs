//! Names the ways in which a signed entry differs from the one that the same bytes give.

use refseal_bundle::Location;
use refseal_seal::Problem;
use refseal_seal::entry::{Entry, Group, SignedBinding};

use crate::entry::differences;

/// At least one problem for two entries that differ. Only a container's member can be absent on
/// one side.
pub(super) fn compare_entries(
    signed: Option<&Entry>,
    rebuilt: Option<&Entry>,
    location: &Location,
) -> Vec<Problem> {
    let path = signed.or(rebuilt).map(|entry| entry.name().to_string()).unwrap_or_default();
    let mut problems = Vec::new();
    for (reference, difference) in differences(signed, rebuilt) {
        let (path, reference) = (path.clone(), reference.to_owned());
        if difference.old.is_empty() {
            problems.push(Problem::UnboundReference { path, reference });
        } else if difference.new.is_empty() {
            problems.push(Problem::InventedReference { path, reference });
        } else {
            problems.extend(difference.pairs().map(|(old, new)| wrong_binding(&path, old, new)));
        }
    }
    if problems.is_empty() {
        let wrong_address = signed.and_then(|signed| wrong_address(signed, location));
        problems.push(wrong_address.unwrap_or_else(|| other_difference(path, signed, rebuilt)));
    }
    problems
}

fn wrong_binding(path: &str, signed: SignedBinding, rebuilt: SignedBinding) -> Problem {
    let (path, reference) = (Some(path.to_owned()), signed.reference.to_owned());
    let (claimed, given) = (describe(signed.group), describe(rebuilt.group));
    if claimed != given {
        let reason =
            format!("`{reference}` is signed with {claimed}, but its document gives it {given}");
        return Problem::BaseNotCovered { path, reference: Some(reference), reason };
    }
    Problem::TargetMismatch {
        path,
        reference,
        base: rebuilt.group.base.to_owned(),
        signed: signed.target.uri().map(str::to_owned),
        resolved: rebuilt.target.uri().map(str::to_owned),
    }
}

/// A file's outermost base must be its address.
fn wrong_address(signed: &Entry, location: &Location) -> Option<Problem> {
    let (outermost, address) = (signed.groups.first()?, location.address(signed.header.path));
    if signed.header.member.is_some()
        || (outermost.base, outermost.source) == (&address, location.source())
    {
        return None;
    }
    let reason = format!("it is signed with {}, but its address is {address}", describe(outermost));
    Some(Problem::BaseNotCovered { path: Some(signed.name().to_string()), reference: None, reason })
}

/// The bindings are the same, so the difference lies in the rest of the entry.
fn other_difference(path: String, signed: Option<&Entry>, rebuilt: Option<&Entry>) -> Problem {
    let malformed =
        |reason: &str| Problem::Malformed { path: Some(path.clone()), reason: reason.to_owned() };
    let Some(signed) = signed else {
        return malformed("the seal does not list this member of the container");
    };
    let Some(rebuilt) = rebuilt else {
        return malformed("the seal lists this member, which the container does not have");
    };
    if signed.header.content != rebuilt.header.content {
        return malformed("its entry does not state the member's content");
    }
    if signed.header.treatment != rebuilt.header.treatment {
        return malformed("its entry does not state the reader and rules that the file has");
    }
    if !derivation(signed).eq(derivation(rebuilt)) {
        let reason = "its signed bases do not derive from each other as the document declares them";
        return Problem::BaseNotCovered {
            path: Some(path),
            reference: None,
            reason: reason.into(),
        };
    }
    malformed(&format!("its entry {}", signed.defect().unwrap_or("repeats a binding")))
}

fn derivation<'a>(
    entry: &'a Entry,
) -> impl Iterator<Item = (String, Option<usize>, Option<&'a str>)> {
    entry.groups.iter().map(|group| (describe(group), group.parent, group.declared))
}

fn describe(group: &Group) -> String {
    match (group.base, group.encoding) {
        ("", _) => "no base".to_owned(),
        (base, None) => format!("the base {base} ({})", group.source),
        (base, Some(encoding)) => format!("the base {base} ({}, {encoding})", group.source),
    }
}
