//! WARC 1.0 and 1.1 (ISO 28500), plain or gzipped, a record at a time: each capture has the
//! address that it was retrieved from.

mod fields;
mod gzip;
mod http;
mod records;
mod stale;

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use gzip::Inflated;
pub use records::{WarcRecord, read_warc_records};
use refseal_core::{Base, BaseSource, Rules};

use super::changes;
use crate::ReadError;
use crate::archive::{CUT_SHORT, GZIP_MAGIC};
use crate::container::header::{self, MessageHeader};
use crate::container::{Container, ContainerMember, MemberNames};

const BUFFER_BYTES: usize = 1 << 16;

pub(super) fn read(warc: &mut Container, content: &mut dyn Read) -> Result<(), ReadError> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, content);
    if !input.fill_buf()?.starts_with(&GZIP_MAGIC) {
        return WarcReader::default().read(warc, &mut input);
    }
    let budget = warc.budget;
    let mut records = WarcReader::default();
    if !warc.revision.has(changes::WARC_CODINGS) {
        let inflated = budget.spending(MultiGzDecoder::new(input));
        return records.read(warc, &mut BufReader::with_capacity(BUFFER_BYTES, inflated));
    }
    let mut input = BufReader::with_capacity(BUFFER_BYTES, Inflated::new(input, budget));
    records.stops_at_members = true;
    let mut first_damage = Ok(());
    loop {
        let damage = match records.read(warc, &mut input) {
            Err(ReadError::Damaged(reason)) if !input.get_ref().has_failed() => Some(reason),
            read => read.map(|()| None)?,
        };
        io::copy(&mut input, &mut io::sink())?;
        let has_more = input.get_mut().resume();
        if let Some(mut reason) = damage {
            if reason == CUT_SHORT && has_more {
                reason = wrong_length(records.count);
            }
            first_damage = first_damage.and(Err(ReadError::Damaged(reason)));
        }
        if !has_more {
            return first_damage;
        }
    }
}

fn wrong_length(record: u64) -> String {
    format!("its record {record} does not have the length that it states")
}

#[derive(Default)]
struct WarcReader {
    names: MemberNames,
    count: u64,
    /// Whether the input ends where a gzip member starts the next record.
    stops_at_members: bool,
}

impl WarcReader {
    fn read(&mut self, warc: &mut Container, input: &mut dyn BufRead) -> Result<(), ReadError> {
        while skip_line_breaks(input)? || self.count == 0 {
            let header = MessageHeader::read(input)?;
            if !header.bytes.starts_with(b"WARC/") {
                return Err(ReadError::Damaged(match self.count {
                    0 => "it is not a WARC file".into(),
                    _ if b"WARC/".starts_with(&header.bytes) => CUT_SHORT.into(),
                    // warcio passes over one line too many, and a replay serves the stated length.
                    _ if self.stops_at_members
                        && !header.bytes.trim_ascii_end().contains(&b'\n')
                        && !skip_line_breaks(input)? =>
                    {
                        break;
                    }
                    count => wrong_length(count),
                }));
            }
            self.count += 1;
            let length = match header.get("Content-Length").and_then(|length| length.parse().ok()) {
                _ if !header.is_whole => return Err(ReadError::damaged(CUT_SHORT)),
                Some(length) => length,
                None => {
                    return Err(ReadError::Damaged(format!(
                        "its record {} has a damaged header",
                        self.count
                    )));
                }
            };
            let mut block = RecordBlock { input: input.take(length), failure: None };
            let outcome = record(warc, &header, length, &mut block, &mut self.names);
            if outcome.as_ref().err().is_none_or(|error| error.code().is_some()) {
                block.finish()?;
            }
            outcome?;
        }
        Ok(())
    }
}

/// Passes over what ends a record, and says whether more follows.
fn skip_line_breaks(input: &mut dyn BufRead) -> io::Result<bool> {
    loop {
        let bytes = input.fill_buf()?;
        match bytes.iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count() {
            0 => return Ok(!bytes.is_empty()),
            breaks => input.consume(breaks),
        }
    }
}

fn record(
    warc: &mut Container,
    header: &MessageHeader,
    length: u64,
    block: &mut dyn Read,
    names: &mut MemberNames,
) -> Result<(), ReadError> {
    let record_type = header.get("WARC-Type").unwrap_or_default().to_ascii_lowercase();
    if !matches!(&*record_type, "response" | "resource" | "revisit") {
        return Ok(());
    }
    let uri = |name| header.get(name).map(|uri| header::unwrapped(&uri).to_owned());
    let target = uri("WARC-Target-URI").filter(|target| !target.is_empty());
    let target =
        target.ok_or_else(|| ReadError::damaged("a capture in it has no WARC-Target-URI"))?;
    warc.budget.spend_on_url(&target)?;
    let address = Base::located(&target, BaseSource::Retrieval, Rules::Whatwg).ok();
    let address = address.as_ref().map(Base::uri);
    let name = names.unique(&target);
    let media_type = header.structured("Content-Type");
    let is_revisit = record_type == "revisit";
    let unread = if is_revisit {
        // The same content under another address has other targets, which nothing binds.
        let is_moved = uri("WARC-Refers-To-Target-URI").is_some_and(|original| original != target);
        is_moved.then(|| {
            ReadError::Incomplete("its content is stored only under another address".into())
        })
    } else {
        is_partial(header).then(http::truncated)
    };
    let capture = ContainerMember {
        address,
        size: Some(length),
        unread: unread.as_ref(),
        ..ContainerMember::new(&name, None, address.unwrap_or(&target), BaseSource::Retrieval)
    };
    let is_web = address.is_some_and(|uri| uri.starts_with("http:") || uri.starts_with("https:"));
    if media_type.essence() == "application/http" || (is_web && record_type != "resource") {
        return http::response(warc, capture, is_revisit, block);
    }
    let reader = warc.formats.by_header(&media_type, Some(header::path_in(&target)));
    let (unread, reader) =
        (capture.unread.filter(|_| reader.is_some()), reader.filter(|_| length > 0));
    warc.members
        .add(&ContainerMember { reader, unread, charset: media_type.charset(), ..capture }, block)
}

fn is_partial(header: &MessageHeader) -> bool {
    ["WARC-Truncated", "WARC-Segment-Number"].iter().any(|name| header.get(name).is_some())
}

/// A record's block. It keeps the failure of the WARC apart from that of a body inside it.
struct RecordBlock<R> {
    input: io::Take<R>,
    failure: Option<io::Error>,
}

impl<R: Read> RecordBlock<R> {
    fn finish(mut self) -> io::Result<()> {
        let drained = io::copy(&mut self, &mut io::sink());
        self.failure.map_or(drained.map(drop), Err)
    }
}

impl<R: Read> Read for RecordBlock<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.failure.is_none() {
            match self.input.read(buffer) {
                Ok(0) if self.input.limit() > 0 && !buffer.is_empty() => {
                    self.failure = Some(io::ErrorKind::UnexpectedEof.into());
                }
                Ok(count) => return Ok(count),
                Err(error) => self.failure = Some(error),
            }
        }
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}
