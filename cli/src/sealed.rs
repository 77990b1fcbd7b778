//! The arguments that name a bundle and its seal.

use std::convert::Infallible;
use std::path::{Path, PathBuf};

use refseal_manifest::Error;
use refseal_manifest::bundle::{Bundle, NameEncoding, SEAL_NAME};
use refseal_manifest::seal::{Seal, SealError};
use refseal_manifest::verify::Problem;

/// A bundle, and where its seal is.
#[derive(clap::Args)]
pub struct BundleArgs {
    /// A folder, an archive (.zip, .tar, .tar.gz) or a single document
    pub bundle: PathBuf,

    /// The seal [default: manifest.seal inside a folder, BUNDLE.seal beside a file]
    #[arg(long, value_name = "FILE")]
    pub seal: Option<PathBuf>,

    /// The encoding of a ZIP's names that are not UTF-8, such as cp850 or shift_jis
    #[arg(long, value_name = "ENCODING")]
    pub name_encoding: Option<NameEncoding>,
}

impl BundleArgs {
    /// Where a seal was typed in the place of its bundle, puts the bundle there. A seal that has a
    /// seal of its own is a bundle.
    pub fn take_seal_for_bundle(&mut self) {
        if self.seal.is_none() && !self.bundle.with_added_extension("seal").exists() {
            self.bundle = bundle_of(&self.bundle);
        }
    }

    /// Opens the bundle alone.
    pub fn open_bundle(&self) -> Result<Bundle, Error> {
        let bundle = Bundle::open(&self.bundle)?;
        Ok(match self.name_encoding {
            Some(encoding) => bundle.with_name_encoding(encoding),
            None => bundle,
        })
    }

    /// Opens the bundle and its seal, whose signatures and root are checked but not its signers.
    pub fn open(&self) -> Result<(Bundle, Seal), Error> {
        let bundle = self.open_bundle()?;
        let seal = self.find_seal(&bundle)?;
        Ok((bundle, seal))
    }

    /// Opens the seal alone.
    pub fn find_seal(&self, bundle: &Bundle) -> Result<Seal, SealError> {
        Seal::of_bundle(bundle, self.seal.as_deref())
    }
}

/// Parses a path or a pattern inside a bundle.
pub fn inside(typed: &str) -> Result<String, Infallible> {
    Ok(refseal_system::with_slashes(typed))
}

/// The bundle that `path` stands for: itself, or the one whose seal is kept there by default.
pub fn bundle_of(path: &Path) -> PathBuf {
    let (folder, beside) = (path.parent().unwrap_or(path), path.with_extension(""));
    match path.file_name() {
        _ if !path.is_file() || path.extension().is_none_or(|it| it != "seal") => path.to_owned(),
        Some(name) if name == SEAL_NAME && folder.as_os_str().is_empty() => ".".into(),
        Some(name) if name == SEAL_NAME => folder.to_owned(),
        _ if beside.is_file() => beside,
        _ => path.to_owned(),
    }
}

/// The seal, or the failed check that stands in its place, or else the refusal.
pub fn or_problem(opened: Result<Seal, SealError>) -> Result<Result<Seal, Problem>, SealError> {
    opened.map_or_else(|error| Problem::of_error(error).map(Err), |seal| Ok(Ok(seal)))
}
