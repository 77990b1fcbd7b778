//! A log as a WARC 1.1 file (ISO 28500), with a gzip member for each record.

use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use refseal_core::Components;
use serde_json::json;

use crate::{
    Digest, Fetch, FileError, Fixity, Hashing, LogError, Response, SignedRecord, VerifiedLog, http,
};

const NOT_IN_URI: &AsciiSet = &CONTROLS.add(b' ').add(b'<').add(b'>');

/// These describe the body on its way, and are written anew for the body that is stored.
const REWRITTEN: [&str; 6] = [
    "content-encoding",
    "content-length",
    "content-range",
    "content-type",
    "location",
    "transfer-encoding",
];

/// What an export contains.
#[derive(Clone, Copy, Debug, Default)]
pub struct Exported {
    /// The number of the log's records, each of which is described in a `metadata` record.
    pub records: u64,
    /// The number of responses and of other stored files that can be replayed.
    pub responses: u64,
}

/// A response or a resource in the WARC, as an index lists it.
pub(super) struct Entry {
    pub url: String,
    pub time: Timestamp,
    pub status: u16,
    pub media_type: String,
    pub payload: Digest,
    /// Its offset and its length.
    pub place: (u64, u64),
    /// The number of the record, if this is where that record's own target led.
    pub page_of: Option<u64>,
}

pub(super) struct WarcWriter<'a> {
    log: &'a VerifiedLog,
    out: &'a mut dyn Write,
    path: &'a Path,
    offset: u64,
    entries: Vec<Entry>,
}

impl<'a> WarcWriter<'a> {
    pub(super) fn write(
        log: &'a VerifiedLog,
        out: &'a mut dyn Write,
        path: &'a Path,
    ) -> Result<(Exported, Vec<Entry>), LogError> {
        let mut writer = Self { log, out, path, offset: 0, entries: Vec::new() };
        let about = concat!(
            "software: refseal ",
            env!("CARGO_PKG_VERSION"),
            "\r\nformat: WARC File Format 1.1\r\n"
        );
        let fields = [("Content-Type", "application/warc-fields".to_owned())];
        writer.record("warcinfo", Timestamp::now(), &fields, about.as_bytes(), None)?;
        log.try_each(|signed| writer.log_record(&signed))?;
        let (summary, responses) = (log.summary(), writer.entries.len() as u64);
        Ok((Exported { records: summary.records, responses }, writer.entries))
    }

    fn log_record(&mut self, signed: &SignedRecord) -> Result<(), LogError> {
        let (number, record, summary) = (signed.number, &signed.record, self.log.summary());
        // What was imported is replayed at the time at which it was recorded.
        let claimed = record
            .imported
            .as_ref()
            .and_then(|imported| imported.claimed_time.as_ref()?.parse().ok());
        let time = claimed.filter(|_| record.fetch.is_some()).unwrap_or(record.time);
        let withheld_by = summary.withheld.get(&number);
        if withheld_by.is_none() {
            let is_got = |url: &str| {
                record
                    .fetches()
                    .any(|(other, fetch, _)| fetch.method.is_none() && other.target() == url)
            };
            for (position, (binding, fetch, content)) in record.fetches().enumerate() {
                // A program that replays finds an answer by its URL, and this one must not hide the page.
                if fetch.method.is_some() && is_got(binding.target()) {
                    continue;
                }
                let time = fetch.time.unwrap_or(time);
                self.fetch(
                    binding.target(),
                    fetch,
                    content,
                    time,
                    (position == 0).then_some(number),
                )?;
            }
            if let (None, Some(content)) = (&record.fetch, record.content) {
                self.resource(uri(record.binding.target()), content, time, number)?;
            }
        }
        let about = json!({
            "number": number, "id": signed.id, "signer": signed.signer, "record": record,
            "proven_time": summary.proven_time(number), "withheld_by": withheld_by, "erased": signed.erased,
        });
        let fields = [
            ("WARC-Target-URI", format!("urn:refseal:record:{number}")),
            ("Content-Type", "application/json".to_owned()),
        ];
        self.record("metadata", record.time, &fields, about.to_string().as_bytes(), None).map(drop)
    }

    /// Content that the signer handed in. Only its URL says what type it has.
    fn resource(
        &mut self,
        url: String,
        content: Fixity,
        time: Timestamp,
        number: u64,
    ) -> Result<(), LogError> {
        let guess = mime_guess::from_path(Components::split(&url).path);
        let media_type = guess.first_or_octet_stream().to_string();
        let fields = [("WARC-Target-URI", url.clone()), ("Content-Type", media_type.clone())];
        let place = self.record("resource", time, &fields, b"", Some(content))?;
        let (payload, page_of) = (content.sha256, Some(number));
        self.entries.push(Entry { url, time, status: 200, media_type, payload, place, page_of });
        Ok(())
    }

    /// Each redirect, whose body was not kept, and then the last answer if the whole of it came.
    fn fetch(
        &mut self,
        target: &str,
        fetch: &Fetch,
        content: Option<Fixity>,
        time: Timestamp,
        page_of: Option<u64>,
    ) -> Result<(), LogError> {
        let hops = fetch.redirects.iter().map(|hop| {
            (hop.status, &hop.response, vec![("location", Some(hop.binding.reference()))], None)
        });
        let last = fetch.status.zip(content).map(|(status, content)| {
            let location = fetch.response.as_ref().and_then(|response| response.header("location"));
            let own = vec![
                ("content-type", fetch.media_type.as_deref()),
                ("content-encoding", fetch.content_coding.as_deref()),
                ("location", location),
            ];
            // The whole body came from a browser's cache, or in one range. A replay is asked for all of it.
            let status =
                if (status == 304 && content.size > 0) || status == 206 { 200 } else { status };
            (status, &fetch.response, own, Some(content))
        });
        let urls =
            [target].into_iter().chain(fetch.redirects.iter().map(|hop| hop.binding.target()));
        for (url, (status, response, own, content)) in urls.map(uri).zip(hops.chain(last)) {
            let payload = content.unwrap_or(Fixity::of(b""));
            let mut fields = vec![
                ("WARC-Target-URI", url.clone()),
                ("WARC-Payload-Digest", format!("sha256:{}", payload.sha256)),
                ("Content-Type", "application/http; msgtype=response".to_owned()),
            ];
            let server =
                response.as_ref().and_then(|response| response.server.as_ref()?.parse().ok());
            fields.extend(
                server.map(|address: std::net::IpAddr| ("WARC-IP-Address", address.to_string())),
            );
            let head = http_head(status, response.as_ref(), &own, payload.size);
            let place = self.record("response", time, &fields, head.as_bytes(), content)?;
            let media_type = fetch.media_type.as_deref().filter(|_| content.is_some());
            let media_type =
                media_type.and_then(|header| header.split(';').next()).unwrap_or("unk").to_owned();
            let (payload, page_of) = (payload.sha256, page_of.filter(|_| content.is_some()));
            self.entries.push(Entry { url, time, status, media_type, payload, place, page_of });
        }
        Ok(())
    }

    /// Writes a record whose block is `start` and then `content`. Gives its offset and its length.
    fn record(
        &mut self,
        kind: &str,
        time: Timestamp,
        fields: &[(&str, String)],
        start: &[u8],
        content: Option<Fixity>,
    ) -> Result<(u64, u64), LogError> {
        let unwritable = FileError::at("write", self.path);
        let write_block = |out: &mut dyn Write| {
            out.write_all(start).map_err(&unwritable)?;
            content.map_or(Ok(()), |content| self.log.reader().copy_stored(content, out))
        };
        let mut block = Hashing::new(io::sink());
        write_block(&mut block)?;
        let Fixity { size, sha256 } = block.fixity();
        let id = uuid(&format!("{} {time} {sha256}", self.offset));
        let fields: String =
            fields.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let header = format!(
            "WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Record-ID: <urn:uuid:{id}>\r\nWARC-Date: {time:.3}\r\n\
             {fields}WARC-Block-Digest: sha256:{sha256}\r\nContent-Length: {size}\r\n\r\n"
        );
        let mut member = GzEncoder::new(Hashing::new(&mut *self.out), Compression::fast());
        member.write_all(header.as_bytes()).map_err(&unwritable)?;
        write_block(&mut member)?;
        let written = member.write_all(b"\r\n\r\n").and_then(|()| member.finish());
        let length = written.map_err(&unwritable)?.fixity().size;
        self.offset += length;
        Ok((self.offset - length, length))
    }
}

fn uri(target: &str) -> String {
    let requested = http::request_url(target);
    utf8_percent_encode(requested.as_ref().map_or(target, |url| url.uri()), NOT_IN_URI).to_string()
}

/// No name or value can end its line, so none can add a header or a record of its own.
fn http_head(
    status: u16,
    response: Option<&Response>,
    own: &[(&str, Option<&str>)],
    size: u64,
) -> String {
    let kept = response
        .iter()
        .flat_map(|response| &response.headers)
        .map(|(name, value)| (&**name, &**value));
    let is_token = |name: &str| name.bytes().all(|byte| byte.is_ascii_graphic() && byte != b':');
    let kept = kept.filter(|(name, _)| is_token(name) && !REWRITTEN.contains(name));
    let headers = kept.chain(own.iter().filter_map(|(name, value)| Some((*name, (*value)?))));
    let line =
        |(name, value): (_, &str)| format!("{name}: {}\r\n", value.replace(char::is_control, " "));
    // The log keeps no reason phrase, and some programs that replay need one.
    let phrase = if status == 200 { "OK" } else { "Recorded" };
    let headers: String = headers.map(line).collect();
    format!("HTTP/1.1 {status} {phrase}\r\n{headers}content-length: {size}\r\n\r\n")
}

/// A UUID of version 8, made from a name (RFC 9562 §B.2).
fn uuid(name: &str) -> String {
    let hex = Digest::of(name.as_bytes()).to_string();
    format!("{}-{}-8{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..32])
}
