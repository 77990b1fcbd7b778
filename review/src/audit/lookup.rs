//! Looks up what is at a target.

use std::borrow::Cow;

use refseal_core::{Base, BaseSource, Components, Reach, without_fragment, without_query};
use refseal_manifest::DEFAULT_BASE;
use refseal_manifest::Item;
use refseal_manifest::host::candidates;
use refseal_manifest::readers::package_folder;

use super::Audit;
use super::fragment::KnownAnchors;
use super::index::{FileState, IndexedFile};

/// The endings of files that hosts serve, run or render as a folder's index.
const PAGES: [&str; 12] =
    ["htm", "xhtml", "shtml", "php", "asp", "jsp", "cgi", "md", "markdown", "rst", "xml", "txt"];

#[derive(Clone)]
pub(super) enum AtTarget<'a> {
    /// A file or member that the seal covers.
    Sealed(&'a KnownAnchors),
    /// The file at this position, which has yet to be read.
    Expected(usize),
    /// Something whose anchors are not known: the seal itself, or a page that a server makes.
    Unknown,
    /// A path in the bundle that the excerpt does not list.
    OutsideExcerpt,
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
pub(super) enum Boundary<'a> {
    Bundle,
    /// A container whose members lie under this address, such as an EPUB.
    Package(&'a IndexedFile, String),
    /// A container whose members keep the addresses that they were captured from, such as a WARC.
    Capture(&'a IndexedFile),
}

impl Boundary<'_> {
    /// What a reference that does not stay inside has left.
    pub(super) fn noun(&self) -> &'static str {
        if matches!(self, Self::Bundle) { "bundle" } else { "container" }
    }
}

impl Audit {
    pub(super) fn file(&self, path: &str) -> Option<&IndexedFile> {
        Some(&self.index.0[self.names.find(path)?])
    }

    /// The boundary of the document `item`, whose outermost base is `base`.
    pub(super) fn boundary(&self, item: &Item, base: &str) -> Boundary<'_> {
        let Some((member, file)) = item.name.member.zip(self.file(item.name.path)) else {
            return Boundary::Bundle;
        };
        let book_root = |path: &str| {
            let address = item.address?;
            Some(&address[..=address.rmatch_indices('/').nth(path.matches('/').count())?.0])
        };
        let root = self.survey.location().container_root(item.name.path);
        let own = self.survey.location().address(item.name.path);
        match file.path_in_book(member).and_then(book_root) {
            Some(root) => Boundary::Package(file, root.to_owned()),
            None if base.starts_with(&root) => Boundary::Package(file, root),
            // The parts of an office document speak for the file.
            None if item.address.is_none()
                && (base == own || base.starts_with(&package_folder(&own))) =>
            {
                Boundary::Bundle
            }
            None => Boundary::Capture(file),
        }
    }

    /// Whether only the default base puts a reference of this `reach` inside the bundle.
    pub(super) fn needs_real_base(&self, base: &Base, reach: Reach) -> bool {
        self.survey.location().source() == BaseSource::Default
            && base.uri().starts_with(DEFAULT_BASE)
            && (reach == Reach::Root || climbs_past_root(base, reach))
    }

    pub(super) fn look_up<'s>(&'s self, boundary: &Boundary<'s>, target: &str) -> AtTarget<'s> {
        match boundary {
            Boundary::Package(file, root) => match without_query(target) {
                address if !address.starts_with(root) => AtTarget::Outside,
                address => file.member(address).map_or_else(
                    || AtTarget::NoMember(address[root.len()..].to_owned()),
                    AtTarget::Sealed,
                ),
            },
            Boundary::Capture(file) => {
                match (file.member(target), Components::split(target).scheme) {
                    (Some(anchors), _) => AtTarget::Sealed(anchors),
                    // RFC 2392, RFC 2557 §5: these name a part of the same message, or nothing.
                    (None, Some("cid" | "thismessage")) => {
                        AtTarget::NoMember(without_fragment(target).into())
                    }
                    (None, _) => AtTarget::Outside,
                }
            }
            Boundary::Bundle => match self.survey.location().path_of(target) {
                Some(path) => self.look_up_path(&merge_slashes(&path)),
                None => AtTarget::Outside,
            },
        }
    }

    /// Why the seal does not cover what is loaded from `target`, where this was `found`.
    pub(super) fn why_unsealed(
        &self,
        boundary: &Boundary,
        found: &AtTarget,
        target: &str,
    ) -> Option<String> {
        let is_fetched = !matches!(Components::split(target).scheme, Some("about" | "blob"));
        Some(match found {
            AtTarget::Uncovered(reason) => format!("it is loaded, but {reason}"),
            AtTarget::Absent(path) if self.survey.is_nearly_excluded(path) => format!(
                "it is loaded, but a host that ignores letter case finds {path} among the excluded files"
            ),
            AtTarget::Outside if is_fetched => {
                format!("it is loaded from outside the {}", boundary.noun())
            }
            _ => return None,
        })
    }

    /// The file of the bundle that a host would send for `target`.
    pub(super) fn file_at(&self, boundary: &Boundary, target: &str) -> Option<String> {
        let Boundary::Bundle = boundary else { return None };
        let path = self.survey.location().path_of(target)?;
        candidates(&merge_slashes(&path)).find(|name| self.names.has(name)).map(Cow::into_owned)
    }

    /// The same or, if there is none, the path that `target` names. A deleted file may have been there.
    pub(super) fn file_or_path_at<'t>(
        &'t self,
        boundary: &Boundary,
        target: &'t str,
    ) -> Option<Cow<'t, str>> {
        let Boundary::Bundle = boundary else { return None };
        let path = self.survey.location().path_of(target)?;
        let merged = merge_slashes(&path);
        let file = candidates(&merged).find(|name| self.names.has(name));
        let found = file.as_deref().unwrap_or(&merged);
        Some(if found == path { path } else { found.to_owned().into() })
    }

    fn look_up_path(&self, path: &str) -> AtTarget<'_> {
        let excluded = || AtTarget::Uncovered(format!("{path} is excluded from the seal"));
        for name in candidates(path) {
            let Some(position) = self.names.find(&name) else { continue };
            if name != path && self.survey.is_excluded(path) {
                return excluded();
            }
            let file = &self.index.0[position];
            return match file.state {
                FileState::Expected => AtTarget::Expected(position),
                FileState::Read(_) => AtTarget::Sealed(&file.anchors),
                FileState::Link => behind_link(&name),
                FileState::Unknown => {
                    AtTarget::Uncovered(format!("{name} is not a file that was sealed"))
                }
            };
        }
        let is_link =
            |folder: &&str| self.file(folder).is_some_and(|file| file.state == FileState::Link);
        let slash = if path.is_empty() || path.ends_with('/') { "" } else { "/" };
        let in_folder = |name| format!("{path}{slash}{name}");
        if let Some(link) = path.match_indices('/').map(|(at, _)| &path[..at]).find(is_link) {
            behind_link(link)
        } else if self.survey.is_seal(path) {
            AtTarget::Unknown
        } else if !self.verification.is_excerpt() && self.survey.is_excluded(path) {
            excluded()
        } else if self.has_page(&in_folder("index.")) {
            AtTarget::Unknown
        } else if self.verification.is_excerpt() {
            AtTarget::OutsideExcerpt
        } else if self.names.has_prefix(&in_folder("")) {
            AtTarget::Folder(in_folder(""))
        } else {
            AtTarget::Absent(path.to_owned())
        }
    }

    /// Whether a file is `stem` and one of [`PAGES`], with or without more, as in `index.html.en`.
    fn has_page(&self, stem: &str) -> bool {
        PAGES.iter().any(|ending| self.names.has_prefix(&format!("{stem}{ending}")))
    }

    /// Whether a wiki or a site generator has a text from which to make the page at `path`.
    pub(super) fn has_source(&self, path: &str) -> bool {
        ["md", "markdown", "rst"]
            .iter()
            .any(|extension| self.names.has(&format!("{path}.{extension}")))
    }
}

fn behind_link(link: &str) -> AtTarget<'static> {
    AtTarget::Uncovered(format!("{link} is a symlink whose content the seal does not cover"))
}

/// Web servers read `a//b` as `a/b`.
fn merge_slashes(path: &str) -> Cow<'_, str> {
    if !path.starts_with('/') && !path.contains("//") {
        return path.into();
    }
    path.split_inclusive('/').filter(|segment| *segment != "/").collect::<String>().into()
}

/// Whether a reference has more `..` than `base` has folders, which its target does not show.
pub(super) fn climbs_past_root(base: &Base, reach: Reach) -> bool {
    let slashes = || base.components().path.bytes().filter(|byte| *byte == b'/').count();
    matches!(reach, Reach::Path { up: up @ 1.. } if up >= slashes())
}
