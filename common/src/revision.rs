//! The revisions of the readers. Each format, and each deliberate change to a reader, names the
//! revision that brought it, so today's readers can still give the entries of an older seal.

/// A revision of the readers. The default is the current one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(u64);

impl Revision {
    /// It rises whenever a release gives any document other entries than the release before it did.
    pub const CURRENT: Self = Self(3);

    /// The revision with this number, if there is one.
    pub fn new(number: u64) -> Option<Self> {
        (1..=Self::CURRENT.0).contains(&number).then_some(Self(number))
    }

    /// The number that a seal states.
    pub const fn number(self) -> u64 {
        self.0
    }

    /// Whether it has what the revision with this number brought.
    pub fn has(self, number: u64) -> bool {
        self.0 >= number
    }
}

impl Default for Revision {
    fn default() -> Self {
        Self::CURRENT
    }
}
