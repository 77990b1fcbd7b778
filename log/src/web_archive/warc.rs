//! The responses in WARC files.

use std::collections::HashMap;

use refseal_readers::{ReadError, WarcRecord, read_warc_records};

use super::recorded::{Recorded, RecordedBody, RecordedRequest};
use crate::FailureKind::{CutShort, NotRecorded, Unconfirmed};
use crate::Span;
use crate::http::Head;
use crate::limits::ARCHIVE_BYTES;

pub(super) fn is_one(start: &[u8]) -> bool {
    start.starts_with(b"WARC/") || start.starts_with(b"\x1f\x8b")
}

/// A request and its response are linked by the id of either.
type Ids = [Option<String>; 2];

#[derive(Default)]
struct WarcReading {
    responses: Vec<(Recorded, Ids)>,
    requests: HashMap<String, RecordedRequest>,
    /// The position of the response with each payload digest.
    by_digest: HashMap<String, usize>,
    /// The position of each revisit, the digest of its payload, and whether it has a head of its own.
    revisits: Vec<(usize, String, bool)>,
    body_bytes: usize,
}

/// Reads each of `files`. A revisit in one may refer to a response in another.
pub(super) fn read(
    files: impl IntoIterator<Item = Result<Vec<u8>, ReadError>>,
) -> Result<Vec<Recorded>, ReadError> {
    let mut reading = WarcReading::default();
    for file in files {
        read_warc_records(Span::new(&file?), &mut |record| reading.add(record))?;
    }
    let WarcReading { mut responses, requests, by_digest, revisits, .. } = reading;
    for (position, digest, has_head) in revisits {
        let Some(&original) = by_digest.get(&digest) else { continue };
        let (head, body) = (responses[original].0.head.clone(), responses[original].0.body.clone());
        let revisit = &mut responses[position].0;
        revisit.body = body;
        if !has_head {
            revisit.head = head;
        }
    }
    let with_request = |(mut response, ids): (Recorded, Ids)| {
        if let Some(request) = ids.iter().flatten().find_map(|id| requests.get(id)) {
            (response.request.method, response.request.headers) =
                (request.method.clone(), request.headers.clone());
        }
        response
    };
    Ok(responses.into_iter().map(with_request).collect())
}

impl WarcReading {
    fn add(&mut self, record: WarcRecord) -> Result<(), ReadError> {
        let WarcRecord { fields, start_line, headers, body, fails_digest } = record;
        let field = |name: &str| {
            let (_, value) = fields.iter().find(|(found, _)| found == name)?;
            Some(value.trim_matches(['<', '>']).to_owned())
        };
        let ids = ["warc-record-id", "warc-concurrent-to"].map(field);
        let kind = field("warc-type").unwrap_or_default().to_ascii_lowercase();
        let mut words = start_line.split_whitespace();
        if kind == "request" {
            let method = words.next().unwrap_or_default().to_owned();
            let request = RecordedRequest { method, headers, ..RecordedRequest::default() };
            self.requests.extend(ids.into_iter().flatten().map(|id| (id, request.clone())));
            return Ok(());
        }

        self.body_bytes += body.as_ref().map_or(0, Vec::len);
        ARCHIVE_BYTES.check(self.body_bytes)?;
        let mut body = match body {
            _ if fails_digest => {
                Err(Unconfirmed.because("it does not have the digest that the archive states"))
            }
            Ok(bytes) => Ok(RecordedBody::new(bytes)),
            Err(cause @ ReadError::Incomplete(_)) => Err(CutShort.because(cause)),
            Err(cause) => Err(Unconfirmed.because(cause)),
        };
        let status = words.nth(1).and_then(|word| word.parse().ok());
        let mut head = Head { status: status.unwrap_or_default(), headers };
        let (position, digest) = (self.responses.len(), field("warc-payload-digest"));
        if kind == "resource" {
            // It is the content alone, with no HTTP message around it.
            let headers = Vec::from_iter(
                field("content-type").map(|value| ("content-type".to_owned(), value)),
            );
            head = Head { status: 200, headers };
        }
        if kind == "revisit" {
            body = Err(NotRecorded.because("its body is in another archive"));
            let has_head = status.is_some_and(|status| status != 304);
            self.revisits.extend(digest.map(|digest| (position, digest, has_head)));
        } else if body.is_ok() {
            self.by_digest.extend(digest.map(|digest| (digest, position)));
        }
        let is_answer = head.status > 0 || kind == "revisit" || fails_digest;
        let request = RecordedRequest {
            method: if is_answer { "GET" } else { "" }.to_owned(),
            headers: Vec::new(),
            page: field("warc-page-id"),
            purpose: field("warc-resource-type"),
        };
        let url = field("warc-target-uri").unwrap_or_default();
        let (time, server) = (field("warc-date"), field("warc-ip-address"));
        self.responses.push((
            Recorded { url, request, time, server, head, body, is_damaged: fails_digest },
            ids,
        ));
        Ok(())
    }
}
