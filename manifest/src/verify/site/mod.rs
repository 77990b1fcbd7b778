//! Checks a published site against its seal, as `spec/site.md` says. The caller supplies the HTTP
//! client, as a [`Web`].

mod body;
mod fallback;
mod fetch;
mod headers;
pub mod limits;
mod links;
mod media_type;
mod plan;
mod published;
mod purpose;
mod server;
mod visit;

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use fetch::Web;
pub use published::{Published, fetch_seal};

use self::limits::{ADDRESSES, REQUESTS, UNFETCHED};
use self::plan::{Reason, Visit};
use self::server::Site;
use super::list_limit::ListLimit;
use super::{Checks, Later, Problem, Report, Summary};
use crate::FileError;
use crate::bundle::{Listing, Unfollowed};
use crate::entry::Content;
use crate::note::Coverage;
use crate::seal::Seal;
use crate::signing::Draft;
use crate::verify::Findings;
use crate::{Count, Error, Note, Progress, http, parallel};

/// Checks the site at `url` against `seal`, and lists every problem. `url` takes the place of
/// [`Checks::found_at`]. Unless the seal's signers meet the policy, nothing is fetched.
///
/// An address that cannot be fetched is an error if nothing else fails, and else a note.
pub fn verify(
    url: &str,
    seal: &Seal,
    checks: &Checks,
    web: &dyn Web,
    progress: &dyn Progress,
) -> Result<Report, Error> {
    let report = super::verify_statement(seal, &Checks { found_at: Some(url), ..*checks })?;
    check_files(report, url, seal, checks, web, progress)
}

/// As [`verify`], for a copy whose `url` need not be signed. A note says that its location was not
/// checked. [`Checks::found_at`] is where it is to be published, and must be signed if it is given.
pub fn verify_staging(
    url: &str,
    seal: &Seal,
    checks: &Checks,
    web: &dyn Web,
    progress: &dyn Progress,
) -> Result<Report, Error> {
    let (mut report, base) =
        (super::verify_statement(seal, checks)?, seal.unverified_manifest().location());
    (report.summary.found_at_mirror, report.summary.left_behind) = (None, 0);
    report.notes.retain(|note| !matches!(note, Note::UncheckedLocation { .. }));
    report.notes.push(Note::Staging {
        base: base.uri().to_owned(),
        found: base.moved_to(url)?.uri().to_owned(),
    });
    check_files(report, url, seal, checks, web, progress)
}

fn check_files(
    mut report: Draft<Summary>,
    url: &str,
    seal: &Seal,
    checks: &Checks,
    web: &dyn Web,
    progress: &dyn Progress,
) -> Result<Report, Error> {
    let Ok(trusted) = seal.trusted_by(checks.policy) else {
        report.notes.push(Note::UnfetchedSite);
        return Ok(report.finish(checks.strict));
    };
    let (manifest, files) = (trusted.manifest(), trusted.manifest().files());
    let listing = Listing::of_paths(files.iter().map(|file| &*file.path));
    let exclusions = manifest.exclusions_in_force();
    let coverage =
        Coverage { location: manifest.location(), exclusions: &exclusions, listing: &listing };
    let location = manifest.location().moved_to(url)?;
    let site = Site::new(seal, &location, &coverage, web);

    let (findings, first_failure) = visit_all(&site, url, progress)?;
    findings.add_to(&mut report);
    if let Some(error) = first_failure.filter(|_| report.problems.is_empty()) {
        return Err(error.into());
    }
    let symlinks = files.iter().filter(|file| matches!(file.content, Content::Link(_)));
    report.notes.extend(symlinks.map(|file| Note::UnfollowedLink {
        path: file.path.to_string(),
        reason: Unfollowed::Sealed,
    }));
    report.notes.push(Note::UnseenAdditions);
    report.notes.extend(manifest.statement().archive.map(|_| Note::UncheckedArchive));
    Ok(report.finish(checks.strict))
}

/// Visits each file's own address, and then the addresses that those lead to, until none is left.
/// Gives the findings, and why the first address that could not be fetched could not.
fn visit_all(
    site: &Site,
    url: &str,
    progress: &dyn Progress,
) -> Result<(Findings, Option<FileError>), Error> {
    let (mut all, mut first_failure, mut skipped) = (Findings::default(), None, 0_u64);
    let (list_limit, failures, mut failed) =
        (ListLimit::default(), AtomicU64::new(0), HashSet::new());
    let mut visits = site.plan().take();
    site.plan().add_usual_addresses(http::request_url(url).as_ref().map_or(url, |it| it.uri()));
    while !visits.is_empty() {
        progress.start(visits.len() as u64);
        let cursor = || site.manifest.cursor();
        let results =
            parallel::map(REQUESTS.most as usize, visits.len(), cursor, |cursor, index| {
                let (place, reason) = &visits[index];
                let is_up = failures.load(Relaxed) < UNFETCHED.most;
                let mut result = is_up.then(|| visit::visit(site, place, *reason, cursor));
                cursor.free_if_large();
                progress.advance(1);
                match &mut result {
                    Some(Ok(findings)) => list_limit.admit(&mut findings.problems),
                    // Each further address would be waited for as long.
                    Some(Err(Error::File(error))) if error.cause.kind() == ErrorKind::TimedOut => {
                        failures.store(UNFETCHED.most, Relaxed);
                    }
                    Some(Err(_)) => _ = failures.fetch_add(1, Relaxed),
                    None => {}
                }
                Ok::<_, Error>(result)
            })?;
        for ((Visit { file, address, .. }, reason), result) in visits.into_iter().zip(results) {
            match result {
                None => skipped += 1,
                // One problem says that a file is not served as sealed, at however many addresses.
                Some(Ok(mut findings)) => {
                    findings
                        .problems
                        .retain(|it| !it.path().is_some_and(|path| failed.contains(path)));
                    failed.extend(
                        findings.problems.iter().filter_map(Problem::path).map(str::to_owned),
                    );
                    // A file counts once, at however many addresses it is served.
                    if reason != Reason::Own {
                        findings.later = Later::default();
                    }
                    all.add(findings);
                }
                Some(Err(Error::File(error))) => {
                    let path = file.filter(|_| reason == Reason::Own).map_or(address, Into::into);
                    failed.insert(path.clone());
                    all.notes.push(Note::Unfetched { path, reason: error.cause.to_string() });
                    first_failure.get_or_insert(error);
                }
                Some(Err(error)) => return Err(error),
            }
        }
        visits = site.plan().take();
        visits.retain(|(visit, _)| !visit.file.is_some_and(|file| failed.contains(file)));
        let sealed = site.manifest.files().len() as u64 + site.manifest.bindings();
        ADDRESSES.check(site.plan().taken() / sealed.max(1)).map_err(|exceeded| {
            FileError::at("fetch", site.location.uri())(io::Error::other(exceeded))
        })?;
    }
    if skipped > 0 {
        let reason = format!("{} more addresses, as the server kept failing", Count(skipped));
        all.notes.push(Note::Unfetched { path: site.location.uri().to_owned(), reason });
    }
    let mut said = HashSet::new();
    all.notes.retain(|note| said.insert(note.to_string()));
    all.problems.sort_by(|a, b| a.path().cmp(&b.path()));
    list_limit.settle(&mut all.problems);
    Ok((all, first_failure))
}

fn other_origin(path: &str, signed: String, found: String) -> Problem {
    let path = Some(path.to_owned());
    Problem::BaseMismatch { path, signed, found, moved: 0, targets: Vec::new() }
}
