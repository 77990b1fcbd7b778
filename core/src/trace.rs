//! What a resolver did to a path, noted only when someone asks.

use serde::Serialize;

/// Each step copies the path, so noting all of them would be quadratic. Nobody reads more than this.
const STEPS_KEPT: usize = 100;

/// One thing done to the path while resolving.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "step", rename_all = "kebab-case")]
pub enum Step {
    /// The reference's path was appended to the base's folder.
    Merge {
        /// The base's path without its last segment.
        folder: String,
        /// The path that this gave.
        path: String,
    },
    /// A `.` segment was removed.
    Dot {
        /// The path that this left.
        path: String,
    },
    /// A `..` segment was removed, and the segment before it.
    Up {
        /// The segment before it.
        removed: String,
        /// The path that this left.
        path: String,
    },
    /// A `..` segment had nothing before it, and was removed.
    SurplusDropped {
        /// The path that this left.
        path: String,
    },
    /// A `..` segment had nothing before it, and stayed.
    SurplusKept {
        /// The path, unchanged.
        path: String,
    },
}

/// Collects steps. The default collects none.
#[derive(Default)]
pub(crate) struct Trace {
    room: usize,
    pub steps: Vec<Step>,
    pub omitted: usize,
}

impl Trace {
    pub(crate) fn recording() -> Self {
        Self { room: STEPS_KEPT, ..Self::default() }
    }

    pub(crate) fn note(&mut self, step: impl FnOnce() -> Step) {
        if self.steps.len() < self.room {
            self.steps.push(step());
        } else {
            self.omitted += 1;
        }
    }
}
