//! The steps of checking a site, in order.

use refseal_common::Progress;
use refseal_manifest::bundle::{Listing, Unfollowed};
use refseal_manifest::entry::Content;
use refseal_manifest::seal::{Manifest, Seal};
use refseal_manifest::signing::Draft;
use refseal_manifest::verify::{Checks, Summary, verify_statement};
use refseal_manifest::{Error, Note};

use crate::crawl::crawl;
use crate::fetch::Web;
use crate::report::{SiteNote, SiteReport, SiteSummary};
use crate::server::Site;

/// Checks the site at `url` against `seal`, and lists every problem. `url` takes the place of
/// [`Checks::found_at`].
///
/// An address that cannot be fetched is an error if nothing else fails, and else a note.
pub fn verify(
    url: &str,
    seal: &Seal,
    checks: &Checks,
    web: &dyn Web,
    progress: &dyn Progress,
) -> Result<SiteReport, Error> {
    // 1. Check the signers, the id and the address.
    let draft = site_draft(verify_statement(seal, &Checks { found_at: Some(url), ..*checks })?);
    check_files(draft, url, seal, checks, web, progress)
}

/// As [`verify`], for a copy whose `url` need not be signed. A note says that its location was not
/// checked. [`Checks::found_at`] is where it is to be published, and must be signed if it is given.
pub fn verify_staging(
    url: &str,
    seal: &Seal,
    checks: &Checks,
    web: &dyn Web,
    progress: &dyn Progress,
) -> Result<SiteReport, Error> {
    let mut draft = verify_statement(seal, checks)?;
    (draft.summary.found_at_mirror, draft.summary.left_behind) = (None, 0);
    draft
        .notes
        .retain(|note| !matches!(note, Note::UncheckedLocation { .. } | Note::NoLocation { .. }));
    let (mut draft, base) = (site_draft(draft), seal.unverified_manifest().location());
    let found = base.moved_to(url)?.uri().to_owned();
    draft.notes.push(SiteNote::Staging { base: base.uri().to_owned(), found });
    check_files(draft, url, seal, checks, web, progress)
}

fn check_files(
    mut draft: Draft<SiteSummary>,
    url: &str,
    seal: &Seal,
    checks: &Checks,
    web: &dyn Web,
    progress: &dyn Progress,
) -> Result<SiteReport, Error> {
    // 2. A stranger's seal does not get to say what is fetched.
    let Ok(trusted) = seal.trusted_by(checks.policy) else {
        draft.notes.push(SiteNote::UnfetchedSite);
        return Ok(draft.finish(checks.strict));
    };

    // 3 to 5. Request each file and all that it leads to, and judge each response.
    let location = trusted.manifest().location().moved_to(url)?;
    let is_mirror = draft.summary.seal.found_at_mirror.is_some();
    let listing = Listing::of_paths(trusted.manifest().files().iter().map(|file| &*file.path));
    let site = Site::new(seal, &location, is_mirror, &listing, web);
    let (findings, first_failure) = crawl(&site, url, progress)?;
    draft.problems.extend(findings.problems);
    if let Some(error) = first_failure.filter(|_| draft.problems.is_empty()) {
        return Err(error.into());
    }
    draft.summary.seal.later += findings.later;
    draft.summary.unserved = findings.unserved;
    draft.notes.extend(findings.notes);
    note_what_http_cannot_show(trusted.manifest(), &mut draft.notes);
    Ok(draft.finish(checks.strict))
}

fn site_draft(draft: Draft<Summary>) -> Draft<SiteSummary> {
    Draft {
        problems: draft.problems.into_iter().map(Into::into).collect(),
        notes: draft.notes.into_iter().map(SiteNote::Seal).collect(),
        signers: draft.signers,
        summary: SiteSummary { seal: draft.summary, unserved: 0 },
    }
}

fn note_what_http_cannot_show(manifest: &Manifest, notes: &mut Vec<SiteNote>) {
    for file in manifest.files().iter().filter(|file| matches!(file.content, Content::Link(_))) {
        let path = file.path.to_string();
        notes.push(SiteNote::Seal(Note::UnfollowedLink { path, reason: Unfollowed::Sealed }));
    }
    notes.push(SiteNote::UnseenAdditions);
    if manifest.statement().archive.is_some() {
        notes.push(SiteNote::Seal(Note::UncheckedArchive));
    }
}
