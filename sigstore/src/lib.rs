//! Checks refseal's keyless signatures against a trusted root of Sigstore, with no network.
//!
//! ```
//! use refseal_signing::Policy;
//! use refseal_sigstore::SigstoreRoot;
//!
//! let mut policy = Policy::new("2027-01-01T00:00:00Z".parse()?);
//! policy.set_keyless_verifier(SigstoreRoot::public());
//! policy.trust_identity("ann@example.org", "https://accounts.google.com");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It is the only crate that names `sigstore-verify`. It installs its own provider of cryptography
//! there, unless the program has installed one before.

mod provider;

use std::sync::OnceLock;

use refseal_signing::{Identity, KeylessError, KeylessVerifier};
use sigstore_verify::trust_root::{SIGSTORE_PRODUCTION_TRUSTED_ROOT, TrustedRoot};
use sigstore_verify::types::Bundle;
use sigstore_verify::{
    CertificateError, Error, TimestampError, TransparencyLogError, VerificationPolicy, Verifier,
};

/// The certificate authorities and logs of one Sigstore instance.
pub struct SigstoreRoot(OnceLock<Verifier>);

impl SigstoreRoot {
    /// The public instance, as it was when this release was made. It is read on first use.
    pub fn public() -> Self {
        Self(OnceLock::new())
    }

    /// Reads a `trusted_root.json`, or says why it is none.
    pub fn from_json(json: &str) -> Result<Self, String> {
        Ok(Self(verifier(json)?.into()))
    }
}

fn verifier(json: &str) -> Result<Verifier, String> {
    // That fails only if there is a provider already.
    let _ = sigstore_verify::crypto::install_default_provider(&provider::Provider);
    let root = TrustedRoot::from_json(json).map_err(|error| error.to_string())?;
    Verifier::new(&root).map_err(|error| error.to_string())
}

impl KeylessVerifier for SigstoreRoot {
    fn verify(&self, bundle: &str, message: &[u8]) -> Result<Identity, KeylessError> {
        let invalid = |reason: &str| KeylessError::Invalid(reason.to_owned());
        let public = || verifier(SIGSTORE_PRODUCTION_TRUSTED_ROOT).expect("a test reads this root");
        let verifier = self.0.get_or_init(public);
        let bundle = Bundle::from_json(bundle).map_err(|error| invalid(&error.to_string()))?;
        // The oldest bundles may have the log's promise alone.
        let entries = &bundle.verification_material.tlog_entries;
        if !entries.iter().any(|entry| entry.inclusion_proof.is_some()) {
            return Err(invalid("it has no proof that it is in a transparency log"));
        }
        // The caller's policy compares the identity.
        let checked = verifier.verify(message, &bundle, &VerificationPolicy::any_identity());
        let checked = checked.map_err(classify)?;
        let (Some(certificate), Some(name), Some(issuer), Some(time)) = (
            checked.certificate(),
            checked.identity(),
            checked.issuer(),
            checked.verified_timestamps().iter().min(),
        ) else {
            return Err(invalid("its certificate names no identity, or no issuer"));
        };
        let build = certificate.ci_claims.clone();
        Ok(Identity {
            name: name.to_string(),
            issuer: issuer.to_owned(),
            repository: build.source_repository_uri.or(build.deprecated_github.workflow_repository),
            workflow: build.build_config_uri.or(build.deprecated_github.workflow_name),
            commit: build.source_repository_digest.or(build.deprecated_github.workflow_sha),
            time: *time,
        })
    }
}

/// Sigstore replaces its logs and authorities from time to time, and an older root lacks the new ones.
fn classify(error: Error) -> KeylessError {
    match error {
        Error::TransparencyLog(TransparencyLogError::UnknownLog { .. })
        | Error::Timestamp(TimestampError::Invalid(_))
        | Error::Certificate(
            CertificateError::ChainInvalid(_)
            | CertificateError::NoValidAuthority { .. }
            | CertificateError::Sct(_),
        ) => KeylessError::UnknownToRoot(error.to_string()),
        _ => KeylessError::Invalid(error.to_string()),
    }
}
