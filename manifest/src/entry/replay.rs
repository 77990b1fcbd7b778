//! Replays the choice of bases from an entry alone, to see what another address would do.

use refseal_bundle::container_root;
use refseal_core::{Base, Unresolvable};
use refseal_readers::{Format, package_folder};

use super::{Entry, SignedBinding, Target};
use crate::Location;

/// One binding, and what it would resolve to at another address.
pub struct Move<'a> {
    /// The binding as it is signed.
    pub binding: SignedBinding<'a>,
    /// The base that it would have, if that resolves.
    pub new_base: Option<&'a Base>,
    /// The target that it would have.
    pub new_target: Option<&'a str>,
}

impl Entry<'_> {
    /// The outermost base that it would have if the bundle moved. A member whose container states
    /// its address, as a web archive does, keeps that one.
    pub fn address_after_move(&self, from: &Location, to: &Location) -> Option<String> {
        self.address_with_file_at(&from.address(self.header.path), &to.address(self.header.path))
    }

    /// The same, if just its file moved from the address `old` to `new`.
    pub fn address_with_file_at(&self, old: &str, new: &str) -> Option<String> {
        let (path, signed) = (self.header.path, self.groups.first()?.base);
        // The parts and attachments of a document take their bases from the file's own address.
        let is_document = matches!(
            Format::from_path(path),
            Some(Format::Office | Format::OpenDocument | Format::Pdf)
        );
        let moved = |root: fn(&str) -> String| Some(root(new) + signed.strip_prefix(&root(old))?);
        if self.header.member.is_none() || is_document && signed == old {
            return Some(new.to_owned());
        }
        let moved = moved(container_root).or_else(|| moved(package_folder).filter(|_| is_document));
        Some(moved.unwrap_or_else(|| signed.to_owned()))
    }

    /// The base of each group, where it resolves, if the outermost base were `address`.
    pub(crate) fn bases_at(&self, address: &str) -> Vec<Option<Base>> {
        let Some(rules) = self.rules() else { return Vec::new() };
        let mut bases: Vec<Option<Base>> = Vec::new();
        for group in &self.groups {
            bases.push(match group.parent {
                None => group.derivation().outermost(address, rules).ok(),
                Some(parent) => (bases.get(parent).and_then(Option::as_ref))
                    .and_then(|parent| group.derivation().inside(parent).ok()),
            });
        }
        bases
    }

    /// Calls `each` for every binding, with what it would be if the outermost base were `address`.
    pub fn replay_at(&self, address: &str, mut each: impl FnMut(Move)) {
        let mut target = String::new();
        for (group, base) in self.groups.iter().zip(self.bases_at(address)) {
            for &(reference, signed) in &group.bindings {
                // These two reasons lie in the document, which a move does not change.
                let hindered = matches!(
                    signed,
                    Target::None {
                        reason: Unresolvable::Undecodable | Unresolvable::UnresolvableBase
                    }
                );
                target.clear();
                let resolves = !hindered
                    && base
                        .as_ref()
                        .is_some_and(|base| base.resolve_into(reference, &mut target).is_ok());
                let binding = SignedBinding { reference, group, target: signed };
                each(Move {
                    binding,
                    new_base: base.as_ref(),
                    new_target: resolves.then_some(&target),
                });
            }
        }
    }
}
