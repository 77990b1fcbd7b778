//! The files of a bundle as a reader gets them: links followed, exclusions applied, sorted by path.

use std::collections::HashMap;
use std::io::{self, Read};

use super::symlinks::{Tree, Unfollowed};
use super::{Archive, Bundle, Exclusions, Node, NodeKind, Opened, SEAL_NAME, Shape};
use crate::signing::{Head, Kind};
use crate::{Error, limits};

pub(crate) struct Listed {
    pub path: String,
    pub what: What,
}

pub(crate) enum What {
    File,
    /// The file at this other path, reached through a symlink.
    Alias(Box<str>),
    /// A symlink that is not followed, with its text.
    Link(Box<[u8]>, Unfollowed),
    /// Something that cannot be sealed, and why.
    Special(&'static str),
}

#[derive(Default)]
pub(crate) struct Listing {
    pub files: Vec<Listed>,
    /// How many files the exclusions left out.
    pub excluded: u64,
    /// How many AppleDouble files of an archive were taken for its packing.
    pub apple_double: u64,
    /// Whether a seal lies in the default place, and is not the one that it is being listed for.
    pub has_other_seal: bool,
    /// The folder that each followed symlink to one stands for, by the symlink's path.
    pub linked_folders: HashMap<String, String>,
}

impl Bundle {
    /// Lists the bundle for a seal. `own` is the path in the bundle at which that is, or will be.
    pub(crate) fn list(
        &self,
        exclusions: &Exclusions,
        own: Option<&str>,
    ) -> Result<Listing, Error> {
        let mut nodes = self.files.nodes(exclusions)?;
        let apple_double = self.archive().map_or(Ok(0), Archive::apple_double_files)?;
        let mut listing = Listing { apple_double, ..Listing::default() };
        if matches!(self.shape, Shape::Document(_)) {
            listing
                .files
                .extend(nodes.into_iter().map(|node| Listed { path: node.path, what: What::File }));
            return Ok(listing);
        }

        // Where the seal is a symlink, what it leads to is a file like any other: a seal has room
        // for unsigned bytes, which must not become a page.
        nodes.retain(|node| {
            let is_in_use = own == Some(&node.path);
            let is_other = !is_in_use && self.is_default_seal(node);
            listing.has_other_seal |= is_other;
            !is_in_use && !is_other
        });
        nodes.sort_unstable_by(|a, b| a.path.cmp(&b.path));

        let mut tree = Tree::new(&nodes, exclusions);
        for link in nodes.iter().filter(|node| matches!(node.kind, NodeKind::Link(_))) {
            tree.expand(link, &mut listing)?;
        }
        for Node { path, kind } in nodes {
            match kind {
                NodeKind::Folder | NodeKind::Link(_) => {}
                NodeKind::File => listing.add(exclusions, path, What::File)?,
                NodeKind::Special(reason) => {
                    listing.add(exclusions, path, What::Special(reason))?
                }
            }
        }
        // A name that is not UTF-8 is listed with escapes, which another file's name may spell out.
        let is_sealable = |file: &Listed| !matches!(file.what, What::Special(_));
        listing.files.sort_by(|a, b| a.path.cmp(&b.path).then(is_sealable(a).cmp(&is_sealable(b))));
        listing.files.dedup_by(|later, first| later.path == first.path);
        self.archive().map_or(Ok(()), |archive| archive.admit(&listing.files))?;
        Ok(listing)
    }

    /// Whether `node` is a seal in the default place. The name alone is not enough.
    fn is_default_seal(&self, node: &Node) -> bool {
        node.path == SEAL_NAME
            && matches!(node.kind, NodeKind::File)
            && self.files.open(&node.path).is_ok_and(|file| Head::read(&[Kind::Seal], file).is_ok())
    }

    /// Opens a listed file.
    pub(crate) fn open_file(&self, file: &Listed) -> io::Result<Opened<'_>> {
        self.files.open(if let What::Alias(real) = &file.what { real } else { &file.path })
    }
}

pub(crate) fn starts_as_seal(mut file: impl Read) -> bool {
    let mut start = [0; Head::MAGIC.len()];
    file.read_exact(&mut start).is_ok() && start == Head::MAGIC
}

impl Listed {
    pub(crate) fn check_sealable(&self) -> Result<(), Error> {
        match self.what {
            What::Special(reason) => {
                Err(Error::Unsealable { path: self.path.clone(), reason: reason.to_owned() })
            }
            _ => Ok(()),
        }
    }
}

impl Listing {
    pub(super) fn add(
        &mut self,
        exclusions: &Exclusions,
        path: String,
        what: What,
    ) -> Result<(), Error> {
        let excluded = match what {
            What::File | What::Alias(_) => exclusions.covers_file(&path),
            What::Link(..) | What::Special(_) => exclusions.covers(&path),
        };
        if excluded {
            self.excluded += 1;
            return Ok(());
        }
        match limits::PATH_BYTES.check(path.len()) {
            Ok(()) => self.files.push(Listed { path, what }),
            Err(exceeded) => return Err(Error::Bundle { path, exceeded }),
        }
        Ok(())
    }

    /// Where `path` leads, if it lies under a symlink to a folder.
    pub(crate) fn behind_link(&self, path: &str) -> Option<String> {
        if self.linked_folders.is_empty() {
            return None;
        }
        let real =
            |end: usize| Some([self.linked_folders.get(&path[..end])?, &path[end..]].concat());
        path.rmatch_indices('/').find_map(|(end, _)| real(end))
    }

    /// The files whose paths do not come before `path`.
    pub(crate) fn starting_at(&self, path: &str) -> &[Listed] {
        &self.files[self.files.partition_point(|file| file.path.as_str() < path)..]
    }

    pub(crate) fn find(&self, path: &str) -> Option<&Listed> {
        self.files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
            .map(|index| &self.files[index])
    }
}
