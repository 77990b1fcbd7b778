//! Which addresses are visited, and what a visitor must get at each.

use std::collections::{BTreeMap, HashSet};

use super::fetch::escape_plus;
use crate::Location;
use crate::entry::Content;
use crate::host::{before, candidates, is_excluded};
use crate::note::Coverage;
use crate::seal::Manifest;

/// An address, and the path of the sealed file that belongs there, if there is one.
pub(super) type Visit<'a> = (Option<&'a str>, String);

/// Why an address is visited. Of two reasons, the earlier one counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    /// It is the file's own address.
    Own,
    /// It is the base, or a binding leads to it.
    Linked,
    /// Visitors may ask for it, but the host need not have anything there.
    Likely,
}

/// The addresses that are still to be visited.
pub(super) struct Plan<'a> {
    manifest: &'a Manifest,
    site: &'a Location,
    coverage: &'a Coverage<'a>,
    waiting: BTreeMap<Visit<'a>, Reason>,
    visited: HashSet<Visit<'a>>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(
        manifest: &'a Manifest,
        site: &'a Location,
        coverage: &'a Coverage<'a>,
    ) -> Self {
        let files = manifest.files().iter().filter(|file| matches!(file.content, Content::File(_)));
        let own = |path| ((Some(path), escape_plus(&site.address(path))), Reason::Own);
        let waiting = files.map(|file| own(&*file.path)).collect();
        Self { manifest, site, coverage, waiting, visited: HashSet::new() }
    }

    /// Adds the base, `typed` as the user spelled it, and each file's other usual addresses.
    pub(crate) fn add_usual_addresses(&mut self, typed: &str) {
        self.add(self.site.uri(), Reason::Linked);
        self.add(typed, Reason::Likely);
        for file in self.manifest.files() {
            let address = self.site.address(&file.path);
            self.add(&address, Reason::Likely);
            let folder = &file.path[..file.path.rfind('/').map_or(0, |slash| slash + 1)];
            if candidates(folder).any(|index| *index == *file.path) {
                self.add(&self.site.address(folder), Reason::Likely);
            }
        }
    }

    /// Adds `target`, if it lies in the bundle and the seal says what may be there.
    pub(crate) fn add(&mut self, target: &str, reason: Reason) {
        let Some(path) = self.site.path_of(target) else { return };
        match candidates(&path).find_map(|name| self.manifest.file(&name)) {
            Some(file) if matches!(file.content, Content::Link(_)) => {}
            Some(file) => self.add_for(Some(&file.path), target, reason),
            None if self.is_left_open(&path) => {}
            None => self.add_for(None, target, reason),
        }
    }

    /// Adds `target` as an address of `file`.
    pub(crate) fn add_for(&mut self, file: Option<&'a str>, target: &str, reason: Reason) {
        let visit = (file, before(target, &['#']).to_owned());
        if !self.visited.contains(&visit) {
            let kept = self.waiting.entry(visit).or_insert(reason);
            *kept = reason.min(*kept);
        }
    }

    /// Whether the seal allows anything at `path`, where it has no file.
    fn is_left_open(&self, path: &str) -> bool {
        let mut folders = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        let is_link_or_container = |folder: &str| match folder.strip_suffix('!') {
            Some(container) => self.manifest.file(container).is_some(),
            None => {
                self.manifest.file(folder).is_some_and(|it| matches!(it.content, Content::Link(_)))
            }
        };
        self.manifest.is_excerpt()
            || is_excluded(path, self.coverage.exclusions, self.coverage.listing)
            || folders.any(is_link_or_container)
    }

    /// Takes the addresses that are waiting, in order.
    pub(crate) fn take(&mut self) -> Vec<(Visit<'a>, Reason)> {
        self.visited.extend(self.waiting.keys().cloned());
        std::mem::take(&mut self.waiting).into_iter().collect()
    }

    /// The number of addresses that have been taken.
    pub(crate) fn taken(&self) -> u64 {
        self.visited.len() as u64
    }
}
