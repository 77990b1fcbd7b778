//! The three steps for one file that was fetched, and so lies in no bundle.

use refseal_bundle::{Listed, ListedKind, Listing};
use refseal_seal::{Manifest, OpenFile, Problem, SealedFile, check_file};

use super::explain::explain_change;
use super::findings::Findings;
use super::links::check_links;
use super::reread::{FoundFile, Rereader};
use crate::{Error, Observer};

/// Checks what `open` gives against the file `sealed`. `listing` has the paths of `manifest`.
/// `observer` is shown what today's readers find in it.
pub fn verify_file(
    manifest: &Manifest,
    listing: &Listing,
    sealed: &SealedFile,
    open: OpenFile,
    observer: Option<Observer>,
) -> Result<Findings, Error> {
    let listed = &Listed { path: sealed.path.to_string(), kind: ListedKind::File };
    let (mut reader, open) = (Rereader::new(manifest, listing, observer), &|| open());
    match check_file(sealed, listed, open, None)? {
        Ok(file) => check_links(&mut reader, &file, listing),
        Err(Problem::Changed { cause: None, .. }) => {
            let (problem, findings) =
                explain_change(&mut reader, FoundFile { sealed, listed, open }, listing);
            Ok(Findings { problems: vec![problem], ..findings })
        }
        Err(problem) => Ok(Findings { problems: vec![problem], ..Findings::default() }),
    }
}
