//! The responses in a WARC or WACZ file.

use std::collections::{HashMap, HashSet};

use crate::Span;

use super::Recorded;
use crate::FailureKind::{CutShort, NotRecorded};
use crate::http::Head;
use crate::limits::ARCHIVE_BYTES;
use refseal_readers::{ReadError, WarcRecord, read_warc_records};

pub(super) fn is_one(start: &[u8], end: &[u8]) -> bool {
    let is_wacz =
        start.starts_with(b"PK") && memchr::memmem::find(end, b"datapackage.json").is_some();
    is_wacz || start.starts_with(b"WARC/") || start.starts_with(b"\x1f\x8b")
}

pub(super) fn read(file: Span) -> Result<Vec<Recorded>, ReadError> {
    // A request and its response are linked by the id of either.
    let (mut responses, mut not_get) =
        (Vec::<(Recorded, [Option<String>; 2])>::new(), HashSet::new());
    let (mut by_digest, mut held) = (HashMap::<String, usize>::new(), 0);
    read_warc_records(file, &mut |WarcRecord { fields, start_line, headers, body }| {
        let field = |name: &str| {
            let (_, value) = fields.iter().find(|(found, _)| found == name)?;
            Some(value.trim_matches(['<', '>']).to_owned())
        };
        let (ids, digest) =
            (["warc-record-id", "warc-concurrent-to"].map(field), field("warc-payload-digest"));
        let status = start_line.split_whitespace().nth(1).and_then(|word| word.parse().ok());
        let kind = field("warc-type").unwrap_or_default().to_ascii_lowercase();
        let (head, body) = match (&*kind, status) {
            ("request", _) => {
                not_get
                    .extend(ids.into_iter().flatten().filter(|_| !start_line.starts_with("GET ")));
                return Ok(());
            }
            ("response", Some(status)) => {
                by_digest.extend(digest.filter(|_| body.is_ok()).zip(Some(responses.len())));
                (Head { status, headers }, body.map_err(|why| CutShort.because(why)))
            }
            ("revisit", _) => {
                let original =
                    digest.and_then(|digest| Some(&responses[*by_digest.get(&digest)?].0));
                let own =
                    status.filter(|status| *status != 304).map(|status| Head { status, headers });
                let head = own.or_else(|| original.map(|it| it.head.clone())).unwrap_or_default();
                let lacks = || Err(NotRecorded.because("its body is in another archive"));
                (head, original.map_or_else(lacks, |original| original.body.clone()))
            }
            // Such as a screenshot. It is counted, as no answer to a request.
            _ => (Head::default(), Ok(Vec::new())),
        };
        held += body.as_ref().map_or(0, Vec::len);
        ARCHIVE_BYTES.check(held)?;
        let (url, is_get) =
            (field("warc-target-uri").unwrap_or_default(), kind == "revisit" || status.is_some());
        let (time, server) = (field("warc-date"), field("warc-ip-address"));
        responses.push((Recorded { url, is_get, time, server, head, recoded_as: None, body }, ids));
        Ok(())
    })?;
    let marked = responses.into_iter().map(|(response, ids)| Recorded {
        is_get: response.is_get && !ids.iter().flatten().any(|id| not_get.contains(id)),
        ..response
    });
    Ok(marked.collect())
}
