//! The two parts of a record of format 3: its facts, and its notes.
//!
//! The signature covers only their digests. Each part has a random salt, so once it is gone its
//! digest confirms no guess at what it said.

use std::borrow::Cow;
use std::mem::take;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Digest, Record, SourceDocument, cbor};

const SOFTWARE: &str = concat!("refseal ", env!("CARGO_PKG_VERSION"));

/// The salt of the facts, and that of the notes.
pub(crate) type Salts = [[u8; 16]; 2];

#[derive(Serialize, Deserialize)]
struct Facts<'a> {
    #[serde(with = "serde_bytes")]
    salt: [u8; 16],
    /// Without what is in the notes.
    record: Cow<'a, Record>,
    software: Cow<'a, str>,
}

#[derive(Serialize, Deserialize)]
struct Notes {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(with = "serde_bytes")]
    salt: [u8; 16],
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    marks: Vec<Digest>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    columns: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    document: Option<SourceDocument>,
}

impl Notes {
    fn are_in(record: &Record) -> bool {
        record.note.is_some()
            || record.document.is_some()
            || record.imported.as_ref().is_some_and(|imported| !imported.columns.is_empty())
            || record.withheld.as_ref().is_some_and(|withheld| !withheld.marks.is_empty())
    }

    fn take_from(record: &mut Record, salt: [u8; 16]) -> Self {
        Self {
            note: record.note.take(),
            salt,
            marks: record.withheld.as_mut().map_or(Vec::new(), |other| take(&mut other.marks)),
            columns: record.imported.as_mut().map_or(Vec::new(), |row| take(&mut row.columns)),
            document: record.document.take(),
        }
    }

    fn put_into(self, record: &mut Record) -> Result<(), &'static str> {
        (record.note, record.document) = (self.note, self.document);
        if !self.columns.is_empty() {
            let imported =
                record.imported.as_mut().ok_or("it has columns, but was not imported")?;
            imported.columns = self.columns;
        }
        if !self.marks.is_empty() {
            record.withheld.as_mut().ok_or("it has marks, but withholds nothing")?.marks =
                self.marks;
        }
        Ok(())
    }
}

/// The facts of `record`, and its notes if it has any.
pub(crate) fn encode(record: &Record, [salt, notes_salt]: Salts) -> (Vec<u8>, Option<Vec<u8>>) {
    let mut record = Cow::Borrowed(record);
    let notes = Notes::are_in(&record).then(|| Notes::take_from(record.to_mut(), notes_salt));
    let facts = Facts { salt, record, software: SOFTWARE.into() };
    (cbor::encode(&facts), notes.as_ref().map(cbor::encode))
}

/// What stands in the place of a part that is signed. Of two, the later in this order counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    /// Nothing.
    Absent,
    /// Zeros.
    Zeroed,
    /// Other bytes, as after a change or an erasure that was interrupted.
    Altered,
}

/// What follows an envelope.
pub(crate) struct DecodedParts {
    /// The record and its software, if the facts are as signed. It has its notes if those are too.
    pub facts: Option<(Record, String)>,
    pub gap: Option<Gap>,
    /// Where the bytes of each part are.
    pub places: Vec<Range<usize>>,
}

/// Decodes the parts that start at `start` in a frame's `body`, and should have these digests.
pub(crate) fn decode(
    body: &[u8],
    start: usize,
    facts: Digest,
    notes: Option<Digest>,
) -> Result<DecodedParts, String> {
    let (mut rest, mut places) = (&body[start..], Vec::new());
    let mut next = |signed: Digest| -> Result<Result<&[u8], Gap>, String> {
        if rest.is_empty() {
            return Ok(Err(Gap::Absent));
        }
        let part: &serde_bytes::Bytes;
        (part, rest) = cbor::decode_first(rest).map_err(|error| error.to_string())?;
        let end = body.len() - rest.len();
        places.push(end - part.len()..end);
        if Digest::of(part) == signed {
            return Ok(Ok(part));
        }
        Ok(Err(if part.iter().all(|byte| *byte == 0) { Gap::Zeroed } else { Gap::Altered }))
    };
    let (facts, notes) = (next(facts)?, notes.map(next).transpose()?);
    if !rest.is_empty() {
        return Err("bytes follow its parts".to_owned());
    }
    let gap = facts.err().max(notes.and_then(Result::err));
    let Ok(facts) = facts else {
        // Notes that are left without their facts are what an interrupted erasure leaves.
        let gap = if matches!(notes, Some(Ok(_))) { Some(Gap::Altered) } else { gap };
        return Ok(DecodedParts { facts: None, gap, places });
    };

    let Facts { record, software, .. } = cbor::decode(facts).map_err(|error| error.to_string())?;
    let mut record = record.into_owned();
    if Notes::are_in(&record) {
        return Err("its facts contain what belongs in its notes".to_owned());
    }
    if let Some(Ok(notes)) = notes {
        cbor::decode::<Notes>(notes).map_err(|error| error.to_string())?.put_into(&mut record)?;
    }
    Ok(DecodedParts { facts: Some((record, software.into_owned())), gap, places })
}
