//! Signers who have no lasting key, and whom Sigstore names.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::pattern;

/// Checks a Sigstore bundle against a trusted root. The crate `refseal-sigstore` has one.
pub trait KeylessVerifier: Send + Sync {
    /// Who signed `message`, if the bundle's certificate and its proof of being in a log are valid.
    fn verify(&self, bundle: &str, message: &[u8]) -> Result<Identity, KeylessError>;
}

/// Why a Sigstore bundle names nobody.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeylessError {
    /// It is not valid, for this reason.
    Invalid(String),
    /// It depends on a log or an authority that the trusted root lacks. A newer root may have it.
    UnknownToRoot(String),
}

/// What Sigstore certifies of a keyless signature.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Identity {
    /// A person's email address, or the URL of a CI job.
    pub name: String,
    /// The OpenID provider that gave that name.
    pub issuer: String,
    /// The repository of the CI job.
    pub repository: Option<String>,
    /// Its workflow.
    pub workflow: Option<String>,
    /// The commit that it ran for.
    pub commit: Option<String>,
    /// When Sigstore's log or timestamp authority saw the signature.
    pub time: Timestamp,
}

impl Identity {
    pub(super) fn voucher(&self) -> String {
        let mut text = format!("named by {} through Sigstore", self.issuer);
        let build = [
            ("repository", &self.repository),
            ("workflow", &self.workflow),
            ("commit", &self.commit),
        ];
        for (label, value) in build {
            text.extend(value.iter().map(|value| format!("; {label} {value}")));
        }
        text
    }
}

/// The identities that a policy trusts, and what checks them.
#[derive(Clone, Default)]
pub(super) struct Identities {
    /// Each pattern of a name, with its issuer.
    pub trusted: Vec<(String, String)>,
    pub verifier: Option<Arc<dyn KeylessVerifier>>,
}

impl Identities {
    /// The trusted patterns that `identity` matches.
    pub(super) fn matching(&self, identity: &Identity) -> impl Iterator<Item = &String> {
        let of_issuer = self.trusted.iter().filter(|(_, issuer)| *issuer == identity.issuer);
        let patterns = of_issuer.map(|(pattern, _)| pattern);
        patterns.filter(|pattern| pattern::matches(pattern.as_bytes(), identity.name.as_bytes()))
    }
}

impl fmt::Debug for Identities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.trusted.fmt(f)
    }
}
