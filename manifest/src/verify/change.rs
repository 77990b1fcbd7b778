//! Explains a file whose bytes are not the sealed ones.

use std::collections::BTreeSet;

use refseal_core::BaseSource;

use super::{BaseChange, Cause, Problem, Retargeted};
use crate::entry::{Content, Entry, Group, changed_bindings};
use crate::pipeline::Open;
use crate::{Fixity, limits};

/// What the edit did to the file's bindings.
#[derive(Default)]
pub(super) struct Edit {
    members: Vec<String>,
    bases: Vec<BaseChange>,
    targets: Vec<Retargeted>,
    added: Vec<String>,
    removed: Vec<String>,
}

impl Edit {
    /// Takes in the file's own entry, or a member's.
    pub(crate) fn add(&mut self, signed: Option<&Entry>, rebuilt: Option<&Entry>) {
        let Some(name) = signed.or(rebuilt).map(Entry::name) else { return };
        let document = name.to_string();
        self.members.extend(name.member.map(str::to_owned));

        let mut bases = BTreeSet::new();
        for pair in changed_bindings(signed, rebuilt) {
            match pair {
                (Some(old), Some(new)) => {
                    bases.extend(base_change(old.group, new.group));
                    let (base, target) = (new.group.base, new.target.uri());
                    let retargeted = || Retargeted::new(&document, old, base, target);
                    self.targets.extend((old.target.uri() != target).then(retargeted));
                }
                (old, new) => {
                    self.removed.extend(old.map(|it| it.reference.to_owned()));
                    self.added.extend(new.map(|it| it.reference.to_owned()));
                }
            }
        }
        // A document's one declared base can change with no common reference to show it.
        if let (true, Some(old), Some(new)) = (bases.is_empty(), signed, rebuilt)
            && old.groups.len().max(new.groups.len()) <= 2
        {
            bases.extend(
                old.groups
                    .last()
                    .zip(new.groups.last())
                    .and_then(|(old, new)| base_change(old, new)),
            );
        }
        self.bases.extend(bases.into_iter().map(
            |((old_base, old_source), (new_base, new_source))| BaseChange {
                document: document.clone(),
                old_base: old_base.to_owned(),
                old_source,
                new_base: new_base.to_owned(),
                new_source,
            },
        ));
    }

    pub(crate) fn into_problem(self, path: String, cause: Option<Cause>) -> Problem {
        let Self { members, bases, targets, added: references_added, removed: references_removed } =
            self;
        Problem::Changed {
            path,
            cause,
            members,
            bases,
            targets,
            references_added,
            references_removed,
            unlisted: 0,
        }
    }
}

type Chosen<'a> = (&'a str, BaseSource);

fn base_change<'a>(old: &Group<'a>, new: &Group<'a>) -> Option<(Chosen<'a>, Chosen<'a>)> {
    Some(((old.base, old.source), (new.base, new.source))).filter(|(old, new)| old != new)
}

/// What made the bytes differ, if it is one of the things that copying does.
pub(super) fn cause(signed: Content, open: Open) -> Option<Cause> {
    let Content::File(signed) = signed else {
        return Some(Cause::Replaced("this symlink now leads elsewhere"));
    };
    let mut opened =
        open().ok().filter(|opened| limits::DOCUMENT_BYTES.check(opened.size()).is_ok())?;
    let mut buffer = Vec::new();
    let bytes = opened.read_all(&mut buffer).ok()?;
    let (then, now) =
        if signed.size < bytes.len() as u64 { ("\n", "CRLF") } else { ("\r\n", "LF") };
    let mut restored = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        let bare = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n"));
        restored.extend_from_slice(bare.unwrap_or(line));
        restored.extend_from_slice(bare.map_or("", |_| then).as_bytes());
    }
    (Fixity::of(&restored) == signed).then_some(Cause::LineEndings(now))
}
