//! Step 1 of verifying: decides whether a bundle's bytes and address are as trusted signers sealed
//! them. No document is parsed.

mod address;
mod file;
mod newest;
mod replay;
mod statement;

pub use file::{AuthenticFile, OpenFile, check_file};
pub use newest::NewestSeals;
use refseal_bundle::{Bundle, BundleError, Listed, Listing};
use refseal_common::{Progress, parallel};
use refseal_signing::Judgement;
pub use statement::{Checks, StatementCheck, check_statement};

use crate::{Cause, Manifest, Problem, Seal, SealError, SealedFile};

/// Step 2, for one thread. It is given each file that step 1 found to be as signed, so that the
/// file is read only once. It cannot change the result of step 1.
pub trait LinkCheck {
    /// Whether it would parse this file, whose bytes are then kept for it.
    fn parses(&self, file: &SealedFile) -> bool;

    /// Compares the references in `file` with the signed ones, and resolves each of them again.
    fn check(&mut self, file: &AuthenticFile, listing: &Listing);
}

/// Starts step 2 for one thread, or gives `None` if that step is not wanted.
type StartLinkCheck<'a, 'b> =
    &'b (dyn Fn(&Listing, &Judgement) -> Option<Box<dyn LinkCheck + 'a>> + Sync);

/// The proof that a bundle's bytes and address are as trusted signers sealed them. Only
/// [`authenticate`] makes one.
pub struct Authenticated<'a>(&'a Seal);

impl<'a> Authenticated<'a> {
    /// What the seal says about the bundle.
    pub fn manifest(&self) -> &'a Manifest {
        self.0.unverified_manifest()
    }
}

/// What [`authenticate`] found.
#[non_exhaustive]
pub struct Authentication<'a> {
    /// The proof, or else at least one problem.
    pub result: Result<Authenticated<'a>, Vec<Problem>>,
    /// Who signed, and where the bundle was found.
    pub statement: StatementCheck,
    /// The files that were found.
    pub listing: Listing,
}

/// Checks `bundle` against `seal`. The numbers are those of "Verifying" in `spec/seal.md`.
///
/// Checks 1 to 4 were made when the seal was opened: its signatures are good, and its entries give
/// the signed root. Pass `&|_, _| None` as `link_check` to check nothing but bytes and addresses.
pub fn authenticate<'a>(
    bundle: &Bundle,
    seal: &'a Seal,
    checks: &Checks,
    link_check: StartLinkCheck,
    progress: &dyn Progress,
) -> Result<Authentication<'a>, SealError> {
    let manifest = seal.unverified_manifest();

    // 5. The signers are trusted.
    // 6. It is the seal that was demanded, it is not out of date, and the bundle was found at a
    //    signed address.
    let (statement, mut problems) = check_statement(seal, checks)?;

    // 7. The bundle has exactly the sealed paths.
    let listing = match seal.list(bundle) {
        Ok(listing) => listing,
        // An archive that no longer opens, and is not the sealed one, has failed all the same.
        Err(BundleError::Archive { reason, .. }) if is_other_archive(bundle, manifest)? => {
            problems.push(changed_archive(bundle, Cause::Damaged(reason)));
            return Ok(Authentication {
                result: Err(problems),
                statement,
                listing: Listing::default(),
            });
        }
        Err(error) => return Err(error.into()),
    };
    let (pairs, mut file_problems) = pair_paths(manifest.files(), &listing.files);

    // 8. Each file has its signed size and digest.
    // 9. Each signed target follows from its signed base.
    let start_link_check = || link_check(&listing, &statement.judgement);
    file_problems.extend(check_files(manifest, &listing, &pairs, &start_link_check, progress)?);

    // 10. If an archive was sealed, this one has the same bytes.
    if file_problems.is_empty() && !manifest.is_excerpt() && is_other_archive(bundle, manifest)? {
        file_problems.push(changed_archive(bundle, Cause::Repacked));
    }

    problems.extend(file_problems);
    let result = if problems.is_empty() { Ok(Authenticated(seal)) } else { Err(problems) };
    Ok(Authentication { result, statement, listing })
}

/// Pairs the files of two lists that are sorted by path. A path that only one has is a problem.
fn pair_paths<'a>(
    sealed: &'a [SealedFile],
    listed: &'a [Listed],
) -> (Vec<(&'a SealedFile, &'a Listed)>, Vec<Problem>) {
    let (mut pairs, mut problems) = (Vec::with_capacity(sealed.len()), Vec::new());
    let added = |file: &Listed| Problem::Added { path: file.path.clone() };
    let mut listed = listed.iter().peekable();
    for sealed in sealed {
        while let Some(earlier) = listed.next_if(|listed| *listed.path < *sealed.path) {
            problems.push(added(earlier));
        }
        match listed.next_if(|listed| *listed.path == *sealed.path) {
            Some(listed) => pairs.push((sealed, listed)),
            None => problems.push(Problem::Missing { path: sealed.path.to_string(), cause: None }),
        }
    }
    problems.extend(listed.map(added));
    (pairs, problems)
}

/// Makes checks 8 and 9 on every file, on all cores.
fn check_files<'a>(
    manifest: &Manifest,
    listing: &Listing,
    pairs: &[(&SealedFile, &Listed)],
    start_link_check: &(dyn Fn() -> Option<Box<dyn LinkCheck + 'a>> + Sync),
    progress: &dyn Progress,
) -> Result<Vec<Problem>, SealError> {
    let runs = parallel::runs(pairs);
    progress.start(pairs.len() as u64);
    let for_each_thread = || (start_link_check(), Vec::new(), manifest.cursor());
    let problems =
        parallel::map(parallel::cores(), runs.len(), for_each_thread, |thread, index| {
            let ((link_check, buffer, cursor), mut problems) = (thread, Vec::new());
            for &(sealed, listed) in runs[index] {
                let open = || listing.open(listed);
                let keeps_bytes = link_check.as_ref().is_some_and(|links| links.parses(sealed));
                let checked =
                    check_file(sealed, listed, &open, keeps_bytes.then_some(&mut *buffer))?;
                match (checked, &mut *link_check) {
                    (Err(problem), _) => problems.push(problem),
                    // Step 2 resolves every reference anyway, so they are not resolved twice.
                    (Ok(file), Some(link_check)) => link_check.check(&file, listing),
                    (Ok(_), None) => replay::check(manifest, sealed, cursor, &mut problems)?,
                }
            }
            progress.advance(runs[index].len() as u64);
            Ok::<_, SealError>(problems)
        })?;
    Ok(problems.into_iter().flatten().collect())
}

/// Whether an archive was sealed, and `bundle` is an archive with other bytes.
fn is_other_archive(bundle: &Bundle, manifest: &Manifest) -> Result<bool, SealError> {
    let Some(signed) = manifest.statement().archive else { return Ok(false) };
    Ok(bundle.archive_fixity()?.is_some_and(|found| found != signed))
}

fn changed_archive(bundle: &Bundle, cause: Cause) -> Problem {
    let name = bundle.path().file_name().unwrap_or_default().display().to_string();
    Problem::changed(name, Some(cause))
}
