//! The site that is being checked, and the requests for one address of it.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use refseal_core::Components;

use super::fetch::{Answer, CODINGS, Response, Web, fetch};
use super::limits::{EXTRA_BYTES, FETCHED_SEAL_BYTES};
use super::plan::Plan;
use crate::FileError;
use crate::bundle::{Listed, SEAL_NAME, What};
use crate::entry::Content;
use crate::note::Coverage;
use crate::readers::Role;
use crate::seal::{Manifest, Seal, SealedFile};
use crate::verify::Checks;
use crate::verify::file::{Checker, Findings};
use crate::{Digest, Error, Fixity, Item, Location, Observer};

/// The endings of files whose own format is a content coding.
const COMPRESSED: [&str; 5] = [".gz", ".tgz", ".svgz", ".br", ".zst"];

pub(super) struct Site<'a> {
    pub seal: &'a Seal,
    pub manifest: &'a Manifest,
    pub location: &'a Location,
    checks: &'a Checks<'a>,
    coverage: &'a Coverage<'a>,
    web: &'a dyn Web,
    plan: Mutex<Plan<'a>>,
    by_digest: HashMap<Digest, Vec<&'a SealedFile>>,
    largest: u64,
    /// For each file that is as sealed at its own address, its form actions and pings.
    pub actions: HashMap<&'a str, OnceLock<HashSet<String>>>,
    /// What the host answers for a path that it does not know.
    fallback: OnceLock<Option<(Answer, Digest)>>,
}

impl<'a> Site<'a> {
    pub(crate) fn new(
        seal: &'a Seal,
        location: &'a Location,
        checks: &'a Checks<'a>,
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
        let actions = manifest.files().iter().map(|file| (&*file.path, OnceLock::new())).collect();
        let plan = Mutex::new(Plan::new(manifest, location, coverage));
        let fallback = OnceLock::new();
        Self {
            seal,
            manifest,
            location,
            checks,
            coverage,
            web,
            plan,
            by_digest,
            largest,
            actions,
            fallback,
        }
    }

    pub(crate) fn plan(&self) -> MutexGuard<'_, Plan<'a>> {
        self.plan.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Requests `address`, where `file` belongs, in one of `codings`.
    pub(crate) fn fetch(
        &self,
        address: &str,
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
        fetch(self.web, address, codings, most, is_sealed_archive)
            .map_err(FileError::at("fetch", address))
    }

    pub(crate) fn files_with(&self, content: Fixity) -> impl Iterator<Item = &'a SealedFile> {
        self.by_digest.get(&content.sha256).into_iter().flatten().copied()
    }

    /// Whether `response` to a request for `address` is what the host gives for any unknown path.
    pub(crate) fn is_fallback(&self, address: &str, response: &Response) -> bool {
        // Error pages and login redirects may repeat the path that was asked for.
        let outline = |address: &str, response: &Response| {
            let text = match response.answer {
                Answer::OtherOrigin => response.address.as_str().into(),
                _ => String::from_utf8_lossy(&response.body.start),
            };
            let text = text.replace(Components::split(address).path, "");
            (response.answer, Digest::of(text.as_bytes()))
        };
        let fallback = self.fallback.get_or_init(|| {
            let unknown = self.location.address(&format!("no-such-page-{}", self.seal.id()));
            let response = fetch(self.web, &unknown, &CODINGS, EXTRA_BYTES.most, |_| false).ok()?;
            Some(outline(&unknown, &response))
        });
        response.body.fixity.size < EXTRA_BYTES.most
            && *fallback == Some(outline(address, response))
    }

    /// Compares `response` with the signed entries of `file`, as a file in a folder is compared.
    /// Gives the findings, and the references that the file uses only for forms and pings.
    pub(crate) fn compare(
        &self,
        file: &SealedFile,
        response: &Response,
    ) -> Result<(Findings, HashSet<String>), Error> {
        let is_followed = Mutex::new(HashMap::<String, bool>::new());
        let each = |item: &Item| {
            self.checks.observer.inspect(|observer| (observer.each)(item));
            let mut is_followed = is_followed.lock().unwrap_or_else(PoisonError::into_inner);
            for reference in item.document.iter().flat_map(|document| document.references()) {
                *is_followed.entry(reference.text.to_owned()).or_default() |=
                    !matches!(reference.occurrence.role, Role::FormAction | Role::Ping);
            }
        };
        let detail = self.checks.observer.is_some_and(|observer| observer.detail);
        let checks = Checks { observer: Some(Observer { detail, each: &each }), ..*self.checks };
        let listed = Listed { path: file.path.to_string(), what: What::File };
        let findings =
            Checker::new(self.manifest, &checks, self.coverage)
                .check(file, &listed, &|| Ok(response.body.open()))?;
        let references = is_followed.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok((findings, references.into_iter().filter(|it| !it.1).map(|it| it.0).collect()))
    }
}
