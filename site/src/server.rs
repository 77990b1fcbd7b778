//! The site that is being checked, and the requests for one address of it.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use refseal_common::{Digest, FileError, Fixity};
use refseal_core::{Components, without_query};
use refseal_manifest::bundle::{Listing, SEAL_NAME};
use refseal_manifest::entry::Content;
use refseal_manifest::seal::{Manifest, Seal, SealedFile};
use refseal_manifest::verify::{Findings, verify_file};
use refseal_manifest::{Error, Item, Location, Observer};
use refseal_readers::{Destination, Revision};

use crate::fallback::Fallbacks;
use crate::fetch::{Answer, CODINGS, Response, Web, fetch, origin};
use crate::limits::{EXTRA_BYTES, FETCHED_SEAL_BYTES};
use crate::plan::{Plan, Visit};
use crate::purpose::Purposes;

/// The endings of files whose own format is a content coding.
const COMPRESSED: [&str; 5] = [".gz", ".tgz", ".svgz", ".br", ".zst"];

pub(crate) struct Site<'a> {
    pub seal: &'a Seal,
    pub manifest: &'a Manifest,
    pub location: &'a Location,
    /// Whether `location` is a signed mirror, and not the base.
    pub is_mirror: bool,
    /// For each file, once it has passed at its own address.
    pub references: HashMap<&'a str, OnceLock<References>>,
    listing: &'a Listing,
    web: &'a dyn Web,
    plan: Mutex<Plan<'a>>,
    by_digest: HashMap<Digest, Vec<&'a SealedFile>>,
    largest: u64,
    fallbacks: Fallbacks,
    /// For the speculation rules at each URL, whether they only fetch ahead.
    speculation_rules: Mutex<HashMap<String, bool>>,
}

/// What today's readers find in a file.
#[derive(Default)]
pub(crate) struct References {
    pub purposes: Purposes,
    /// Its entries, encoded, if they have bindings that the signed ones lack.
    pub todays_entries: Option<Vec<Vec<u8>>>,
}

impl<'a> Site<'a> {
    /// `listing` has the paths of the sealed files.
    pub(crate) fn new(
        seal: &'a Seal,
        location: &'a Location,
        is_mirror: bool,
        listing: &'a Listing,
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
        Self {
            seal,
            manifest,
            location,
            is_mirror,
            references: manifest
                .files()
                .iter()
                .map(|file| (&*file.path, OnceLock::new()))
                .collect(),
            listing,
            web,
            plan: Mutex::new(Plan::new(manifest, location, listing)),
            by_digest,
            largest,
            fallbacks: Fallbacks::default(),
            speculation_rules: Mutex::default(),
        }
    }

    pub(crate) fn plan(&self) -> MutexGuard<'_, Plan<'a>> {
        self.plan.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the request of a visit, where `file` belongs, in one of `codings`.
    pub(crate) fn fetch(
        &self,
        visit: &Visit,
        file: Option<&SealedFile>,
        codings: &[&str],
    ) -> Result<Response, FileError> {
        let address = visit.address();
        let most = EXTRA_BYTES.most.saturating_add(match file.map(|file| file.content) {
            Some(Content::File(signed)) => signed.size,
            _ if address.ends_with(SEAL_NAME) => FETCHED_SEAL_BYTES.most,
            _ => self.largest,
        });
        let name = Components::split(address).path.to_ascii_lowercase();
        let is_archive = COMPRESSED.iter().any(|ending| name.ends_with(ending));
        let is_sealed_archive = |sent| is_archive && self.files_with(sent).next().is_some();
        fetch(self.web, (address, visit.destination()), codings, most, is_sealed_archive)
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
        let address = without_query(visit.address()).trim_end_matches('/');
        let Some((folder, name)) = address.rsplit_once('/') else { return false };
        let extension = name.rfind('.').map_or("", |dot| &name[dot..]);
        let unknown = format!("{folder}/{}{extension}", self.unknown_name());
        self.location.path_of(&unknown).is_some()
            && self.fallbacks.gives(self.web, unknown, visit, response)
    }

    fn unknown_name(&self) -> String {
        format!("no-such-page-{}", self.seal.id())
    }

    /// Whether the speculation rules at `url` only fetch ahead, as Cloudflare's do. Any other rule
    /// may run a page. So may rules that cannot be fetched, or are not on this site's origin.
    pub(crate) fn only_prefetches(&self, url: &str) -> bool {
        let read = || {
            let response =
                fetch(self.web, (url, Destination::Other), &CODINGS, EXTRA_BYTES.most, |_| false)
                    .ok()?;
            let rules: serde_json::Map<_, _> = serde_json::from_slice(&response.body.start).ok()?;
            Some(
                response.answer == Answer::Content
                    && rules.keys().all(|key| key == "prefetch" || key == "tag"),
            )
        };
        let mut known = self.speculation_rules.lock().unwrap_or_else(PoisonError::into_inner);
        origin(url) == origin(self.location.uri())
            && *known.entry(url.to_owned()).or_insert_with(|| read() == Some(true))
    }

    /// Compares `response` with the signed entries of `file`, as a file in a folder is compared.
    pub(crate) fn compare(
        &self,
        file: &SealedFile,
        response: &Response,
    ) -> Result<(Findings, References), Error> {
        let is_older = self.manifest.statement().reader_revision() != Revision::CURRENT;
        let found = Mutex::new((Purposes::default(), Vec::new()));
        let each = |item: &Item| {
            let (purposes, entries) = &mut *found.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(document) = item.document {
                purposes.add(document);
            }
            if is_older {
                entries.extend(item.encoded_entry().ok());
            }
        };
        let (observer, open) =
            (Observer { detail: false, each: &each }, || Ok(response.body.open()));
        let findings = verify_file(self.manifest, self.listing, file, &open, Some(observer))?;
        let (purposes, entries) = found.into_inner().unwrap_or_else(PoisonError::into_inner);
        let todays_entries = (findings.later != Default::default()).then_some(entries);
        Ok((findings, References { purposes: purposes.shrunk(), todays_entries }))
    }
}
