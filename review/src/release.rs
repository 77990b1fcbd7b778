//! A seal together with its files, if those are at hand.
//!
//! An older seal has only the references that its revision of the readers found. So its files are
//! read again by today's readers, and claiming an older revision hides nothing. So are the unserved
//! documents of any seal, which has none of their references.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use refseal_common::parallel;
use refseal_manifest::bundle::Bundle;
use refseal_manifest::entry::{Content, Entry, Treatment};
use refseal_manifest::host::candidates;
use refseal_manifest::readers::Revision;
use refseal_manifest::seal::{Cursor, Manifest, SealError, SealedFile, VerifiedSeal};
use refseal_manifest::verify::Retargeted;
use refseal_manifest::{Digest, Error, Fixity, Item, Survey};

use crate::lock;

/// What [`diff`](crate::diff) and [`relocate`](crate::relocate) review.
pub struct Release<'a> {
    seal: &'a VerifiedSeal<'a>,
    survey: Option<Survey>,
    /// The numbers of today's entries of each file that was read again, and is as sealed.
    read_again: HashMap<&'a str, Range<usize>>,
    /// Those of today's entries that the seal lacks. Their numbers follow the seal's own.
    entries: Vec<Vec<u8>>,
}

impl<'a> Release<'a> {
    /// A file of `bundle` counts only if it is as sealed.
    pub fn new(seal: &'a VerifiedSeal<'a>, bundle: Option<&Bundle>) -> Self {
        let survey = bundle.and_then(|bundle| Survey::as_sealed(bundle, seal.seal()).ok());
        let mut release = Self { seal, survey, read_again: HashMap::new(), entries: Vec::new() };
        release.read_with_todays_readers();
        release
    }

    fn read_with_todays_readers(&mut self) {
        let Some(survey) = &self.survey else { return };
        let manifest = self.manifest();
        let is_older = manifest.statement().reader_revision() < Revision::CURRENT;
        let incomplete = manifest.files().iter().filter(|file| is_older || file.is_unserved);
        let paths: Vec<_> = incomplete.map(|file| &*file.path).collect();
        let (members, files) = (Mutex::new(HashMap::<&str, Vec<_>>::new()), Mutex::new(Vec::new()));
        let each = |item: &Item| {
            let Some(file) = manifest.file(item.name.path) else { return Ok(()) };
            let entry = item.encoded_entry()?;
            if item.name.member.is_some() {
                lock(&members).entry(&file.path).or_default().push(entry);
                return Ok(());
            }
            let mut entries = lock(&members).remove(&*file.path).unwrap_or_default();
            entries.push(entry);
            let signed = file.entries.clone().map(|number| manifest.entry_digest(number));
            let differs = signed.ne(entries.iter().map(|entry| Digest::of(entry)));
            if item.content == file.content {
                lock(&files).push((file, differs.then_some(entries)));
            }
            Ok(())
        };
        // After an error, the files that were not read count as not at hand.
        let _ = survey.read(&paths, false, &(), &each);
        for (file, entries) in std::mem::take(&mut *lock(&files)) {
            let mut numbers = file.entries.clone();
            if let Some(entries) = entries {
                let first = manifest.entries().end + self.entries.len();
                numbers = first..first + entries.len();
                self.entries.extend(entries);
            }
            self.read_again.insert(&file.path, numbers);
        }
    }

    /// The seal.
    pub fn seal(&self) -> &'a VerifiedSeal<'a> {
        self.seal
    }

    pub(crate) fn manifest(&self) -> &'a Manifest {
        self.seal.manifest()
    }

    /// How many threads may read its entries. Only one may have a large block in memory.
    pub(crate) fn threads(&self) -> usize {
        let manifest = self.manifest();
        let has_large_block = manifest.files().iter().any(|file| manifest.lock_for(file).is_some());
        if has_large_block { 0 } else { parallel::cores() }
    }

    pub(crate) fn survey(&self) -> Option<&Survey> {
        self.survey.as_ref()
    }

    /// The revision of the readers that gave the [`entries`](Self::entries) of `file`.
    pub(crate) fn revision_of(&self, file: &SealedFile) -> Revision {
        match self.read_again.contains_key(&*file.path) {
            true => Revision::CURRENT,
            false => self.manifest().statement().reader_revision(),
        }
    }

    /// The numbers of the entries of `file`: those of its members, and then its own.
    pub(crate) fn entries(&self, file: &SealedFile) -> Range<usize> {
        self.read_again.get(&*file.path).unwrap_or(&file.entries).clone()
    }

    pub(crate) fn entry_digest(&self, number: usize) -> Digest {
        match self.unsigned_entry(number) {
            Some(entry) => Digest::of(entry),
            None => self.manifest().entry_digest(number),
        }
    }

    fn unsigned_entry(&self, number: usize) -> Option<&[u8]> {
        Some(&self.entries[number.checked_sub(self.manifest().entries().end)?])
    }

    pub(crate) fn cursor(&self) -> ReleaseCursor<'_> {
        ReleaseCursor { release: self, signed: self.manifest().cursor() }
    }

    /// The path, size and digest of the sealed file that a host would send for `url`.
    pub(crate) fn file_at(&self, url: &str) -> Option<(String, Fixity)> {
        let path = self.manifest().location().path_of(url)?;
        let file = candidates(&path).find_map(|name| self.manifest().file(&name))?;
        let Content::File(fixity) = file.content else { return None };
        Some((file.path.to_string(), fixity))
    }

    /// The first line that has the reference under its old base, if the file is at hand and its
    /// format has lines. Each call reads that file.
    pub fn line_of(&self, binding: &Retargeted) -> Result<Option<u32>, Error> {
        let Some(survey) = &self.survey else { return Ok(None) };
        let Retargeted { document, reference, old_base, .. } = binding;
        let containers = document.match_indices("!/").map(|(at, _)| &document[..at]);
        let paths: Vec<_> = containers.chain([&**document]).collect();
        let line = OnceLock::new();
        survey.read(&paths, true, &(), &|item| {
            let read = item.document.filter(|_| item.name.to_string() == *document);
            let uses = read.into_iter().flat_map(|read| read.references());
            let uses =
                uses.filter(|found| found.text == reference && found.base.base.uri() == old_base);
            if let Some(first) = uses.filter_map(|found| found.occurrence.line).min() {
                line.get_or_init(|| first);
            }
            Ok(())
        })?;
        Ok(line.into_inner())
    }
}

/// Reads the entries of a [`Release`].
pub(crate) struct ReleaseCursor<'a> {
    release: &'a Release<'a>,
    signed: Cursor<'a>,
}

impl ReleaseCursor<'_> {
    pub(crate) fn entry(&mut self, number: usize) -> Result<Entry<'_>, SealError> {
        match self.release.unsigned_entry(number) {
            Some(entry) => Ok(Entry::decode(entry)?),
            None => {
                let mut entry = self.signed.entry(number)?;
                // Without the file, the references of an unserved document are just as unknown.
                if entry.header.treatment == Treatment::Unserved {
                    entry.header.treatment = Treatment::BytesOnly;
                }
                Ok(entry)
            }
        }
    }
}
