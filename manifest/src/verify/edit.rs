//! What a change to a file did to its bases and targets.

use std::collections::BTreeSet;

use refseal_core::BaseSource;
use refseal_seal::entry::{Entry, Group};
use refseal_seal::{BaseChange, Cause, Problem, Retargeted};

use crate::entry::changed_bindings;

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
        // An older seal may word the reason for an unread member otherwise.
        if let Some((old, new)) = signed.zip(rebuilt)
            && old.header.content == new.header.content
            && old.is_unread()
        {
            return;
        }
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
                    self.removed.extend(old.map(|binding| binding.reference.to_owned()));
                    self.added.extend(new.map(|binding| binding.reference.to_owned()));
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
