//! The fragment identifiers that a document defines.

/// Names, end to end, in the order in which they were added and with any repeats.
#[derive(Clone, Debug, Default)]
pub(crate) struct Anchors {
    text: String,
    ends: Vec<usize>,
}

impl Anchors {
    /// Past this many, a document's anchors count as unknown, which bounds an audit's memory.
    const MOST: usize = 1_000_000;

    /// Adds a name, and says whether there was room for it.
    pub(super) fn add(&mut self, name: &str) -> bool {
        self.text.push_str(name);
        self.ends.push(self.text.len());
        self.ends.len() <= Self::MOST
    }

    /// Each name.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        let mut start = 0;
        self.ends.iter().map(move |&end| &self.text[std::mem::replace(&mut start, end)..end])
    }
}
