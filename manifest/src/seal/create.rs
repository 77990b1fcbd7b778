//! Seals a bundle.

use std::io;
use std::path::{Path, PathBuf};

use super::blocks::{BlockWriter, Spool, Spooled};
use super::canonical::CanonicalBases;
use super::leaf::{self, Salter};
use super::statement::{FORMAT_VERSION, READER_REVISION, Statement};
use super::{Invented, invented, own_key, replaced};
use crate::bundle::{self, Bundle, Listed, Listing, SEAL_NAME};
use crate::disk::{self, FileError, Lock};
use crate::limits::{self, Limit};
use crate::merkle::Tree;
use crate::note::Coverage;
use crate::pipeline::{Binder, Pipeline};
use crate::signing::{Envelope, Head, Kind, PublicKey, Signer};
use crate::{Digest, Error, Hashing, Note, Progress, Settings, cbor, parallel};

/// Enough invented targets to show their kind; the remedy is the same for all.
const INVENTED_SHOWN: usize = 5;

/// What to write, and where.
#[derive(Clone, Debug)]
pub struct Request<'a> {
    /// How the bundle is read.
    pub settings: Settings,
    /// Where the seal goes.
    pub output: &'a Path,
    /// Whether a seal that is there may be replaced.
    pub replace: bool,
    /// The folder in which to keep a replaced seal that has other signatures, or timestamps.
    pub keep_replaced_in: Option<&'a Path>,
    /// The time that the seal states. It is kept to the second.
    pub created: jiff::Timestamp,
    /// The id of the seal that this one replaces.
    pub supersedes: Option<Digest>,
}

impl<'a> Request<'a> {
    /// A request for a new seal at `output`, made now.
    pub fn new(settings: Settings, output: &'a Path) -> Self {
        Self {
            settings,
            output,
            replace: false,
            keep_replaced_in: None,
            created: jiff::Timestamp::now(),
            supersedes: None,
        }
    }

    /// Makes the checks that need no key and read no document. [`create`] makes them too.
    pub fn check(&self, bundle: &Bundle) -> Result<(), Error> {
        self.settings.check_for(bundle)?;
        self.check_output()?;
        // A symlink in the seal's place is written through.
        let written = bundle.path_within(self.output);
        match written.filter(|path| bundle.name_within(self.output).as_ref() != Some(path)) {
            Some(path) if !self.settings.exclusions.covers_file(&path) => {
                Err(Error::SealLinksInside { link: self.output.to_owned(), path })
            }
            _ => Ok(()),
        }
    }

    /// Fails if writing the seal would destroy something that it may not.
    fn check_output(&self) -> Result<(), Error> {
        let Ok(found) = self.output.symlink_metadata() else { return Ok(()) };
        let named_as_seal = self.output.extension().is_some_and(|extension| extension == "seal");
        // A symlink is written through, so only what it leads to can vouch for it.
        let is_seal = (found.is_file() && (named_as_seal || found.len() == 0))
            || disk::open_regular(self.output).is_ok_and(|(file, _)| bundle::starts_as_seal(file));
        match (is_seal, self.replace) {
            (true, true) => Ok(()),
            (true, false) => Err(Error::SealExists(self.output.to_owned())),
            (false, _) => Err(Error::NotASeal(self.output.to_owned())),
        }
    }
}

/// A seal that has been written.
#[derive(Debug)]
pub struct Sealed {
    /// Its id: the digest of its statement.
    pub id: Digest,
    /// What was signed.
    pub statement: Statement,
    /// How many bindings have no target.
    pub unresolved: u64,
    /// How many files the exclusions left out.
    pub excluded: u64,
    /// How many AppleDouble files of an archive were left out as its packing.
    pub apple_double: u64,
    /// What it does not cover.
    pub notes: Vec<Note>,
    /// The base that the pages' canonical links name, if none of them names the signed one.
    pub canonical_base: Option<String>,
    /// Where the seal that it replaced is kept.
    pub kept: Option<PathBuf>,
}

/// Reads `bundle` on all cores and writes its seal. If this fails or is killed, nothing on disk
/// has changed.
pub fn create(
    bundle: &Bundle,
    request: &Request,
    signer: &dyn Signer,
    progress: &dyn Progress,
) -> Result<Sealed, Error> {
    let Request { settings, output, created, supersedes, .. } = request;
    request.check(bundle)?;
    let unwritable = FileError::at("write", output);
    let spool = Spool::new(disk::folder_of(output)).map_err(&unwritable)?;
    let names = bundle.archive().map_or(Ok(None), |archive| archive.encoding_to_seal())?;
    let listing = bundle.list(&settings.exclusions, Some(output))?;
    if listing.files.is_empty() {
        return Err(Error::NoFiles { path: bundle.path().to_owned(), excluded: listing.excluded });
    }
    listing.files.iter().try_for_each(Listed::check_sealable)?;
    let job = Job {
        bundle,
        listing: &listing,
        request,
        spool: &spool,
        salter: Salter::new(signer, *created)?,
        key: signer.public_key(),
    };
    let whole = job.spool_leaves(progress)?;
    if whole.invented > 0 {
        return Err(Error::NeedsBase { first: whole.first_invented, total: whole.invented });
    }

    let mut body = Hashing::new(io::sink());
    spool.copy(&whole.spooled.blocks, &mut body).map_err(&unwritable)?;
    let has_codes = whole.notes.iter().any(|note| matches!(note, Note::Unread { .. }));
    let statement = Statement {
        // A seal that needs nothing of format 2 stays readable by every release.
        version: if names.is_some() || has_codes { FORMAT_VERSION } else { 1 },
        names: names.map(|encoding| encoding.to_string()),
        revision: READER_REVISION,
        base: settings.location.uri.clone(),
        source: settings.location.source,
        document: settings.location.document.clone(),
        archive: bundle.archive_fixity()?,
        rules: settings.rules,
        created: *created,
        supersedes: *supersedes,
        files: listing.files.len() as u64,
        bindings: whole.bindings,
        leaves: whole.spooled.leaves.len() as u64,
        size: spool.uncompressed(),
        blocks: body.fixity(),
        root: Tree::new(whole.spooled.leaves.iter().map(|leaf| leaf.to_bytes())).root(),
    };
    let envelope = Envelope::sign(Kind::Seal, cbor::encode(&statement), signer)?;

    let lock = Lock::acquire(output)?;
    request.check_output()?;
    let kept = request.keep_replaced_in.map(|folder| {
        replaced::keep(output, &job.key, folder, |kept| {
            bundle.path_within(kept).is_some_and(|path| !settings.exclusions.covers_file(&path))
        })
    });
    let kept = kept.transpose()?.flatten();
    lock.replace(|out| {
        out.write_all(&Head::encode(&envelope))
            .and_then(|()| spool.copy(&whole.spooled.blocks, out))
    })?;

    let mut notes: Vec<Note> =
        settings.rules.map(|rules| Note::OverriddenRules { rules }).into_iter().collect();
    notes.extend(listing.has_other_seal.then(|| Note::OtherSeal { path: SEAL_NAME.to_owned() }));
    notes.extend(whole.notes);
    Ok(Sealed {
        id: Digest::of(envelope.payload()),
        statement,
        unresolved: whole.unresolved,
        excluded: listing.excluded,
        apple_double: listing.apple_double,
        notes,
        canonical_base: whole.canonical.other_than(&settings.location),
        kept,
    })
}

/// What came of some consecutive files.
#[derive(Default)]
struct Run {
    spooled: Spooled,
    bindings: u64,
    unresolved: u64,
    notes: Vec<Note>,
    invented: u64,
    first_invented: Vec<Invented>,
    canonical: CanonicalBases,
}

impl Run {
    fn then(mut self, later: Self) -> Self {
        self.spooled.leaves.extend(later.spooled.leaves);
        self.spooled.blocks.extend(later.spooled.blocks);
        self.bindings += later.bindings;
        self.unresolved += later.unresolved;
        self.notes.extend(later.notes);
        self.add_invented(later.invented, later.first_invented);
        self.canonical.merge(later.canonical);
        self
    }

    fn add_invented(&mut self, count: u64, first: Vec<Invented>) {
        self.invented += count;
        self.first_invented.extend(first);
        self.first_invented.truncate(INVENTED_SHOWN);
    }
}

/// What all threads share.
struct Job<'a> {
    bundle: &'a Bundle,
    listing: &'a Listing,
    request: &'a Request<'a>,
    spool: &'a Spool,
    salter: Salter,
    key: PublicKey,
}

/// What each thread has for itself.
struct Worker<'a> {
    pipeline: Pipeline<'a>,
    binder: Binder,
    blocks: BlockWriter<'a>,
}

impl Job<'_> {
    fn spool_leaves(&self, progress: &dyn Progress) -> Result<Run, Error> {
        let (settings, files) = (&self.request.settings, &self.listing.files);
        let exclusions = leaf::encode_exclusions(&settings.exclusions);
        self.within(limits::EXCLUSION_BYTES, exclusions.len() as u64)?;
        let mut blocks = BlockWriter::new(self.spool, &self.salter);
        let spooled = blocks
            .push(&exclusions)
            .and_then(|()| blocks.finish_run())
            .map_err(FileError::at("write", self.request.output))?;

        // A run ends its block.
        let runs = parallel::runs(files);
        let worker = || Worker {
            pipeline: Pipeline::new(&settings.location, settings.rules, false),
            binder: Binder::default(),
            blocks: BlockWriter::new(self.spool, &self.salter),
        };
        progress.start(files.len() as u64);
        let done = parallel::map(parallel::cores(), runs.len(), worker, |worker, index| {
            self.spool_run(worker, runs[index])
                .inspect(|_| progress.advance(runs[index].len() as u64))
        })?;
        self.within(limits::SEAL_BYTES, self.spool.uncompressed())?;
        let whole = done.into_iter().fold(Run { spooled, ..Run::default() }, Run::then);
        self.within(limits::SEAL_LEAVES, whole.spooled.leaves.len() as u64).map(|()| whole)
    }

    fn spool_run(&self, worker: &mut Worker, files: &[Listed]) -> Result<Run, Error> {
        let Settings { location, exclusions, bytes_only, .. } = &self.request.settings;
        let coverage = Coverage { location, exclusions, listing: self.listing };
        let unwritable = FileError::at("write", self.request.output);
        let mut run = Run::default();
        for file in files {
            worker.pipeline.read(
                file,
                &|| self.bundle.open_file(file),
                bytes_only.matches(&file.path),
                &mut |item| {
                    if own_key::is_in(item.source, &self.key) {
                        return Err(Error::HoldsKey(item.name.to_string()));
                    }
                    let found = invented(location, item);
                    run.add_invented(found.len() as u64, found);
                    let page = item.document.filter(|_| item.name.member.is_none());
                    if let Some(Ok(target)) = page.and_then(|page| Some(page.canonical()?.target()))
                    {
                        run.canonical.add(location, item.name.path, &target);
                    }
                    worker.binder.bind(item, |entry, encoded| {
                        run.bindings += entry.header.bindings;
                        run.unresolved += entry
                            .bindings()
                            .filter(|binding| binding.target.uri().is_none())
                            .count() as u64;
                        coverage.note(entry, item.unfollowed, &mut run.notes);
                        worker.blocks.push(encoded).map_err(&unwritable)?;
                        self.within(limits::SEAL_BYTES, self.spool.uncompressed())
                    })
                },
            )?;
        }
        run.spooled = worker.blocks.finish_run().map_err(unwritable)?;
        Ok(run)
    }

    fn within(&self, limit: Limit, amount: u64) -> Result<(), Error> {
        limit.check(amount).map_err(|exceeded| Error::Bundle {
            path: self.bundle.path().display().to_string(),
            exceeded,
        })
    }
}
