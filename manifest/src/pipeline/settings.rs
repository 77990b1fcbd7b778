//! What a signer chooses about how a bundle is read.

use refseal_core::Rules;
use refseal_readers::Revision;

use crate::bundle::{Bundle, Exclusions, Globs};
use crate::{Error, Location};

/// How a bundle is to be read.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Where it is published.
    pub location: Location,
    /// What is left out.
    pub exclusions: Exclusions,
    /// The documents whose references are not read.
    pub bytes_only: Globs,
    /// Rules to use in place of each format's own.
    pub rules: Option<Rules>,
    /// The revision of the readers. An older one finds less.
    pub revision: Revision,
}

impl Settings {
    /// The defaults, for a bundle at `location`.
    pub fn at(location: Location) -> Self {
        Self {
            location,
            exclusions: Exclusions::default(),
            bytes_only: Globs::default(),
            rules: None,
            revision: Revision::CURRENT,
        }
    }

    /// Refuses the patterns that would not mean, in `bundle`, what whoever typed them did.
    pub(crate) fn check_for(&self, bundle: &Bundle) -> Result<(), Error> {
        self.exclusions.globs().check_for(bundle.path())?;
        Ok(self.bytes_only.check_for(bundle.path())?)
    }
}
