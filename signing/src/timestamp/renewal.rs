//! What the tokens on one signature prove together, as RFC 4998 §5.3 judges a chain of them.

use jiff::Timestamp;

use super::authorities::Authorities;
use super::token::Token;
use crate::envelope::Signature;
use crate::error::TimestampError;
use crate::limits::CLOCK_SKEW_SECONDS;

/// What one token proves.
pub(crate) enum Finding {
    /// The signature existed at this time.
    Proves(Timestamp),
    /// It proves nothing, for this reason, but is no sign of tampering.
    Unchecked(String),
    /// It is not a valid token for this signature, for this reason.
    Invalid(String),
}

/// The finding on each token of `signature`, oldest first.
///
/// A token's authority must have been trustworthy when the token is first known to have existed:
/// the time that a later token proves, or else now. Anyone can add a token, so one that proves
/// nothing takes nothing from those before it.
pub(crate) fn check_tokens(
    signature: Signature<'_>,
    authorities: &Authorities,
    now: Timestamp,
) -> Vec<Finding> {
    let tokens: Vec<_> = signature.tokens().collect();
    let (mut findings, mut known) = (Vec::new(), now);
    for (position, der) in tokens.into_iter().enumerate().rev() {
        let finding = match Token::check(der, signature.imprint(position)) {
            Ok(token) => check_time(&token, authorities, known),
            Err(error @ TimestampError::Unsupported(_)) => Finding::Unchecked(error.to_string()),
            Err(error) => Finding::Invalid(error.to_string()),
        };
        if let Finding::Proves(time) = finding {
            known = known.min(time);
        }
        findings.push(finding);
    }
    findings.reverse();
    findings
}

fn check_time(token: &Token, authorities: &Authorities, known: Timestamp) -> Finding {
    let ahead = (token.time.as_second() - known.as_second()).max(0);
    if CLOCK_SKEW_SECONDS.check(ahead).is_err() {
        return Finding::Unchecked(format!(
            "it is dated {}, yet existed at {known:.0}",
            token.time
        ));
    }
    match authorities.check(token, known.max(token.time)) {
        Ok(()) => Finding::Proves(token.time),
        Err(reason) => Finding::Unchecked(reason),
    }
}
