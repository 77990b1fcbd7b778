//! Reads a bundle as sealing would, without sealing it.

use std::collections::HashSet;

use crate::bundle::{Bundle, Listing, SEAL_NAME};
use crate::pipeline::{Item, Observer, Pipeline, Settings};
use crate::seal::Seal;
use crate::{Error, Location, Progress, host, parallel};

/// A bundle's files, listed once and read as often as needed. Nothing is checked against any seal.
pub struct Survey<'a> {
    bundle: &'a Bundle,
    settings: Settings,
    listing: Listing,
    /// The files that a seal has as bytes only.
    bytes_only: HashSet<Box<str>>,
    /// Where in the bundle that seal lies, if it does.
    seal_path: Option<String>,
}

impl<'a> Survey<'a> {
    /// Lists `bundle` as sealing would.
    pub fn new(bundle: &'a Bundle, settings: Settings) -> Result<Self, Error> {
        settings.check_for(bundle)?;
        let listing = bundle.list(&settings.exclusions, None)?;
        Ok(Self { bundle, settings, listing, bytes_only: HashSet::new(), seal_path: None })
    }

    /// Lists `bundle`, to be read as it was for `seal`.
    pub fn as_sealed(bundle: &'a Bundle, seal: &Seal) -> Result<Self, Error> {
        let manifest = seal.unverified_manifest();
        let settings = Settings {
            exclusions: manifest.exclusions().cloned().unwrap_or_default(),
            rules: manifest.statement().rules,
            ..Settings::at(manifest.location().clone())
        };
        let bytes_only = manifest.files().iter().filter(|file| file.bytes_only);
        Ok(Self {
            listing: seal.list(bundle, &settings.exclusions)?,
            bytes_only: bytes_only.map(|file| file.path.clone()).collect(),
            seal_path: seal.path_in(bundle),
            bundle,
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

    /// Whether a host would answer `path` with an excluded file.
    pub fn is_excluded(&self, path: &str) -> bool {
        host::is_excluded(path, &self.settings.exclusions, &self.listing)
    }

    /// Whether `path` is where the bundle's seal is, or would be.
    pub fn is_seal(&self, path: &str) -> bool {
        path == SEAL_NAME || self.seal_path.as_deref() == Some(path)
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
        let pipeline =
            || Pipeline::new(self.location(), self.settings.rules, self.settings.revision, detail);
        parallel::map(progress.threads(), paths.len(), pipeline, |pipeline, index| {
            progress.advance(1);
            let path = paths[index];
            let Some(file) = self.listing.find(path) else { return Ok(()) };
            let bytes_only =
                self.bytes_only.contains(path) || self.settings.bytes_only.matches(path);
            pipeline.read(file, &|| self.bundle.open_file(file), bytes_only, &mut |item| each(item))
        })
        .map(drop)
    }
}
