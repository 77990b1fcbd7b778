//! Finds the signer's private key in a file that is about to be sealed, and so published.

use std::cell::Cell;
use std::io;

use crate::Error;
use crate::bundle::{Bundle, Listing, NodeKind, Opened};
use crate::signing::KeyDetector;

/// Makes reading `file` set `found` if it contains the key.
pub(super) fn watch<'a>(
    file: Opened<'a>,
    key: &'a KeyDetector,
    found: &'a Cell<bool>,
) -> Opened<'a> {
    let mut is_in = key.in_stream(file.size());
    file.watched_by(move |bytes| found.set(found.get() || is_in(bytes)))
}

/// An archive is signed and published whole, with the members that its seal excludes.
pub(super) fn check_excluded_members(
    bundle: &Bundle,
    listing: &Listing,
    key: &KeyDetector,
) -> Result<(), Error> {
    if !bundle.is_archive() || listing.excluded == 0 {
        return Ok(());
    }
    for node in bundle.files()?.nodes(&Default::default())? {
        let found = Cell::new(false);
        if matches!(node.kind, NodeKind::File) && listing.find(&node.path).is_none() {
            // A member that cannot be read may be excluded for that reason.
            let file = listing.open_path(&node.path).map(|file| watch(file, key, &found));
            let _ = file.and_then(|mut file| io::copy(&mut file, &mut io::sink()));
        }
        if found.get() {
            return Err(Error::ContainsKey(node.path));
        }
    }
    Ok(())
}
