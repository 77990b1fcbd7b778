//! Builds the entries of a sealed file again, as the readers of the seal's revision give them.

use std::collections::HashSet;

use refseal_bundle::{Exclusions, Listed, Listing};
use refseal_common::{Digest, Revision};
use refseal_seal::entry::{Entry, Treatment};
use refseal_seal::{AtMirror, Cursor, Manifest, OpenFile, SealedFile};

use super::findings::Findings;
use super::later::{Later, SealedBindings};
use super::old_unread::OldUnread;
use crate::entry::Members;
use crate::entry::mirror::MirrorCheck;
use crate::note::Coverage;
use crate::pipeline::{Binder, Item, Pipeline, as_unread, invented};
use crate::{Error, Invented, Observer};

/// What is at the path of a sealed file.
#[derive(Clone, Copy)]
pub(super) struct FoundFile<'a> {
    pub sealed: &'a SealedFile,
    pub listed: &'a Listed,
    pub open: OpenFile<'a>,
}

/// What reading a file again gave.
#[derive(Default)]
pub(super) struct Reread {
    /// The digest of each entry, in order.
    pub digests: Vec<Digest>,
    /// Its notes, and what today's readers find beyond the seal's.
    pub findings: Findings,
    /// The references that leave a bundle with no base.
    pub invented: Vec<Invented>,
    /// The mirrors that retarget its references, if it is unserved.
    pub bad_mirrors: Vec<AtMirror>,
}

/// One thread's readers.
pub(super) struct Rereader<'a> {
    pub manifest: &'a Manifest,
    exclusions: Exclusions,
    observer: Option<Observer<'a>>,
    cursor: Cursor<'a>,
    builder: EntryBuilder<'a>,
    /// Reads at the current revision, where that may differ.
    today: Pipeline<'a>,
}

struct EntryBuilder<'a> {
    manifest: &'a Manifest,
    pipeline: Pipeline<'a>,
    binder: Binder,
}

impl EntryBuilder<'_> {
    /// Calls `each` with every entry of `file`. It also gets the form that a seal has for that entry,
    /// with its digest. The two differ only in an unserved file.
    fn build(
        &mut self,
        file: FoundFile,
        mut each: impl FnMut(&Item, &Entry, Option<(&Entry, Digest)>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // An excerpt does not have the patterns.
        let is_unserved = file.sealed.is_unserved
            && self.manifest.statement().reader_revision().has(3)
            && (self.manifest.is_excerpt() || self.manifest.unserved().matches(&file.sealed.path));
        let bytes_only = |member: Option<&str>| file.sealed.is_bytes_only(member);
        self.pipeline.read(file.listed, file.open, &bytes_only, &mut |item| {
            self.binder.bind(item, |entry, encoded| {
                if !is_unserved {
                    return each(item, entry, Some((entry, Digest::of(encoded))));
                }
                let Some(unserved) = entry.as_unserved() else { return each(item, entry, None) };
                let mut encoded = Vec::new();
                unserved.encode(&mut encoded);
                each(item, entry, Some((&unserved, Digest::of(&encoded))))
            })
        })
    }
}

impl<'a> Rereader<'a> {
    pub(super) fn new(
        manifest: &'a Manifest,
        listing: &Listing,
        observer: Option<Observer<'a>>,
    ) -> Self {
        let (statement, memory) = (manifest.statement(), manifest.memory());
        let detail = observer.is_some_and(|observer| observer.detail);
        let [pipeline, today] = [statement.reader_revision(), Revision::CURRENT].map(|revision| {
            Pipeline::new(manifest.location(), statement.rules, revision, detail, listing, memory)
        });
        let builder = EntryBuilder { manifest, pipeline, binder: Binder::new(memory) };
        let (exclusions, cursor) = (manifest.exclusions_in_force(), manifest.cursor());
        Self { manifest, exclusions, observer, cursor, builder, today }
    }

    pub(super) fn old_unread(&mut self, file: &SealedFile) -> OldUnread {
        if !file.has_unread || self.manifest.statement().reader_revision() == Revision::CURRENT {
            return OldUnread::default();
        }
        let _guard = self.manifest.lock_for(file);
        let unread = OldUnread::of(file, &mut self.cursor, self.manifest.statement().version);
        self.cursor.free_if_large();
        unread
    }

    /// Reads `file`, and shows the observer what today's readers find in it.
    pub(super) fn read(
        &mut self,
        file: FoundFile,
        listing: &Listing,
        unread: &OldUnread,
    ) -> Result<Reread, Error> {
        let location = self.manifest.location();
        let coverage = Coverage { location, exclusions: &self.exclusions, listing };
        // The seal's own entries show what a mirror does to every other file.
        let statement = self.manifest.statement();
        let mirrors =
            statement.mirror_locations().take(if file.sealed.is_unserved { usize::MAX } else { 0 });
        let mut mirrors: Vec<_> =
            mirrors.map(|mirror| MirrorCheck::new(mirror, statement.reader_revision())).collect();
        let (mut reread, mut outdated) = (Reread::default(), None::<SealedBindings>);
        self.builder.build(file, |item, entry, as_sealed| {
            let is_unread_too = matches!(item.treatment, Treatment::Unread(_));
            let is_in_seal = is_unread_too || !unread.covers(item.name.member);
            if item.is_outdated || !unread.is_empty() {
                let sealed = outdated.get_or_insert_default();
                if is_in_seal {
                    sealed.add(entry);
                }
            } else if let Some(observer) = self.observer {
                (observer.each)(item);
            }
            if is_in_seal {
                coverage.note(entry, item, &mut reread.findings.notes);
                reread.invented.extend(invented(location, item));
            }
            mirrors.iter_mut().for_each(|mirror| mirror.add(entry, location));
            reread.digests.extend(as_sealed.map(|(_, digest)| digest));
            Ok(())
        })?;
        reread.bad_mirrors =
            mirrors.into_iter().map(|mirror| mirror.found).filter(AtMirror::is_bad).collect();
        if let Some(sealed) = outdated {
            unread.add_notes(&mut reread.findings.notes);
            reread.findings.later = self.read_as_today(file, &sealed)?;
        }
        Ok(reread)
    }

    /// Shows the observer what today's readers find, and counts what of that is not `sealed`.
    fn read_as_today(&mut self, file: FoundFile, sealed: &SealedBindings) -> Result<Later, Error> {
        let mut later = Later::default();
        let mut take = |item: &Item| {
            self.builder.binder.bind(item, |entry, _| {
                later += sealed.lacks(entry);
                self.observer.inspect(|observer| (observer.each)(item));
                Ok(())
            })
        };
        let bytes_only = |member: Option<&str>| file.sealed.is_bytes_only(member);
        let read = self.today.read(file.listed, file.open, &bytes_only, &mut take);
        if let Some(refusal) = Error::refusal_in(read)? {
            as_unread(&file.listed.path, file.open, &refusal, &mut take)?;
        }
        Ok(later)
    }

    /// Calls `each` with the signed and the rebuilt entry of every member that differs, and of the
    /// file itself. `rebuilt` are the digests that [`read`](Self::read) gave. The file is read once
    /// more, so that no entry is ever kept for this.
    pub(super) fn pair(
        &mut self,
        file: FoundFile,
        rebuilt: &[Digest],
        each: impl FnMut(Option<&Entry>, Option<&Entry>),
    ) -> Result<(), Error> {
        let _guard = self.manifest.lock_for(file.sealed);
        let paired = self.pair_locked(file, &rebuilt.iter().collect(), each);
        self.cursor.free_if_large();
        paired
    }

    fn pair_locked(
        &mut self,
        file: FoundFile,
        rebuilt: &HashSet<&Digest>,
        mut each: impl FnMut(Option<&Entry>, Option<&Entry>),
    ) -> Result<(), Error> {
        let (mut shared, mut unmatched) = (HashSet::new(), Members::default());
        for number in file.sealed.entries.clone() {
            let digest = self.manifest.entry_digest(number);
            if rebuilt.contains(&digest) {
                shared.insert(digest);
            } else {
                unmatched.add(&self.cursor.entry_with_defects(number)?, number);
            }
        }
        self.builder.build(file, |_, _, as_sealed| {
            if let Some((entry, digest)) = as_sealed
                && !shared.contains(&digest)
            {
                let signed =
                    unmatched.take(entry).map(|number| self.cursor.entry_with_defects(number));
                each(signed.transpose()?.as_ref(), Some(entry));
            }
            Ok(())
        })?;
        for number in unmatched.rest() {
            each(Some(&self.cursor.entry_with_defects(number)?), None);
        }
        Ok(())
    }
}
