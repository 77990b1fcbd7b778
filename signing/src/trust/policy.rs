//! Whom a verifier trusts, and whether they signed an envelope.

use std::collections::HashSet;
use std::num::NonZeroUsize;

use jiff::Timestamp;

use super::judgement::{Judgement, SignerReport, Standing, TrustNote, TrustProblem};
use super::key_list::{self, Line};
use super::people;
use crate::envelope::{Envelope, Signature};
use crate::error::ListError;
use crate::key::{PublicKey, text};
use crate::timestamp::{Authorities, Finding, check_tokens};
use refseal_common::Digest;

/// Which keys and timestamp authorities are trusted, and how many people must sign.
#[derive(Clone, Debug)]
pub struct Policy {
    lines: Vec<Line>,
    revoked: Vec<Digest>,
    authorities: Authorities,
    threshold: NonZeroUsize,
    now: Timestamp,
}

impl Policy {
    /// A policy that trusts nobody yet, wants one signer, and takes the present to be `now`.
    pub fn new(now: Timestamp) -> Self {
        Self {
            lines: Vec::new(),
            revoked: Vec::new(),
            authorities: Authorities::default(),
            threshold: NonZeroUsize::MIN,
            now,
        }
    }

    /// Trusts `key` for all time. Reports call it by `comment`.
    pub fn trust_key(&mut self, key: PublicKey, comment: &str) {
        self.lines.push(Line::bare(key.digest(), comment));
    }

    /// Trusts, for all time, the key whose fingerprint is `SHA256:…`.
    pub fn trust_fingerprint(&mut self, fingerprint: &str) -> Result<(), ListError> {
        let key = text::fingerprint(fingerprint).ok_or(ListError::Fingerprint)?;
        self.lines.push(Line::bare(key, ""));
        Ok(())
    }

    /// Revokes the key whose fingerprint is `SHA256:…`.
    pub fn revoke_fingerprint(&mut self, fingerprint: &str) -> Result<(), ListError> {
        self.revoked.push(text::fingerprint(fingerprint).ok_or(ListError::Fingerprint)?);
        Ok(())
    }

    /// Trusts the keys in the bytes of a `.pub` or `allowed_signers` file.
    pub fn trust_list(&mut self, list: &[u8]) -> Result<(), ListError> {
        key_list::trusted(list).map(|lines| self.lines.extend(lines))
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

    /// Sets how many people must sign an envelope.
    pub fn set_threshold(&mut self, people: NonZeroUsize) {
        self.threshold = people;
    }

    /// How many people must sign an envelope.
    pub fn threshold(&self) -> NonZeroUsize {
        self.threshold
    }

    /// Whether `key` counts for a signature that is `proven` to have existed at some time. With no
    /// such proof it is judged now.
    pub fn standing(&self, key: &PublicKey, proven: Option<Timestamp>) -> Standing {
        if self.revoked.contains(&key.digest()) {
            return Standing::Revoked;
        }
        // Of several lines the most favourable decides, or the one that comes nearest to granting.
        let standings =
            self.lines_of(key).map(|line| line.options.standing(proven.unwrap_or(self.now)));
        let nearest = standings.min_by_key(|standing| match standing {
            Standing::Trusted => 0,
            Standing::Expired { .. } | Standing::NotYetValid { .. } => 1,
            _ => 2,
        });
        nearest.unwrap_or(Standing::Unknown)
    }

    /// The [`standing`](Self::standing) of `key`, with the names that it is listed under.
    pub fn report(&self, key: PublicKey, proven: Option<Timestamp>) -> SignerReport {
        let standing = self.standing(&key, proven);
        let grants = |line: &&Line| line.options.standing(proven.unwrap_or(self.now)).counts();
        let lines: Vec<_> =
            self.lines_of(&key).filter(|line| !standing.counts() || grants(line)).collect();
        let mut seen = HashSet::new();
        let principals = lines.iter().flat_map(|line| &line.principals);
        SignerReport {
            key,
            principals: principals.filter(|name| seen.insert(*name)).cloned().collect(),
            comment: lines.first().map(|line| line.comment.clone()).unwrap_or_default(),
            counts: standing.counts(),
            standing,
            proven_time: proven,
            touched: None,
        }
    }

    /// Checks each signature's timestamps, and whether enough trusted people signed.
    pub fn judge(&self, envelope: &Envelope) -> Judgement {
        let mut judgement = Judgement::default();
        for signature in envelope.signatures() {
            let proven = self.proven_time(signature, &mut judgement);
            let report = self.report(signature.key(), proven);
            judgement.signers.push(SignerReport { touched: signature.was_touched(), ..report });
        }
        let counting = || judgement.signers.iter().filter(|signer| signer.counts);
        let (keys, required) = (counting().count(), self.threshold.get());
        if keys == 0 {
            judgement
                .problems
                .extend(judgement.signers.iter().cloned().map(TrustProblem::Untrusted));
        } else if required > 1 {
            let people = people::count(&self.lines, counting().map(|signer| signer.key.digest()));
            if people < required {
                judgement.problems.push(TrustProblem::Threshold { required, people, keys });
            }
        }
        judgement
    }

    fn proven_time(
        &self,
        signature: Signature<'_>,
        judgement: &mut Judgement,
    ) -> Option<Timestamp> {
        let mut proven = Vec::new();
        for (timestamp, finding) in (1..).zip(check_tokens(signature, &self.authorities, self.now))
        {
            let key = signature.key();
            match finding {
                Finding::Proves(time) => proven.push(time),
                Finding::Unchecked(reason) => {
                    judgement.notes.push(TrustNote::UncheckedTimestamp { key, timestamp, reason });
                }
                Finding::Invalid(reason) => {
                    judgement.problems.push(TrustProblem::BadSignature { key, timestamp, reason });
                }
            }
        }
        proven.into_iter().min()
    }

    fn lines_of(&self, key: &PublicKey) -> impl Iterator<Item = &Line> + use<'_> {
        let key = key.digest();
        self.lines.iter().filter(move |line| line.key == key && !line.names_nobody())
    }
}
