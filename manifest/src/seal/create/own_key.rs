//! Finds the signer's private key in a file that is about to be sealed, and so published.

use std::cell::Cell;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::Error;
use crate::bundle::{Bundle, Listed, Listing, NodeKind, Opened};
use crate::limits::{SEARCHED_ARCHIVE_BYTES, SEARCHED_UNPACKED_BYTES};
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

/// Whether `file` is a small ZIP or gzip file, such as a backup, with the key inside. No reader opens
/// those, so nothing else would see it.
pub(super) fn is_packed_in(file: &Listed, listing: &Listing, key: &KeyDetector) -> bool {
    let extension = file.path.rsplit('.').next().unwrap_or_default();
    let is = |known: &str| extension.eq_ignore_ascii_case(known);
    if !(is("zip") || is("gz") || is("tgz")) {
        return false;
    }
    let small = listing.open(file).ok().filter(|file| file.size() <= SEARCHED_ARCHIVE_BYTES.most);
    let mut packed = Vec::new();
    if small.is_none_or(|mut file| file.read_to_end(&mut packed).is_err()) {
        return false;
    }
    // What comes before any damage is searched all the same.
    let mut unpacked = Vec::new();
    let mut add = |member: &mut dyn Read| {
        let room = SEARCHED_UNPACKED_BYTES.most - unpacked.len() as u64;
        let _ = member.take(room).read_to_end(&mut unpacked);
    };
    if !is("zip") {
        add(&mut MultiGzDecoder::new(&packed[..]));
    } else if let Ok(zip) = Bundle::of_file(Path::new(&file.path), Box::new(packed), |_| {
        Err(io::ErrorKind::Unsupported.into())
    }) && let Ok(members) = zip.files()
    {
        let nodes = members.nodes(&Default::default()).unwrap_or_default();
        let files = nodes.iter().filter(|node| matches!(node.kind, NodeKind::File));
        files
            .filter_map(|node| members.open(&node.path).ok())
            .for_each(|mut member| add(&mut member));
    }
    key.is_in(&unpacked)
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
