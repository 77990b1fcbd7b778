//! PDF's values (ISO 32000 §7.3), as far as finding references needs them.

use std::cmp::Ordering;

use smallvec::SmallVec;

/// Nearly every name is this short.
pub(super) type PdfName = SmallVec<[u8; 16]>;

/// The number and generation of the object that a string or stream is part of.
pub(super) type ObjectId = (u32, u16);

#[derive(Clone)]
pub(super) enum Object {
    /// Also `true` and each real number, none of which matters here.
    Null,
    False,
    Integer(i64),
    Name(PdfName),
    /// As it is stored. If the file is encrypted, one with an owner is too.
    String(Vec<u8>, Option<ObjectId>),
    Array(Vec<Object>),
    Dictionary(Dictionary),
    Reference(u32),
}

impl Object {
    pub(crate) fn integer(&self) -> Option<i64> {
        if let Self::Integer(number) = self { Some(*number) } else { None }
    }

    pub(crate) fn whole_number(&self) -> Option<u64> {
        self.integer()?.try_into().ok()
    }

    /// Empty if it is no name.
    pub(crate) fn name(&self) -> &[u8] {
        if let Self::Name(name) = self { name } else { &[] }
    }

    /// Empty if it is no dictionary.
    pub(crate) fn into_dictionary(self) -> Dictionary {
        if let Self::Dictionary(dictionary) = self { dictionary } else { Dictionary::default() }
    }
}

/// Sorted by key.
#[derive(Clone, Default)]
pub(super) struct Dictionary(Vec<(PdfName, Object)>);

impl Dictionary {
    /// Of a key that is there twice, the last value counts.
    pub(crate) fn new(mut entries: Vec<(PdfName, Object)>) -> Self {
        entries.reverse();
        entries.sort_by(|a, b| order(&a.0, &b.0));
        entries.dedup_by(|a, b| order(&a.0, &b.0).is_eq());
        Self(entries)
    }

    pub(crate) fn has(&self, key: &[u8]) -> bool {
        self.position(key).is_some()
    }

    /// The value of `key` as it is written. It is null if there is none.
    pub(crate) fn get(&self, key: &[u8]) -> &Object {
        self.position(key).map_or(&Object::Null, |at| &self.0[at].1)
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().map(|(key, _)| &key[..])
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &Object> {
        self.0.iter().map(|(_, value)| value)
    }

    fn position(&self, key: &[u8]) -> Option<usize> {
        self.0.binary_search_by(|(other, _)| order(other, key)).ok()
    }
}

/// The order of bytes. Most keys differ in their first one, where a call to `memcmp` would not pay.
#[inline]
fn order(one: &[u8], other: &[u8]) -> Ordering {
    one.iter().cmp(other)
}
