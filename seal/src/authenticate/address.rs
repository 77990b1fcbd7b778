//! Reads the address at which a person says that a bundle was found.

use refseal_bundle::{Location, LocationError};
use refseal_core::without_query;

use crate::Manifest;

/// The files whose addresses people copy from a browser. A folder can be named like other files,
/// as `chart.js` is.
const PAGES: [&str; 4] = [".html", ".htm", ".xhtml", ".pdf"];

/// The bundle's location, if `url` is that location or the address of one of its pages.
pub(super) fn location_found_at(manifest: &Manifest, url: &str) -> Result<Location, LocationError> {
    let is_signed = |location: &Location| manifest.statement().is_published_at(location);
    let as_given = manifest.location().moved_to(url);
    if manifest.location().document().is_some() || as_given.as_ref().is_ok_and(is_signed) {
        return as_given;
    }
    let mut folders = folders_with_page_at(manifest, url);
    if folders.len() > 1 && folders.iter().any(is_signed) {
        // With `index.html` and `a/index.html` sealed, `/a/index.html` may be a bundle that was moved.
        let folders = folders.iter().map(|folder| folder.uri().to_owned()).collect();
        return Err(LocationError::SeveralPages(folders));
    }
    folders.pop().map_or(as_given, Ok)
}

/// Each location at which `url` would be the address of a sealed page, the deepest last.
fn folders_with_page_at(manifest: &Manifest, url: &str) -> Vec<Location> {
    let Ok(page) = Location::new(Some(url), Some("")) else { return Vec::new() };
    let page = without_query(page.uri());
    // A host may decode `%2F`, but a browser does not, and resolves the page's links one folder up.
    let lower_case = page.to_ascii_lowercase();
    if lower_case.contains("%2f") || !PAGES.iter().any(|ending| lower_case.ends_with(ending)) {
        return Vec::new();
    }
    // The first two slashes come before the host.
    let folders = page.match_indices('/').skip(2).map(|(slash, _)| &page[..=slash]);
    folders
        .filter_map(|folder| manifest.location().moved_to(folder).ok())
        .filter(|folder| folder.path_of(page).is_some_and(|path| manifest.file(&path).is_some()))
        .collect()
}
