//! Replays the choice of bases from an entry alone, to see what another address would do.

use refseal_core::{Base, Unresolvable};

use super::entry::{Entry, SignedBinding, Target};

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
    /// The base of each group, where it resolves, if the outermost base were `address`.
    pub fn bases_at(&self, address: &str) -> Vec<Option<Base>> {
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
