//! Whom a verifier trusts, and whether they signed an envelope.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::sync::Arc;

use jiff::Timestamp;

use super::identity::{Identities, KeylessError, KeylessVerifier};
use super::judgement::{Judgement, SignerReport, Standing, TrustNote, TrustProblem};
use super::line::{Grant, TrustLine};
use super::{key_list, people};
use crate::envelope::{Envelope, Signature};
use crate::error::ListError;
use crate::key::{PublicKey, text};
use crate::timestamp::{Authorities, TokenOutcome, check_tokens};
use refseal_common::Digest;

/// Which keys, identities and timestamp authorities are trusted, and how many people must sign.
#[derive(Clone, Debug)]
pub struct Policy {
    lines: Vec<TrustLine>,
    revoked: Vec<Digest>,
    identities: Identities,
    authorities: Authorities,
    threshold: NonZeroUsize,
    now: Timestamp,
    counts_retired_keys: bool,
}

impl Policy {
    /// A policy that trusts nobody yet, wants one signer, and takes the present to be `now`.
    pub fn new(now: Timestamp) -> Self {
        Self {
            lines: Vec::new(),
            revoked: Vec::new(),
            identities: Identities::default(),
            authorities: Authorities::default(),
            threshold: NonZeroUsize::MIN,
            now,
            counts_retired_keys: false,
        }
    }

    /// Trusts `key` for all time. Reports call it by `name`, for which the caller vouches.
    pub fn trust_key(&mut self, key: PublicKey, name: &str) {
        self.lines.push(TrustLine::bare(key.digest(), name));
    }

    /// Trusts, for all time, the key whose fingerprint is `SHA256:…`.
    pub fn trust_fingerprint(&mut self, fingerprint: &str) -> Result<(), ListError> {
        let key = text::fingerprint(fingerprint).ok_or(ListError::Fingerprint)?;
        self.lines.push(TrustLine::bare(key, ""));
        Ok(())
    }

    /// Revokes the key whose fingerprint is `SHA256:…`.
    pub fn revoke_fingerprint(&mut self, fingerprint: &str) -> Result<(), ListError> {
        self.revoked.push(text::fingerprint(fingerprint).ok_or(ListError::Fingerprint)?);
        Ok(())
    }

    /// Trusts the keys in the bytes of a `.pub` or `allowed_signers` file.
    pub fn trust_list(&mut self, list: &[u8]) -> Result<(), ListError> {
        self.trust_named_list("the given keys", list)
    }

    /// The same, and reports say that the file called `name` vouches for those keys.
    pub fn trust_named_list(&mut self, name: &str, list: &[u8]) -> Result<(), ListError> {
        self.add_lines(name, false, list)
    }

    /// The same for a list that was fetched from `url`. Its keys without principals are one person's.
    pub fn trust_published_list(&mut self, url: &str, list: &[u8]) -> Result<(), ListError> {
        self.add_lines(url, true, list)
    }

    fn add_lines(&mut self, name: &str, is_published: bool, list: &[u8]) -> Result<(), ListError> {
        let name = Arc::<str>::from(name);
        for line in key_list::trusted(list)? {
            self.lines.push(TrustLine { listed_in: Some(name.clone()), is_published, ..line });
        }
        Ok(())
    }

    /// Revokes every key in the bytes of such a file. Any line that is not understood is an error.
    pub fn revoke_list(&mut self, list: &[u8]) -> Result<(), ListError> {
        key_list::revoked(list).map(|keys| self.revoked.extend(keys))
    }

    /// How many keys it has been given, to trust or to revoke, counting each mention.
    pub fn listed_keys(&self) -> usize {
        self.lines.len() + self.revoked.len()
    }

    /// Trusts the timestamps of authorities whose certificate is in a PEM or DER file, or is issued
    /// under one that is.
    pub fn trust_certificates(&mut self, bytes: &[u8]) -> Result<(), ListError> {
        self.authorities.add(bytes)
    }

    /// Trusts keyless signatures by the identities that `issuer` gives, and whose whole name matches
    /// `pattern`. In that, `*` stands for any bytes and `?` for one. They all count as one person.
    pub fn trust_identity(&mut self, pattern: &str, issuer: &str) {
        self.identities.trusted.push((pattern.to_owned(), issuer.to_owned()));
    }

    /// Sets what checks keyless signatures. Without one, they never count.
    pub fn set_keyless_verifier(&mut self, verifier: impl KeylessVerifier + 'static) {
        self.identities.verifier = Some(Arc::new(verifier));
    }

    /// Sets how many people must sign an envelope.
    pub fn set_threshold(&mut self, people: NonZeroUsize) {
        self.threshold = people;
    }

    /// How many people must sign an envelope.
    pub fn threshold(&self) -> NonZeroUsize {
        self.threshold
    }

    /// The time that it takes for the present.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// Lets a key count after its lifetime has ended. This is for someone who is about to countersign,
    /// and so to vouch for the content anew. It is never for a verdict.
    pub fn count_retired_keys(&mut self) {
        self.counts_retired_keys = true;
    }

    /// Whether `key` counts for a signature that is `proven` to have existed at some time. With no
    /// such proof it is judged now.
    pub fn standing(&self, key: &PublicKey, proven: Option<Timestamp>) -> Standing {
        self.report(key.clone(), proven).standing
    }

    /// The [`standing`](Self::standing) of `key`, with its names and who vouches for them.
    pub fn report(&self, key: PublicKey, proven: Option<Timestamp>) -> SignerReport {
        let grants = self.best_grants(&key, proven.unwrap_or(self.now));
        let first = grants.first();
        let certificate = first.and_then(|grant| grant.certificate);
        let authority = key.certificate().map(|certificate| certificate.authority_digest());
        let standing =
            if self.revoked.iter().any(|one| *one == key.digest() || Some(*one) == authority) {
                Standing::Revoked
            } else {
                first.map_or(Standing::Unknown, |grant| grant.standing.clone())
            };
        let is_retired = matches!(standing, Standing::Expired { .. });
        let mut seen = HashSet::new();
        let names = grants.iter().flat_map(|grant| &grant.names);
        SignerReport {
            principals: names.filter(|name| seen.insert(*name)).cloned().collect(),
            comment: first.map(|grant| grant.line.comment.clone()).unwrap_or_default(),
            listed_in: first.and_then(|grant| grant.line.listed_in.as_deref()).map(String::from),
            certified_by: certificate.and_then(|one| PublicKey::from_ssh_blob(&one.authority).ok()),
            identity: None,
            counts: standing.counts() || (is_retired && self.counts_retired_keys),
            standing,
            proven_time: proven,
            renew_by: None,
            touched: None,
            key,
        }
    }

    /// The most favourable line for `key`, and the others that have its standing and its voucher.
    fn best_grants<'a>(&'a self, key: &'a PublicKey, time: Timestamp) -> Vec<Grant<'a>> {
        let mut grants: Vec<_> =
            self.lines.iter().filter_map(|line| line.grant(key, time)).collect();
        grants.sort_by_key(|grant| {
            let distance = match grant.standing {
                Standing::Trusted => 0,
                Standing::Expired { .. } | Standing::NotYetValid { .. } => 1,
                _ => 2,
            };
            (distance, grant.names.is_empty())
        });
        let kind =
            |grant: &Grant| (grant.standing.clone(), grant.line.listed_in.clone(), grant.line.key);
        let best = grants.first().map(kind);
        grants.retain(|grant| Some(kind(grant)) == best);
        grants
    }

    /// Checks each signature's timestamps, and whether enough trusted people signed.
    pub fn judge(&self, envelope: &Envelope) -> Judgement {
        let mut judgement = Judgement::default();
        for signature in envelope.signatures() {
            let (proven, renew_by) = self.proven_time(signature, &mut judgement);
            let touched = signature.was_touched();
            let mut report =
                SignerReport { renew_by, touched, ..self.report(signature.key(), proven) };
            if let Some((bundle, message)) = signature.keyless() {
                self.identify(bundle, &message, &mut report);
            }
            judgement.signers.push(report);
        }
        judgement.problems.extend(self.missing_signers(&judgement.signers));
        judgement
    }

    /// Puts what Sigstore certifies of a keyless signature into its report.
    fn identify(&self, bundle: &[u8], message: &[u8], report: &mut SignerReport) {
        if report.standing == Standing::Revoked {
            return;
        }
        let verifier = self.identities.verifier.as_ref();
        report.standing = match verifier
            .map(|one| one.verify(&String::from_utf8_lossy(bundle), message))
        {
            None => Standing::UncheckedIdentity {
                reason: "this verifier has no support for Sigstore".to_owned(),
            },
            Some(Err(KeylessError::Invalid(reason))) => Standing::InvalidCertificate { reason },
            Some(Err(KeylessError::UnknownToRoot(cause))) => Standing::UncheckedIdentity {
                reason: format!(
                    "Sigstore's trusted root is too old, or is another instance's ({cause})"
                ),
            },
            Some(Ok(identity)) => {
                let is_trusted = self.identities.matching(&identity).next().is_some();
                report.proven_time = report.proven_time.into_iter().chain([identity.time]).min();
                // Sigstore's proof does not expire.
                report.renew_by = None;
                report.identity = Some(identity.into());
                if is_trusted { Standing::Trusted } else { Standing::Unknown }
            }
        };
        report.counts = report.standing.counts();
    }

    fn missing_signers(&self, signers: &[SignerReport]) -> Vec<TrustProblem> {
        let counting: Vec<_> = signers.iter().filter(|signer| signer.counts).collect();
        let people = people::count(&self.lines, &self.identities, &counting);
        let required = self.threshold.get();
        if people >= required {
            return Vec::new();
        }
        let unchecked = signers.iter().filter_map(|signer| match &signer.standing {
            Standing::UncheckedIdentity { reason } => Some(reason),
            _ => None,
        });
        let unchecked: Vec<_> = unchecked.take(self.identities.trusted.len()).collect();
        if people + unchecked.len() >= required {
            return vec![TrustProblem::OutdatedRoot { reason: unchecked[0].clone() }];
        }
        if counting.is_empty() {
            return signers.iter().cloned().map(TrustProblem::Untrusted).collect();
        }
        vec![TrustProblem::Threshold { required, people, keys: counting.len() }]
    }

    /// The earliest time that the tokens on `signature` prove, and until when they prove it.
    fn proven_time(
        &self,
        signature: Signature<'_>,
        judgement: &mut Judgement,
    ) -> (Option<Timestamp>, Option<Timestamp>) {
        let (mut earliest, mut last_day) = (None, None);
        let outcomes = check_tokens(signature, &self.authorities, self.now);
        for (timestamp, outcome) in (1..).zip(outcomes) {
            let key = signature.key();
            match outcome {
                TokenOutcome::Proves { time, until, authority } => {
                    judgement.authorities.entry(time).or_insert(authority);
                    earliest = Some(earliest.map_or(time, |earlier| time.min(earlier)));
                    last_day = last_day.max(Some(until));
                }
                TokenOutcome::Unchecked(reason) => {
                    judgement.notes.push(TrustNote::UncheckedTimestamp { key, timestamp, reason });
                }
                TokenOutcome::Invalid(reason) => {
                    judgement.problems.push(TrustProblem::BadSignature { key, timestamp, reason });
                }
            }
        }
        (earliest, last_day)
    }
}
