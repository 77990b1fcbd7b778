//! The records of a web archive with their headers, for programs that want more than its references.

use std::io::{BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;

use super::{Block, http, skip_line_breaks};
use crate::archive::{CUT_SHORT, GZIP_MAGIC, Span};
use crate::container::header::{self, Header};
use crate::container::{Budget, Package};
use crate::{Format, ReadError, Revision};

/// A `request`, `response`, `revisit` or `resource` record.
pub struct WarcRecord {
    /// The fields of its own header, with their names in lower case.
    pub fields: Vec<(String, String)>,
    /// The first line of its HTTP message. It is empty if the record holds none.
    pub start_line: String,
    /// The headers of that message, with their names in lower case.
    pub headers: Vec<(String, String)>,
    /// The body of a response with its codings undone, unless only a part of it is there.
    pub body: Result<Vec<u8>, ReadError>,
}

/// Calls `each` for the records of a WARC, a gzipped WARC or a WACZ. Any damage to it is an error.
pub fn read_warc_records(
    file: Span,
    each: &mut dyn FnMut(WarcRecord) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let budget = Budget::new(file.size(), u64::MAX, crate::MemoryLock::default());
    if file.bytes_in(0..2)? != b"PK" {
        return records(&mut budget.earning(file), &budget, each);
    }
    std::io::copy(&mut budget.earning(file), &mut std::io::sink())?;
    let package = Package::open(file, &budget)?;
    let mut warcs =
        package.files().filter(|(path, _)| Format::from_path(path) == Some(Format::Warc));
    warcs.try_for_each(|(path, _)| {
        package.stream_file(path, |it| records(it, &budget, each)).map(drop)
    })
}

fn records(
    content: &mut dyn Read,
    budget: &Budget,
    each: &mut dyn FnMut(WarcRecord) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let mut input: Box<dyn BufRead> = Box::new(BufReader::new(content));
    if input.fill_buf()?.starts_with(&GZIP_MAGIC) {
        input = Box::new(BufReader::new(budget.spending(MultiGzDecoder::new(input))));
    }
    while skip_line_breaks(&mut input)? {
        let own = Header::read(&mut input)?;
        let length = match own.get("Content-Length").and_then(|length| length.parse().ok()) {
            Some(length) if own.bytes.starts_with(b"WARC/") && own.is_whole => length,
            _ if own.bytes.starts_with(b"WARC/") && !own.is_whole => {
                return Err(ReadError::damaged(CUT_SHORT));
            }
            _ => return Err(ReadError::damaged("it holds something other than WARC records")),
        };
        let mut block = Block { input: input.by_ref().take(length), failure: None };
        let record = record(&own, length, &mut BufReader::new(&mut block), budget);
        block.finish()?;
        record?.map_or(Ok(()), &mut *each)?;
    }
    Ok(())
}

fn record(
    own: &Header,
    length: u64,
    block: &mut dyn BufRead,
    budget: &Budget,
) -> Result<Option<WarcRecord>, ReadError> {
    let kind = own.get("WARC-Type").unwrap_or_default().to_ascii_lowercase();
    let (start_line, headers) = Default::default();
    let mut record = WarcRecord { fields: fields(own), start_line, headers, body: Ok(Vec::new()) };
    let is_http = own.structured("Content-Type").essence() == "application/http";
    if !matches!(&*kind, "request" | "response" | "revisit") || !is_http {
        return Ok(matches!(&*kind, "response" | "revisit" | "resource").then_some(record));
    }
    let (head, size) = http::final_header(block, length)?;
    record.start_line =
        header::text(head.bytes.split(|byte| *byte == b'\n').next().unwrap_or_default());
    record.headers = fields(&head);
    if kind == "response" {
        record.body = match body(own, &head, size, block, budget) {
            Err(ReadError::Limit(exceeded)) => return Err(exceeded.into()),
            body => body,
        };
    }
    Ok(Some(record))
}

fn body(
    own: &Header,
    head: &Header,
    size: u64,
    block: &mut dyn BufRead,
    budget: &Budget,
) -> Result<Vec<u8>, ReadError> {
    let codings = if size == 0 { Vec::new() } else { http::codings(head)? };
    let stated = head.get("Content-Length").and_then(|length| length.parse::<u64>().ok());
    let is_short = codings.is_empty() && stated.is_some_and(|stated| size < stated);
    if is_short || super::is_partial(own) {
        return Err(http::truncated());
    }
    let format = Format::from_media_type(&head.structured("Content-Type").essence());
    let is_text = format.is_some_and(Format::is_text);
    let (decoded, mut body) =
        (http::decode(block, &codings, is_text, Revision::CURRENT, budget)?, Vec::new());
    budget.spending(decoded).read_to_end(&mut body)?;
    Ok(body)
}

fn fields(header: &Header) -> Vec<(String, String)> {
    let field = |field: &[u8]| {
        let (name, value) = field.split_at(memchr::memchr(b':', field)?);
        Some((header::text(name).to_ascii_lowercase(), header::text(&value[1..])))
    };
    header.fields().skip(1).filter_map(field).collect()
}
