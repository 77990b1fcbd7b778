//! What the tokens on one signature prove together, as RFC 4998 §5.3 judges a chain of them.

use jiff::Timestamp;

use super::authorities::Authorities;
use super::token::Token;
use crate::envelope::Signature;
use crate::error::TimestampError;
use crate::limits::CLOCK_SKEW_SECONDS;

/// What one token proves.
pub(crate) enum TokenOutcome {
    /// The signature existed at `time`. Without a later token, that can be shown only `until` then.
    Proves { time: Timestamp, until: Timestamp, authority: String },
    /// It proves nothing, for this reason, but is no sign of tampering.
    Unchecked(String),
    /// It is not a valid token for this signature, for this reason.
    Invalid(String),
}

/// The outcome for each token of `signature`, oldest first.
///
/// A token's authority must have been trustworthy when the token is first known to have existed:
/// the time that a later token proves, or else now. Anyone can add a token, so one that proves
/// nothing takes nothing from those before it.
pub(crate) fn check_tokens(
    signature: Signature<'_>,
    authorities: &Authorities,
    now: Timestamp,
) -> Vec<TokenOutcome> {
    let tokens: Vec<_> = signature.tokens().collect();
    let (mut outcomes, mut known) = (Vec::new(), now);
    for (position, der) in tokens.into_iter().enumerate().rev() {
        let outcome = match Token::check(der, signature.imprint(position)) {
            Ok(token) => check_time(&token, authorities, known),
            Err(error @ TimestampError::Unsupported(_)) => {
                TokenOutcome::Unchecked(error.to_string())
            }
            Err(error) => TokenOutcome::Invalid(error.to_string()),
        };
        if let TokenOutcome::Proves { time, .. } = outcome {
            known = known.min(time);
        }
        outcomes.push(outcome);
    }
    outcomes.reverse();
    outcomes
}

fn check_time(token: &Token, authorities: &Authorities, known: Timestamp) -> TokenOutcome {
    let ahead = (token.time.as_second() - known.as_second()).max(0);
    if CLOCK_SKEW_SECONDS.check(ahead).is_err() {
        return TokenOutcome::Unchecked(format!(
            "it is dated {}, yet existed at {known:.0}",
            token.time
        ));
    }
    match authorities.check(token, known.max(token.time)) {
        Ok(until) => {
            TokenOutcome::Proves { time: token.time, until, authority: token.signer.subject() }
        }
        Err(reason) => TokenOutcome::Unchecked(reason),
    }
}
