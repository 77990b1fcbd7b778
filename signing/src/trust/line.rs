//! One line of a trust file, and what it says of a signer.

use std::sync::Arc;

use jiff::Timestamp;

use super::judgement::Standing;
use super::line_options::{LineOptions, within_lifetime};
use super::{pattern, principals};
use crate::key::PublicKey;
use crate::key::certificate::SshCertificate;
use refseal_common::Digest;

/// A line that lists a key.
#[derive(Clone, Debug)]
pub(super) struct TrustLine {
    /// What the key's fingerprint spells.
    pub key: Digest,
    /// None for a bare key. Its comment is no principal: whoever made the key wrote it.
    pub principals: Vec<String>,
    pub options: LineOptions,
    pub comment: String,
    /// The file or the address that has the line.
    pub listed_in: Option<Arc<str>>,
    /// Whether that is an address, all of whose bare keys are one person's.
    pub is_published: bool,
}

/// What one line says of one signer.
pub(super) struct Grant<'a> {
    pub line: &'a TrustLine,
    pub standing: Standing,
    pub names: Vec<String>,
    /// The certificate that leads from the line's key to the signer's.
    pub certificate: Option<&'a SshCertificate>,
}

impl TrustLine {
    pub(super) fn bare(key: Digest, comment: &str) -> Self {
        Self {
            key,
            principals: Vec::new(),
            options: LineOptions::default(),
            comment: comment.into(),
            listed_in: None,
            is_published: false,
        }
    }

    /// What the line says of `signer` at `time`. `None` if it is about somebody else.
    pub(super) fn grant<'a>(&'a self, signer: &'a PublicKey, time: Timestamp) -> Option<Grant<'a>> {
        let certificate = signer.certificate().filter(|_| self.options.cert_authority);
        if let Some(certificate) = certificate.filter(|one| one.authority_digest() == self.key) {
            let (standing, names) = match self.certified_names(certificate) {
                Ok(names) => (self.certified_standing(certificate, time), names),
                Err(reason) => (Standing::InvalidCertificate { reason }, Vec::new()),
            };
            return Some(Grant { line: self, standing, names, certificate: Some(certificate) });
        }
        if self.key != signer.digest() {
            return None;
        }
        let mut names = principals::effective(&self.principals);
        if names.is_empty() && !self.principals.is_empty() {
            return None;
        }
        // A `.pub` file comes from the key's owner, so a name in it vouches for nothing.
        if self.listed_in.as_ref().is_some_and(|list| list.to_ascii_lowercase().ends_with(".pub")) {
            names.clear();
        }
        let standing = if self.options.cert_authority {
            Standing::CertAuthority
        } else {
            self.options.standing(time)
        };
        Some(Grant { line: self, standing, names, certificate: None })
    }

    /// The names in `certificate` that this line lets its authority give, or why there are none.
    fn certified_names(&self, certificate: &SshCertificate) -> Result<Vec<String>, String> {
        let authority = PublicKey::from_ssh_blob(&certificate.authority);
        if !authority.is_ok_and(|key| key.has_certified(certificate)) {
            return Err("its authority's signature is wrong, or uses SHA-1".into());
        }
        if !certificate.is_for_user {
            return Err("it is for a host".into());
        }
        if let Some(option) = &certificate.critical_option {
            return Err(format!("it has the critical option {option:?}"));
        }
        let mut names = certificate.principals.clone();
        names.retain(|name| pattern::matches_list(&self.principals, name));
        if names.is_empty() {
            return Err(format!("it has no principal that matches {}", self.principals.join(",")));
        }
        Ok(names)
    }

    fn certified_standing(&self, certificate: &SshCertificate, time: Timestamp) -> Standing {
        let at = |second: u64| {
            let time =
                second.try_into().ok().and_then(|second| Timestamp::from_second(second).ok());
            time.unwrap_or(Timestamp::MAX)
        };
        let (start, end) = certificate.lifetime;
        match self.options.standing(time) {
            Standing::Trusted => {
                within_lifetime(time, Some(at(start)), Some(at(end.saturating_sub(1))))
            }
            other => other,
        }
    }
}
