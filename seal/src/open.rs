//! Opens a seal: signatures first, then the digest of its blocks, and only then what is in them.

use std::io::Read;
use std::path::{Path, PathBuf};

use refseal_bundle::{
    Bundle, BundleError, Exclusions, ListOptions, Listing, SEAL_NAME, SealLayout,
};
use refseal_common::{Digest, Fixity, SharedBytes, Span};
use refseal_signing::{Envelope, Head, Judgement, Kind, Policy};

use crate::{Manifest, SealError, Statement};

/// A seal that is whole: each of its signatures is good, and its entries give the signed root.
/// Whose keys those are is still open.
pub struct Seal {
    pub(crate) path: Option<PathBuf>,
    /// Whether it came out of the archive that it seals.
    pub(crate) is_inside: bool,
    pub(crate) envelope: Envelope,
    pub(crate) manifest: Manifest,
}

impl Seal {
    /// Opens a seal that is in memory.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, SealError> {
        Self::read(Box::new(bytes))
    }

    /// Opens the seal with these `bytes`. Entries stay there until they are asked for.
    pub fn read(bytes: SharedBytes) -> Result<Self, SealError> {
        // Reading the head checks every signature in it.
        let Head { envelope, length } = Head::read(&[Kind::Seal], Span::new(&*bytes))?;
        let (statement, location) = Statement::decode(envelope.payload())?;
        let manifest = Manifest::read(bytes, length, statement, location)?;
        Ok(Self { path: None, is_inside: false, envelope, manifest })
    }

    /// Opens the seal that an archive carries inside it.
    pub fn inside(bundle: &Bundle) -> Result<Self, SealError> {
        let bytes = bundle.inner_seal()?.ok_or_else(|| SealError::Missing(bundle.seal_path()))?;
        match Self::from_bytes(bytes) {
            Ok(seal) => Ok(Self { is_inside: true, ..seal }),
            Err(error) => Err(error.at(bundle.path().join(SEAL_NAME))),
        }
    }

    /// Lists `bundle` as it was listed for this seal.
    pub fn list(&self, bundle: &Bundle) -> Result<Listing, BundleError> {
        let paths: Vec<_> = self.manifest.files().iter().map(|file| &*file.path).collect();
        let encoding = self.manifest.statement().name_encoding();
        let layout = SealLayout { paths: &paths, encoding, is_inside: self.is_inside };
        let (exclusions, seal_path) = (&self.manifest.exclusions_in_force(), self.path_in(bundle));
        let is_of_bag = self.manifest.statement().bag && !self.manifest.is_excerpt();
        let seal_path = seal_path.as_deref().or((is_of_bag && self.is_inside).then_some(SEAL_NAME));
        let options = &ListOptions { exclusions, seal_path, is_seal, layout: Some(layout) };
        if is_of_bag { bundle.list_payload(options) } else { bundle.list(options) }
    }

    /// Where its file lies in `bundle`, if it does.
    #[cfg_attr(not(feature = "system"), expect(unused_variables))]
    pub fn path_in(&self, bundle: &Bundle) -> Option<String> {
        #[cfg(feature = "system")]
        return bundle.name_within(self.path()?);
        #[cfg(not(feature = "system"))]
        None
    }

    /// Its id: the digest of its statement, which more signatures and timestamps leave as it is.
    pub fn id(&self) -> Digest {
        Digest::of(self.envelope.payload())
    }

    /// The file that it was opened from.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Its signatures.
    pub fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    /// What it says, on the word of keys that nobody has vouched for.
    pub fn unverified_manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The seal, if its signers meet `policy`; else the judgement that says why not.
    pub fn trusted_by(&self, policy: &Policy) -> Result<VerifiedSeal<'_>, Judgement> {
        let judgement = policy.judge(&self.envelope);
        if judgement.problems.is_empty() {
            Ok(VerifiedSeal { seal: self, judgement })
        } else {
            Err(judgement)
        }
    }

    /// Whether `other` has exactly the bytes of this seal.
    pub fn is_copy(&self, other: impl Read) -> bool {
        let (ours, theirs) = (Fixity::of_reader(self.manifest.bytes()), Fixity::of_reader(other));
        matches!((ours, theirs), (Ok(ours), Ok(theirs)) if ours == theirs)
    }
}

/// Lists a bundle that has no seal yet. `seal_path` is where in the bundle the seal will be.
pub fn list_without_seal(
    bundle: &Bundle,
    exclusions: &Exclusions,
    seal_path: Option<&str>,
) -> Result<Listing, BundleError> {
    bundle.list(&ListOptions { exclusions, seal_path, is_seal, layout: None })
}

fn is_seal(file: &mut dyn Read) -> bool {
    Head::read(&[Kind::Seal], file).is_ok()
}

/// Whether `file` starts with the bytes that every seal starts with.
pub fn starts_as_seal(mut file: impl Read) -> bool {
    let mut start = [0; Head::MAGIC.len()];
    file.read_exact(&mut start).is_ok() && start == Head::MAGIC
}

/// A whole seal whose signers meet a policy. No file has been compared with it.
pub struct VerifiedSeal<'a> {
    seal: &'a Seal,
    judgement: Judgement,
}

impl<'a> VerifiedSeal<'a> {
    /// The seal.
    pub fn seal(&self) -> &'a Seal {
        self.seal
    }

    /// What it says.
    pub fn manifest(&self) -> &'a Manifest {
        &self.seal.manifest
    }

    /// Who signed it, and what that does not cover.
    pub fn judgement(&self) -> &Judgement {
        &self.judgement
    }
}
