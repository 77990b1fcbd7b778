//! Step 2 of verifying: compares the references in each authenticated document with the signed ones.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use refseal_bundle::Listing;
use refseal_readers::{Format, SMALL_BYTES};
use refseal_seal::entry::Content;
use refseal_seal::{AuthenticFile, LinkCheck, Manifest, Problem, SealError, SealedFile};
use refseal_signing::Judgement;

use super::compare_entries::compare_entries;
use super::findings::Findings;
use super::reread::{FoundFile, Rereader};
use crate::{Error, Invented, Note, Observer};

/// The step for a whole bundle. It collects what its threads find.
pub(super) struct LinkStep<'a> {
    manifest: &'a Manifest,
    observer: Option<Observer<'a>>,
    /// By path, so that the order does not depend on the threads.
    found: Mutex<BTreeMap<Box<str>, Result<Findings, Error>>>,
}

impl<'a> LinkStep<'a> {
    pub(super) fn new(manifest: &'a Manifest, observer: Option<Observer<'a>>) -> Self {
        Self { manifest, observer, found: Mutex::default() }
    }

    /// The step for one thread. What an untrusted signer sent is parsed only for an observer.
    pub(super) fn start(
        &self,
        listing: &Listing,
        judgement: &Judgement,
    ) -> Option<Box<dyn LinkCheck + '_>> {
        if !judgement.problems.is_empty() && self.observer.is_none() {
            return None;
        }
        let reader = Rereader::new(self.manifest, listing, self.observer);
        Some(Box::new(LinkThread { step: self, reader }))
    }

    /// A file whose links could not be checked leaves no verdict, unless step 1 `has_failed` anyway.
    pub(super) fn finish(self, has_failed: bool) -> Result<Findings, Error> {
        let mut all = Findings::default();
        for (path, result) in self.found.into_inner().unwrap_or_else(PoisonError::into_inner) {
            match result {
                Ok(findings) => all.add(findings),
                Err(error) if has_failed => {
                    all.notes.push(Note::Unread { path: path.into(), reason: error.to_string() })
                }
                Err(error) => return Err(error),
            }
        }
        Ok(all)
    }
}

struct LinkThread<'a> {
    step: &'a LinkStep<'a>,
    reader: Rereader<'a>,
}

impl LinkCheck for LinkThread<'_> {
    fn parses(&self, file: &SealedFile) -> bool {
        let is_small = matches!(file.content, Content::File(fixity) if fixity.size <= SMALL_BYTES);
        is_small || (!file.bytes_only && Format::from_path(&file.path).is_some())
    }

    fn check(&mut self, file: &AuthenticFile, listing: &Listing) {
        let result = check_links(&mut self.reader, file, listing);
        if !result.as_ref().is_ok_and(Findings::is_empty) {
            let mut found = self.step.found.lock().unwrap_or_else(PoisonError::into_inner);
            found.insert(file.sealed().path.clone(), result);
        }
    }
}

/// Builds the entries of `file` again. Any difference from the signed ones is a false statement by
/// the signer, because the bytes are the signed ones.
pub(super) fn check_links(
    reader: &mut Rereader,
    file: &AuthenticFile,
    listing: &Listing,
) -> Result<Findings, Error> {
    let (sealed, open) = (file.sealed(), || file.open());
    let file = FoundFile { sealed, listed: file.listed(), open: &open };
    let (manifest, unread) = (reader.manifest, reader.old_unread(sealed));
    let reread = match reader.read(file, listing, &unread) {
        Err(refusal) if refusal.refused_file().is_some() && unread.covers_whole_file() => {
            return Ok(Findings { notes: unread.notes(), ..Findings::default() });
        }
        result => result?,
    };
    let mut findings = reread.findings;
    findings.problems.extend(reread.invented.into_iter().map(leaves_bundle));
    findings.problems.extend(reread.bad_mirrors.into_iter().map(Problem::BadMirror));
    let signed = sealed.entries.clone().map(|number| manifest.entry_digest(number));
    if signed.eq(reread.digests.iter().copied()) {
        return Ok(findings);
    }

    let (mut problems, mut is_excused) = (Vec::new(), false);
    let paired = reader.pair(file, &reread.digests, |signed, rebuilt| {
        if unread.excuses(signed, rebuilt) {
            is_excused = true;
        } else {
            problems.extend(compare_entries(signed, rebuilt, manifest.location()));
        }
    });
    let malformed =
        |reason: String| Problem::Malformed { path: Some(sealed.path.to_string()), reason };
    match paired {
        Ok(()) if problems.is_empty() && !is_excused => {
            problems.push(malformed("its members are not listed as the container has them".into()));
        }
        Ok(()) => {}
        Err(Error::Seal(damage @ SealError::Malformed(_))) => {
            problems.push(malformed(damage.to_string()))
        }
        Err(error) => return Err(error),
    }
    findings.problems.extend(problems);
    Ok(findings)
}

fn leaves_bundle(Invented { document, reference }: Invented) -> Problem {
    Problem::BaseNotCovered {
        reason: format!("`{reference}` leaves the bundle, which was sealed with no base"),
        path: Some(document),
        reference: Some(reference),
    }
}
