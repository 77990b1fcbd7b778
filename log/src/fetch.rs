//! What a record says of retrieving its target. The requests are the caller's.

use std::borrow::Cow;
use std::io::Read;

use jiff::Timestamp;
use refseal_readers::decode_content;
use refseal_readers::limits::DOCUMENT_BYTES;
use serde::{Deserialize, Serialize};

use crate::LogProblem;
use crate::credentials::Removal;
use crate::http::limits::REDIRECTS;
use crate::http::{self, Head, RedirectError};
use crate::limits::{CONTENT_CODINGS, REDIRECT_BYTES};
use crate::{RecordedBinding, Response};

/// One attempt to retrieve a target over HTTP.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fetch {
    /// When the first request was made. In an imported record, that is the archive's claim.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::optional")]
    pub time: Option<Timestamp>,
    /// The method of the first request, unless it is `GET`. A request's body is never kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// The status of the answer to the last request, if one came.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// Why no whole body was got.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<FetchFailure>,
    /// Whether the content is text that a browser had decoded, and is now in UTF-8. It is then not the
    /// bytes that were sent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub recoded: bool,
    /// The headers of the first request, as [`kept_of_request`](crate::kept_of_request) leaves them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub request: Vec<(String, String)>,
    /// That answer's headers and server. A record of format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub response: Option<Response>,
    /// Each redirect, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub redirects: Vec<Redirect>,
    /// That answer's `Content-Type`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub media_type: Option<String>,
    /// The hosts that the user named, which were free to have private addresses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub typed_hosts: Vec<String>,
    /// That answer's `Content-Encoding`. The content is kept as it was sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content_coding: Option<String>,
}

/// An answer that sent the client elsewhere.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Redirect {
    /// Its status.
    pub status: u16,
    /// Its `Location`, resolved against the URL that was requested.
    pub binding: RecordedBinding,
    /// Its headers and server. A record of format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub response: Option<Response>,
}

/// Why a [`Fetch`] got no whole body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FetchFailure {
    /// The class of the cause.
    pub kind: FailureKind,
    /// The cause, in words.
    pub reason: String,
}

/// The classes of [`FetchFailure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FailureKind {
    /// No answer came: the name, the connection, TLS or the protocol failed.
    Unreachable,
    /// The time allowed ran out.
    Timeout,
    /// The body ended early.
    CutShort,
    /// The body is longer than was allowed.
    TooLarge,
    /// The host has no public address.
    PrivateAddress,
    /// The URL is not one that HTTP can request.
    NotHttp,
    /// A `Location` contains a password. It is not recorded.
    Password,
    /// A `Location` does not resolve, or there are several. It is not recorded.
    BadRedirect,
    /// The redirects were too many, or too long.
    TooManyRedirects,
    /// The signer chose not to contact the host.
    ExcludedHost,
    /// The web archive that was imported does not contain the answer.
    NotRecorded,
    /// The web archive that was imported has a body, but its own digests or lengths do not confirm that.
    Unconfirmed,
    /// The answer hands out a credential, or the request would need one.
    Credential,
    /// What this address gave, or this same content, was withheld from the log before.
    Withheld,
}

impl FailureKind {
    /// The failure of a fetch whose content was withheld before.
    pub fn withheld() -> FetchFailure {
        Self::Withheld.because("its content was withheld from this log before")
    }

    /// A failure of this kind.
    pub fn because(self, reason: impl ToString) -> FetchFailure {
        FetchFailure { kind: self, reason: reason.to_string() }
    }
}

impl From<RedirectError> for FetchFailure {
    fn from(error: RedirectError) -> Self {
        let kind = match error {
            RedirectError::TooMany => FailureKind::TooManyRedirects,
            RedirectError::Password => FailureKind::Password,
            _ => FailureKind::BadRedirect,
        };
        kind.because(error)
    }
}

impl Fetch {
    /// Calls `request` for `target` and for each redirect, records those and the last answer's head,
    /// and gives that answer's body. With a head, `request` gives what is to be kept of it.
    pub fn follow<T>(
        &mut self,
        target: &str,
        mut request: impl FnMut(&str) -> Result<(Head, Response, T), FetchFailure>,
    ) -> Result<T, FetchFailure> {
        let answer = http::follow(target, |url, redirect| {
            if let Some((status, binding)) = redirect {
                let bytes: usize = self.redirects.iter().map(|hop| hop.binding.size()).sum();
                let too_long = |limit| FailureKind::TooManyRedirects.because(limit);
                REDIRECT_BYTES.check(bytes).map_err(too_long)?;
                let binding = RecordedBinding::new(binding.base(), binding.reference())
                    .map_err(|error| FailureKind::BadRedirect.because(error))?;
                self.redirects.push(Redirect { status, binding, response: self.response.take() });
                (self.status, self.media_type, self.content_coding) = (None, None, None);
            }
            let (head, response, body) = request(url)?;
            (self.status, self.response) = (Some(head.status), Some(response));
            self.media_type = head.joined("content-type");
            self.content_coding = head.joined("content-encoding");
            Ok((head, body))
        });
        answer.map(|(_, body)| body)
    }

    /// Where the redirects led, if they started at `target`.
    pub fn final_target<'a>(&'a self, target: &'a str) -> &'a str {
        self.redirects.last().map_or(target, |redirect| redirect.binding.target())
    }

    /// Whether a whole body came with a status of success.
    pub fn succeeded(&self) -> bool {
        self.failure.is_none() && matches!(self.status, Some(200..300))
    }

    /// Whether the server answered that there is nothing.
    pub fn is_absent(&self) -> bool {
        self.failure.is_none() && matches!(self.status, Some(404 | 410))
    }

    /// What is kept of each redirect, and of the last answer.
    pub fn responses(&self) -> impl Iterator<Item = &Response> {
        self.redirects.iter().map(|hop| &hop.response).chain([&self.response]).flatten()
    }

    /// `body` with its content codings undone, unless they are unknown, damaged or expand too far.
    pub fn decoded<'a>(&self, body: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        let codings = self.content_coding.as_deref().unwrap_or_default().to_ascii_lowercase();
        let codings =
            codings.rsplit(',').map(str::trim).filter(|coding| !matches!(*coding, "" | "identity"));
        CONTENT_CODINGS.check(codings.clone().count()).ok()?;
        codings.into_iter().try_fold(Cow::Borrowed(body), |body, coding| {
            let mut decoded = Vec::new();
            let decoder = decode_content(coding, &*body).ok()?;
            decoder.take(DOCUMENT_BYTES.most + 1).read_to_end(&mut decoded).ok()?;
            DOCUMENT_BYTES.check(decoded.len()).ok().map(|()| Cow::Owned(decoded))
        })
    }

    /// The first format that has all its fields.
    pub(crate) fn oldest_format(&self) -> u64 {
        use FailureKind::{Credential, ExcludedHost, NotRecorded, Unconfirmed, Withheld};
        let kind = self.failure.as_ref().map(|failure| failure.kind);
        let needs_3 = self.time.is_some()
            || self.method.is_some()
            || self.recoded
            || !self.request.is_empty()
            || self.responses().any(|response| !response.names.is_empty())
            || matches!(kind, Some(Unconfirmed | Credential | Withheld));
        let needs_2 =
            self.responses().next().is_some() || matches!(kind, Some(ExcludedHost | NotRecorded));
        if needs_3 { 3 } else { 1 + u64::from(needs_2) }
    }

    pub(crate) fn remove_credentials(&mut self, removal: &mut Removal) {
        self.failure.iter_mut().for_each(|failure| removal.in_text(&mut failure.reason));
        self.redirects.iter_mut().for_each(|hop| hop.binding.remove_credentials(removal));
        let responses = self.redirects.iter_mut().map(|hop| &mut hop.response);
        for response in responses.chain([&mut self.response]).flatten() {
            for (name, value) in &mut response.headers {
                match name.ends_with("location") {
                    true => removal.in_url(value),
                    false => removal.in_text(value),
                }
            }
        }
    }

    /// What is wrong, unless each redirect follows from the one before, and there is content exactly
    /// when nothing failed.
    pub(crate) fn problem<'a>(
        &'a self,
        mut target: &'a str,
        has_content: bool,
    ) -> Option<LogProblem> {
        if let Err(limit) = REDIRECTS.check(self.redirects.len()) {
            return Some(LogProblem::malformed(limit));
        }
        for Redirect { binding, .. } in &self.redirects {
            let requested = http::request_url(target);
            let expected =
                requested.and_then(|base| RecordedBinding::new(&base, binding.reference()).ok());
            if expected.as_ref() != Some(binding) {
                let reason = format!("the redirect from {target} is not resolved against it");
                return binding.problem().or(Some(binding.base_not_covered(reason)));
            }
            target = binding.target();
        }
        match (&self.failure, self.status, has_content) {
            (Some(_), _, false) | (None, Some(_), true) => None,
            _ => Some(LogProblem::malformed(
                "its fetch has neither just a failure nor a whole answer",
            )),
        }
    }
}
