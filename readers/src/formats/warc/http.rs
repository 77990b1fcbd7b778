//! A captured HTTP response: its header, and its body as the client got it.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use super::{fields, stale};
use crate::coding::GzipMembers;
use crate::container::header::{self, MessageHeader};
use crate::container::limits::{CODINGS, HEADER_BYTES};
use crate::container::{Budget, Container, ContainerMember, FormatReader, Hashed, Method};
use crate::formats::changes;
use crate::limits::DOCUMENT_BYTES;
use crate::{ReadError, Revision, decode_content};

pub(super) fn truncated() -> ReadError {
    ReadError::Incomplete("only a part of it was captured".into())
}

/// Adds the response in `block`: its header if that has a reference, and then its body.
pub(super) fn response(
    warc: &mut Container,
    capture: ContainerMember,
    is_revisit: bool,
    block: &mut dyn Read,
) -> Result<(), ReadError> {
    let mut block = BufReader::new(block);
    let (header, size) = final_header(&mut block, capture.size.unwrap_or_default())?;
    let status = status(&header);
    if status.is_none() && !is_revisit {
        let unread = Some(&ReadError::damaged("it is not an HTTP response"));
        return warc
            .members
            .add(&ContainerMember { unread, ..capture }, &mut header.bytes.chain(block));
    }
    if fields::has_references(&header, warc.revision) {
        let name = format!("{} (header)", capture.name);
        let reader =
            FormatReader { name: "http", method: Method::Binary(DOCUMENT_BYTES, fields::read) };
        let member = ContainerMember::new(&name, Some(reader), capture.base, capture.source);
        warc.members.add(
            &ContainerMember { size: Some(header.bytes.len() as u64), ..member },
            &mut &*header.bytes,
        )?;
    }

    let media_type = header.structured("Content-Type");
    let reader = warc.formats.by_header(&media_type, Some(header::path_in(capture.base)));
    let codings = if size == 0 { Vec::new() } else { codings(&header)? };
    let stated = header.get("Content-Length").and_then(|length| length.parse::<u64>().ok());
    let is_short = codings.is_empty() && size > 0 && stated.is_some_and(|stated| size < stated);
    let partial = (is_short || status == Some(206)).then(truncated);
    let unread = capture.unread.or(partial.as_ref());
    let body = ContainerMember {
        reader: reader.filter(|_| size > 0 && !is_revisit),
        charset: media_type.charset(),
        size: codings.is_empty().then_some(size),
        unread: unread.filter(|_| reader.is_some()),
        ..capture
    };
    if codings.is_empty() {
        return warc.members.add(&body, &mut block);
    }
    let mut stored = Hashed::new(block);
    let decoded = decode(
        &mut stored,
        &codings,
        reader.is_some_and(FormatReader::is_text),
        warc.revision,
        warc.budget,
    );
    match decoded.and_then(|mut content| warc.members.add(&body, &mut content)) {
        Err(why) if why.code().is_some() => {
            warc.members.add_unread(&body, stored.finish()?.0, unread.unwrap_or(&why))
        }
        result => result,
    }
}

/// The header after any interim responses in a block of `size` bytes, and the size of the body.
pub(super) fn final_header(
    block: &mut dyn BufRead,
    mut size: u64,
) -> Result<(MessageHeader, u64), ReadError> {
    loop {
        let header = MessageHeader::read(block)?;
        size = size.saturating_sub(header.bytes.len() as u64);
        if size == 0 || !matches!(status(&header), Some(100..=199)) {
            return Ok((header, size));
        }
    }
}

fn status(header: &MessageHeader) -> Option<u16> {
    let mut words = header.bytes.strip_prefix(b"HTTP/")?.split(u8::is_ascii_whitespace);
    str::from_utf8(words.by_ref().filter(|word| !word.is_empty()).nth(1)?).ok()?.parse().ok()
}

/// The body's codings, in the order in which they were applied.
pub(super) fn codings(header: &MessageHeader) -> Result<Vec<String>, ReadError> {
    let values = header.all("Content-Encoding").chain(header.all("Transfer-Encoding"));
    let names = values.flat_map(|value| value.split(|&byte| byte == b',')).map(header::text);
    let mut codings: Vec<_> = names.map(|name| name.to_ascii_lowercase()).collect();
    codings.retain(|name| !matches!(&**name, "" | "identity" | "none"));
    CODINGS.check(codings.len())?;
    Ok(codings)
}

pub(super) fn decode<'a>(
    stored: impl Read + 'a,
    codings: &[String],
    is_text: bool,
    revision: Revision,
    budget: &'a Budget,
) -> Result<Box<dyn Read + 'a>, ReadError> {
    let mut content: Box<dyn Read> = Box::new(stored);
    for (layer, coding) in codings.iter().rev().enumerate() {
        // The walk counts what the last layer yields. A bomb may just as well lie between two.
        let is_expanded = layer > usize::from(codings.last().is_some_and(|last| last == "chunked"));
        if is_expanded {
            content = Box::new(budget.spending(content));
        }
        let mut sample = Vec::new();
        content.by_ref().take(stale::SAMPLE_BYTES).read_to_end(&mut sample)?;
        let is_decoded =
            revision.has(changes::WARC_CODINGS) && stale::is_decoded(coding, &sample, is_text);
        let input = BufReader::new(Cursor::new(sample).chain(content));
        content = match &**coding {
            _ if is_decoded => Box::new(input),
            "chunked" => Box::new(Chunked { input, left: Some(0) }),
            "gzip" | "x-gzip" if revision.has(changes::WARC_CODINGS) => {
                Box::new(GzipMembers::new(input))
            }
            _ => decode_content(coding, input)?,
        };
    }
    Ok(content)
}

/// RFC 9112 §7.1. Extensions and trailers are passed over. Kept decoders live inside HTTP clients,
/// and refuse the bare line feeds and empty lines that browsers accept.
struct Chunked<R> {
    input: R,
    /// What is left of this chunk. None after the last.
    left: Option<u64>,
}

impl<R: BufRead> Chunked<R> {
    fn next_size(&mut self) -> io::Result<u64> {
        let (mut input, mut line) = (self.input.by_ref().take(HEADER_BYTES.most), Vec::new());
        while line.trim_ascii().is_empty() {
            line.clear();
            if input.read_until(b'\n', &mut line)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let digits = line.split(|&byte| byte == b';').next().unwrap_or_default().trim_ascii();
        let size =
            str::from_utf8(digits).ok().and_then(|digits| u64::from_str_radix(digits, 16).ok());
        size.ok_or_else(|| ReadError::damaged("its chunks are damaged").into())
    }
}

impl<R: BufRead> Read for Chunked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left == Some(0) {
            self.left = Some(self.next_size()?).filter(|size| *size > 0);
        }
        let Some(left) = self.left.as_mut().filter(|_| !buffer.is_empty()) else { return Ok(0) };
        match self.input.by_ref().take(*left).read(buffer)? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            count => {
                *left -= count as u64;
                Ok(count)
            }
        }
    }
}
