//! What a user can do about a signature or a timestamp that does not count.

use refseal_manifest::trust::{Standing, TrustProblem};

use crate::outcome::Failure;

/// The hint for a timestamp that was not checked.
pub const TSA_CA_HINT: &str =
    "--tsa-ca FILE gives the certificates of the timestamp authorities to trust";

const NEW_ROOT_HINT: &str = "`cosign trusted-root create --with-default-services --out FILE` fetches today's \
    trusted root; give it with --sigstore-root FILE";

/// Ends the command with no verdict, if `problem` only says that the signers could not be checked.
pub fn refuse_if_undecided(problem: &TrustProblem) -> Result<(), Failure> {
    match problem {
        TrustProblem::OutdatedRoot { .. } => Err(Failure::refused(problem).hint(NEW_ROOT_HINT)),
        _ => Ok(()),
    }
}

/// What would make a signature count, where a verifier might rightly want that.
pub fn trust_hints(problem: &TrustProblem) -> Vec<String> {
    let hint = match problem {
        TrustProblem::Untrusted(signer) => match signer.standing {
            Standing::Unknown if signer.identity.is_some() => {
                "if that is whom you expect, give both names with --identity NAME --issuer URL"
            }
            Standing::UncheckedIdentity { .. } => NEW_ROOT_HINT,
            Standing::Unknown => {
                let (key, line) = (&signer.key, signer.key.to_openssh());
                let mut hints = vec![
                    "get the signer's public key by another route than the files came, and give it \
                     with --trust; a key that came with them proves nothing"
                        .to_owned(),
                    format!(
                        "if you know that {key} is theirs, this line in a trust file trusts it: signer {line}"
                    ),
                ];
                if key.is_certified() {
                    let hint = "it has an SSH certificate, which counts if a `cert-authority` line lists its authority";
                    hints.push(hint.to_owned());
                }
                return hints;
            }
            Standing::Expired { .. } if signer.proven_time.is_none() => {
                "an expired key counts only if a timestamp, checked with --tsa-ca, proves that it \
                 signed in time"
            }
            Standing::OtherNamespace { .. } => {
                "to trust the key here too, add `refseal` to its namespaces"
            }
            _ => return Vec::new(),
        },
        TrustProblem::OutdatedRoot { .. } => NEW_ROOT_HINT,
        TrustProblem::Threshold { people, keys, .. } if keys > people => {
            "lines that share a key or a principal count as one person"
        }
        TrustProblem::Threshold { .. } => {
            "another trusted person can add a signature with `refseal sign`"
        }
        _ => return Vec::new(),
    };
    vec![hint.to_owned()]
}
