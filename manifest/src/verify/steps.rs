//! The three steps of verifying, in order.

use refseal_bundle::{Bundle, Listing, SEAL_NAME};
use refseal_common::Progress;
use refseal_seal::{Checks, Problem, Seal, StatementCheck, authenticate, check_statement};
use refseal_signing::Draft;

use super::explain::explain;
use super::links::LinkStep;
use super::moved;
use super::summary::{Report, Summary};
use crate::{Error, Note, Observer};

/// Checks `bundle` against `seal`, and lists every problem.
pub fn verify(
    bundle: &Bundle,
    seal: &Seal,
    checks: &Checks,
    progress: &dyn Progress,
) -> Result<Report, Error> {
    verify_observed(bundle, seal, checks, None, progress)
}

/// As [`verify`]. `observer` is shown each sealed file, whether or not it turns out to be as sealed.
pub fn verify_observed(
    bundle: &Bundle,
    seal: &Seal,
    checks: &Checks,
    observer: Option<Observer>,
    progress: &dyn Progress,
) -> Result<Report, Error> {
    let manifest = seal.unverified_manifest();

    // 1. Authenticate. It hands each file that is as signed on to step 2.
    let links = LinkStep::new(manifest, observer);
    let start_links = |listing: &_, judgement: &_| links.start(listing, judgement);
    let found = authenticate(bundle, seal, checks, &start_links, progress)?;

    // 2. Check the links, at the base and at each mirror.
    let mut findings = links.finish(found.result.is_err())?;
    let mut draft = draft_of(seal, found.statement);

    // 3. Explain. That gets the problems as a slice, so it cannot take one away.
    if let Err(mut problems) = found.result {
        findings.add(explain(&mut problems, bundle, manifest, &found.listing, observer));
        draft.problems.splice(..0, problems);
    }

    findings.add_to(&mut draft);
    draft.problems.sort_by(|a, b| a.path().cmp(&b.path()));
    note_listing(bundle, seal, &found.listing, &mut draft);
    Ok(draft.finish(checks.strict))
}

/// Makes the checks that need no file: signers, id, address and mirrors. The caller must still
/// check each file, with [`verify_file`](super::verify_file).
pub fn verify_statement(seal: &Seal, checks: &Checks) -> Result<Draft<Summary>, Error> {
    let (statement, mut problems) = check_statement(seal, checks)?;
    problems.iter_mut().for_each(|problem| moved::explain(problem, seal.unverified_manifest()));
    let mut draft = draft_of(seal, statement);
    draft.problems.splice(..0, problems);
    Ok(draft)
}

/// Starts a report with the signers, the notes on the statement, and the check of each mirror.
fn draft_of(seal: &Seal, checked: StatementCheck) -> Draft<Summary> {
    let (manifest, mut draft) = (seal.unverified_manifest(), Draft::new(Summary::unverified(seal)));
    let statement = manifest.statement();
    let found_at = checked.found.as_ref().map(|found| found.uri());
    for mirror in moved::at_mirrors(manifest) {
        if found_at == Some(&mirror.mirror) {
            draft.summary.found_at_mirror = Some(mirror.mirror.clone());
            draft.summary.left_behind = mirror.left_behind;
        }
        if mirror.is_bad() {
            draft.problems.push(Problem::BadMirror(mirror));
        }
    }
    if found_at.is_none() {
        draft.notes.push(Note::of_unchecked_location(statement));
    }
    draft.notes.extend(checked.judgement.notes.into_iter().map(Note::Trust));
    draft.notes.extend(statement.rules.map(|rules| Note::OverriddenRules { rules }));
    draft.signers = checked.judgement.signers;
    draft
}

/// Adds what the listing left unchecked.
fn note_listing(bundle: &Bundle, seal: &Seal, listing: &Listing, draft: &mut Draft<Summary>) {
    let manifest = seal.unverified_manifest();
    if manifest.statement().archive.is_none() {
        // Whoever seals an archive has chosen its symlinks. A folder's seal does not say where any were.
        let links = listing.zip_symlinks.iter();
        draft.notes.extend(links.map(|path| Note::ZipSymlink { path: path.clone() }));
    } else if !bundle.is_archive() && !manifest.is_excerpt() {
        draft.notes.push(Note::UncheckedArchive);
    }
    let is_copy = || listing.open_path(SEAL_NAME).is_ok_and(|file| seal.is_copy(file));
    if listing.has_other_seal && !is_copy() {
        draft.notes.push(Note::OtherSeal { path: SEAL_NAME.to_owned() });
    }
    draft.notes.extend(Note::of_tag_files(listing));
    draft.summary.excluded = listing.excluded;
    draft.summary.apple_double = listing.apple_double;
}
