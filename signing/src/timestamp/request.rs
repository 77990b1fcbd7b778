//! Asking an authority for a token (RFC 3161 §2.4), without the transport.

use der::asn1::{Any, AnyRef, BitStringRef, OctetString};
use der::{Decode, Encode, Sequence};
use jiff::Timestamp;
use x509_cert::spki::AlgorithmIdentifierOwned;

use super::TokenError;
use super::algorithm::SHA256;
use super::token::{MessageImprint, Token};
use crate::Digest;
use crate::envelope::Signature;
use crate::limits::Exceeded;
use crate::{Envelope, PublicKey};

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
    fn reason(&self) -> String {
        let bit = self.failure.and_then(|failure| failure.bits().position(|set| set));
        let failure = match bit {
            Some(0) => "it does not take SHA-256",
            Some(2 | 5) => "it does not accept the request",
            Some(14) => "its source of time is not available",
            Some(15) => "it wants a policy to be named",
            Some(25) => "it has a system failure",
            _ => "it gives no cause",
        };
        self.text.as_ref().map_or(failure.to_owned(), |lines| lines.join(" "))
    }
}

/// Why an authority's answer gives no [`Stamp`].
#[derive(Debug, thiserror::Error)]
pub enum ReplyError {
    /// It is something else altogether.
    #[error("its answer is not an RFC 3161 response")]
    Malformed,
    /// The authority declined, for this reason.
    #[error("it refused: {0}")]
    Refused(String),
    /// The token is of no use.
    #[error("its token is not valid: {0}")]
    Token(#[from] TokenError),
    /// The token answers another request.
    #[error("its token does not carry the nonce of this request")]
    Replayed,
    /// The token's own time is outside its certificate's validity, so it could never prove it.
    #[error("{0}")]
    Outdated(String),
}

/// A request for a token on one signature and the tokens that it has so far.
#[derive(Debug)]
pub struct Request {
    key: PublicKey,
    imprint: Digest,
    nonce: u64,
}

impl Request {
    /// The longest reply that is worth reading.
    pub const MAX_REPLY_BYTES: u64 = crate::limits::TOKEN_BYTES.most;

    /// One request for each signature of `envelope`. The `nonce` should be random.
    pub fn with_nonce(envelope: &Envelope, nonce: u64) -> Vec<Self> {
        let request = |signature: Signature| Self {
            key: signature.key(),
            imprint: next_imprint(signature),
            nonce,
        };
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

    /// Checks the authority's answer, in all but whether the authority is one to trust.
    pub fn accept(&self, reply: &[u8]) -> Result<Stamp, ReplyError> {
        let reply = TimeStampResp::from_der(reply).map_err(|_| ReplyError::Malformed)?;
        // 0 is "granted", and 1 "granted with modifications".
        if reply.status.status > 1 {
            return Err(ReplyError::Refused(reply.status.reason()));
        }
        let der = reply.token.and_then(|token| token.to_der().ok()).ok_or(ReplyError::Malformed)?;
        let token = Token::check(&der, self.imprint)?;
        if token.nonce != Some(self.nonce) {
            return Err(ReplyError::Replayed);
        }
        token.signer.check_validity(token.time).map_err(ReplyError::Outdated)?;
        let (claimed_time, authority) = (token.time, token.signer.subject());
        let expires = token.signer.expiry();
        Ok(Stamp { key: self.key, claimed_time, authority, expires, imprint: self.imprint, der })
    }
}

fn next_imprint(signature: Signature<'_>) -> Digest {
    signature.imprint(signature.tokens().len())
}

/// Why a [`Stamp`] cannot go into an envelope.
#[derive(Debug, thiserror::Error)]
pub enum StampError {
    /// The signature is gone, or has gained a token, since the request was made.
    #[error("its signatures changed while the authority was being asked")]
    Stale,
    /// The envelope would be more than a reader accepts.
    #[error(transparent)]
    Limit(#[from] Exceeded),
}

/// A token that answers a [`Request`].
#[derive(Debug)]
pub struct Stamp {
    /// The key whose signature it dates.
    pub key: PublicKey,
    /// The time that it gives, which only a trusted authority's word proves.
    pub claimed_time: Timestamp,
    /// The subject of the certificate that signed it.
    pub authority: String,
    /// When that certificate expires. After that, only a later token keeps this one good.
    pub expires: Timestamp,
    imprint: Digest,
    der: Vec<u8>,
}

impl Stamp {
    /// Adds the token to the signature that it dates.
    pub fn add_to(&self, envelope: &mut Envelope) -> Result<(), StampError> {
        let index = envelope.signatures().position(|found| next_imprint(found) == self.imprint);
        Ok(envelope.add_token(index.ok_or(StampError::Stale)?, self.der.clone())?)
    }
}
