//! Turns a bundle's files into the leaves of its seal, on several threads.

use std::cell::Cell;

use refseal_seal::write::{BlockWriter, Spool, Spooled, first_leaf};

use super::canonical::CanonicalBases;
use super::{Request, own_key};
use crate::bundle::{Bundle, BundleError, Listed, Listing};
use crate::entry::mirror::MirrorCheck;
use crate::entry::{Entry, Name, Treatment};
use crate::limits::{self, Limit};
use crate::note::Coverage;
use crate::pipeline::{Binder, Pipeline, invented};
use crate::signing::KeyDetector;
use crate::{Error, FileError, Invented, Location, NotRead, Note, Progress, Settings, parallel};

/// Enough invented targets to show their kind; the remedy is the same for all.
const INVENTED_SHOWN: usize = 5;

/// What came of some consecutive files.
#[derive(Default)]
pub(super) struct Run {
    pub spooled: Spooled,
    pub bindings: u64,
    pub unresolved: u64,
    pub notes: Vec<Note>,
    pub not_read: NotRead,
    pub invented: u64,
    pub first_invented: Vec<Invented>,
    pub canonical: CanonicalBases,
    pub mirrors: Vec<MirrorCheck>,
    refusals: Vec<Error>,
}

impl Run {
    fn then(mut self, later: Self) -> Self {
        self.spooled.append(later.spooled);
        self.bindings += later.bindings;
        self.unresolved += later.unresolved;
        self.notes.extend(later.notes);
        self.not_read.merge(later.not_read);
        self.add_invented(later.invented, later.first_invented);
        self.refusals.extend(later.refusals);
        self.canonical.merge(later.canonical);
        self.mirrors.iter_mut().zip(later.mirrors).for_each(|(sum, later)| sum.merge(later));
        self
    }

    fn count_bindings(&mut self, entry: &Entry) {
        let unresolved = entry.bindings().filter(|binding| binding.target.uri().is_none());
        self.unresolved += unresolved.count() as u64;
        self.bindings += entry.header.bindings;
    }

    fn add_invented(&mut self, count: u64, first: Vec<Invented>) {
        self.invented += count;
        self.first_invented.extend(first);
        self.first_invented.truncate(INVENTED_SHOWN);
    }
}

/// What all threads share.
pub(super) struct Job<'a> {
    pub bundle: &'a Bundle,
    pub listing: &'a Listing,
    pub request: &'a Request<'a>,
    pub mirrors: Vec<Location>,
    pub spool: &'a Spool,
    pub key: KeyDetector,
    pub memory: refseal_common::MemoryLock,
}

/// What each thread has for itself.
struct Worker<'a> {
    pipeline: Pipeline<'a>,
    binder: Binder,
    blocks: BlockWriter<'a>,
}

impl Job<'_> {
    pub(super) fn spool_leaves(&self, progress: &dyn Progress) -> Result<Run, Error> {
        let (settings, files) = (&self.request.settings, &self.listing.files);
        let exclusions = first_leaf(&settings.exclusions, &self.request.unserved);
        self.within(limits::EXCLUSION_BYTES, exclusions.len() as u64)?;
        let mut blocks = BlockWriter::new(self.spool);
        let spooled = blocks
            .push(&exclusions)
            .and_then(|()| blocks.finish_run())
            .map_err(FileError::at("write", self.request.output))?;

        // A run ends its block.
        let runs = parallel::runs(files);
        let worker = || Worker {
            pipeline: Pipeline::new(
                &settings.location,
                settings.rules,
                settings.revision,
                false,
                self.listing,
                &self.memory,
            ),
            binder: Binder::new(&self.memory),
            blocks: BlockWriter::new(self.spool),
        };
        progress.start(files.len() as u64);
        let done = parallel::map(parallel::cores(), runs.len(), worker, |worker, index| {
            self.spool_run(worker, runs[index])
                .inspect(|_| progress.advance(runs[index].len() as u64))
        })?;
        self.within(limits::SEAL_BYTES, self.spool.uncompressed())?;
        let mut whole = done.into_iter().fold(Run { spooled, ..self.empty_run() }, Run::then);
        Error::of_refusals(std::mem::take(&mut whole.refusals))?;
        self.within(limits::SEAL_LEAVES, whole.spooled.leaves()).map(|()| whole)
    }

    fn empty_run(&self) -> Run {
        Run {
            mirrors: self
                .mirrors
                .iter()
                .map(|mirror| MirrorCheck::new(mirror.clone(), self.request.settings.revision))
                .collect(),
            ..Run::default()
        }
    }

    fn spool_run(&self, worker: &mut Worker, files: &[Listed]) -> Result<Run, Error> {
        let Settings { location, exclusions, bytes_only, .. } = &self.request.settings;
        let coverage = Coverage { location, exclusions, listing: self.listing };
        let unwritable = FileError::at("write", self.request.output);
        let mut run = self.empty_run();
        for file in files {
            let contains_key = Cell::new(own_key::is_packed_in(file, self.listing, &self.key));
            let is_unserved =
                self.request.settings.revision.has(3) && self.request.unserved.matches(&file.path);
            let read = worker.pipeline.read(
                file,
                &|| Ok(own_key::watch(self.listing.open(file)?, &self.key, &contains_key)),
                &|member| {
                    // The seal does not list the members of an unserved file, so it cannot mark one.
                    (member.is_none() || !is_unserved)
                        && bytes_only.matches_name(Name { path: &file.path, member })
                },
                &mut |item| {
                    let in_member = item.name.member.is_some() && self.key.is_in(item.source);
                    if contains_key.get() || in_member {
                        return Err(Error::ContainsKey(file.path.clone()));
                    }
                    if item.treatment == Treatment::Bytes && item.name.member.is_none() {
                        run.not_read.add(&file.path, item.content, self.request.settings.revision);
                    }
                    let found = invented(location, item);
                    run.add_invented(found.len() as u64, found);
                    let page = item.document.filter(|_| item.name.member.is_none());
                    if let Some(Ok(target)) = page.and_then(|page| Some(page.canonical()?.target()))
                    {
                        run.canonical.add(location, item.name.path, &target);
                    }
                    worker.binder.bind(item, |entry, encoded| {
                        coverage.note(entry, item, &mut run.notes);
                        run.mirrors.iter_mut().for_each(|mirror| mirror.add(entry, location));
                        if !is_unserved {
                            run.count_bindings(entry);
                            worker.blocks.push(encoded).map_err(&unwritable)?;
                        } else if let Some(entry) = entry.as_unserved() {
                            let mut encoded = Vec::new();
                            entry.encode(&mut encoded);
                            worker.blocks.push(&encoded).map_err(&unwritable)?;
                        }
                        self.within(limits::SEAL_BYTES, self.spool.uncompressed())
                    })
                },
            );
            run.refusals.extend(Error::refusal_in(read)?);
        }
        run.spooled = worker.blocks.finish_run().map_err(unwritable)?;
        Ok(run)
    }

    fn within(&self, limit: Limit, amount: u64) -> Result<(), Error> {
        limit.check(amount).map_err(|exceeded| {
            BundleError::Limit { path: self.bundle.path().display().to_string(), exceeded }.into()
        })
    }
}
