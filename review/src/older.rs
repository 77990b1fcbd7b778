//! What an entry of an older revision of the readers may lack.

use refseal_manifest::entry::{Entry, Treatment};
use refseal_manifest::readers::{Format, Revision};

/// Whether today's readers may find more references in the file of `entry` than `revision` did.
/// Those can only be retargeted where a base changes.
pub(crate) fn may_have_missed(entry: &Entry, revision: Revision) -> bool {
    if revision == Revision::CURRENT || entry.header.member.is_some() || entry.is_unread() {
        return false;
    }
    // Every revision reads a stylesheet alike.
    Format::from_path(entry.header.path).is_some_and(|format| format != Format::Css)
}

/// Whether `revision` had no reader at all for the file of `entry`, which may then declare any base.
pub(crate) fn had_no_reader(entry: &Entry, revision: Revision) -> bool {
    let path = entry.header.path;
    entry.header.treatment == Treatment::Bytes
        && Format::from_path_at(path, revision) != Format::from_path(path)
}
