//! Whether the references of a bundle mean at a mirror what they mean at its base.

use refseal_bundle::Location;
use refseal_common::Revision;
use refseal_seal::entry::Entry;
use refseal_seal::{AtMirror, Retargeted};

use super::relocation::{Effect, Relocate};

/// Enough to show their kinds; planning the move lists them all.
const EXAMPLES: usize = 20;

/// Adds up what the entries of a bundle come to at one mirror.
pub(crate) struct MirrorCheck {
    mirror: Location,
    revision: Revision,
    pub found: AtMirror,
}

impl MirrorCheck {
    pub(crate) fn new(mirror: Location, revision: Revision) -> Self {
        let mut found = AtMirror::default();
        found.mirror = mirror.uri().to_owned();
        Self { mirror, revision, found }
    }

    /// Takes in one entry of the bundle at `base`.
    pub(crate) fn add(&mut self, entry: &Entry, base: &Location) {
        let Self { mirror, revision, found } = self;
        if entry.moves_unread(base, mirror) {
            found.unread += 1;
            found.documents.push(entry.name().to_string());
            found.documents.truncate(EXAMPLES);
        }
        entry.relocate(base, mirror, |moved, effect| {
            match effect {
                Effect::Stays | Effect::Follows => return,
                Effect::LeftBehind => return found.left_behind += 1,
                // The bundle is still at its base too, so a target there is the sealed one.
                Effect::Retargeted
                    if revision.has(3) && moved.binding.target.uri() == moved.new_target =>
                {
                    return found.left_behind += 1;
                }
                Effect::Undecided => found.undecided += 1,
                _ => found.retargeted += 1,
            }
            if found.targets.len() < EXAMPLES {
                let (name, base) =
                    (entry.name().to_string(), moved.new_base.map_or("", |base| base.uri()));
                found.targets.push(Retargeted::new(&name, moved.binding, base, moved.new_target));
            }
        });
    }

    /// Takes in what later entries come to at the same mirror.
    #[cfg(feature = "system")]
    pub(crate) fn merge(&mut self, later: Self) {
        let (found, later) = (&mut self.found, later.found);
        found.retargeted += later.retargeted;
        found.undecided += later.undecided;
        found.unread += later.unread;
        found.left_behind += later.left_behind;
        found.targets.extend(later.targets);
        found.targets.truncate(EXAMPLES);
        found.documents.extend(later.documents);
        found.documents.truncate(EXAMPLES);
    }
}
