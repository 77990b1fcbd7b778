//! Asking an authority for a token (RFC 3161 §2.4), without the transport.

use der::asn1::{Any, AnyRef, BitStringRef, OctetString};
use der::{Decode, Encode, Sequence};
use jiff::Timestamp;
use x509_cert::spki::AlgorithmIdentifierOwned;

use crate::envelope::{Envelope, Signature};
use crate::error::TimestampError;
use crate::key::PublicKey;
use crate::limits::TOKEN_BYTES;
use crate::timestamp::SHA256;
use crate::timestamp::token::{MessageImprint, Token};
use refseal_common::Digest;

#[derive(Sequence)]
struct TimeStampReq {
    version: u8,
    imprint: MessageImprint,
    nonce: u64,
    cert_req: bool,
}

#[derive(Sequence)]
struct TimeStampResp<'a> {
    status: StatusInfo<'a>,
    token: Option<AnyRef<'a>>,
}

#[derive(Sequence)]
struct StatusInfo<'a> {
    status: u8,
    text: Option<Vec<String>>,
    failure: Option<BitStringRef<'a>>,
}

impl StatusInfo<'_> {
    fn refusal(self) -> TimestampError {
        use TimestampError::{Refused, Unavailable};
        let bit = self.failure.and_then(|failure| failure.bits().position(|set| set));
        let (error, cause): (fn(_) -> _, _) = match bit {
            Some(0) => (Refused, "it does not take SHA-256"),
            Some(2 | 5) => (Refused, "it does not accept the request"),
            Some(15) => (Refused, "it wants a policy to be named"),
            Some(14) => (Unavailable, "its source of time is not available"),
            Some(25) => (Unavailable, "it has a system failure"),
            _ => (Unavailable, "it gives no cause"),
        };
        error(format!("it refused: {}", self.text.map_or(cause.into(), |lines| lines.join(" "))))
    }
}

/// A request for a timestamp on one signature and the timestamps that it has so far.
///
/// Send it to an authority, and add the [`Stamp`] that comes back to the envelope. A later
/// timestamp keeps the earlier ones valid after their authority's certificates have expired.
#[derive(Debug)]
pub struct TimestampRequest {
    key: PublicKey,
    imprint: Digest,
    nonce: u64,
}

impl TimestampRequest {
    /// The longest reply that is accepted.
    pub const MAX_REPLY_BYTES: u64 = TOKEN_BYTES.most;

    /// One request for each signature of `envelope`. The `nonce` should be random.
    pub fn with_nonce(envelope: &Envelope, nonce: u64) -> Vec<Self> {
        let request = |of: Signature| Self { key: of.key(), imprint: of.next_imprint(), nonce };
        envelope.signatures().map(request).collect()
    }

    /// The body to post, as `application/timestamp-query`. It reveals a hash and nothing else.
    pub fn encode(&self) -> Vec<u8> {
        let algorithm = AlgorithmIdentifierOwned { oid: SHA256, parameters: Some(Any::null()) };
        let request = OctetString::new(self.imprint.0).and_then(|hash| {
            let imprint = MessageImprint { algorithm, hash };
            TimeStampReq { version: 1, imprint, nonce: self.nonce, cert_req: true }.to_der()
        });
        request.expect("a request is a few dozen bytes")
    }

    /// Checks everything about the authority's answer, except whether the authority is trusted.
    pub fn accept(&self, reply: &[u8]) -> Result<Stamp, TimestampError> {
        let refused = |why| TimestampError::Refused(format!("its answer is {why}"));
        let malformed = || refused("not an RFC 3161 response".to_owned());
        TOKEN_BYTES.check(reply.len()).map_err(|past| refused(format!("too long: {past}")))?;
        let reply = TimeStampResp::from_der(reply).map_err(|_| malformed())?;
        // 0 is "granted", and 1 "granted with modifications".
        if reply.status.status > 1 {
            return Err(reply.status.refusal());
        }
        let der = reply.token.ok_or_else(malformed)?.to_der()?;
        let invalid = |why| TimestampError::Invalid(format!("its token is not valid: {why}"));
        let token = Token::check(&der, self.imprint).map_err(|error| match error {
            TimestampError::Invalid(why) => invalid(why),
            other => other,
        })?;
        if token.nonce != Some(self.nonce) {
            return Err(invalid("it does not carry the nonce of this request".to_owned()));
        }
        token.signer.check_validity(token.time).map_err(invalid)?;
        let chain = token.chain();
        Ok(Stamp {
            key: self.key.clone(),
            claimed_time: token.time,
            authority: token.signer.subject(),
            expires: chain.iter().map(|one| one.expiry()).fold(Timestamp::MAX, Ord::min),
            has_root: chain.iter().any(|one| one.is_root()),
            imprint: self.imprint,
            der,
        })
    }
}

/// A token that answers a [`TimestampRequest`].
#[derive(Debug)]
pub struct Stamp {
    /// The key whose signature it dates.
    pub key: PublicKey,
    /// The time that it gives. That is proven only if its authority is trusted.
    pub claimed_time: Timestamp,
    /// The subject of the certificate that signed it.
    pub authority: String,
    /// When the first certificate of its chain expires. Only a later token keeps it valid after that.
    pub expires: Timestamp,
    /// Whether it carries its root certificate. If not, that may expire sooner.
    pub has_root: bool,
    imprint: Digest,
    der: Vec<u8>,
}

impl Stamp {
    /// Adds the token to the signature that it dates.
    pub fn add_to(&self, envelope: &mut Envelope) -> Result<(), TimestampError> {
        let index = envelope.signatures().position(|found| found.next_imprint() == self.imprint);
        let index = index.ok_or(TimestampError::Changed)?;
        envelope.add_token(index, self.der.clone()).map_err(TimestampError::Limit)
    }
}
