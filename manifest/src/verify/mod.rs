//! Checks a bundle against its seal: each entry is built again and compared with the signed one.

mod change;
mod compare_entries;
mod evidence;
mod file;
mod later;
mod list_limit;
mod moved;
mod names;
mod problem;
mod report;
#[cfg(feature = "system")]
pub mod site;
mod summary;

pub use evidence::{BaseChange, Cause};
use file::{Checker, Findings};
pub use later::Later;
use list_limit::ListLimit;
pub use problem::Problem;
pub use report::{Report, Verified};
pub use summary::{Summary, VerifiedBundle};

use crate::bundle::{Bundle, BundleError, SEAL_NAME};
pub use crate::entry::Retargeted;
use crate::note::Coverage;
use crate::seal::Seal;
use crate::trust::Policy;
use crate::{Digest, Error, Note, Observer, Progress, parallel};

/// What is demanded of a bundle or a log, beyond its being as it was signed.
#[derive(Clone, Copy)]
pub struct Checks<'a> {
    /// Who must have signed.
    pub policy: &'a Policy,
    /// Where the bundle was found. It must be the signed base, or a signed mirror.
    pub found_at: Option<&'a str>,
    /// The one seal that will do.
    pub id: Option<Digest>,
    /// Whether an excerpt will do.
    pub excerpt: bool,
    /// Whether today's readers may give an older seal's references other bases or targets.
    pub accept_drift: bool,
    /// Is shown each sealed file as it is read, whether or not it turns out to be as sealed.
    pub observer: Option<Observer<'a>>,
}

impl<'a> Checks<'a> {
    /// Demands a full seal that meets `policy`.
    pub fn new(policy: &'a Policy) -> Self {
        Self {
            policy,
            found_at: None,
            id: None,
            excerpt: false,
            accept_drift: false,
            observer: None,
        }
    }
}

/// Checks `bundle` against `seal`, and lists every problem.
pub fn verify(
    bundle: &Bundle,
    seal: &Seal,
    checks: &Checks,
    progress: &dyn Progress,
) -> Result<Report, Error> {
    let mut report = Report::on_seal(seal, checks)?;
    let manifest = seal.unverified_manifest();
    let exclusions = manifest.exclusions_in_force();
    let listing = match seal.list(bundle, &exclusions) {
        // An archive that no longer opens, and is not the sealed one, has failed all the same.
        Err(Error::Bundle(BundleError::Archive { reason, .. }))
            if is_other_archive(bundle, seal)? =>
        {
            report.problems.push(changed_archive(bundle, Cause::Damaged(reason)));
            return Ok(report);
        }
        listing => listing?,
    };
    let coverage =
        Coverage { location: manifest.location(), exclusions: &exclusions, listing: &listing };

    let files = manifest.files();
    progress.start(files.len() as u64);
    let list_limit = ListLimit::default();
    let checker = || Checker::new(manifest, checks, &coverage);
    let runs = parallel::runs(files);
    let found = parallel::map(parallel::cores(), runs.len(), checker, |checker, index| {
        let mut found = Findings::default();
        let mut later = listing.starting_at(&runs[index][0].path).iter().peekable();
        for sealed in runs[index] {
            while later.next_if(|listed| *listed.path < *sealed.path).is_some() {}
            let Some(listed) = later.next_if(|it| *it.path == *sealed.path) else { continue };
            let mut findings = checker.check(sealed, listed, &|| listing.open(listed))?;
            list_limit.admit(&mut findings.problems);
            found.add(findings);
        }
        progress.advance(runs[index].len() as u64);
        Ok::<_, Error>(found)
    })?;

    let earlier = report.problems.len();
    found.into_iter().for_each(|findings| report.add(findings));
    list_limit.settle(&mut report.problems);
    report.problems.extend(names::missing_and_added(bundle, manifest, &listing));
    report.problems[earlier..].sort_by(|a, b| a.path().cmp(&b.path()));
    if report.problems.len() == earlier && !manifest.is_excerpt() {
        check_archive(bundle, seal, &mut report)?;
    }
    // Whoever seals an archive has chosen its symlinks. A folder's seal does not say where any were.
    if manifest.statement().archive.is_none() {
        let links = listing.zip_symlinks.iter();
        report.notes.extend(links.map(|path| Note::ZipSymlink { path: path.clone() }));
    }
    if listing.has_other_seal && !listing.open_path(SEAL_NAME).is_ok_and(|it| seal.is_copy(it)) {
        report.notes.push(Note::OtherSeal { path: SEAL_NAME.to_owned() });
    }
    (report.summary.excluded, report.summary.apple_double) =
        (listing.excluded, listing.apple_double);
    Ok(report)
}

/// An archive whose files are all as sealed can still differ in its own bytes.
fn check_archive(bundle: &Bundle, seal: &Seal, report: &mut Report) -> Result<(), Error> {
    let Some(signed) = seal.unverified_manifest().statement().archive else { return Ok(()) };
    match bundle.archive_fixity()? {
        None => report.notes.push(Note::UncheckedArchive),
        Some(found) if found == signed => {}
        Some(_) => report.problems.push(changed_archive(bundle, Cause::Repacked)),
    }
    Ok(())
}

fn is_other_archive(bundle: &Bundle, seal: &Seal) -> Result<bool, Error> {
    let signed = seal.unverified_manifest().statement().archive;
    Ok(signed.is_some() && bundle.archive_fixity()? != signed)
}

fn changed_archive(bundle: &Bundle, cause: Cause) -> Problem {
    let name = bundle.path().file_name().unwrap_or_default().display().to_string();
    Problem::changed(name, Some(cause))
}
