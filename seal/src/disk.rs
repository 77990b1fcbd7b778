//! Seals in files: finding one, and adding a signature to it.

use std::io::ErrorKind;
use std::path::Path;

use refseal_bundle::{Bundle, SEAL_NAME};
use refseal_common::disk::{self, DiskFile};
use refseal_signing::{Kind, Signer};

use crate::{Seal, SealError, starts_as_seal};

impl Seal {
    /// Opens the seal in a file. Entries stay on disk until they are asked for.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SealError> {
        let mut file = disk::open_regular(path.as_ref())?;
        if starts_as_seal(file.bytes()) {
            file = DiskFile::new(refseal_system::let_go(file.file)?)?;
        }
        let seal = Self::read(Box::new(file))?;
        Ok(Self { path: Some(path.as_ref().to_owned()), ..seal })
    }

    /// Opens the seal that is `named`, else the one in the default place, else one in the archive.
    pub fn of_bundle(bundle: &Bundle, named: Option<&Path>) -> Result<Self, SealError> {
        let path = named.map_or_else(|| bundle.seal_path(), Path::to_owned);
        match Self::open(&path) {
            Err(SealError::Io(error)) if error.kind() == ErrorKind::NotFound && named.is_none() => {
                Self::inside(bundle)
            }
            opened => opened.map_err(|error| error.at(path)),
        }
    }

    /// Opens the seal at `path`, or the seal of the bundle that is there.
    pub fn find(path: &Path) -> Result<Self, SealError> {
        let is_named_as_seal = path.extension().is_some_and(|extension| extension == "seal");
        let has_own_seal = |bundle: &Bundle| {
            bundle.is_archive() || (!is_named_as_seal && bundle.seal_path().exists())
        };
        if let Some(bundle) = Bundle::open(path).ok().filter(has_own_seal) {
            return Self::of_bundle(&bundle, None);
        }
        let path = if path.is_dir() { path.join(SEAL_NAME) } else { path.to_owned() };
        Self::open(&path).map_err(|error| error.at(path))
    }

    /// Its file, if another signature can be added to that. A signature on an excerpt would vouch
    /// for the files that it leaves out.
    pub fn path_to_sign(&self) -> Result<&Path, SealError> {
        if self.unverified_manifest().is_excerpt() {
            return Err(SealError::Excerpt);
        }
        self.path().ok_or(SealError::InArchive)
    }

    /// Adds a signature to its file. Gives whether that is a new one, and how many there are now.
    pub fn add_signature(&self, signer: &dyn Signer) -> Result<(bool, usize), SealError> {
        refseal_signing::amend(self.path_to_sign()?, &[Kind::Seal], |envelope| {
            if envelope.payload() != self.envelope().payload() {
                return Err(SealError::Replaced);
            }
            Ok((envelope.add_signature(signer)?, envelope.keys().count()))
        })
    }
}
