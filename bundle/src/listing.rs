//! The files of a bundle as a reader gets them: links followed, exclusions applied, sorted by path.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use crate::{BundleError, Exclusions, Files, Opened, limits};

/// One path of a bundle.
pub struct Listed {
    /// Relative and `/`-separated.
    pub path: String,
    /// What is there.
    pub kind: ListedKind,
}

/// What a reader gets at a path.
pub enum ListedKind {
    /// A regular file.
    File,
    /// The file at this other path, reached through a symlink.
    Alias(Box<str>),
    /// A symlink that is not followed, with its text.
    Link(Box<[u8]>, Unfollowed),
    /// Something that cannot be sealed, and why.
    Special(&'static str),
}

/// Why a symlink is not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Unfollowed {
    /// It is absolute, or climbs out of the bundle.
    #[error("leaves the bundle")]
    Leaves,
    /// Nothing is where it leads.
    #[error("leads to nothing")]
    Dangles,
    /// It leads back to itself, or to a folder that it lies in.
    #[error("loops")]
    Loops,
    /// It leads to an excluded path.
    #[error("leads to an excluded path")]
    Excluded,
    /// Only the seal is at hand, and it does not keep the reason.
    #[error("was not followed when it was sealed")]
    Sealed,
}

/// The files of a bundle, and what was left out of them.
#[derive(Default)]
pub struct Listing {
    /// The files, sorted by path.
    pub files: Vec<Listed>,
    /// How many files the exclusions left out.
    pub excluded: u64,
    /// How many macOS metadata files of an archive were skipped.
    pub apple_double: u64,
    /// Whether a seal lies in the default place, and is not the one that it is being listed for.
    pub has_other_seal: bool,
    /// The paths that a ZIP stores as symlinks, and that were followed. Only some programs unpack
    /// those as symlinks.
    pub zip_symlinks: Vec<String>,
    /// The files around the payload, if that is what was listed of a bag. Its seal is not among them.
    pub tag_files: Vec<String>,
    /// The size of the archive that the files are in, if they are.
    pub archive_size: Option<u64>,
    /// The folder that each followed symlink to one stands for, by the symlink's path.
    pub(crate) linked_folders: HashMap<String, String>,
    pub(crate) source: Option<Arc<dyn Files>>,
}

impl Listed {
    /// Fails if it is nothing that a seal could state.
    pub fn check_sealable(&self) -> Result<(), BundleError> {
        match self.kind {
            ListedKind::Special(reason) => {
                Err(BundleError::Unsealable { path: self.path.clone(), reason: reason.to_owned() })
            }
            _ => Ok(()),
        }
    }
}

impl Listing {
    /// Regular files at these sorted paths, which are kept elsewhere and cannot be opened.
    pub fn of_paths<'a>(paths: impl Iterator<Item = &'a str>) -> Self {
        let file = |path: &str| Listed { path: path.to_owned(), kind: ListedKind::File };
        Self { files: paths.map(file).collect(), ..Self::default() }
    }

    /// Opens a listed file.
    pub fn open(&self, file: &Listed) -> io::Result<Opened<'_>> {
        self.open_path(if let ListedKind::Alias(real) = &file.kind { real } else { &file.path })
    }

    /// Opens the regular file at `path`, whether or not it is listed.
    pub fn open_path(&self, path: &str) -> io::Result<Opened<'_>> {
        self.source.as_ref().ok_or(io::ErrorKind::NotFound)?.open(path)
    }

    /// Whether `path` is a symlink that was followed.
    pub(crate) fn is_followed_link(&self, path: &str) -> bool {
        self.linked_folders.contains_key(path)
            || self.find(path).is_some_and(|file| matches!(file.kind, ListedKind::Alias(_)))
    }

    pub(super) fn add(
        &mut self,
        exclusions: &Exclusions,
        path: String,
        kind: ListedKind,
    ) -> Result<(), BundleError> {
        let excluded = match kind {
            ListedKind::File | ListedKind::Alias(_) => exclusions.covers_file(&path),
            ListedKind::Link(..) | ListedKind::Special(_) => exclusions.covers(&path),
        };
        if excluded {
            self.excluded += 1;
            return Ok(());
        }
        match limits::PATH_BYTES.check(path.len()) {
            Ok(()) => self.files.push(Listed { path, kind }),
            Err(exceeded) => return Err(BundleError::Limit { path, exceeded }),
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

    /// The file at `path`.
    pub fn find(&self, path: &str) -> Option<&Listed> {
        self.files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
            .map(|index| &self.files[index])
    }
}
