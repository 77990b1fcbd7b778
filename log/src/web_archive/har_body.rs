//! Which bytes a server sent, going by what a HAR file has of them.
//!
//! Browsers decode text, label base64 wrongly, cut long bodies, and save their own viewer in place of
//! a document. So each reading of what was saved is tried against the lengths that the file states.

use data_url::forgiving_base64;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::recorded::RecordedBody;
use crate::FailureKind::{CutShort, NotRecorded, Unconfirmed};
use crate::FetchFailure;
use crate::http::Head;
use crate::loading::declared_encoding;

const UTF_8_MARK: &[u8] = "\u{feff}".as_bytes();

/// Past this much saved text, Firefox either cuts a body, or writes other bytes of the right length.
const FIREFOX_TEXT_BYTES: usize = 1 << 20;

/// What a HAR file has of a body.
pub(super) enum Saved {
    Text(Vec<u8>),
    /// Text that is labelled as base64.
    Base64(Vec<u8>),
    /// A file of its own.
    File(Vec<u8>),
}

/// The body of the answer with this `head`, whose entry states this `size`.
pub(super) fn confirm(
    head: &Head,
    size: Option<usize>,
    saved: Saved,
) -> Result<RecordedBody, FetchFailure> {
    let media_type = head.media_type();
    let essence = media_type.as_ref().map_or("", |media_type| &media_type.essence);
    let length = stated_length(head);
    let (Saved::Text(bytes) | Saved::Base64(bytes) | Saved::File(bytes)) = &saved;
    if bytes.is_empty() {
        // Browsers also write the size 0 for a body that they no longer have.
        let was_empty = size.is_none_or(|size| size == 0)
            && (length == Some(0) || matches!(head.status, 204 | 205));
        return match was_empty {
            true => Ok(RecordedBody::new(Vec::new())),
            false => Err(NotRecorded.because("the archive lacks its body")),
        };
    }
    let Some(expected) = length.or(size) else {
        return Err(Unconfirmed.because("the archive states no length for its body"));
    };

    let is_binary = is_binary_type(essence);
    let mut readings = readings(saved, is_binary && length.is_none());
    let as_saved = readings.len();
    let mut declared = media_type.as_ref().and_then(|media_type| media_type.charset);
    if let Some(text) =
        readings.first().and_then(|bytes| str::from_utf8(bytes).ok()).filter(|_| !is_binary)
    {
        declared = declared.or_else(|| declared_encoding(text.as_bytes()));
        let encoded = encodings_of(text, declared);
        readings.extend(encoded);
    }
    let has_length = |length: usize| readings.iter().position(|bytes| bytes.len() == length);
    let Some(found) =
        has_length(expected).filter(|_| size.is_none_or(|size| has_length(size).is_some()))
    else {
        return Err(
            match size.is_some_and(|size| readings.iter().all(|bytes| bytes.len() < size)) {
                true => CutShort.because("the archive has only the start of its body"),
                false => Unconfirmed.because(
                    "the body in the archive does not have the length that is stated for it",
                ),
            },
        );
    };
    let bytes = readings.swap_remove(found);
    if essence == "application/pdf"
        && length.is_none()
        && bytes.trim_ascii_start().starts_with(b"<")
    {
        return Err(
            Unconfirmed.because("the archive has the browser's viewer in place of the document")
        );
    }
    // Only `Content-Length` is the server's word. Playwright states the size of the text in UTF-8.
    let may_be_recoded = length.is_none() && found < as_saved && !is_binary && !bytes.is_ascii();
    let is_utf_8_by_default = !essence.contains("html");
    let is_read_as_utf_8 = bytes.starts_with(UTF_8_MARK)
        || declared.map_or(is_utf_8_by_default, |declared| declared == UTF_8);
    let recoded = may_be_recoded && !is_read_as_utf_8 && str::from_utf8(&bytes).is_ok();
    if length.is_none() && !recoded && lost_bytes(&bytes) {
        return Err(
            Unconfirmed.because("the browser replaced bytes of its body that it could not decode")
        );
    }
    Ok(RecordedBody { recoded, ..RecordedBody::new(bytes) })
}

/// As [`confirm`], for a file that Firefox wrote.
pub(super) fn confirm_from_firefox(
    head: &Head,
    size: Option<usize>,
    saved: Saved,
) -> Result<RecordedBody, FetchFailure> {
    let (Saved::Text(text) | Saved::Base64(text) | Saved::File(text)) = &saved;
    if text.len() >= FIREFOX_TEXT_BYTES {
        return Err(Unconfirmed.because("Firefox does not save a body of this length faithfully"));
    } else if !is_coded(head) || text.is_empty() {
        return confirm(head, size, saved);
    }
    // Its size is that of the compressed body. That can still show that the whole of it came.
    let sent = head.values("content-length").next().and_then(|length| length.trim().parse().ok());
    let decoded = match &saved {
        Saved::Base64(text) => forgiving_base64::decode_to_vec(text).ok().map(|bytes| bytes.len()),
        _ => Some(text.len()),
    };
    if size.is_none() || (size != sent && size != decoded) {
        return Err(Unconfirmed.because(
            "Firefox states only its compressed size, and no Content-Length confirms that",
        ));
    }
    confirm(head, decoded, saved)
}

fn is_coded(head: &Head) -> bool {
    head.values("content-encoding").any(|coding| !coding.eq_ignore_ascii_case("identity"))
}

/// The length of the body by `Content-Length`, where that is the length of what the browser used.
fn stated_length(head: &Head) -> Option<usize> {
    if is_coded(head) || head.values("transfer-encoding").next().is_some() {
        return None;
    }
    let length = head.values("content-length").next()?.trim().parse().ok()?;
    // Some servers give the length of the answer "not modified", and not that of the cached body.
    (head.status != 304 || length > 0).then_some(length)
}

fn is_binary_type(essence: &str) -> bool {
    let starts = [
        "image/",
        "audio/",
        "video/",
        "font/",
        "application/pdf",
        "application/zip",
        "application/wasm",
    ];
    starts.iter().any(|start| essence.starts_with(start))
        && !essence.ends_with("+xml")
        && !essence.ends_with("mpegurl")
}

/// The bytes that `saved` may stand for, the likeliest first.
fn readings(saved: Saved, must_be_base64: bool) -> Vec<Vec<u8>> {
    let decoded = |text: &[u8]| forgiving_base64::decode_to_vec(text).ok();
    match saved {
        Saved::File(bytes) => vec![bytes],
        Saved::Base64(text) | Saved::Text(text) if must_be_base64 => Vec::from_iter(decoded(&text)),
        Saved::Base64(text) => decoded(&text).into_iter().chain([text]).collect(),
        Saved::Text(text) => {
            let other = decoded(&text);
            [text].into_iter().chain(other).collect()
        }
    }
}

/// The bytes that a browser may have decoded to `text`, besides its UTF-8.
fn encodings_of(text: &str, declared: Option<&'static Encoding>) -> Vec<Vec<u8>> {
    let mut all = vec![[UTF_8_MARK, text.as_bytes()].concat()];
    // A browser takes text that declares nothing for windows-1252.
    let encoding = declared.unwrap_or(WINDOWS_1252);
    if let (bytes, used, false) = encoding.encode(text)
        && used != UTF_8
    {
        all.push(bytes.into_owned());
    }
    // Firefox saves text that it cannot decode with one character for each byte.
    all.extend(
        text.chars().map(|character| u8::try_from(character).ok()).collect::<Option<Vec<_>>>(),
    );
    all
}

fn lost_bytes(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|text| text.contains(char::REPLACEMENT_CHARACTER))
}
