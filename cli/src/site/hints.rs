//! What a user can do about the ways in which hosts differ from a folder.

use refseal_manifest::verify::Problem;
use refseal_site::{SiteCause, SiteProblem};

const JEKYLL: &str = "GitHub Pages runs Jekyll, which hides names that start with `_`; an empty \
    file `.nojekyll` at the top of the site turns that off";

const UNSERVED: &str = "if the host is not meant to serve a file, seal with --unserved GLOB";

const IIS: &str = "IIS serves no extension that it does not know; in web.config, add to \
    <staticContent>: <mimeMap fileExtension=\".seal\" mimeType=\"application/octet-stream\" />";

/// The hints for a problem of a live site, beyond those for a folder.
pub fn for_problem(found: &SiteProblem, is_staging: bool) -> Vec<String> {
    let hints: &[&str] = match (&found.problem, &found.cause) {
        (Problem::Missing { path, .. }, _) if path.ends_with(".seal") => &[],
        (Problem::Missing { .. }, Some(SiteCause::Withheld(_))) => &[UNSERVED],
        (Problem::Missing { path, .. }, None) => for_missing(path),
        (Problem::BaseMismatch { path: None, .. }, _) if !is_staging => &[
            "`seal --mirror URL` signs another address; --staging checks a copy that is not published yet",
        ],
        _ => &[],
    };
    hints.iter().map(|hint| (*hint).to_owned()).collect()
}

fn for_missing(path: &str) -> &'static [&'static str] {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    if folders.split('/').any(|folder| folder.starts_with('_')) {
        return &[JEKYLL];
    }
    match name.chars().next() {
        Some('_') => &[UNSERVED, JEKYLL],
        Some('.') => &[UNSERVED],
        _ => &[],
    }
}

/// The hint for a site that has no seal, if its `Server` header suggests one.
pub fn for_absent_seal(server: Option<&str>) -> &'static str {
    if server.is_some_and(|name| name.starts_with("Microsoft-IIS")) {
        return IIS;
    }
    "for a sealed folder, give the folder's address, not that of a page in it"
}
