//! The first reading. It examines documents before all others are known, so that few are read twice.
//!
//! Such an early result rests on assumptions: that each file is read as it is listed, that the bundle
//! is whole and at its base, and that each fragment is in its document. It is used only if all of them
//! turn out true. It is then just what a second reading would give.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use refseal_manifest::Item;
use refseal_manifest::readers::loading::{Loaded, PageRequest};

use super::examine::{Examined, examine, loads_of};
use super::fragment::KnownAnchors;
use super::index::{FileIndex, IndexedFile};
use super::loading::requests_to_follow;
use super::{Audit, Keep, Verification, lock};

/// Room for the early results of some millions of bindings. Other documents are read again.
const MOST_BYTES: usize = 96 << 20;

/// The same where the rows of a report are kept too.
const MOST_BYTES_WITH_ROWS: usize = 20 << 20;

pub(super) struct FirstReading<'a> {
    assumed: &'a Audit,
    files: Vec<Mutex<(IndexedFile, Option<Box<Examined>>)>>,
    bytes: AtomicUsize,
    /// What the files load that can load more.
    requests: Mutex<HashSet<PageRequest>>,
}

impl<'a> FirstReading<'a> {
    pub(super) fn new(assumed: &'a Audit) -> Self {
        let files = assumed.survey.paths().map(|_| Mutex::default()).collect();
        Self { assumed, files, bytes: AtomicUsize::new(0), requests: Mutex::default() }
    }

    pub(super) fn add(&self, item: &Item) {
        let Some(position) = self.assumed.names.find(item.name.path) else { return };
        let loaded = loads_of(item);
        let (file, early) = &mut *lock(&self.files[position]);
        file.add(item, KnownAnchors::of(item));
        // A container's members come first, and refer to each other.
        *early =
            if file.has_members() { None } else { self.examine(item, &loaded, position, file) };
        if item.name.member.is_none() {
            lock(&self.requests).extend(requests_to_follow(loaded));
        }
    }

    fn examine(
        &self,
        item: &Item,
        loaded: &Loaded,
        position: usize,
        file: &IndexedFile,
    ) -> Option<Box<Examined>> {
        let room = if self.assumed.keep == Keep::Rows { MOST_BYTES_WITH_ROWS } else { MOST_BYTES };
        if !file.has_references || self.bytes.load(Ordering::Relaxed) > room {
            return None;
        }
        let mut examined = examine(self.assumed, item, loaded).ok()?;
        let bytes =
            examined.assumed.settle_own(position, &file.anchors).then(|| examined.bytes())?;
        let total = self.bytes.fetch_add(bytes, Ordering::Relaxed) + bytes;
        (total <= room).then(|| examined.into())
    }

    pub(super) fn take_requests(&self) -> HashSet<PageRequest> {
        std::mem::take(&mut lock(&self.requests))
    }

    /// What was learned, and for each file its early result if its assumptions are true.
    pub(super) fn finish(
        self,
        verification: &Verification,
    ) -> (FileIndex, Vec<Option<Box<Examined>>>) {
        let (files, mut early): (_, Vec<_>) =
            self.files.iter().map(|file| std::mem::take(&mut *lock(file))).unzip();
        let index = FileIndex(files);
        let is_as_assumed = index.is_as_listed(self.assumed.survey.links())
            && !verification.is_excerpt()
            && !verification.is_at_mirror();
        for examined in &mut early {
            examined.take_if(|early| {
                !is_as_assumed || !std::mem::take(&mut early.assumed).are_true(&index)
            });
        }
        (index, early)
    }
}
