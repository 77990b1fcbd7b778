//! How far the containers inside an archive may expand. They share the archive's own limit.

use refseal_bundle::Listing;
use refseal_bundle::archive::limits::expanded_from;
use refseal_readers::{Format, Revision};

pub(super) struct Allowance {
    /// What all of them may expand to. A folder sets no limit.
    total: Option<u64>,
    /// Their sizes, added up.
    container_bytes: u64,
}

impl Allowance {
    pub(super) fn new(listing: &Listing, revision: Revision) -> Self {
        let Some(archive_size) = listing.archive_size else {
            return Self { total: None, container_bytes: 0 };
        };
        let can_expand = |format: Format| format.has_reader() && !format.is_text();
        let containers = (listing.files.iter())
            .filter(|file| Format::from_path_at(&file.path, revision).is_some_and(can_expand));
        let sizes = containers.filter_map(|file| listing.open(file).ok().map(|file| file.size()));
        Self { total: Some(expanded_from(archive_size).most), container_bytes: sizes.sum() }
    }

    /// What a container of `size` bytes may expand to.
    pub(super) fn share(&self, size: u64) -> u64 {
        let Some(total) = self.total else { return u64::MAX };
        let all = self.container_bytes.max(size).max(1);
        (u128::from(total) * u128::from(size) / u128::from(all)) as u64
    }
}
