//! Finds what is signed among the files that someone was sent. "Extract All" puts it one folder down,
//! and a sender may add a cover note.

use std::borrow::Borrow;

use refseal_manifest::bundle::SEAL_NAME;

use crate::Refusal;

/// How many names a message lists.
const LISTED_NAMES: usize = 3;

/// Something that can be checked. A folder's path is empty or ends with a slash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signed<'a> {
    Folder(&'a str),
    Log(&'a str),
    LogExcerpt(&'a str),
    /// A document or an archive, and the seal beside it.
    File {
        path: &'a str,
        seal: &'a str,
    },
    /// An archive, which may have any of the others in it.
    Archive(&'a str),
}

impl<'a> Signed<'a> {
    pub(crate) fn path(self) -> &'a str {
        let (Self::Folder(path)
        | Self::Log(path)
        | Self::LogExcerpt(path)
        | Self::File { path, .. }
        | Self::Archive(path)) = self;
        path
    }

    /// Whether checking it says anything about the file at `other`.
    pub(crate) fn covers(self, other: &str) -> bool {
        match self {
            Self::Folder(folder) | Self::LogExcerpt(folder) => other.starts_with(folder),
            Self::Log(folder) => other.strip_prefix(folder).is_some_and(|path| {
                ["records", ".lock"].contains(&path)
                    || path.starts_with("content/")
                    || path.starts_with("torn/")
            }),
            Self::File { path, seal } => other == path || other == seal,
            Self::Archive(path) => other == path,
        }
    }

    /// The lowest wins: anything before an archive, then the nearest to the top, then a bundle,
    /// which may have a log or other seals among its files.
    fn rank(self) -> (bool, usize, u8) {
        let sort = match self {
            Self::Folder(_) => 0,
            Self::Log(_) | Self::LogExcerpt(_) => 1,
            Self::File { .. } | Self::Archive(_) => 2,
        };
        (matches!(self, Self::Archive(_)), self.path().matches('/').count(), sort)
    }
}

/// The one signed thing among the sorted `paths`. If several rank alike, the reader must choose.
pub(crate) fn locate<'a>(paths: &[&'a str]) -> Result<Option<Signed<'a>>, Refusal> {
    let mut found: Vec<Signed> = paths.iter().filter_map(|path| marked_by(path, paths)).collect();
    found.sort_by_key(|signed| signed.rank());
    let Some(&best) = found.first() else { return Ok(None) };
    let equals = found.iter().take_while(|other| other.rank() == best.rank());
    let names: Vec<&str> = equals.map(|other| other.path()).collect();
    if names.len() > 1 {
        let names = some_names(&names);
        return Err(format!("these must be checked one by one: {names}. Choose one").into());
    }
    Ok(Some(best))
}

/// What the file at `path` shows to be there.
fn marked_by<'a>(path: &'a str, paths: &[&str]) -> Option<Signed<'a>> {
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let exists = |path: &str| paths.binary_search(&path).is_ok();
    if is_system_file(path) {
        return None;
    }
    if name == SEAL_NAME {
        return Some(Signed::Folder(folder));
    }
    if name == "records" {
        return Some(Signed::Log(folder));
    }
    if name == "excerpt" {
        return Some(Signed::LogExcerpt(folder));
    }
    if let Some(sealed) = path.strip_suffix(".seal").filter(|sealed| exists(sealed)) {
        return Some(Signed::File { path: sealed, seal: path });
    }
    let name = name.to_ascii_lowercase();
    let is_archive = [".zip", ".tar", ".tar.gz", ".tgz"].iter().any(|end| name.ends_with(end));
    is_archive.then_some(Signed::Archive(path))
}

/// Whether macOS or Windows makes such a file by itself.
pub(crate) fn is_system_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_apple_double = name.starts_with("._") && path.split('/').any(|part| part == "__MACOSX");
    is_apple_double || [".DS_Store", "Thumbs.db", "desktop.ini"].contains(&name)
}

/// The first few of `names`, and how many more there are.
pub(crate) fn some_names(names: &[impl Borrow<str>]) -> String {
    match names.split_at_checked(LISTED_NAMES) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
