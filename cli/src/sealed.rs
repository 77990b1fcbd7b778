//! Finds and opens a bundle's seal, for every command that reads one.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use refseal_manifest::bundle::{Bundle, NameEncoding, SEAL_NAME};
use refseal_manifest::seal::{Seal, SealError};
use refseal_manifest::verify::Problem;

use crate::outcome::Failure;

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

/// Why there is no seal to work with.
pub enum NoSeal {
    /// None was named, and none is in the default place.
    Absent(PathBuf),
    /// The seal at this path does not open.
    Unreadable(PathBuf, SealError),
    /// The search for it failed.
    Failed(Failure),
}

impl BundleArgs {
    /// Opens the bundle alone.
    pub fn open_bundle(&self) -> Result<Bundle, Failure> {
        let bundle = Bundle::open(&self.bundle)?;
        self.name_encoding.inspect(|&encoding| bundle.read_names_as(encoding));
        Ok(bundle)
    }

    /// Opens the bundle and its seal, whose signatures and root are checked but not its signers.
    pub fn open(&self) -> Result<(Bundle, Seal), Failure> {
        let bundle = self.open_bundle()?;
        let seal = self.find_seal(&bundle)?;
        Ok((bundle, seal))
    }

    /// Opens the seal that was named, else the one in the default place, else one in the archive.
    pub fn find_seal(&self, bundle: &Bundle) -> Result<Seal, NoSeal> {
        let path = self.seal.clone().unwrap_or_else(|| bundle.seal_path());
        match Seal::open(&path) {
            Err(SealError::Io(error))
                if error.kind() == ErrorKind::NotFound && self.seal.is_none() =>
            {
                let inner = bundle
                    .inner_seal()
                    .map_err(|error| NoSeal::Failed(error.into()))?
                    .ok_or(NoSeal::Absent(path))?;
                Seal::from_bytes(inner)
                    .map_err(|error| NoSeal::Unreadable(self.bundle.join(SEAL_NAME), error))
            }
            opened => opened.map_err(|error| NoSeal::Unreadable(path, error)),
        }
    }
}

/// Opens the seal at `path`, or the seal of the bundle that is there.
pub fn open_seal(path: &Path) -> Result<Seal, NoSeal> {
    let has_own_seal = |bundle: &Bundle| {
        bundle.is_archive() || (!is_named_as_seal(path) && bundle.seal_path().exists())
    };
    if let Some(bundle) = Bundle::open(path).ok().filter(has_own_seal) {
        return BundleArgs { bundle: path.to_owned(), seal: None, name_encoding: None }
            .find_seal(&bundle);
    }
    let path = if path.is_dir() { path.join(SEAL_NAME) } else { path.to_owned() };
    Seal::open(&path).map_err(|error| NoSeal::Unreadable(path, error))
}

fn is_named_as_seal(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "seal")
}

/// The seal, or the failed check that stands in its place, or else the refusal.
pub fn or_problem(opened: Result<Seal, NoSeal>) -> Result<Result<Seal, Problem>, Failure> {
    opened.map_or_else(|reason| reason.into_problem().map(Err), |seal| Ok(Ok(seal)))
}

impl NoSeal {
    /// The failed check that this amounts to, or else the refusal.
    pub fn into_problem(self) -> Result<Problem, Failure> {
        match &self {
            Self::Unreadable(_, error) => Problem::of_seal(error),
            Self::Absent(_) | Self::Failed(_) => None,
        }
        .ok_or_else(|| self.into())
    }
}

impl From<NoSeal> for Failure {
    fn from(reason: NoSeal) -> Self {
        match reason {
            NoSeal::Absent(path) if is_named_as_seal(&path.with_extension("")) => {
                let given = path.with_extension("");
                Self::refused(format_args!("{} is named as a seal, and has none", given.display()))
                    .hint("give the folder or file that it seals, and name the seal with --seal")
            }
            NoSeal::Absent(path) => {
                Self::refused(format_args!("there is no seal at {}", path.display()))
                    .hint("--seal FILE names one that is elsewhere; `refseal seal` makes one")
            }
            NoSeal::Unreadable(path, error) => Self::from(error).about(path.display()),
            NoSeal::Failed(failure) => failure,
        }
    }
}
