//! The site that is being checked, and the requests for one address of it.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use refseal_core::{Components, without_query};

use super::fallback::Fallbacks;
use super::fetch::{Response, Web, fetch};
use super::limits::{EXTRA_BYTES, FETCHED_SEAL_BYTES};
use super::plan::{Plan, Visit};
use super::purpose::Purposes;
use crate::FileError;
use crate::bundle::SEAL_NAME;
use crate::entry::Content;
use crate::note::Coverage;
use crate::seal::{Manifest, Seal, SealedFile};
use crate::verify::{Findings, verify_file};
use crate::{Digest, Error, Fixity, Item, Location, Observer};

/// The endings of files whose own format is a content coding.
const COMPRESSED: [&str; 5] = [".gz", ".tgz", ".svgz", ".br", ".zst"];

pub(super) struct Site<'a> {
    pub seal: &'a Seal,
    pub manifest: &'a Manifest,
    pub location: &'a Location,
    coverage: &'a Coverage<'a>,
    web: &'a dyn Web,
    plan: Mutex<Plan<'a>>,
    by_digest: HashMap<Digest, Vec<&'a SealedFile>>,
    largest: u64,
    /// For each file that is as sealed at its own address, what its references are for.
    pub purposes: HashMap<&'a str, OnceLock<Purposes>>,
    fallbacks: Fallbacks,
}

impl<'a> Site<'a> {
    pub(crate) fn new(
        seal: &'a Seal,
        location: &'a Location,
        coverage: &'a Coverage<'a>,
        web: &'a dyn Web,
    ) -> Self {
        let manifest = seal.unverified_manifest();
        let (mut by_digest, mut largest) = (HashMap::<_, Vec<_>>::new(), 0);
        for file in manifest.files() {
            if let Content::File(Fixity { size, sha256 }) = file.content {
                by_digest.entry(sha256).or_default().push(file);
                largest = size.max(largest);
            }
        }
        let purposes = manifest.files().iter().map(|file| (&*file.path, OnceLock::new())).collect();
        let plan = Mutex::new(Plan::new(manifest, location, coverage));
        Self {
            seal,
            manifest,
            location,
            coverage,
            web,
            plan,
            by_digest,
            largest,
            purposes,
            fallbacks: Fallbacks::default(),
        }
    }

    pub(crate) fn plan(&self) -> MutexGuard<'_, Plan<'a>> {
        self.plan.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the request of a visit, where `file` belongs, in one of `codings`.
    pub(crate) fn fetch(
        &self,
        Visit { address, destination, .. }: &Visit,
        file: Option<&SealedFile>,
        codings: &[&str],
    ) -> Result<Response, FileError> {
        let most = EXTRA_BYTES.most.saturating_add(match file.map(|file| file.content) {
            Some(Content::File(signed)) => signed.size,
            _ if address.ends_with(SEAL_NAME) => FETCHED_SEAL_BYTES.most,
            _ => self.largest,
        });
        let name = Components::split(address).path.to_ascii_lowercase();
        let is_archive = COMPRESSED.iter().any(|ending| name.ends_with(ending));
        let is_sealed_archive = |sent| is_archive && self.files_with(sent).next().is_some();
        fetch(self.web, (address, *destination), codings, most, is_sealed_archive)
            .map_err(FileError::at("fetch", address))
    }

    pub(crate) fn files_with(&self, content: Fixity) -> impl Iterator<Item = &'a SealedFile> {
        self.by_digest.get(&content.sha256).into_iter().flatten().copied()
    }

    /// Whether `response` is what the host gives for any unknown path under the base.
    pub(crate) fn is_fallback(&self, visit: &Visit, response: &Response) -> bool {
        let unknown = self.location.address(&self.unknown_name());
        self.fallbacks.gives(self.web, unknown, visit, response)
    }

    /// Whether `response` is what the host gives for any unknown name beside the one that was
    /// requested. A part of a site may have a fallback of its own.
    pub(crate) fn is_fallback_nearby(&self, visit: &Visit, response: &Response) -> bool {
        let address = without_query(&visit.address).trim_end_matches('/');
        let Some((folder, name)) = address.rsplit_once('/') else { return false };
        let extension = name.rfind('.').map_or("", |dot| &name[dot..]);
        let unknown = format!("{folder}/{}{extension}", self.unknown_name());
        self.location.path_of(&unknown).is_some()
            && self.fallbacks.gives(self.web, unknown, visit, response)
    }

    fn unknown_name(&self) -> String {
        format!("no-such-page-{}", self.seal.id())
    }

    /// Compares `response` with the signed entries of `file`, as a file in a folder is compared.
    /// Gives the findings, and what the file's references are for.
    pub(crate) fn compare(
        &self,
        file: &SealedFile,
        response: &Response,
    ) -> Result<(Findings, Purposes), Error> {
        let purposes = Mutex::new(Purposes::default());
        let each = |item: &Item| {
            item.document
                .inspect(|it| purposes.lock().unwrap_or_else(PoisonError::into_inner).add(it));
        };
        let (observer, open) =
            (Observer { detail: false, each: &each }, || Ok(response.body.open()));
        let findings =
            verify_file(self.manifest, self.coverage.listing, file, &open, Some(observer))?;
        Ok((findings, purposes.into_inner().unwrap_or_else(PoisonError::into_inner).shrunk()))
    }
}
