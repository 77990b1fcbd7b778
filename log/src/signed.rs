//! A record in its place in the chain, under its signature.

use serde::{Deserialize, Serialize};

use crate::Digest;
use crate::Record;
use crate::cbor;
use crate::{LogFault, LogProblem};
use refseal_signing::{Envelope, EnvelopeError, Kind, PublicKey, SignError, Signer};

/// What is signed.
#[derive(Serialize, Deserialize)]
struct Payload<R> {
    /// The next record and every proof show this one's id. The nonce keeps that id from confirming
    /// a guess at what it says.
    #[serde(with = "serde_bytes")]
    nonce: [u8; 16],
    /// Absent in format 1, which every record is in that fits it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    format: Option<u64>,
    number: u64,
    record: R,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    previous: Option<Digest>,
}

fn format_of(record: &Record) -> Option<u64> {
    (!record.fits_format_1()).then_some(2)
}

/// The place that the next record takes.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub number: u64,
    pub previous: Option<Digest>,
}

impl Place {
    pub(crate) const FIRST: Self = Self { number: 1, previous: None };

    /// Signs `record` into this place, and moves on to the next.
    pub(crate) fn sign(
        &mut self,
        record: &Record,
        nonce: [u8; 16],
        signer: &dyn Signer,
    ) -> Result<Vec<u8>, SignError> {
        let Self { number, previous } = *self;
        let payload = Payload { nonce, format: format_of(record), number, record, previous };
        let bytes = Envelope::sign(Kind::Record, cbor::encode(&payload), signer)?.encode();
        *self = Self { number: self.number + 1, previous: Some(Digest::of(&bytes)) };
        Ok(bytes)
    }

    /// What is wrong, unless `found` was signed into this place.
    pub(crate) fn problem(self, found: &SignedRecord) -> Option<LogProblem> {
        if found.number != self.number {
            return Some(LogProblem::malformed(format_args!(
                "it was signed as record {}, where record {} should follow: records were removed, \
                 inserted or reordered",
                found.number, self.number
            )));
        }
        (found.previous != self.previous).then(|| {
            LogProblem::malformed("it was signed after another record than the one before it")
        })
    }
}

/// A record whose signature is good. That says nothing of who holds the key.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SignedRecord {
    /// Its place in the log, from 1.
    pub number: u64,
    /// The digest of its bytes, signature included.
    pub id: Digest,
    /// The id of the record before it.
    pub previous: Option<Digest>,
    /// The key that signed it.
    pub signer: PublicKey,
    /// What it says.
    pub record: Record,
}

impl SignedRecord {
    /// Decodes `bytes` and checks the signature.
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, Box<LogProblem>> {
        let malformed = |reason: &str| Box::new(LogProblem::malformed(reason));
        let (envelope, rest) =
            Envelope::decode(Kind::Record, bytes).map_err(|error| match error {
                EnvelopeError::BadSignature(reason) => {
                    Box::new(LogFault::BadSignature { reason }.into())
                }
                other => malformed(&other.to_string()),
            })?;
        // Anyone can add these without the key, so they would let the last record be changed.
        let mut keys = envelope.keys();
        let signer = match (keys.next(), keys.next(), rest) {
            (Some(only), None, []) if !envelope.has_timestamps() => only,
            _ => return Err(malformed("it holds more than its payload and one signature")),
        };
        let Payload { format, number, previous, record, .. } =
            cbor::decode(envelope.payload()).map_err(|error| malformed(&error.to_string()))?;
        if !(1..1 << 62).contains(&number) || (number == 1) != previous.is_none() {
            return Err(malformed("its number and its link to the record before do not agree"));
        } else if format != format_of(&record) {
            return Err(malformed("the format that it names is not the first that can hold it"));
        } else if record.withheld.as_ref().is_some_and(|it| !(1..number).contains(&it.record)) {
            return Err(malformed("the record that it withholds is not an earlier one"));
        }
        Ok(Self { number, id: Digest::of(bytes), previous, signer, record })
    }

    pub(crate) fn next_place(&self) -> Place {
        Place { number: self.number + 1, previous: Some(self.id) }
    }
}
