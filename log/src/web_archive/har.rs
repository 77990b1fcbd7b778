//! HTTP Archive 1.2, which the developer tools of browsers save.

use data_url::forgiving_base64;
use serde::Deserialize;

use super::Recorded;
use crate::FailureKind::{CutShort, NotRecorded, Unreachable};
use crate::FetchFailure;
use crate::http::Head;
use crate::loading::charset;
use refseal_readers::ReadError;

#[derive(Deserialize)]
struct Har {
    log: Log,
}

#[derive(Deserialize)]
struct Log {
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "startedDateTime")]
    time: Option<String>,
    #[serde(rename = "serverIPAddress")]
    server: Option<String>,
    request: Request,
    response: Response,
}

#[derive(Deserialize)]
struct Request {
    method: String,
    url: String,
}

#[derive(Deserialize)]
struct Response {
    /// A request that got no answer has 0 or -1.
    status: i64,
    #[serde(default)]
    headers: Vec<Header>,
    #[serde(default)]
    content: Content,
}

#[derive(Deserialize)]
struct Header {
    name: String,
    value: String,
}

#[derive(Default, Deserialize)]
struct Content {
    size: Option<i64>,
    text: Option<String>,
    encoding: Option<String>,
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

pub(super) fn is_one(bytes: &[u8]) -> bool {
    let start = br#"{"log":{"#;
    without_mark(bytes)
        .iter()
        .filter(|byte| !byte.is_ascii_whitespace())
        .take(start.len())
        .eq(start)
}

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Recorded>, ReadError> {
    // The parser's own message may quote a value, and so a cookie.
    let har: Har = serde_json::from_slice(without_mark(bytes)).map_err(|error| {
        let fault = if error.is_eof() { "is cut short" } else { "is not valid HAR" };
        ReadError::Damaged(format!("it {fault} (line {}, column {})", error.line(), error.column()))
    })?;
    let recorded = |Entry { time, server, request, response }| {
        let headers =
            response.headers.into_iter().map(|it| (it.name.to_ascii_lowercase(), it.value));
        // HTTP/2 sends the status as a field named `:status`.
        let headers = headers.filter(|(name, _)| !name.starts_with(':')).collect();
        let head = Head { status: response.status.try_into().unwrap_or(0), headers };
        let server = server.map(|address| address.trim_matches(['[', ']']).to_owned());
        let recoded_as = recoded_as(&head, &response.content);
        let (is_get, body) = (request.method == "GET", body(&head, response.content));
        Recorded { url: request.url, is_get, time, server, head, recoded_as, body }
    };
    Ok(har.log.entries.into_iter().map(recorded).collect())
}

/// A page that names its encoding only in itself is now in UTF-8, and must be read as that.
fn recoded_as(head: &Head, content: &Content) -> Option<String> {
    let media_type = head.values("content-type").last().filter(|it| charset(it).is_none())?;
    let text =
        content.text.as_ref().filter(|text| content.encoding.is_none() && !text.is_ascii())?;
    (content.size? != text.len() as i64).then(|| format!("{media_type}; charset=utf-8"))
}

fn body(head: &Head, content: Content) -> Result<Vec<u8>, FetchFailure> {
    let lacks = || NotRecorded.because("the archive lacks its body");
    // Browsers also write the size 0 for a body that they no longer have.
    let was_empty =
        content.size == Some(0) && head.values("content-length").all(|length| length.trim() == "0");
    let body = match (content.text.filter(|text| !text.is_empty()), content.encoding.as_deref()) {
        _ if head.status == 0 => Err(Unreachable.because("the browser got no answer")),
        (None, _) if was_empty => Ok(Vec::new()),
        (None, _) => Err(lacks()),
        (Some(text), Some("base64")) => {
            forgiving_base64::decode_to_vec(text.as_bytes()).map_err(|_| lacks())
        }
        // The browser has decoded the text. It must be in the encoding that its header names again.
        (Some(text), _) => Ok(match head.values("content-type").last().and_then(charset) {
            Some(encoding) => encoding.encode(&text).0.into_owned(),
            None => text.into_bytes(),
        }),
    }?;
    // Firefox keeps only the start of a long body. Text may have lost its byte order mark.
    if content.size.is_some_and(|size| size > (body.len() + '\u{feff}'.len_utf8()) as i64) {
        return Err(CutShort.because("the archive has only the start of its body"));
    }
    Ok(body)
}
