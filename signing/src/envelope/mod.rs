//! A payload with its signatures, each of which has been checked.

pub(crate) mod cose;
mod head;
pub(crate) mod keyless;

use serde_bytes::Bytes;

pub use self::cose::Kind;
use self::cose::{Algorithm, StoredSignature, StoredToken};
pub use self::head::Head;
use crate::cbor::{self, CborError, Tagged};
use crate::error::EnvelopeError;
use crate::key::PublicKey;
use crate::limits::{ENVELOPE_BYTES, MAX_ENVELOPE_BYTES, SIGNATURES, TOKENS};
use refseal_common::Digest;

/// A COSE_Sign whose every signature verifies. That says nothing of who owns the keys: ask a
/// [`Policy`](crate::Policy).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Envelope {
    pub(crate) kind: Kind,
    pub(crate) payload: Vec<u8>,
    pub(crate) signatures: Vec<StoredSignature>,
}

impl Envelope {
    /// Decodes the envelope that `bytes` start with, checks every signature in it, and gives the
    /// bytes after it.
    pub fn decode(kind: Kind, bytes: &[u8]) -> Result<(Self, &[u8]), EnvelopeError> {
        Self::decode_current(&[kind], bytes)
            .map_err(|error| Self::later_version(kind, bytes).map_or(error, EnvelopeError::Newer))
    }

    /// The version that the envelope in `bytes` states, if that is a later one and not damage.
    fn later_version(kind: Kind, bytes: &[u8]) -> Option<u64> {
        let version = cose::signed_version(bytes).filter(|version| *version > cose::VERSION)?;
        // If its signatures verify under today's header, then the header was changed.
        let (_, rest) = cose::split_header(bytes)?;
        let rest = &rest[..rest.len().min(MAX_ENVELOPE_BYTES)];
        let restored = [cose::START, &cbor::encode(&Bytes::new(kind.header())), rest].concat();
        Self::decode_current(&[kind], &restored).is_err().then_some(version)
    }

    fn decode_current<'a>(
        kinds: &[Kind],
        bytes: &'a [u8],
    ) -> Result<(Self, &'a [u8]), EnvelopeError> {
        let within = &bytes[..bytes.len().min(MAX_ENVELOPE_BYTES)];
        let decoded = cbor::decode_first::<cose::Message>(within);
        if matches!(decoded, Err(CborError::CutShort)) {
            ENVELOPE_BYTES.check(bytes.len()).map_err(EnvelopeError::malformed)?;
        }
        let (message, rest) = decoded.map_err(EnvelopeError::malformed)?;
        let Tagged { tag: Some(cose::TAG), value: cose::Sign(header, _, payload, signatures) } =
            message
        else {
            return Err(EnvelopeError::malformed("its signatures are not tagged as a COSE_Sign"));
        };
        let kind = Kind::of_header(header)
            .ok_or_else(|| EnvelopeError::malformed("its content type or version is unknown"))?;
        if !kinds.contains(&kind) {
            let wanted: Vec<_> = kinds.iter().map(Kind::to_string).collect();
            return Err(EnvelopeError::malformed(format!(
                "it is a {kind}, not a {}",
                wanted.join(" or ")
            )));
        }
        let envelope = Self { kind, payload: payload.to_vec(), signatures };
        envelope.check_shape()?;
        envelope.check_signatures()?;
        Ok((envelope, &bytes[within.len() - rest.len()..]))
    }

    fn check_shape(&self) -> Result<(), EnvelopeError> {
        if self.signatures.is_empty() {
            return Err(EnvelopeError::malformed("it has no signature"));
        }
        SIGNATURES.check(self.signatures.len()).map_err(EnvelopeError::malformed)?;
        for (index, StoredSignature(header, tokens, value)) in self.signatures.iter().enumerate() {
            TOKENS.check(tokens.list.len()).map_err(EnvelopeError::malformed)?;
            // Anyone can respell a bundle, which would change a record's id.
            if header.algorithm == Algorithm::Sigstore && self.kind == Kind::Record {
                return Err(EnvelopeError::malformed("a record cannot have a keyless signature"));
            }
            if matches!(header.algorithm, Algorithm::EdDsa | Algorithm::Ed25519)
                && value.len() != 64
            {
                return Err(EnvelopeError::malformed("an Ed25519 signature is not 64 bytes long"));
            }
            if self.keys().take(index).any(|earlier| earlier.is_same_key(&header.key)) {
                return Err(EnvelopeError::malformed(format!(
                    "it has two signatures by {}",
                    header.key
                )));
            }
        }
        Ok(())
    }

    fn check_signatures(&self) -> Result<(), EnvelopeError> {
        for StoredSignature(header, tokens, signature) in &self.signatures {
            let key = &header.key;
            if !header.verifies(&header.to_be_signed(self.kind, &self.payload), signature) {
                let reason = format!("the signature by {key} does not match what it signs");
                return Err(EnvelopeError::BadSignature(reason));
            }
            if tokens.list.iter().any(|StoredToken(digest, token)| *digest != Digest::of(token)) {
                let reason = format!("a timestamp on the signature by {key} is damaged");
                return Err(EnvelopeError::BadSignature(reason));
            }
        }
        Ok(())
    }

    /// The one encoding.
    pub fn encode(&self) -> Vec<u8> {
        let (header, payload) = (Bytes::new(self.kind.header()), Bytes::new(&self.payload));
        let sign = cose::Sign(header, cose::Empty {}, payload, self.signatures.clone());
        cbor::encode(&Tagged::new(Some(cose::TAG), sign))
    }

    /// What the payload is.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// What is signed.
    pub fn payload(&self) -> &[u8] {
        &self.payload
    }

    /// The key of each signature.
    pub fn keys(&self) -> impl Iterator<Item = PublicKey> {
        self.signatures.iter().map(|signature| signature.0.key.clone())
    }

    /// Whether any signature carries a timestamp, checked or not.
    pub fn has_timestamps(&self) -> bool {
        self.signatures().any(|signature| signature.tokens().len() > 0)
    }

    /// Each timestamp of each signature, oldest first.
    pub fn unchecked_timestamps(&self) -> impl Iterator<Item = UncheckedTimestamp<'_>> {
        self.signatures().flat_map(|signature| {
            signature.tokens().enumerate().map(move |(position, token)| UncheckedTimestamp {
                key: signature.key(),
                token,
                data: signature.dated(position),
            })
        })
    }

    pub(crate) fn signatures(&self) -> impl Iterator<Item = Signature<'_>> {
        self.signatures.iter().map(|stored| Signature { envelope: self, stored })
    }
}

/// A timestamp in the form that other programs check.
pub struct UncheckedTimestamp<'a> {
    /// The key whose signature carries it.
    pub key: PublicKey,
    /// The RFC 3161 token, in DER.
    pub token: &'a [u8],
    /// The bytes whose SHA-256 the token must date.
    pub data: Vec<u8>,
}

/// One signature of an envelope.
#[derive(Clone, Copy)]
pub(crate) struct Signature<'a> {
    envelope: &'a Envelope,
    stored: &'a StoredSignature,
}

impl<'a> Signature<'a> {
    pub(crate) fn key(self) -> PublicKey {
        self.stored.0.key.clone()
    }

    /// The Sigstore bundle of a keyless signature, and the message that it signs.
    pub(crate) fn keyless(self) -> Option<(&'a [u8], Vec<u8>)> {
        let StoredSignature(header, _, bundle) = self.stored;
        let message = || header.to_be_signed(self.envelope.kind, &self.envelope.payload);
        (header.algorithm == Algorithm::Sigstore).then(|| (&bundle[..], message()))
    }

    /// Whether someone touched the FIDO key that made it. `None` for other keys.
    pub(crate) fn was_touched(self) -> Option<bool> {
        self.stored.0.key.was_touched(&self.stored.2)
    }

    /// Its timestamp tokens, oldest first, of which nothing has been checked.
    pub(crate) fn tokens(self) -> impl ExactSizeIterator<Item = &'a [u8]> {
        self.stored.1.list.iter().map(|token| token.1.as_slice())
    }

    /// What a new token must date.
    pub(crate) fn next_imprint(self) -> Digest {
        self.imprint(self.tokens().len())
    }

    /// What the token at `position` must date: what was signed, the signature, and every token
    /// before it.
    pub(crate) fn imprint(self, position: usize) -> Digest {
        Digest::of(&self.dated(position))
    }

    fn dated(self, position: usize) -> Vec<u8> {
        let StoredSignature(header, _, signature) = self.stored;
        let signed = header.to_be_signed(self.envelope.kind, &self.envelope.payload);
        let earlier: Vec<_> = self.stored.1.list[..position].iter().map(|token| token.0).collect();
        cbor::encode(&("Timestamp", Digest::of(&signed), Bytes::new(signature), earlier))
    }
}
