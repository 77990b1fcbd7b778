//! One response of a web archive, whatever the archive's format.

use std::rc::Rc;

use jiff::Timestamp;

use crate::FailureKind::{Credential, CutShort, NotRecorded};
use crate::credentials::hands_out_credential;
use crate::http::{self, Head};
use crate::{FetchFailure, Fixity};

/// A body that its archive confirms, with its content codings undone.
#[derive(Clone)]
pub(super) struct RecordedBody {
    pub bytes: Rc<Vec<u8>>,
    pub content: Fixity,
    /// Whether it is text that is now in UTF-8, and was sent otherwise.
    pub recoded: bool,
}

impl RecordedBody {
    pub(super) fn new(bytes: Vec<u8>) -> Self {
        Self { content: Fixity::of(&bytes), bytes: bytes.into(), recoded: false }
    }
}

/// What is known of the request for a response.
#[derive(Clone, Default)]
pub(super) struct RecordedRequest {
    /// Empty if the record is no answer to a request, as a screenshot is not.
    pub method: String,
    /// With their names in lower case.
    pub headers: Vec<(String, String)>,
    /// What the recorder calls the page or tab that made it.
    pub page: Option<String>,
    /// What the browser wanted, such as `document` or `xhr`.
    pub purpose: Option<String>,
}

/// One response, as its recorder kept it.
pub(super) struct Recorded {
    pub url: String,
    pub request: RecordedRequest,
    /// As the archive writes it.
    pub time: Option<String>,
    pub server: Option<String>,
    pub head: Head,
    pub body: Result<RecordedBody, FetchFailure>,
    /// Whether it fails a digest of its own, so that its head and address are in doubt too.
    pub is_damaged: bool,
}

impl Recorded {
    pub(super) fn timestamp(&self) -> Option<Timestamp> {
        self.time.as_ref()?.parse().ok()
    }

    pub(super) fn request_header(&self, name: &str) -> Option<&str> {
        self.request.headers.iter().find(|(found, _)| found == name).map(|(_, value)| &**value)
    }

    pub(super) fn is_get(&self) -> bool {
        self.request.method == "GET"
    }

    /// Whether it is an answer that a page can show or use.
    pub(super) fn is_answer(&self) -> bool {
        http::is_http(&self.url) && matches!(&*self.request.method, "GET" | "POST")
    }

    /// Whether the browser opened it as a page, or in a frame, if the archive says.
    pub(super) fn is_navigation(&self) -> Option<bool> {
        let purpose = self.request_header("sec-fetch-dest").or(self.request.purpose.as_deref())?;
        Some(purpose.eq_ignore_ascii_case("document"))
    }

    fn essence(&self) -> String {
        self.head.media_type().map(|media_type| media_type.essence).unwrap_or_default()
    }

    /// Whether it is a page, or may lead to one.
    pub(super) fn looks_like_page(&self) -> bool {
        self.essence().contains("html") || matches!(self.head.status, 301..=303 | 307 | 308)
    }

    /// Whether its type is one that pages load, and that people seldom follow a link to.
    pub(super) fn looks_like_resource(&self) -> bool {
        let words =
            ["json", "script", "css", "image/", "font", "video/", "audio/", "wasm", "protobuf"];
        let essence = self.essence();
        words.iter().any(|word| essence.contains(word))
    }

    /// Fails the body if it is not the whole answer, or if it must not be kept.
    pub(super) fn refuse_unusable_body(&mut self) {
        let Ok(body) = &self.body else { return };
        let size = body.content.size;
        let whole_range = format!("bytes 0-{}/{size}", size.saturating_sub(1));
        if self.head.status == 206
            && !self.head.values("content-range").any(|range| range.trim() == whole_range)
        {
            self.body = Err(CutShort.because("the server sent only a part of the body"));
        } else if self.head.status == 304 && size == 0 {
            self.body = Err(NotRecorded.because("its body was in the browser's cache"));
        } else if self.essence().contains("json")
            && hands_out_credential(&body.bytes, self.is_get())
        {
            self.body = Err(Credential.because("the answer contains a credential"));
        }
    }
}
