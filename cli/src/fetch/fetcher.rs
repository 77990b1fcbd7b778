//! One target, from the first request to the end of the last body.

use std::io::Read;
use std::sync::Once;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use refseal_manifest::disk::FileError;
use refseal_manifest::limits::Exceeded;
use refseal_manifest::log::limits::{REDIRECT_BYTES, REDIRECTS};
use refseal_manifest::log::{
    FailureKind, Fetch, FetchFailure, KeepError, Log, Record, RecordError, RecordedBinding,
    Redirect,
};
use refseal_manifest::{Count, Fixity};
use ureq::http::{HeaderName, Response, Uri, header};
use ureq::{Agent, Body, Error, Proxy};

use super::agent::NotPublic;
use super::url;
use crate::http::{self, proxy};
use crate::outcome::Failure;
use crate::terminal;

/// Where a body goes.
#[derive(Clone, Copy)]
pub enum Sink<'a> {
    /// Into the content of a log.
    Keep(&'a Log),
    /// Nowhere: only its digest is wanted.
    Discard,
}

impl Sink<'_> {
    fn take(self, body: impl Read) -> Result<Fixity, KeepError> {
        match self {
            Self::Keep(log) => log.keep(body),
            Self::Discard => Fixity::of_reader(body).map_err(KeepError::Source),
        }
    }
}

/// What came of fetching a target.
#[derive(Clone)]
pub struct Fetched {
    /// When the first request was made.
    pub time: Timestamp,
    pub fetch: Fetch,
    /// The body, if the whole of one came.
    pub content: Option<Fixity>,
}

impl Fetched {
    /// `record`, with this as its time, fetch and content.
    pub fn complete(&self, record: Record) -> Record {
        Record { time: self.time, fetch: Some(self.fetch.clone()), content: self.content, ..record }
    }
}

/// Fetches within the bounds that [`FetchArgs`](super::FetchArgs) set.
pub struct Fetcher {
    /// The client for hosts that the user did not type, unless those may be private too.
    pub(super) guarded: Option<Agent>,
    pub(super) unguarded: Agent,
    /// The proxy that an option names, in place of those in the environment.
    pub(super) proxy: Option<Proxy>,
    pub(super) timeout: Duration,
    pub(super) max_size: u64,
}

fn failure(kind: FailureKind, reason: impl ToString) -> FetchFailure {
    FetchFailure { kind, reason: reason.to_string() }
}

impl Fetcher {
    /// Fetches `target`. Whatever the network does is in the result; only the disk gives an error.
    pub fn fetch(
        &self,
        target: &str,
        typed_hosts: &[String],
        sink: Sink,
    ) -> Result<Fetched, FileError> {
        let time = Timestamp::now();
        let mut fetch = Fetch { typed_hosts: typed_hosts.to_vec(), ..Fetch::default() };
        let body = self.follow(target, &mut fetch).and_then(|answer| self.body(answer));
        let content = match body.map(|body| sink.take(body)) {
            Ok(Ok(content)) => Ok(content),
            Ok(Err(KeepError::Store(error))) => return Err(error),
            Ok(Err(KeepError::Source(error))) => {
                Err(self.explain(error.into(), FailureKind::CutShort))
            }
            Err(failure) => Err(failure),
        };
        let content = content.map_err(|failure| fetch.failure = Some(failure)).ok();
        Ok(Fetched { time, fetch, content })
    }

    /// Follows redirects, noting each in `fetch`, up to the first answer that is not one.
    fn follow(&self, target: &str, fetch: &mut Fetch) -> Result<Response<Body>, FetchFailure> {
        let deadline = Instant::now() + self.timeout;
        loop {
            let url = fetch.final_target(target);
            let answer = self.request(url, &fetch.typed_hosts, deadline)?;
            let status = answer.status().as_u16();
            match redirect(&answer, url, &fetch.redirects) {
                Ok(Some(binding)) => fetch.redirects.push(Redirect { status, binding }),
                last => {
                    fetch.status = Some(status);
                    fetch.media_type = field(&answer, header::CONTENT_TYPE).pop();
                    let codings = field(&answer, header::CONTENT_ENCODING);
                    fetch.content_coding = (!codings.is_empty()).then(|| codings.join(", "));
                    return last.map(|_| answer);
                }
            }
        }
    }

    fn request(
        &self,
        url: &str,
        typed_hosts: &[String],
        deadline: Instant,
    ) -> Result<Response<Body>, FetchFailure> {
        let uri = url::request(url).map_err(|reason| failure(FailureKind::NotHttp, reason))?;
        let is_typed = typed_hosts.iter().any(|typed| uri.host() == Some(typed));
        let (agent, proxy) = match &self.guarded {
            Some(guarded) if !is_typed => {
                note_unused_proxy(&uri);
                (guarded, None)
            }
            _ if self.proxy.is_some() => (&self.unguarded, self.proxy.clone()),
            _ => {
                let unusable = |error: Failure| failure(FailureKind::Unreachable, error.message());
                (&self.unguarded, proxy::from_environment(&uri).map_err(unusable)?)
            }
        };
        let left = deadline.saturating_duration_since(Instant::now());
        let answer = agent.get(uri).config().proxy(proxy).timeout_global(Some(left)).build().call();
        answer.map_err(|error| self.explain(error, FailureKind::Unreachable))
    }

    fn body(&self, answer: Response<Body>) -> Result<impl Read + use<>, FetchFailure> {
        if answer.status() == 206 {
            return Err(failure(FailureKind::CutShort, "the server sent only a part of the body"));
        }
        if answer.body().content_length().is_some_and(|length| length > self.max_size) {
            return Err(self.too_large());
        }
        Ok(answer.into_body().into_with_config().limit(self.max_size).reader())
    }

    fn too_large(&self) -> FetchFailure {
        let most = Count::of(self.max_size, "byte");
        failure(FailureKind::TooLarge, format!("the body is longer than {most}"))
    }

    fn explain(&self, error: Error, otherwise: FailureKind) -> FetchFailure {
        match error {
            Error::Timeout(_) => {
                let allowed = Count::of(self.timeout.as_secs(), "second");
                failure(FailureKind::Timeout, format!("no whole answer came in {allowed}"))
            }
            Error::BodyExceedsLimit(_) => self.too_large(),
            Error::Other(cause) if cause.is::<NotPublic>() => {
                failure(FailureKind::PrivateAddress, cause)
            }
            _ if otherwise == FailureKind::CutShort => {
                failure(otherwise, "the body broke off before its end")
            }
            Error::Io(cause) => failure(otherwise, cause),
            other => failure(otherwise, other),
        }
    }
}

fn note_unused_proxy(url: &Uri) {
    static ONCE: Once = Once::new();
    if let Some((variable, _)) = proxy::named_for(url) {
        ONCE.call_once(|| {
            terminal::note(format_args!(
                "{variable} is not used for hosts that you did not type, as a proxy hides whether they are private; with --allow-private it is"
            ));
        });
    }
}

/// The binding of the `Location` to follow, if `answer` to a request for `url` has one.
fn redirect(
    answer: &Response<Body>,
    url: &str,
    followed: &[Redirect],
) -> Result<Option<RecordedBinding>, FetchFailure> {
    let bad = |reason| failure(FailureKind::BadRedirect, reason);
    let mut locations = field(answer, header::LOCATION);
    locations.dedup();
    let location = match (answer.status().as_u16(), locations.as_slice()) {
        (301..=303 | 307 | 308, [location]) => location,
        (301..=303 | 307 | 308, [_, _, ..]) => return Err(bad("a redirect has several locations")),
        _ => return Ok(None),
    };
    let bytes: usize = followed.iter().map(|redirect| redirect.binding.size()).sum();
    REDIRECTS.check(followed.len() + 1).and(REDIRECT_BYTES.check(bytes)).map_err(
        |Exceeded(limit)| {
            let reason = format!("there were more than {} {}", Count(limit.most), limit.what);
            failure(FailureKind::TooManyRedirects, reason)
        },
    )?;
    match Fetch::request_url(url).map(|base| RecordedBinding::new(&base, location)) {
        Some(Ok(binding)) => Ok(Some(binding)),
        Some(Err(RecordError::Password(_))) => {
            Err(failure(FailureKind::Password, "a redirect leads to a URL with a password in it"))
        }
        _ => Err(bad("the location of a redirect does not resolve")),
    }
}

fn field(answer: &Response<Body>, name: HeaderName) -> Vec<String> {
    http::head(answer).values(name.as_str()).map(str::to_owned).collect()
}
