//! Visits each file's own address, and then the addresses that those lead to, until none is left.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use refseal_common::{Count, FileError, Progress, parallel};
use refseal_manifest::Error;
use refseal_manifest::verify::ListLimit;
use refseal_readers::http;

use crate::limits::{ADDRESSES, REQUESTS, UNFETCHED};
use crate::plan::{Reason, Visit};
use crate::report::{SiteFindings, SiteNote};
use crate::server::Site;
use crate::visit::visit;

/// What came of one planned visit.
enum Visited {
    Judged(SiteFindings),
    Unfetched(FileError),
    /// The server had already failed too often.
    Skipped,
}

/// The sum of all visits so far.
#[derive(Default)]
struct Tally {
    findings: SiteFindings,
    /// The paths that have a problem, or could not be fetched.
    failed: HashSet<String>,
    first_failure: Option<FileError>,
    skipped: u64,
}

/// Gives the findings, and the error of the first address that could not be fetched. `url` is the
/// site's address as it was typed.
pub(crate) fn crawl(
    site: &Site,
    url: &str,
    progress: &dyn Progress,
) -> Result<(SiteFindings, Option<FileError>), Error> {
    let (mut tally, list_limit, failures) =
        (Tally::default(), ListLimit::default(), AtomicU64::new(0));
    let mut round = site.plan().take();
    site.plan()
        .add_usual_addresses(http::request_url(url).as_ref().map_or(url, |typed| typed.uri()));
    while !round.is_empty() {
        let results = visit_round(site, &round, &failures, &list_limit, progress)?;
        for ((visit, reason), result) in round.into_iter().zip(results) {
            tally.add(&visit, reason, result);
        }
        round = site.plan().take();
        round.retain(|(visit, _)| !visit.file.is_some_and(|file| tally.failed.contains(file)));
        let sealed = site.manifest.files().len() as u64
            + site.manifest.bindings()
            + tally.findings.later.bindings;
        ADDRESSES.check(site.plan().taken() / sealed.max(1)).map_err(|exceeded| {
            FileError::at("fetch", site.location.uri())(io::Error::other(exceeded))
        })?;
    }

    let Tally { mut findings, first_failure, skipped, .. } = tally;
    if skipped > 0 {
        let reason = format!("{} more addresses, as the server kept failing", Count(skipped));
        findings.notes.push(SiteNote::Unfetched { path: site.location.uri().to_owned(), reason });
    }
    let mut said = HashSet::new();
    findings.notes.retain(|note| said.insert(note.to_string()));
    findings.problems.sort_by(|a, b| a.problem.path().cmp(&b.problem.path()));
    for found in &mut findings.problems {
        list_limit.settle(std::slice::from_mut(&mut found.problem));
    }
    Ok((findings, first_failure))
}

/// Makes the visits of one round, several at a time. `failures` counts those that gave no answer.
fn visit_round(
    site: &Site,
    round: &[(Visit, Reason)],
    failures: &AtomicU64,
    list_limit: &ListLimit,
    progress: &dyn Progress,
) -> Result<Vec<Visited>, Error> {
    progress.start(round.len() as u64);
    let cursor = || site.manifest.cursor();
    parallel::map(REQUESTS.most as usize, round.len(), cursor, |cursor, index| {
        if failures.load(Relaxed) >= UNFETCHED.most {
            progress.advance(1);
            return Ok(Visited::Skipped);
        }
        let result = visit(site, &round[index].0, round[index].1, cursor);
        cursor.free_if_large();
        progress.advance(1);
        match result {
            Ok(mut findings) => {
                for found in &mut findings.problems {
                    list_limit.admit(std::slice::from_mut(&mut found.problem));
                }
                Ok(Visited::Judged(findings))
            }
            Err(Error::File(error)) => {
                // After a time-out, each further address would be waited for as long.
                let is_slow = error.cause.kind() == ErrorKind::TimedOut;
                failures.fetch_add(if is_slow { UNFETCHED.most } else { 1 }, Relaxed);
                Ok(Visited::Unfetched(error))
            }
            Err(error) => Err(error),
        }
    })
}

impl Tally {
    fn add(&mut self, visit: &Visit, reason: Reason, result: Visited) {
        match result {
            Visited::Skipped => self.skipped += 1,
            Visited::Unfetched(error) => {
                let path = visit.file.filter(|_| reason == Reason::Own).unwrap_or(visit.address());
                self.failed.insert(path.to_owned());
                let reason = error.cause.to_string();
                self.findings.notes.push(SiteNote::Unfetched { path: path.to_owned(), reason });
                self.first_failure.get_or_insert(error);
            }
            Visited::Judged(mut found) => {
                // One problem says that a file is not served as sealed, at however many addresses.
                found.problems.retain(|new| {
                    !new.problem.path().is_some_and(|path| self.failed.contains(path))
                });
                self.failed.extend(
                    found.problems.iter().filter_map(|new| Some(new.problem.path()?.to_owned())),
                );
                self.findings.problems.extend(found.problems);
                self.findings.notes.extend(found.notes);
                self.findings.later += found.later;
                self.findings.unserved += found.unserved;
            }
        }
    }
}
