//! The result of checking an envelope against a policy.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use super::identity::Identity;
use crate::key::PublicKey;

/// The verdict of a [`Policy`](super::Policy) on one envelope.
#[derive(Clone, Debug, Default)]
pub struct Judgement {
    /// Each signature, in the envelope's order.
    pub signers: Vec<SignerReport>,
    /// Empty exactly when the policy is met.
    pub problems: Vec<TrustProblem>,
    /// What the verdict does not cover.
    pub notes: Vec<TrustNote>,
    /// For each time that a timestamp proves, the subject of the certificate that signed it.
    pub authorities: BTreeMap<Timestamp, String>,
}

impl Judgement {
    /// The first date after which a signature that counts loses its proven time, unless it gets a new
    /// timestamp before then.
    pub fn renew_by(&self) -> Option<Timestamp> {
        SignerReport::first_renewal(&self.signers)
    }
}

/// Whether a key counts at some time, or why not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "standing", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Standing {
    /// It counts.
    Trusted,
    /// No trust file lists it.
    Unknown,
    /// It is revoked, whenever it signed.
    Revoked,
    /// Its lifetime had ended.
    Expired {
        /// The last second of its lifetime.
        valid_before: Timestamp,
    },
    /// Its lifetime had not begun.
    NotYetValid {
        /// The first second of its lifetime.
        valid_after: Timestamp,
    },
    /// It is trusted for other uses.
    OtherNamespace {
        /// The patterns that leave `refseal` out.
        namespaces: String,
    },
    /// It is trusted to issue certificates, not to sign.
    CertAuthority,
    /// Its SSH certificate or its Sigstore bundle does not count.
    InvalidCertificate {
        /// Why not.
        reason: String,
    },
    /// It is keyless, and this verifier cannot find out whose it is.
    UncheckedIdentity {
        /// Why not.
        reason: String,
    },
    /// It is trusted on a condition that is not implemented.
    UnknownOption {
        /// The option's name.
        option: String,
    },
}

impl Standing {
    /// Whether a signature by the key counts.
    pub fn counts(&self) -> bool {
        *self == Self::Trusted
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Trusted => write!(f, "trusted"),
            Self::Unknown => write!(f, "not trusted"),
            Self::Revoked => write!(f, "revoked"),
            Self::Expired { valid_before } => write!(f, "expired since {valid_before}"),
            Self::NotYetValid { valid_after } => write!(f, "not valid until {valid_after}"),
            Self::OtherNamespace { namespaces } => {
                write!(f, "allowed only in the namespaces \"{namespaces}\"")
            }
            Self::CertAuthority => write!(f, "listed only as a certificate authority"),
            Self::InvalidCertificate { reason } => {
                write!(f, "without a valid certificate: {reason}")
            }
            Self::UncheckedIdentity { reason } => write!(f, "keyless and not checked: {reason}"),
            Self::UnknownOption { option } => {
                write!(f, "listed with the option `{option}`, which refseal does not implement")
            }
        }
    }
}

/// One signer, as a policy sees it. It prints as one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SignerReport {
    /// The key that signed.
    #[serde(rename = "fingerprint")]
    pub key: PublicKey,
    /// The names that the lines with that standing give the key, or let its certificate give it.
    pub principals: Vec<String>,
    /// The comment on the first of those lines. It is a label, for which nobody vouches.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub comment: String,
    /// The file or the address that has that line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listed_in: Option<String>,
    /// The authority on that line, if its certificate gives the names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certified_by: Option<PublicKey>,
    /// What Sigstore certifies, if the signature is keyless.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<Box<Identity>>,
    /// Whether the signature counts.
    pub counts: bool,
    /// Why it does or does not.
    #[serde(flatten)]
    pub standing: Standing,
    /// The earliest time at which a trusted timestamp shows that the signature existed.
    pub proven_time: Option<Timestamp>,
    /// When the certificates expire on which that proof rests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renew_by: Option<Timestamp>,
    /// Whether someone touched the FIDO key that signed. As in `ssh-keygen -Y verify`, the signature
    /// counts either way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub touched: Option<bool>,
}

impl SignerReport {
    /// The earliest [`renew_by`](Self::renew_by) of those `signers` that count.
    pub fn first_renewal(signers: &[Self]) -> Option<Timestamp> {
        signers.iter().filter(|signer| signer.counts).filter_map(|signer| signer.renew_by).min()
    }

    /// The signer's name, if the policy gives one. Show it only with the [`voucher`](Self::voucher).
    pub fn name(&self) -> Option<String> {
        if let Some(identity) = &self.identity {
            return Some(identity.name.clone());
        }
        // The comment of a key that is in no file is the verifier's own name for it.
        let own_name = Some(self.comment.clone()).filter(|_| self.listed_in.is_none());
        let names = [Some(self.principals.join(", ")), own_name];
        names.into_iter().flatten().find(|name| !name.is_empty())
    }

    /// Who vouches for the name, or where a key without a name came from.
    pub fn voucher(&self) -> Option<String> {
        if let Some(identity) = &self.identity {
            return Some(identity.voucher());
        }
        let list = self.listed_in.as_ref()?;
        Some(if let Some(authority) = &self.certified_by {
            format!("by a certificate of the authority {authority} in {list}")
        } else if !self.principals.is_empty() {
            format!("named by {list}")
        } else if self.comment.is_empty() {
            format!("from {list}")
        } else {
            format!("from {list}, which labels it {:?}", self.comment)
        })
    }

    fn description(&self) -> String {
        let key = &self.key;
        match (self.name(), self.voucher()) {
            (Some(name), Some(voucher)) => format!("{name} ({key}, {voucher})"),
            (Some(name), None) => format!("{name} ({key})"),
            (None, Some(voucher)) => format!("{key} ({voucher})"),
            (None, None) => key.to_string(),
        }
    }
}

impl fmt::Display for SignerReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.description(), self.standing)?;
        if self.touched == Some(false) {
            write!(f, ", signed without a touch")?;
        }
        self.proven_time.map_or(Ok(()), |time| write!(f, ", timestamped {time}"))
    }
}

/// Why a policy is not met.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TrustProblem {
    /// No signature counts. There is one of these for each.
    Untrusted(SignerReport),
    /// The policy might be met, by a keyless signature that the trusted root of Sigstore cannot
    /// check. This is no verdict on the signer.
    OutdatedRoot {
        /// What the root lacks.
        reason: String,
    },
    /// Too few people signed.
    Threshold {
        /// How many must.
        required: usize,
        /// How many trusted people did.
        people: usize,
        /// With how many keys.
        keys: usize,
    },
    /// A timestamp token is not this signature's, or is not as its authority signed it.
    BadSignature {
        /// The key whose signature carries the token.
        #[serde(rename = "fingerprint")]
        key: PublicKey,
        /// The token's place among that signature's, from 1.
        timestamp: usize,
        /// What is wrong with it.
        reason: String,
    },
}

impl fmt::Display for TrustProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Untrusted(signer) => {
                write!(f, "the signer {} is {}", signer.description(), signer.standing)?;
                signer.proven_time.map_or(Ok(()), |time| write!(f, " (timestamped {time})"))
            }
            Self::OutdatedRoot { reason } => {
                write!(f, "a keyless signature cannot be checked: {reason}")
            }
            Self::Threshold { required, people, .. } => {
                write!(f, "{required} trusted people must sign, and only {people} did")
            }
            Self::BadSignature { key, timestamp, reason } => {
                write!(f, "timestamp {timestamp} on the signature by {key} is not valid: {reason}")
            }
        }
    }
}

/// What a verdict on trust does not cover.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TrustNote {
    /// A token is from no trusted authority, so it proves no time.
    UncheckedTimestamp {
        /// The key whose signature carries the token.
        #[serde(rename = "fingerprint")]
        key: PublicKey,
        /// The token's place among that signature's, from 1.
        timestamp: usize,
        /// Why it could not be checked.
        reason: String,
    },
}

impl fmt::Display for TrustNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::UncheckedTimestamp { key, timestamp, reason } = self;
        write!(f, "timestamp {timestamp} on the signature by {key} was not checked: {reason}")
    }
}
