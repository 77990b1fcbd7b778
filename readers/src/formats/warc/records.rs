//! The records of a web archive with their headers, for programs that want more than its references.

mod digest;

use std::io::{BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;

use super::{http, skip_line_breaks};
use crate::archive::{CUT_SHORT, GZIP_MAGIC, Span};
use crate::container::Budget;
use crate::container::header::{self, MessageHeader};
use crate::{Format, ReadError, Revision};

/// A `request`, `response`, `revisit` or `resource` record.
pub struct WarcRecord {
    /// The fields of its own header, with their names in lower case.
    pub fields: Vec<(String, String)>,
    /// The first line of its HTTP message. It is empty if the record has none.
    pub start_line: String,
    /// The headers of that message, with their names in lower case.
    pub headers: Vec<(String, String)>,
    /// The body of a response with its codings undone, or the content of a resource, unless only a
    /// part of it is there or its lengths disagree.
    pub body: Result<Vec<u8>, ReadError>,
    /// Whether it does not have a digest that its own header states.
    pub fails_digest: bool,
}

/// Some writers state a length that is off by a few bytes. The next record starts within this many.
const GAP_BYTES: u64 = 1 << 10;

const END_OF_RECORD: &[u8] = b"\r\n\r\n";

/// Calls `each` for the records of a WARC or a gzipped WARC. Damage that hides where a record ends is
/// an error.
pub fn read_warc_records(
    file: Span,
    each: &mut dyn FnMut(WarcRecord) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let budget = Budget::new(file.size(), u64::MAX, crate::MemoryLock::default());
    let mut input: Box<dyn BufRead> = Box::new(BufReader::new(budget.earning(file)));
    if input.fill_buf()?.starts_with(&GZIP_MAGIC) {
        input = Box::new(BufReader::new(budget.spending(MultiGzDecoder::new(input))));
    }
    skip_line_breaks(&mut input)?;
    let mut first_line = Vec::new();
    while !first_line.is_empty() || !input.fill_buf()?.is_empty() {
        let own = MessageHeader::read(&mut first_line.as_slice().chain(&mut input))?;
        let length = match own.get("Content-Length").and_then(|length| length.parse().ok()) {
            Some(length) if own.bytes.starts_with(b"WARC/") && own.is_whole => length,
            _ if own.bytes.starts_with(b"WARC/") && !own.is_whole => {
                return Err(ReadError::damaged(CUT_SHORT));
            }
            _ => return Err(ReadError::damaged("it contains something other than WARC records")),
        };
        let mut bytes = Vec::new();
        if (input.by_ref().take(length).read_to_end(&mut bytes)? as u64) < length {
            return Err(ReadError::damaged(CUT_SHORT));
        }
        first_line = read_gap(&mut input, &mut bytes)?;
        if let Some(record) = record(&own, &bytes, length as usize, &budget)? {
            each(record)?;
        }
    }
    Ok(())
}

/// Adds what lies before the next record to `bytes`, and gives that record's first line.
fn read_gap(input: &mut dyn BufRead, bytes: &mut Vec<u8>) -> Result<Vec<u8>, ReadError> {
    let mut input = input.take(GAP_BYTES);
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line)?;
        if input.limit() == 0 {
            return Err(ReadError::damaged(
                "a record in it does not have the length that it states",
            ));
        } else if line.is_empty() || line.starts_with(b"WARC/") {
            return Ok(line);
        }
        bytes.extend(line);
    }
}

/// The record whose header is `own`. Its block is said to be the first `length` of `bytes`, which go
/// up to the next record.
fn record(
    own: &MessageHeader,
    bytes: &[u8],
    length: usize,
    budget: &Budget,
) -> Result<Option<WarcRecord>, ReadError> {
    let kind = own.get("WARC-Type").unwrap_or_default().to_ascii_lowercase();
    if !matches!(&*kind, "request" | "response" | "revisit" | "resource") {
        return Ok(None);
    }
    let (stated, gap) = bytes.split_at(length);
    let by_its_end = bytes.strip_suffix(END_OF_RECORD).filter(|block| block.len() != length);
    let has_extra_bytes = gap.iter().any(|byte| !b"\r\n".contains(byte));
    let blocks = match by_its_end {
        Some(block) if has_extra_bytes => [Some(block), Some(stated)],
        other => [Some(stated), other],
    };
    let mut likeliest = None;
    for block in blocks.into_iter().flatten() {
        let record = record_of_block(own, &kind, block, budget)?;
        if record.body.is_ok() && !record.fails_digest {
            return Ok(Some(record));
        }
        likeliest.get_or_insert(record);
    }
    Ok(likeliest)
}

fn record_of_block(
    own: &MessageHeader,
    kind: &str,
    block: &[u8],
    budget: &Budget,
) -> Result<WarcRecord, ReadError> {
    let fails = |name, bytes: &[u8]| {
        own.get(name).and_then(|stated| digest::matches(&stated, bytes)) == Some(false)
    };
    let mut record = WarcRecord {
        fields: fields(own),
        start_line: String::new(),
        headers: Vec::new(),
        body: Ok(Vec::new()),
        fails_digest: fails("WARC-Block-Digest", block),
    };
    let mut payload = block;
    if kind == "resource" {
        record.body = Ok(block.to_vec());
    } else if own.structured("Content-Type").essence() == "application/http" {
        let (head, _) = http::final_header(&mut payload, block.len() as u64)?;
        record.start_line =
            header::text(head.bytes.split(|byte| *byte == b'\n').next().unwrap_or_default());
        record.headers = fields(&head);
        if kind == "response" {
            record.body = match body(&head, payload, budget) {
                Err(ReadError::Limit(exceeded)) => return Err(exceeded.into()),
                body => body,
            };
        }
    }
    if super::is_partial(own) {
        record.body = Err(http::truncated());
    } else if matches!(kind, "response" | "resource") && fails("WARC-Payload-Digest", payload) {
        // Writers differ on whether the payload still has its chunks and its content coding.
        let unchunked = decoded(payload, &["chunked".to_owned()], false, budget);
        let mut others = [&unchunked, &record.body].into_iter().flatten();
        record.fails_digest |= others.all(|other| fails("WARC-Payload-Digest", other));
    }
    Ok(record)
}

fn body(head: &MessageHeader, payload: &[u8], budget: &Budget) -> Result<Vec<u8>, ReadError> {
    let codings = http::codings(head)?;
    let stated = head.get("Content-Length").and_then(|length| length.parse::<usize>().ok());
    // A recorder that undid a coding leaves the length of what was sent.
    match stated.filter(|_| codings.is_empty() || payload.is_empty()) {
        Some(stated) if payload.len() < stated => return Err(http::truncated()),
        Some(stated) if payload.len() > stated => {
            return Err(ReadError::damaged("it is longer than its Content-Length"));
        }
        _ if payload.is_empty() => return Ok(Vec::new()),
        _ => {}
    }
    let format = Format::from_media_type(&head.structured("Content-Type").essence());
    decoded(payload, &codings, format.is_some_and(Format::is_text), budget)
}

fn decoded(
    payload: &[u8],
    codings: &[String],
    is_text: bool,
    budget: &Budget,
) -> Result<Vec<u8>, ReadError> {
    let (content, mut body) =
        (http::decode(payload, codings, is_text, Revision::CURRENT, budget)?, Vec::new());
    budget.spending(content).read_to_end(&mut body)?;
    Ok(body)
}

fn fields(header: &MessageHeader) -> Vec<(String, String)> {
    let field = |field: &[u8]| {
        let (name, value) = field.split_at(memchr::memchr(b':', field)?);
        Some((header::text(name).to_ascii_lowercase(), header::text(&value[1..])))
    };
    header.fields().skip(1).filter_map(field).collect()
}
