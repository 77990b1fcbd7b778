//! Reads a bundle as sealing would, without sealing it.

use std::collections::HashMap;
use std::io;
use std::sync::OnceLock;

use crate::bundle::{Bundle, Exclusions, ListedKind, Listing, Opened, SEAL_NAME};
use crate::entry::Name;
use crate::host::fold;
use crate::pipeline::{Item, Observer, Pipeline, Settings, as_unread};
use crate::seal::{Seal, SealedFile};
use crate::{Error, Location, Progress, host, parallel};

/// A bundle's files, listed once and read as often as needed. Nothing is checked against any seal.
pub struct Survey {
    settings: Settings,
    listing: Listing,
    /// If a seal says how to read it, those of its files that are bytes only, or have such members.
    sealed: Option<HashMap<Box<str>, SealedFile>>,
    /// Where in the bundle that seal lies, if it does.
    seal_path: Option<String>,
    folded_exclusions: OnceLock<Exclusions>,
}

impl Survey {
    /// Lists `bundle` as sealing would.
    pub fn new(bundle: &Bundle, settings: Settings) -> Result<Self, Error> {
        settings.check_for(bundle)?;
        let listing = refseal_seal::list_without_seal(bundle, &settings.exclusions, None)?;
        let (sealed, seal_path, folded_exclusions) = Default::default();
        Ok(Self { settings, listing, sealed, seal_path, folded_exclusions })
    }

    /// Lists `bundle`, to be read as it was for `seal`, but by today's readers. A file that they
    /// refuse is unread, since an older seal may list it.
    pub fn as_sealed(bundle: &Bundle, seal: &Seal) -> Result<Self, Error> {
        let manifest = seal.unverified_manifest();
        let settings = Settings {
            exclusions: manifest.exclusions_in_force(),
            rules: manifest.statement().rules,
            ..Settings::at(manifest.location().clone())
        };
        let skipping = manifest.files().iter().filter(|file| file.has_bytes_only());
        Ok(Self {
            listing: seal.list(bundle)?,
            sealed: Some(skipping.map(|file| (file.path.clone(), file.clone())).collect()),
            seal_path: seal.path_in(bundle),
            folded_exclusions: OnceLock::new(),
            settings,
        })
    }

    /// Where the bundle is published.
    pub fn location(&self) -> &Location {
        &self.settings.location
    }

    /// The paths of its files, sorted.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.listing.files.iter().map(|file| &*file.path)
    }

    /// For each of its [`paths`](Self::paths), whether it is a symlink that is not followed.
    pub fn links(&self) -> impl Iterator<Item = bool> {
        self.listing.files.iter().map(|file| matches!(file.kind, ListedKind::Link(..)))
    }

    /// Whether a host would answer `path` with an excluded file.
    pub fn is_excluded(&self, path: &str) -> bool {
        host::is_excluded(path, &self.settings.exclusions, &self.listing)
    }

    /// The same for a host that ignores letter case and Unicode form.
    pub fn is_nearly_excluded(&self, path: &str) -> bool {
        let folded = self.folded_exclusions.get_or_init(|| self.settings.exclusions.folded(fold));
        host::is_excluded(&fold(path), folded, &Listing::default())
    }

    /// Whether `path` is where the bundle's seal is, or would be.
    pub fn is_seal(&self, path: &str) -> bool {
        path == SEAL_NAME || self.seal_path.as_deref() == Some(path)
    }

    /// Opens the file at `path`.
    pub fn open(&self, path: &str) -> io::Result<Opened<'_>> {
        self.listing.open(self.listing.find(path).ok_or(io::ErrorKind::NotFound)?)
    }

    /// Shows `observer` every item.
    pub fn read_all(&self, observer: Observer, progress: &dyn Progress) -> Result<(), Error> {
        let paths: Vec<_> = self.paths().collect();
        progress.start(paths.len() as u64);
        self.read(&paths, observer.detail, progress, &|item| {
            (observer.each)(item);
            Ok(())
        })
    }

    /// Reads those of `paths` that are files, several at once. `each` gets the items of one file in
    /// order: its members, and then the file itself.
    pub fn read(
        &self,
        paths: &[&str],
        detail: bool,
        progress: &dyn Progress,
        each: &(dyn Fn(&Item) -> Result<(), Error> + Sync),
    ) -> Result<(), Error> {
        let memory = refseal_common::MemoryLock::default();
        let pipeline = || {
            Pipeline::new(
                self.location(),
                self.settings.rules,
                self.settings.revision,
                detail,
                &self.listing,
                &memory,
            )
        };
        let refusals =
            parallel::map(parallel::cores(), paths.len(), pipeline, |pipeline, index| {
                progress.advance(1);
                let path = paths[index];
                let Some(file) = self.listing.find(path) else { return Ok(None) };
                let open = || self.listing.open(file);
                let bytes_only = |member: Option<&str>| match &self.sealed {
                    Some(sealed) => sealed.get(path).is_some_and(|file| file.is_bytes_only(member)),
                    None => self.settings.bytes_only.matches_name(Name { path, member }),
                };
                match Error::refusal_in(
                    pipeline.read(file, &open, &bytes_only, &mut |item| each(item)),
                )? {
                    Some(refusal) if self.sealed.is_some() => {
                        as_unread(path, &open, &refusal, &mut |item| each(item)).map(|()| None)
                    }
                    refusal => Ok(refusal),
                }
            })?;
        Error::of_refusals(refusals.into_iter().flatten().collect())
    }
}
