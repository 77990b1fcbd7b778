//! Compares a bundle's base with the base that its pages name in `<link rel="canonical">`.

use std::collections::BTreeMap;

use refseal_core::without_fragment;

use crate::Location;

/// How many pages speak for each base.
#[derive(Default)]
pub(super) struct CanonicalBases(BTreeMap<String, u64>);

impl CanonicalBases {
    /// Counts the page at `path`, whose canonical link has this target.
    pub(crate) fn add(&mut self, location: &Location, path: &str, target: &str) {
        let target = without_fragment(target);
        let base = match location.document() {
            Some(_) => target,
            None => implied_base(location, path, target),
        };
        *self.0.entry(base.to_owned()).or_default() += 1;
    }

    pub(crate) fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(base, pages)| *self.0.entry(base).or_default() += pages);
    }

    /// The base that most pages name, if none of them names that of `location`.
    pub(crate) fn other_than(self, location: &Location) -> Option<String> {
        let agrees = self.0.contains_key(location.uri());
        self.0.into_iter().max_by_key(|(_, pages)| *pages).filter(|_| !agrees).map(|(base, _)| base)
    }
}

/// The folder under which `target` is an address of the page at `path`. A page may also name
/// another page as its canonical one, and then says only whether that lies in the bundle.
fn implied_base<'a>(location: &'a Location, path: &str, target: &'a str) -> &'a str {
    let page = path.strip_suffix(".html").or(path.strip_suffix(".htm")).unwrap_or(path);
    let folder = page.strip_suffix("index").filter(|rest| rest.is_empty() || rest.ends_with('/'));
    let clean = folder.unwrap_or(page).trim_end_matches('/');
    let names_this_page = |rest: &str| {
        let rest = percent_encoding::percent_decode_str(rest).decode_utf8_lossy();
        rest == path || rest.trim_end_matches('/') == clean
    };
    if location.path_of(target).is_some_and(|inside| names_this_page(&inside)) {
        return location.uri();
    }
    // The first two slashes come before the host.
    let ends = || target.match_indices('/').skip(2).map(|(slash, _)| slash + 1);
    match ends().find(|end| names_this_page(&target[*end..])) {
        Some(end) => &target[..end],
        None if location.path_of(target).is_some() => location.uri(),
        None => &target[..ends().last().unwrap_or(target.len())],
    }
}
