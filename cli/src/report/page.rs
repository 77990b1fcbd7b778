//! What an HTML report says of itself, and where it is written.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use refseal_manifest::FileError;
use refseal_manifest::bundle::SEAL_NAME;
use refseal_review::{About, Checker, Page};

use crate::clock;
use crate::keys::OWN_KEY;
use crate::outcome::Failure;

/// What a report calls the bundle or log at `path`. The folders above are the auditor's own business.
pub fn name(path: &Path) -> Result<String, Failure> {
    let path = std::path::absolute(path)?;
    Ok(path.file_name().unwrap_or("..".as_ref()).to_string_lossy().into_owned())
}

/// What a report that is made now says of itself.
pub fn about(name: &str) -> Result<About<'_>, Failure> {
    Ok(About {
        name,
        made: clock::creation_time()?,
        checker: Checker::Auditor { own_key: OWN_KEY },
    })
}

/// A path at which nothing is lost by writing a report.
pub struct Destination(PathBuf);

impl Destination {
    /// Refuses any place where a report would break a seal, and any file but an earlier report.
    /// `own` are the paths of what it reports on.
    pub fn new(path: &Path, own: &[&Path]) -> Result<Self, Failure> {
        Self::of_kind(path, own, ("--html", Page::START))
    }

    /// The same for the reports that `option` writes, which all have this `beginning`.
    pub fn of_kind(
        path: &Path,
        own: &[&Path],
        (option, beginning): (&str, &str),
    ) -> Result<Self, Failure> {
        let refuse = |why: String| {
            Err(Failure::refused(format_args!("{} {why}", path.display()))
                .hint(format_args!("give {option} the name of a new file outside the bundle")))
        };
        let start = || {
            let mut start = Vec::new();
            File::open(path)?.take(beginning.len() as u64).read_to_end(&mut start)?;
            Ok::<_, std::io::Error>(start)
        };
        if path.symlink_metadata().is_ok()
            && !(path.is_file()
                && start().is_ok_and(|it| it.is_empty() || it == beginning.as_bytes()))
        {
            return refuse("is not a report, so it is not replaced".to_owned());
        }
        let own: Vec<_> = own.iter().flat_map(|path| real_paths(path)).collect();
        for real in real_paths(path) {
            let is_sealed = |it: &&Path| {
                it.join(SEAL_NAME).exists() || it.with_added_extension("seal").is_file()
            };
            if own.iter().any(|it| real.starts_with(it)) {
                return refuse(
                    "is in the bundle or is its seal, which a report would change".to_owned(),
                );
            } else if let Some(sealed) = real.ancestors().find(is_sealed) {
                return refuse(format!("would break the seal of {}", sealed.display()));
            }
        }
        Ok(Self(path.to_owned()))
    }

    /// Whether both are one file.
    pub fn is_also(&self, other: &Self) -> bool {
        real_paths(&self.0).any(|own| real_paths(&other.0).any(|path| path == own))
    }

    pub fn write(&self, page: &Page) -> Result<(), Failure> {
        let page = page.html().map_err(|limit| {
            Failure::refused(format_args!("no report was written: {limit}"))
                .hint("--json has no such limit")
        })?;
        self.replace(page.as_bytes())
    }

    pub fn replace(&self, bytes: &[u8]) -> Result<(), Failure> {
        // Renaming over a symlink would leave the report that it names as it was.
        let real = self.0.canonicalize().unwrap_or(self.0.clone());
        let written = refseal_system::replace(&real, |file| file.write_all(bytes));
        Ok(written.map_err(FileError::at("write", &self.0))?)
    }
}

/// Where the name `path` is, with the symlinks above it followed, and where it leads if it exists.
fn real_paths(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let name = || {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    name().into_iter().chain(path.canonicalize())
}
