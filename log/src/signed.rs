//! A record in its place in the chain, under its signature.
//!
//! Formats 1 and 2 sign the record itself. Format 3 signs the digests of its [parts](crate::parts),
//! which follow the envelope in the frame and can be erased.

use std::ops::Range;

use jiff::Timestamp;
use refseal_signing::{Envelope, EnvelopeError, Kind, PublicKey, SignError, Signer};
use serde::{Deserialize, Serialize};

use crate::parts::{self, Gap, Salts};
use crate::{Digest, LogFault, LogProblem, Record, Withheld, cbor};

/// The format that is written, and the latest that is read.
pub(crate) const FORMAT: u64 = 3;

/// What format 3 signs. This much of a record is never erased.
#[derive(Serialize, Deserialize)]
struct Payload {
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    time: Timestamp,
    facts: Digest,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    notes: Option<Digest>,
    format: u64,
    number: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    previous: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    withheld: Option<WithheldPlace>,
}

/// A [`Withheld`] without its reason.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct WithheldPlace {
    id: Digest,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    whole: bool,
    record: u64,
}

impl WithheldPlace {
    fn in_record(record: &Record) -> Option<Self> {
        record.withheld.as_ref().map(|&Withheld { id, whole, record, .. }| Self {
            id,
            whole,
            record,
        })
    }
}

/// What formats 1 and 2 sign.
#[derive(Serialize, Deserialize)]
struct OlderPayload {
    #[serde(with = "serde_bytes")]
    nonce: [u8; 16],
    /// Absent in format 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    format: Option<u64>,
    number: u64,
    record: Record,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    previous: Option<Digest>,
}

/// Why bytes give no record, checkpoint or excerpt.
#[derive(Debug)]
pub(crate) enum Undecoded {
    Failed(Box<LogProblem>),
    /// They are in this later format.
    Newer(u64),
}

impl Undecoded {
    pub(crate) fn malformed(reason: impl ToString) -> Self {
        Self::Failed(LogProblem::malformed(reason).into())
    }

    /// Decodes the map in `bytes`, unless its `format` is a later one. That counts whatever else it has.
    pub(crate) fn decode<'a, T: Serialize + Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Self> {
        cbor::decode(bytes).map_err(|error| match cbor::number_in_map(bytes, "format") {
            Some(format) if format > FORMAT => Self::Newer(format),
            _ => Self::malformed(error),
        })
    }
}

impl From<EnvelopeError> for Undecoded {
    fn from(error: EnvelopeError) -> Self {
        match error {
            EnvelopeError::BadSignature(reason) => {
                Self::Failed(Box::new(LogFault::BadSignature { reason }.into()))
            }
            EnvelopeError::Newer(format) => Self::Newer(format),
            other => Self::malformed(other),
        }
    }
}

/// The place that the next record takes.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub number: u64,
    pub previous: Option<Digest>,
}

impl Place {
    pub(crate) const FIRST: Self = Self { number: 1, previous: None };

    /// Signs `record` into this place, and moves on to the next. Gives the body of its frame.
    pub(crate) fn sign(
        &mut self,
        record: &Record,
        salts: Salts,
        signer: &dyn Signer,
    ) -> Result<Vec<u8>, SignError> {
        let (facts, notes) = parts::encode(record, salts);
        let payload = Payload {
            time: record.time,
            facts: Digest::of(&facts),
            notes: notes.as_deref().map(Digest::of),
            format: FORMAT,
            number: self.number,
            previous: self.previous,
            withheld: WithheldPlace::in_record(record),
        };
        let mut body = Envelope::sign(Kind::Record, cbor::encode(&payload), signer)?.encode();
        *self = Self { number: self.number + 1, previous: Some(Digest::of(&body)) };
        for part in [facts].into_iter().chain(notes) {
            cbor::append(&mut body, &serde_bytes::Bytes::new(&part));
        }
        Ok(body)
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

/// A record whose signature is good. That says nothing of whose key it is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SignedRecord {
    /// Its place in the log, from 1.
    pub number: u64,
    /// The digest of its envelope, signature included.
    pub id: Digest,
    /// The id of the record before it.
    pub previous: Option<Digest>,
    /// The key that signed it.
    pub signer: PublicKey,
    /// Its format: 1, 2 or 3.
    pub format: u64,
    /// The program that wrote it, and its version. Formats 1 and 2 do not say.
    pub software: Option<String>,
    /// What it says.
    pub record: Record,
    /// Whether it was erased. `record` then has only its time, the action `erased`, and a binding
    /// that names its own number.
    pub erased: bool,
    /// Whether it has notes that are not here, as in an excerpt.
    pub notes_left_out: bool,
    /// How its parts fall short of what is signed, if they do.
    pub(crate) gap: Option<Gap>,
    /// Where in its frame's body the envelope ends, and where the bytes of each part are.
    pub(crate) envelope_end: usize,
    pub(crate) parts: Vec<Range<usize>>,
}

impl SignedRecord {
    /// Decodes the body of a frame, and checks the signature.
    pub(crate) fn decode(body: &[u8]) -> Result<Self, Undecoded> {
        let (envelope, rest) = Envelope::decode(Kind::Record, body)?;
        // Anyone can add these without the key, so they would let the last record be changed.
        let mut keys = envelope.keys();
        let (Some(signer), None, false) = (keys.next(), keys.next(), envelope.has_timestamps())
        else {
            return Err(Undecoded::malformed("it has more than its payload and one signature"));
        };
        let is_older = envelope.payload().get(1..7) == Some(b"\x65nonce");
        let signed = match is_older {
            true => Self::decode_older(envelope.payload(), body, rest, signer)?,
            false => Self::decode_in_parts(envelope.payload(), body, rest, signer)?,
        };
        let Self { number, previous, record, .. } = &signed;
        if !(1..1 << 62).contains(number) || (*number == 1) != previous.is_none() {
            let reason = "its number and its link to the record before do not agree";
            return Err(Undecoded::malformed(reason));
        }
        if record.withheld.as_ref().is_some_and(|other| !(1..*number).contains(&other.record)) {
            return Err(Undecoded::malformed("the record that it withholds is not an earlier one"));
        }
        Ok(signed)
    }

    fn decode_older(
        payload: &[u8],
        body: &[u8],
        rest: &[u8],
        signer: PublicKey,
    ) -> Result<Self, Undecoded> {
        let OlderPayload { format: named, number, previous, record, .. } =
            Undecoded::decode(payload)?;
        let format = record.oldest_format();
        if let Some(newer) = named.filter(|named| *named > FORMAT) {
            return Err(Undecoded::Newer(newer));
        } else if !matches!((named, format), (None, 1) | (Some(2), 2)) {
            return Err(Undecoded::malformed("its format number does not match its fields"));
        } else if !rest.is_empty() {
            return Err(Undecoded::malformed("bytes follow its envelope"));
        }
        Ok(Self {
            number,
            id: Digest::of(body),
            previous,
            signer,
            format,
            software: None,
            record,
            erased: false,
            notes_left_out: false,
            gap: None,
            envelope_end: body.len(),
            parts: Vec::new(),
        })
    }

    fn decode_in_parts(
        payload: &[u8],
        body: &[u8],
        rest: &[u8],
        signer: PublicKey,
    ) -> Result<Self, Undecoded> {
        let Payload { time, facts, notes, format, number, previous, withheld } =
            Undecoded::decode(payload)?;
        if format > FORMAT {
            return Err(Undecoded::Newer(format));
        } else if format < FORMAT {
            return Err(Undecoded::malformed("its format number does not match its fields"));
        }
        let envelope_end = body.len() - rest.len();
        let found =
            parts::decode(body, envelope_end, facts, notes).map_err(Undecoded::malformed)?;
        let erased = found.facts.is_none();
        let (record, software) = match found.facts {
            Some((record, software)) => (record, Some(software)),
            None => {
                let withheld =
                    withheld.map(|place| Withheld::new(place.record, place.id, place.whole));
                (Record { withheld, ..Record::erased(number, time) }, None)
            }
        };
        if record.time != time || WithheldPlace::in_record(&record) != withheld {
            return Err(Undecoded::malformed("its facts do not agree with its payload"));
        }
        Ok(Self {
            number,
            id: Digest::of(&body[..envelope_end]),
            previous,
            signer,
            format,
            software,
            record,
            erased,
            notes_left_out: !erased && found.gap.is_some(),
            gap: found.gap,
            envelope_end,
            parts: found.places,
        })
    }

    /// Drops what its parts said, as if they had been erased. Formats 1 and 2 have no parts.
    pub(crate) fn forget_parts(&mut self) {
        if self.format >= 3 && !self.erased {
            let withheld = self.record.withheld.as_ref();
            let withheld = withheld.map(|other| Withheld::new(other.record, other.id, other.whole));
            self.record = Record { withheld, ..Record::erased(self.number, self.record.time) };
            (self.erased, self.notes_left_out, self.software) = (true, false, None);
        }
    }

    pub(crate) fn next_place(&self) -> Place {
        Place { number: self.number + 1, previous: Some(self.id) }
    }
}

/// The id of the record in a frame's `body`, with no check of the record.
pub(crate) fn unchecked_id(body: &[u8]) -> Digest {
    Digest::of(&body[..cbor::item_length(body).unwrap_or(body.len())])
}
