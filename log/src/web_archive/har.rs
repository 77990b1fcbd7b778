//! HTTP Archive 1.2, which the developer tools of browsers and Playwright save.

use std::collections::HashMap;
use std::rc::Rc;

use refseal_readers::ReadError;
use serde::Deserialize;
use sha1::{Digest as _, Sha1};

use super::har_body::{self, Saved};
use super::recorded::{Recorded, RecordedBody, RecordedRequest};
use crate::FailureKind::{CutShort, NotRecorded, Unconfirmed, Unreachable};
use crate::FetchFailure;
use crate::http::Head;
use crate::limits::ARCHIVE_BYTES;

#[derive(Deserialize)]
struct Har {
    log: HarLog,
}

#[derive(Deserialize)]
struct HarLog {
    #[serde(default)]
    creator: HarCreator,
    entries: Vec<HarEntry>,
}

#[derive(Default, Deserialize)]
struct HarCreator {
    #[serde(default)]
    name: String,
}

#[derive(Deserialize)]
struct HarEntry {
    #[serde(rename = "startedDateTime")]
    time: Option<String>,
    #[serde(rename = "serverIPAddress")]
    server: Option<String>,
    pageref: Option<String>,
    #[serde(rename = "_resourceType")]
    resource_type: Option<String>,
    request: HarRequest,
    response: HarResponse,
}

#[derive(Deserialize)]
struct HarRequest {
    method: String,
    url: String,
    #[serde(default)]
    headers: Vec<HarHeader>,
}

#[derive(Deserialize)]
struct HarResponse {
    /// A request that got no answer has 0 or -1.
    status: i64,
    #[serde(default)]
    headers: Vec<HarHeader>,
    #[serde(default)]
    content: HarContent,
    /// How Chrome says that the request failed.
    #[serde(rename = "_error")]
    error: Option<String>,
    /// How Playwright says so.
    #[serde(rename = "_failureText")]
    failure: Option<String>,
}

#[derive(Deserialize)]
struct HarHeader {
    name: String,
    value: String,
}

#[derive(Default, Deserialize)]
struct HarContent {
    size: Option<i64>,
    text: Option<String>,
    encoding: Option<String>,
    /// The file in which Playwright has put the body. It is named by its SHA-1.
    #[serde(rename = "_file")]
    file: Option<String>,
}

/// Reads the file with this name that belongs to the archive.
type ReadAttached<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

pub(super) fn is_one(bytes: &[u8]) -> bool {
    let start = br#"{"log":{"#;
    let significant = without_mark(bytes).iter().filter(|byte| !byte.is_ascii_whitespace());
    significant.take(start.len()).eq(start)
}

pub(super) fn read(bytes: &[u8], attached: ReadAttached) -> Result<Vec<Recorded>, ReadError> {
    // The parser's own message may quote a value, and so a cookie.
    let har: Har = serde_json::from_slice(without_mark(bytes)).map_err(|error| {
        let fault = if error.is_eof() { "is cut short" } else { "is not valid HAR" };
        ReadError::Damaged(format!("it {fault} (line {}, column {})", error.line(), error.column()))
    })?;
    let is_from_firefox = har.log.creator.name == "Firefox";
    let mut bodies = Bodies { attached, is_from_firefox, confirmed: HashMap::new(), bytes: 0 };
    let mut responses = Vec::new();
    for HarEntry { time, server, pageref, resource_type, request, mut response } in har.log.entries
    {
        let status = response.status.try_into().unwrap_or(0);
        let head = Head { status, headers: headers(std::mem::take(&mut response.headers)) };
        let body = bodies.of(&head, response);
        ARCHIVE_BYTES.check(bodies.bytes)?;
        let server = server.map(|address| address.trim_matches(['[', ']']).to_owned());
        let HarRequest { method, url, headers: sent } = request;
        let request = RecordedRequest {
            method,
            headers: headers(sent),
            page: pageref,
            purpose: resource_type,
        };
        let server = server.filter(|address| !address.is_empty());
        responses.push(Recorded { url, request, time, server, head, body, is_damaged: false });
    }
    Ok(responses)
}

/// HTTP/2 sends the status and the method as fields whose names start with a colon.
fn headers(all: Vec<HarHeader>) -> Vec<(String, String)> {
    let headers = all.into_iter().filter(|header| !header.name.starts_with(':'));
    headers.map(|header| (header.name.to_ascii_lowercase(), header.value)).collect()
}

struct Bodies<'a> {
    attached: ReadAttached<'a>,
    is_from_firefox: bool,
    /// What came of each attached file, by its name and by all that confirms it. Entries share files.
    confirmed: HashMap<Rc<str>, Result<RecordedBody, FetchFailure>>,
    /// How many bytes of attached files have been read.
    bytes: usize,
}

impl Bodies<'_> {
    fn of(&mut self, head: &Head, response: HarResponse) -> Result<RecordedBody, FetchFailure> {
        let HarContent { size, text, encoding, file } = response.content;
        let size = size.and_then(|size| usize::try_from(size).ok());
        if head.status == 0 {
            return Err(Unreachable.because("the browser got no answer"));
        } else if response.error.or(response.failure).is_some_and(|error| !error.is_empty()) {
            return Err(CutShort.because("the browser did not get the whole answer"));
        }
        let Some(name) = file else {
            let text = text.unwrap_or_default().into_bytes();
            let is_base64 = encoding.as_deref() == Some("base64");
            let confirm = if self.is_from_firefox {
                har_body::confirm_from_firefox
            } else {
                har_body::confirm
            };
            return confirm(
                head,
                size,
                if is_base64 { Saved::Base64(text) } else { Saved::Text(text) },
            );
        };
        let stated =
            ["content-type", "content-length", "content-encoding"].map(|name| head.joined(name));
        let key = Rc::from(format!("{name} {size:?} {} {stated:?}", head.status));
        if !self.confirmed.contains_key(&key) {
            let body = self
                .read(&name)
                .and_then(|bytes| har_body::confirm(head, size, Saved::File(bytes)));
            self.confirmed.insert(Rc::clone(&key), body);
        }
        self.confirmed[&key].clone()
    }

    /// The digest in the name keeps an archive from naming any other file of the user's.
    fn read(&mut self, name: &str) -> Result<Vec<u8>, FetchFailure> {
        let (digest, extension) = name.split_once('.').unwrap_or((name, ""));
        let is_plain = extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let digest = hex::decode(digest).ok().filter(|digest| digest.len() == 20 && is_plain);
        let Some((digest, bytes)) =
            digest.and_then(|digest| Some((digest, (self.attached)(name)?)))
        else {
            return Err(NotRecorded.because("the file with its body is not with the archive"));
        };
        self.bytes += bytes.len();
        if Sha1::digest(&bytes)[..] != digest {
            return Err(
                Unconfirmed.because("the file with its body does not have the digest in its name")
            );
        }
        Ok(bytes)
    }
}
