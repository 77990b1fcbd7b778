//! Sealing and verifying in one call each, with the default settings.

use std::path::Path;

use refseal_bundle::Bundle;
use refseal_seal::{Checks, Problem, Seal};
use refseal_signing::{Policy, Signer};

use crate::seal::{self, Request, Sealed};
use crate::verify::{VerifiedBundle, verify};
use crate::{Error, Settings};

/// Seals the folder, archive or document at `path`, which is published at the URL `base`. The seal
/// goes into a folder, and beside a file. [`seal::create`] has all the options.
pub fn seal_bundle(
    path: impl AsRef<Path>,
    base: &str,
    signer: &dyn Signer,
) -> Result<Sealed, Error> {
    let bundle = Bundle::open(path)?;
    let settings = Settings::at(bundle.location(Some(base))?);
    seal::create(&bundle, &Request::new(settings, &bundle.seal_path()), signer, &())
}

/// Checks the folder, archive or document at `path`, which was found at the URL `found_at`, against
/// its seal. Every failed check, of the seal or of a file, is an [`Error::Failed`].
/// [`verify`](crate::verify::verify) has all the options.
pub fn verify_bundle(
    path: impl AsRef<Path>,
    found_at: &str,
    policy: &Policy,
) -> Result<VerifiedBundle, Error> {
    let bundle = Bundle::open(path)?;
    let seal = match Seal::of_bundle(&bundle, None) {
        Ok(seal) => seal,
        Err(error) => return Err(Error::Failed(vec![Problem::of_error(error)?])),
    };
    let checks = Checks { found_at: Some(found_at), ..Checks::new(policy) };
    let report = verify(&bundle, &seal, &checks, &())?;
    report.verified().map_err(|failed| Error::Failed(failed.problems().to_vec()))
}
