//! Which missing and added files are one file under two names.

use std::collections::{HashMap, HashSet};

use refseal_seal::{Cause, Problem};
use unicode_normalization::UnicodeNormalization;

use crate::Digest;
use crate::bundle::{Bundle, Listed, ListedKind, Listing};
use crate::entry::Content;
use crate::host::fold;
use crate::seal::{Manifest, SealedFile};

/// Gives each missing file among `problems` its cause, where that can be told.
pub(super) fn explain_missing(
    problems: &mut [Problem],
    bundle: &Bundle,
    manifest: &Manifest,
    listing: &Listing,
) {
    if !problems.iter().any(|problem| matches!(problem, Problem::Missing { .. })) {
        return;
    }
    let missing: Vec<&SealedFile> =
        manifest.files().iter().filter(|file| listing.find(&file.path).is_none()).collect();
    let added: Vec<&Listed> =
        listing.files.iter().filter(|file| manifest.file(&file.path).is_none()).collect();

    let by_name: HashMap<String, &str> =
        added.iter().map(|file| (fold(&file.path), &*file.path)).collect();
    let mut by_content = contents(listing, &added, &missing);
    let mut cause = |file: &SealedFile| match (by_name.get(&fold(&file.path)), file.content) {
        (Some(&name), _) if name.nfc().eq(file.path.nfc()) => {
            Some(Cause::UnicodeForm(name.to_owned()))
        }
        (Some(&name), _) => Some(Cause::LetterCase(name.to_owned())),
        (None, Content::File(fixity)) => {
            by_content.get_mut(&fixity.sha256)?.pop().map(|name| Cause::Renamed(name.to_owned()))
        }
        (None, Content::Link(_)) => None,
    };
    let lost: HashSet<String> = missing.iter().map(|file| fold(&file.path)).collect();
    let kept = manifest.files().iter().filter(|file| listing.find(&file.path).is_some());
    let twins: HashMap<String, &str> = kept
        .map(|file| (fold(&file.path), &*file.path))
        .filter(|(name, _)| lost.contains(name))
        .collect();
    for problem in problems {
        if let Problem::Missing { path, cause: explained } = problem
            && let Some(file) = manifest.file(path)
        {
            let twin = || Some(Cause::SameName((*twins.get(&fold(path))?).to_owned()));
            *explained = cause(file).or_else(twin).or_else(|| impossible_name(bundle, path));
        }
    }
}

#[cfg(feature = "system")]
fn impossible_name(bundle: &Bundle, path: &str) -> Option<Cause> {
    let flaw = path.split('/').find_map(refseal_system::name_flaw);
    flaw.filter(|_| !bundle.is_archive()).map(Cause::ImpossibleName)
}

#[cfg(not(feature = "system"))]
fn impossible_name(_: &Bundle, _: &str) -> Option<Cause> {
    None
}

/// The added files that have the size of a missing one, by digest, last name first. One that cannot
/// be read is still reported as added.
fn contents<'a>(
    listing: &Listing,
    added: &[&'a Listed],
    missing: &[&SealedFile],
) -> HashMap<Digest, Vec<&'a str>> {
    let size = |file: &&SealedFile| {
        if let Content::File(fixity) = file.content { Some(fixity.size) } else { None }
    };
    let sizes: HashSet<u64> = missing.iter().filter_map(size).filter(|size| *size > 0).collect();
    let mut found = HashMap::<_, Vec<_>>::new();
    for file in added.iter().rev().filter(|file| {
        !sizes.is_empty() && matches!(file.kind, ListedKind::File | ListedKind::Alias(_))
    }) {
        let opened = listing.open(file).ok().filter(|opened| sizes.contains(&opened.size()));
        if let Some(fixity) = opened.and_then(|opened| opened.fixity().ok()) {
            found.entry(fixity.sha256).or_default().push(&*file.path);
        }
    }
    found
}
