//! What the examination of one document takes for granted about files that have not been read yet.

use super::fragment::KnownAnchors;
use super::index::FileIndex;

#[derive(Default)]
pub(super) struct Assumptions {
    /// The fragments that are taken to be there, end to end.
    text: String,
    /// For each, the position of its file and its length.
    fragments: Vec<(u32, u32)>,
    /// Whether the document must be read again in any case.
    pub falls_short: bool,
}

impl Assumptions {
    pub(super) fn add_fragment(&mut self, file: usize, fragment: &str) {
        self.text.push_str(fragment);
        self.fragments.push((file as u32, fragment.len() as u32));
    }

    /// Checks and forgets those about the document itself. Says whether the rest may still be true.
    pub(super) fn settle_own(&mut self, own: usize, anchors: &KnownAnchors) -> bool {
        let mut others = Self { falls_short: self.falls_short, ..Self::default() };
        for (file, fragment) in self.fragments() {
            match file == own {
                true => others.falls_short |= anchors.is_missing(fragment),
                false => others.add_fragment(file, fragment),
            }
        }
        others.text.shrink_to_fit();
        others.fragments.shrink_to_fit();
        *self = others;
        !self.falls_short
    }

    pub(super) fn are_true(&self, index: &FileIndex) -> bool {
        !self.falls_short
            && self.fragments().all(|(file, name)| !index.0[file].anchors.is_missing(name))
    }

    /// The memory that they take.
    pub(super) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&*self.fragments)
    }

    fn fragments(&self) -> impl Iterator<Item = (usize, &str)> {
        let mut rest = &*self.text;
        self.fragments.iter().map(move |&(file, length)| {
            let fragment;
            (fragment, rest) = rest.split_at(length as usize);
            (file as usize, fragment)
        })
    }
}
