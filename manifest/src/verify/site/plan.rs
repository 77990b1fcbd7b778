//! Which addresses are visited, and what a visitor must get at each.

use std::collections::{BTreeMap, HashSet};

use refseal_core::without_fragment;

use super::fetch::escape_plus;
use super::purpose;
use crate::Location;
use crate::entry::Content;
use crate::host::{candidates, fold, is_excluded};
use crate::note::Coverage;
use crate::readers::Destination;
use crate::seal::Manifest;

/// One request, and what it must give.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Visit<'a> {
    /// The path of the sealed file that belongs there, if there is one.
    pub file: Option<&'a str>,
    pub address: String,
    pub destination: Destination,
}

/// Why an address is visited. Of two reasons, the earlier one counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    /// It is the file's own address.
    Own,
    /// It is the base, or a binding leads to it.
    Linked,
    /// Visitors ask for it. The host may answer with an error, but not with another page.
    Usual,
    /// Visitors may ask for it, and the host may treat it as any unknown path.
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
        let own = |path| {
            let address = escape_plus(&site.address(path));
            let destination = purpose::of_name(&address);
            (Visit { file: Some(path), address, destination }, Reason::Own)
        };
        let waiting = files.map(|file| own(&*file.path)).collect();
        Self { manifest, site, coverage, waiting, visited: HashSet::new() }
    }

    /// Adds the base, `typed` as the user spelled it, and each file's other usual addresses.
    pub(crate) fn add_usual_addresses(&mut self, typed: &str) {
        self.add(self.site.uri(), Destination::Document, Reason::Linked);
        self.add(typed, Destination::Document, Reason::Usual);
        for file in self.manifest.files() {
            let address = self.site.address(&file.path);
            self.add(&address, purpose::of_name(&address), Reason::Likely);
            let folder = &file.path[..file.path.rfind('/').map_or(0, |slash| slash + 1)];
            if candidates(folder).any(|index| *index == *file.path) {
                self.add(&self.site.address(folder), Destination::Document, Reason::Usual);
            }
        }
    }

    /// Adds `target`, if it lies in the bundle and the seal says what may be there.
    pub(crate) fn add(&mut self, target: &str, destination: Destination, reason: Reason) {
        let Some(path) = self.site.path_of(target) else { return };
        match candidates(&path).find_map(|name| self.manifest.file(&name)) {
            Some(file) if matches!(file.content, Content::Link(_)) => {}
            Some(file) => self.add_for(Some(&file.path), target, destination, reason),
            None if self.is_left_open(&path) => {}
            None => self.add_for(None, target, destination, reason),
        }
    }

    /// Adds `target` as an address of `file`.
    pub(crate) fn add_for(
        &mut self,
        file: Option<&'a str>,
        target: &str,
        destination: Destination,
        reason: Reason,
    ) {
        let visit = Visit { file, address: without_fragment(target).to_owned(), destination };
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
        // A host may hide such a file, but not once a link leads to it. So that needs its own visit.
        let may_be_hidden = |visit: &Visit, reason: Reason| {
            reason != Reason::Linked
                && visit.file.is_some_and(|it| self.manifest.unserved().matches(it))
        };
        let settled = self.waiting.iter().filter(|(visit, reason)| !may_be_hidden(visit, **reason));
        self.visited.extend(settled.map(|(visit, _)| visit.clone()));
        std::mem::take(&mut self.waiting).into_iter().collect()
    }

    /// The number of addresses that have been taken.
    pub(crate) fn taken(&self) -> u64 {
        self.visited.len() as u64
    }
}

/// Whether some hosts take `path` for the file at `file`: they ignore letter case and empty
/// segments, add an extension, or have other names for a folder's index.
pub(super) fn is_spelling(path: &str, file: &str) -> bool {
    let (path, file) = (fold(path), fold(file));
    let path = path.split('/').filter(|segment| !segment.is_empty()).collect::<Vec<_>>().join("/");
    let stem = file.rsplit_once('.').filter(|it| !it.1.contains('/')).map_or(&*file, |it| it.0);
    let (folder, name) = stem.rsplit_once('/').unwrap_or(("", stem));
    path == file
        || path == stem
        || (path == folder && ["index", "default", "readme"].contains(&name))
}
