//! Which file a target names, as a static host would answer. No disk is asked.

use std::borrow::Cow;

use refseal_core::{Base, BaseSource, Reach, Rules, without_fragment, without_query};
use unicode_normalization::UnicodeNormalization;

use crate::{Exclusions, Listing, Location};

/// What hosts serve for a folder.
const INDEXES: [&str; 3] = ["index.html", "index.htm", "index.xhtml"];

/// The files that a host would try for the decoded `path`, in order.
pub fn candidates(path: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let is_folder = path.is_empty() || path.ends_with('/');
    let slash = if is_folder { "" } else { "/" };
    let page = std::iter::once_with(move || Cow::Owned(format!("{path}.html")));
    std::iter::once(Cow::Borrowed(path))
        .chain(page)
        .take(if is_folder { 0 } else { 2 })
        .chain(INDEXES.into_iter().map(move |index| format!("{path}{slash}{index}").into()))
}

/// Whether a host would try an excluded file for `path` before any listed one.
pub fn is_excluded(path: &str, exclusions: &Exclusions, listing: &Listing) -> bool {
    let covers = |name: &str| {
        exclusions.covers_file(name)
            || listing.behind_link(name).is_some_and(|real| exclusions.covers_file(&real))
    };
    // `*.html` matches the pages of every name, so it does not show that `logo.png` is a page.
    let is_page = |page: &str| {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        !extension.contains(char::is_alphabetic)
            || !covers(&[folder, "_", &page[path.len()..]].concat())
    };
    let is_open = |name: Cow<str>| covers(&name) && (name == path || is_page(&name));
    // This runs for every binding, and the default exclusions match no page by itself.
    (covers(path) || (exclusions.is_custom() && candidates(path).any(is_open)))
        && candidates(path).take_while(|name| listing.find(name).is_none()).any(is_open)
}

/// The path in the bundle that `target` spells. That of a container's member is `file!/member`.
pub fn place<'a>(location: &'a Location, target: &'a str) -> Option<Cow<'a, str>> {
    location.path_of(target).or_else(|| {
        let name = location.document()?;
        let member = target.strip_prefix(&location.container_root(name))?;
        Some(format!("{name}!/{}", without_query(member)).into())
    })
}

/// Whether a reference follows its bundle: its `old` target in the bundle at `from`, and its `new`
/// one in the bundle at `to`, are the same place, or a file that `is_renamed` from one to the other.
pub fn follows(
    (from, old): (&Location, Option<&str>),
    (to, new): (&Location, Option<&str>),
    is_renamed: impl Fn(&str, &str) -> bool,
) -> bool {
    let Some((old, new)) = old.zip(new) else { return false };
    let Some((was, is)) = place(from, old).zip(place(to, new)) else { return false };
    let [old_query, new_query] =
        [old, new].map(|target| without_fragment(target).split_once('?').map(|(_, query)| query));
    let is_same_member =
        |((old_file, was), (new_file, is))| was == is && is_renamed(old_file, new_file);
    // A single document's query is a part of its address, and moves with it.
    (old_query == new_query || to.document().is_some())
        && (was == is
            || is_renamed(&was, &is)
            || was.split_once("!/").zip(is.split_once("!/")).is_some_and(is_same_member))
}

/// `base` for a browser. Programs open references that their own rules reject, by repairing them
/// much as a browser does.
pub fn browser_base(base: &str) -> Option<Base> {
    Base::located(base, BaseSource::Retrieval, Rules::Whatwg).ok()
}

/// Whether a program that opens `reference`, valid or not, takes any part of `base`.
pub fn uses_base(reference: &str, base: &str) -> bool {
    browser_base(base).is_none_or(|base| base.reach(reference) != Reach::Absolute)
}

/// A name without its letter case and Unicode form, which some hosts and file systems ignore.
pub fn fold(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    name.nfd().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
}
