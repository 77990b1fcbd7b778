//! The result of checking an envelope against a policy.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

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
}

/// Whether a key counts at some time, or why not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "standing", rename_all = "kebab-case")]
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
            Self::UnknownOption { option } => {
                write!(f, "listed with the option `{option}`, which refseal does not implement")
            }
        }
    }
}

/// One signer, as a policy sees it. It prints as one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SignerReport {
    /// The key that signed.
    #[serde(rename = "fingerprint")]
    pub key: PublicKey,
    /// The principals of the lines that give the key its standing.
    pub principals: Vec<String>,
    /// The comment on the first of those lines.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub comment: String,
    /// Whether the signature counts.
    pub counts: bool,
    /// Why it does or does not.
    #[serde(flatten)]
    pub standing: Standing,
    /// The earliest time at which a trusted timestamp shows that the signature existed.
    pub proven_time: Option<Timestamp>,
    /// Whether someone touched the FIDO key that signed. As in `ssh-keygen -Y verify`, the signature
    /// counts either way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub touched: Option<bool>,
}

impl SignerReport {
    fn name(&self) -> String {
        match (self.principals.join(", "), &self.comment) {
            (names, _) if !names.is_empty() => format!("{names} ({})", self.key),
            (_, comment) if !comment.is_empty() => format!("{comment} ({})", self.key),
            _ => self.key.to_string(),
        }
    }
}

impl fmt::Display for SignerReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.name(), self.standing)?;
        if self.touched == Some(false) {
            write!(f, ", signed without a touch")?;
        }
        self.proven_time.map_or(Ok(()), |time| write!(f, ", timestamped {time}"))
    }
}

/// Why a policy is not met.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum TrustProblem {
    /// No signature counts. There is one of these for each.
    Untrusted(SignerReport),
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
                write!(f, "the signer {} is {}", signer.name(), signer.standing)?;
                signer.proven_time.map_or(Ok(()), |time| write!(f, " (timestamped {time})"))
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
