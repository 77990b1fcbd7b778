//! Seals a bundle.

mod canonical;
mod entries;
mod own_key;
mod replaced;

use std::io;
use std::path::{Path, PathBuf};

use entries::Job;
use refseal_core::BaseSource;
use refseal_seal::write::Spool;
use refseal_seal::{FORMAT_VERSION, Statement, list_without_seal, starts_as_seal};

use super::{Claims, Seal};
use crate::bundle::{Bundle, Globs, Listed, LocationError, SEAL_NAME, check_is_no_doi};
use crate::disk::{self, Lock};
use crate::entry::AtMirror;
use crate::signing::{Envelope, Head, KeyDetector, Kind, Signer};
use crate::{
    Digest, Error, FileError, Hashing, Location, NotRead, Note, Progress, Settings, bag, cbor,
    limits,
};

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
    /// The id of the seal that this one replaces. [`supersede`](Self::supersede) sets it.
    pub supersedes: Option<Digest>,
    /// The [serial](Statement::serial) of that seal, which this one's must exceed.
    pub superseded_serial: Option<i64>,
    /// What the signer states about the bundle's origin.
    pub claims: Claims,
    /// The time after which the seal fails. It is kept to the second.
    pub expires: Option<jiff::Timestamp>,
    /// Further places where the bundle is published. Each reference must mean the same there.
    pub mirrors: Vec<Location>,
    /// The files that are sealed, and that a host need not serve.
    pub unserved: Globs,
    /// Whether the bundle must be a valid BagIt bag, of which only the payload is sealed.
    pub bag: bool,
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
            superseded_serial: None,
            claims: Claims::default(),
            expires: None,
            mirrors: Vec::new(),
            unserved: Globs::default(),
            bag: false,
        }
    }

    /// Makes the new seal the successor of `earlier`, whose signers the caller should have checked.
    pub fn supersede(&mut self, earlier: &Seal) {
        self.supersedes = Some(earlier.id());
        self.superseded_serial = Some(earlier.unverified_manifest().statement().serial());
    }

    /// Makes the checks that need no key and read no document. [`create`] makes them too.
    pub fn check(&self, bundle: &Bundle) -> Result<(), Error> {
        self.settings.check_for(bundle)?;
        self.unserved.check_for(bundle.path())?;
        for location in self.mirrors_to_sign()?.iter().chain([&self.settings.location]) {
            let name = location.document().map(|name| format!("/{name}")).unwrap_or_default();
            check_is_no_doi(location.uri().strip_suffix(&name).unwrap_or(location.uri()))
                .map_err(LocationError::from)?;
        }
        if self.bag {
            bag::check_request(bundle, self.output)?;
        }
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

    /// The mirrors as a statement has them: sorted, each once, and without the base.
    fn mirrors_to_sign(&self) -> Result<Vec<Location>, Error> {
        let Settings { location, revision, .. } = &self.settings;
        let mirrors = self.mirrors.iter().map(|mirror| location.moved_to(mirror.uri()));
        let mut mirrors = mirrors.collect::<Result<Vec<_>, _>>()?;
        mirrors.retain(|mirror| mirror.uri() != location.uri());
        mirrors.sort_by(|a, b| a.uri().cmp(b.uri()));
        mirrors.dedup();
        let reason = match limits::MIRRORS.check(mirrors.len()) {
            _ if mirrors.is_empty() => return Ok(mirrors),
            _ if location.source() == BaseSource::Default => "the bundle has no base".to_owned(),
            _ if !revision.has(2) => "the readers of revision 1 miss references".to_owned(),
            Err(exceeded) => exceeded.to_string(),
            Ok(()) => return Ok(mirrors),
        };
        Err(Error::CannotMirror(reason))
    }

    /// Fails if writing the seal would destroy something that it may not.
    fn check_output(&self) -> Result<(), Error> {
        let Ok(found) = self.output.symlink_metadata() else { return Ok(()) };
        let named_as_seal = self.output.extension().is_some_and(|extension| extension == "seal");
        // A symlink is written through, so only what it leads to can vouch for it.
        let is_seal = (found.is_file() && (named_as_seal || found.len() == 0))
            || disk::open_regular(self.output).is_ok_and(|file| starts_as_seal(file.bytes()));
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
    /// The files in which no reference was looked for.
    pub not_read: NotRead,
    /// The base that the pages' canonical links name, if none of them names the signed one.
    pub canonical_base: Option<String>,
    /// What the references come to at each mirror.
    pub mirrors: Vec<AtMirror>,
    /// Where the seal that it replaced is kept.
    pub kept: Option<PathBuf>,
}

/// Reads `bundle` and writes its seal. If this fails or is killed, nothing on disk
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
    let spool = Spool::new(output, signer, *created)?;
    let names = bundle.encoding_to_seal()?;
    let listing = match request.bag {
        true => bag::list_valid(bundle, &settings.exclusions, output)?,
        false => {
            list_without_seal(bundle, &settings.exclusions, bundle.name_within(output).as_deref())?
        }
    };
    if listing.files.is_empty() {
        return Err(Error::NoFiles { path: bundle.path().to_owned(), excluded: listing.excluded });
    }
    listing.files.iter().try_for_each(Listed::check_sealable)?;
    let job = Job {
        bundle,
        listing: &listing,
        request,
        mirrors: request.mirrors_to_sign()?,
        spool: &spool,
        key: KeyDetector::new(signer.public_key()),
        memory: Default::default(),
    };
    own_key::check_excluded_members(bundle, &listing, &job.key)?;
    let whole = job.spool_leaves(progress)?;
    if whole.invented > 0 {
        return Err(Error::NeedsBase { first: whole.first_invented, total: whole.invented });
    }
    let mirrors: Vec<_> = whole.mirrors.into_iter().map(|mirror| mirror.found).collect();
    if mirrors.iter().any(AtMirror::is_bad) {
        return Err(Error::BadMirrors(mirrors.into_iter().filter(AtMirror::is_bad).collect()));
    }

    let mut body = Hashing::new(io::sink());
    spool.copy(&whole.spooled, &mut body).map_err(&unwritable)?;
    let to_the_second =
        |time: jiff::Timestamp| jiff::Timestamp::from_second(time.as_second()).unwrap_or(time);
    let next_serial = request.superseded_serial.map(|serial| serial.saturating_add(1));
    let statement = Statement {
        version: FORMAT_VERSION,
        bag: request.bag,
        names: names.map(|encoding| encoding.to_string()),
        revision: settings.revision.number(),
        base: settings.location.uri().to_owned(),
        mirrors: job.mirrors.iter().map(|mirror| mirror.uri().to_owned()).collect(),
        source: settings.location.source(),
        document: settings.location.document().map(str::to_owned),
        archive: bundle.archive_fixity()?,
        rules: settings.rules,
        created: to_the_second(*created),
        expires: request.expires.map(to_the_second),
        serial: next_serial.filter(|serial| *serial > created.as_second()),
        claims: request.claims.clone(),
        supersedes: *supersedes,
        files: listing.files.len() as u64,
        bindings: whole.bindings,
        leaves: whole.spooled.leaves(),
        size: spool.uncompressed(),
        blocks: body.fixity(),
        root: whole.spooled.root(),
    };
    let envelope = Envelope::sign(Kind::Seal, cbor::encode(&statement), signer)?;

    let lock = Lock::acquire(output)?;
    request.check_output()?;
    let kept = request.keep_replaced_in.map(|folder| {
        replaced::keep(output, &signer.public_key(), folder, |kept| {
            bundle.path_within(kept).is_some_and(|path| !settings.exclusions.covers_file(&path))
        })
    });
    let kept = kept.transpose()?.flatten();
    bag::keeping_valid(output, || {
        lock.replace(|out| {
            out.write_all(&Head::encode(&envelope)).and_then(|()| spool.copy(&whole.spooled, out))
        })
    })?;

    let mut notes: Vec<Note> =
        settings.rules.map(|rules| Note::OverriddenRules { rules }).into_iter().collect();
    notes.extend(listing.has_other_seal.then(|| Note::OtherSeal { path: SEAL_NAME.to_owned() }));
    notes.extend(Note::of_tag_files(&listing));
    notes.extend(whole.notes);
    let canonical_base =
        whole.canonical.other_than(&settings.location).filter(|it| !statement.mirrors.contains(it));
    Ok(Sealed {
        id: Digest::of(envelope.payload()),
        statement,
        unresolved: whole.unresolved,
        excluded: listing.excluded,
        apple_double: listing.apple_double,
        notes,
        not_read: whole.not_read,
        canonical_base,
        mirrors,
        kept,
    })
}
