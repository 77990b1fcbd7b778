//! Whether the references of a bundle mean at a mirror what they mean at its base.

use std::fmt;

use serde::Serialize;

use super::{Entry, Fate, Retargeted};
use crate::{Count, Location};

/// Enough to show their kinds; planning the move lists them all.
const EXAMPLES: usize = 20;

/// What a bundle's references come to at one mirror. It displays as the reason to refuse it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct AtMirror {
    /// The mirror.
    pub mirror: String,
    /// How many references name something else there.
    pub retargeted: u64,
    /// How many have no target to compare, and another base there.
    pub undecided: u64,
    /// How many documents have another address there, and references that are not known.
    pub unread: u64,
    /// How many references spell out the base, and lead there from the mirror too. They do no harm.
    pub left_behind: u64,
    /// The first references that are retargeted or undecided.
    pub targets: Vec<Retargeted>,
    /// The first of the unread documents.
    pub documents: Vec<String>,
}

impl AtMirror {
    pub(crate) fn new(mirror: &Location) -> Self {
        Self { mirror: mirror.uri().to_owned(), ..Self::default() }
    }

    /// Whether no reference is retargeted, and none may be.
    pub fn holds(&self) -> bool {
        self.retargeted + self.undecided + self.unread == 0
    }

    /// Takes in one entry of the bundle at `base`.
    pub(crate) fn add(&mut self, entry: &Entry, base: &Location, mirror: &Location) {
        if entry.moves_unread(base, mirror) {
            self.unread += 1;
            self.documents.push(entry.name().to_string());
            self.documents.truncate(EXAMPLES);
        }
        entry.relocate(base, mirror, |moved, fate| {
            match fate {
                Fate::Stays | Fate::Follows => return,
                Fate::LeftBehind => return self.left_behind += 1,
                Fate::Retargeted => self.retargeted += 1,
                Fate::Undecided => self.undecided += 1,
            }
            if self.targets.len() < EXAMPLES {
                let (name, base) =
                    (entry.name().to_string(), moved.new_base.map_or("", |it| it.uri()));
                self.targets.push(Retargeted::new(&name, moved.binding, base, moved.new_target));
            }
        });
    }

    /// Takes in what later entries come to at the same mirror.
    pub(crate) fn merge(&mut self, later: Self) {
        self.retargeted += later.retargeted;
        self.undecided += later.undecided;
        self.unread += later.unread;
        self.left_behind += later.left_behind;
        self.targets.extend(later.targets);
        self.targets.truncate(EXAMPLES);
        self.documents.extend(later.documents);
        self.documents.truncate(EXAMPLES);
    }
}

impl fmt::Display for AtMirror {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let faults = [
            (self.retargeted, "reference", "would be retargeted"),
            (self.undecided, "reference", "with no target may be retargeted"),
            (self.unread, "unread document", "may hold references that are retargeted"),
        ];
        let faults: Vec<_> = (faults.into_iter().filter(|fault| fault.0 > 0))
            .map(|(count, noun, what)| format!("{} {what}", Count::of(count, noun)))
            .collect();
        write!(f, "at the mirror {}, {}", self.mirror, faults.join(", and "))
    }
}
