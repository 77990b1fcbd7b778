//! Gathers many results that are about one thing, so that they read as one line.

use std::collections::HashMap;

use crate::limits::GROUP_BYTES;

/// Roughly what a group takes beside its texts, so that many short ones meet the limit too.
const GROUP_OVERHEAD: usize = 1024;

/// The results that share a subject, such as a target.
#[derive(Clone, Debug)]
pub struct ResultGroup<T> {
    /// The first of them.
    pub first: T,
    /// How many there are.
    pub count: u64,
    /// How many documents they are in.
    pub documents: u64,
    latest: String,
}

/// Results by subject. Past 16 MiB, those with a new subject are only counted.
#[derive(Clone, Debug)]
pub struct Groups<T> {
    groups: Vec<ResultGroup<T>>,
    by_subject: HashMap<String, usize>,
    bytes: usize,
    count: u64,
}

impl<T> Default for Groups<T> {
    fn default() -> Self {
        Self { groups: Vec::new(), by_subject: HashMap::new(), bytes: 0, count: 0 }
    }
}

impl<T> Groups<T> {
    /// Counts one result, whose texts take `bytes`. Those of one document must come together.
    pub(crate) fn add(
        &mut self,
        subject: &str,
        document: &str,
        bytes: usize,
        first: impl FnOnce() -> T,
    ) {
        self.count += 1;
        let index =
            self.by_subject.get(subject).copied().or_else(|| self.open(subject, bytes, first));
        let Some(group) = index.map(|index| &mut self.groups[index]) else { return };
        group.count += 1;
        if group.count == 1 || group.latest != document {
            group.documents += 1;
            document.clone_into(&mut group.latest);
        }
    }

    /// Counts results that are in no group.
    pub(crate) fn add_unlisted(&mut self, count: u64) {
        self.count += count;
    }

    fn open(&mut self, subject: &str, bytes: usize, first: impl FnOnce() -> T) -> Option<usize> {
        GROUP_BYTES.check(self.bytes).ok()?;
        self.bytes += subject.len() + bytes + GROUP_OVERHEAD;
        self.by_subject.insert(subject.to_owned(), self.groups.len());
        self.groups.push(ResultGroup {
            first: first(),
            count: 0,
            documents: 0,
            latest: String::new(),
        });
        Some(self.groups.len() - 1)
    }

    /// The number of results.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Up to `most` groups, the largest first, and the number of results that are in none of them.
    pub fn largest(&self, most: usize) -> (Vec<&ResultGroup<T>>, u64) {
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.count));
        groups.truncate(most);
        let shown: u64 = groups.iter().map(|group| group.count).sum();
        (groups, self.count - shown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_new_subjects_are_counted_and_known_ones_still_grow() {
        let mut groups = Groups::default();
        for number in 0..50_000 {
            groups.add(&number.to_string(), "a.html", 0, || number);
        }
        groups.add("7", "b.html", 0, || 0);
        let (all, rest) = groups.largest(usize::MAX);
        assert_eq!((all[0].first, all[0].count, all[0].documents), (7, 2, 2));
        assert!(all.len() < 20_000);
        assert_eq!(rest, 50_000 - all.len() as u64);
    }
}
