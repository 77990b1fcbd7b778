//! Counting people rather than keys.

use std::collections::HashSet;

use super::key_list::Line;
use super::pattern;
use refseal_common::Digest;

/// How many people hold `keys`. Lines that share a key or a principal are one person, also by way of
/// other lines, and whether or not those grant anything today.
pub(super) fn count(lines: &[Line], keys: impl Iterator<Item = Digest>) -> usize {
    let mut unreached: Vec<_> =
        lines.iter().filter(|line| !line.options.cert_authority).map(Identity::of).collect();
    let mut counted = HashSet::new();
    let mut people = 0;
    for key in keys {
        people += usize::from(!counted.contains(&key));
        let mut reached = vec![Identity { key, principals: Vec::new() }];
        while let Some(one) = reached.pop() {
            counted.insert(one.key);
            reached.extend(unreached.extract_if(.., |other| one.is_shared_with(other)));
        }
    }
    people
}

struct Identity {
    key: Digest,
    /// In lower case: two spellings of one address are not two people.
    principals: Vec<String>,
}

impl Identity {
    fn of(line: &Line) -> Self {
        let principals = line.principals.iter().map(|name| name.to_lowercase()).collect();
        Self { key: line.key, principals }
    }

    fn is_shared_with(&self, other: &Self) -> bool {
        self.key == other.key || self.may_sign_as(other) || other.may_sign_as(self)
    }

    fn may_sign_as(&self, other: &Self) -> bool {
        let mut names = other.principals.iter().filter(|name| !name.starts_with('!'));
        names.any(|name| pattern::matches_list(self.principals.iter().map(String::as_str), name))
    }
}
