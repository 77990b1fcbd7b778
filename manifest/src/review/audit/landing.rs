//! What is at a target.

use std::borrow::Cow;

use refseal_core::{Base, BaseSource, Reach};

use super::Audit;
use super::fragment::Anchors;
use super::index::Seen;
use crate::Item;
use crate::bundle::SEAL_NAME;
use crate::entry::Content;
use crate::host::{before, candidates};
use crate::location::encode_path;

/// The endings of files that hosts serve, run or render as a folder's index.
const PAGES: [&str; 12] =
    ["htm", "xhtml", "shtml", "php", "asp", "jsp", "cgi", "md", "markdown", "rst", "xml", "txt"];

pub(super) enum Landing<'a> {
    /// A file or member that the seal covers.
    Sealed(&'a Anchors),
    /// The seal itself, a page that a server makes, or what an excerpt does not tell of.
    Unknown,
    /// A folder of the bundle that has no index page.
    Folder(String),
    /// A path in the bundle whose content the seal does not cover, and why.
    Uncovered(String),
    /// A path in the bundle at which nothing is.
    Absent(String),
    /// A path in the document's container at which no member is.
    NoMember(String),
    Outside,
}

/// What a document lies in, and so what its references can stay inside of.
pub(super) enum Home<'a> {
    Bundle,
    /// A container whose members lie under this address, such as an EPUB.
    Package(&'a Seen, String),
    /// A container whose members keep the addresses that they were captured from, such as a WARC.
    Capture(&'a Seen),
}

impl Home<'_> {
    /// What a reference that does not stay inside has left.
    pub fn noun(&self) -> &'static str {
        if matches!(self, Self::Bundle) { "bundle" } else { "container" }
    }
}

impl Audit<'_> {
    /// The home of the document `item`, whose outermost base is `base`.
    pub(super) fn home(&self, item: &Item, base: &str) -> Home<'_> {
        let Some((member, seen)) = item.name.member.zip(self.index.file(item.name.path)) else {
            return Home::Bundle;
        };
        let nested = seen.path_in_book(member).map(encode_path);
        let root = self.location.container_root(item.name.path);
        match nested.and_then(|path| item.address?.strip_suffix(&*path)) {
            Some(root) => Home::Package(seen, root.to_owned()),
            None if base.starts_with(&root) => Home::Package(seen, root),
            // The parts of an Office file speak for the file.
            None if item.address.is_none() && base == self.location.address(item.name.path) => {
                Home::Bundle
            }
            None => Home::Capture(seen),
        }
    }

    /// Whether only the made-up base puts the target of `reference` inside the bundle.
    pub(super) fn is_invented(&self, base: &Base, reference: &str) -> bool {
        self.location.source() == BaseSource::Default
            && base.uri().starts_with(crate::DEFAULT_BASE)
            && (base.reach(reference) == Reach::Root || climbs_past_root(base, reference))
    }

    pub(super) fn land<'s>(&'s self, home: &Home<'s>, target: &str) -> Landing<'s> {
        match home {
            Home::Package(seen, root) => match before(target, &['?', '#']) {
                address if !address.starts_with(root) => Landing::Outside,
                address => seen.member(address).map_or_else(
                    || Landing::NoMember(address[root.len()..].to_owned()),
                    Landing::Sealed,
                ),
            },
            Home::Capture(seen) => match (seen.member(target), before(target, &[':'])) {
                (Some(anchors), _) => Landing::Sealed(anchors),
                // RFC 2392, RFC 2557 §5: these name a part of the same message, or nothing.
                (None, "cid" | "thismessage") => Landing::NoMember(before(target, &['#']).into()),
                (None, _) => Landing::Outside,
            },
            Home::Bundle => match self.location.path_of(target) {
                Some(path) => self.look_up(&merge_slashes(&path)),
                None => Landing::Outside,
            },
        }
    }

    fn look_up(&self, path: &str) -> Landing<'_> {
        for name in candidates(path) {
            match self.index.file(&name) {
                Some(Seen { content: Some(Content::Link(_)), .. }) => return behind_link(&name),
                Some(seen) => return Landing::Sealed(&seen.anchors),
                None if self.listing.find(&name).is_some() => {
                    return Landing::Uncovered(format!("{name} is not a file that was sealed"));
                }
                None => {}
            }
        }
        let is_link = |folder: &&str| {
            self.index
                .file(folder)
                .is_some_and(|seen| matches!(seen.content, Some(Content::Link(_))))
        };
        let slash = if path.is_empty() || path.ends_with('/') { "" } else { "/" };
        let in_folder = |name| format!("{path}{slash}{name}");
        if let Some(link) = path.match_indices('/').map(|(at, _)| &path[..at]).find(is_link) {
            behind_link(link)
        } else if self.excerpt || self.is_seal(path) || self.has_page(&in_folder("index.")) {
            Landing::Unknown
        } else if self.is_excluded(path) {
            Landing::Uncovered(format!("{path} is excluded from the seal"))
        } else if self.has_file_from(&in_folder("")) {
            Landing::Folder(in_folder(""))
        } else {
            Landing::Absent(path.to_owned())
        }
    }

    fn is_seal(&self, path: &str) -> bool {
        path == SEAL_NAME || self.seal_path.as_deref() == Some(path)
    }

    fn has_file_from(&self, prefix: &str) -> bool {
        let files = &self.listing.files;
        let next = files.get(files.partition_point(|file| *file.path < *prefix));
        next.is_some_and(|file| file.path.starts_with(prefix))
    }

    /// Whether a file is `stem` and one of [`PAGES`], with or without more, as in `index.html.en`.
    fn has_page(&self, stem: &str) -> bool {
        PAGES.iter().any(|ending| self.has_file_from(&format!("{stem}{ending}")))
    }

    /// Whether a wiki or a site generator has a text from which to make the page at `path`.
    pub(super) fn has_source(&self, path: &str) -> bool {
        ["md", "markdown", "rst"]
            .iter()
            .any(|it| self.listing.find(&format!("{path}.{it}")).is_some())
    }

    /// A name with an extension means that file, whichever pages the exclusions would match.
    fn is_excluded(&self, path: &str) -> bool {
        let is_page = !path.rsplit('/').next().unwrap_or_default().contains('.');
        let mut names = candidates(path).take(if is_page { usize::MAX } else { 1 });
        names.any(|name| self.exclusions.covers_file(&name))
    }
}

fn behind_link(link: &str) -> Landing<'static> {
    Landing::Uncovered(format!("{link} is a symlink whose content the seal does not cover"))
}

/// Web servers read `a//b` as `a/b`.
fn merge_slashes(path: &str) -> Cow<'_, str> {
    if !path.starts_with('/') && !path.contains("//") {
        return path.into();
    }
    path.split_inclusive('/').filter(|segment| *segment != "/").collect::<String>().into()
}

/// Whether `reference` has more `..` than `base` has folders, which its target does not show.
pub(super) fn climbs_past_root(base: &Base, reference: &str) -> bool {
    let folders = || base.components().path.matches('/').count().saturating_sub(1);
    matches!(base.reach(reference), Reach::Path { up: up @ 1.. } if up > folders())
}
