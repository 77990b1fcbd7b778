//! One target, from the first request to the end of the last body.

use std::io::Read;
use std::sync::Once;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use refseal_manifest::http::Head;
use refseal_manifest::log::{FailureKind, Fetch, FetchFailure, Log, LogError, Record};
use refseal_manifest::{Count, Fixity};
use ureq::http::{Response, Uri};
use ureq::{Agent, Body, Error, Proxy};

use super::agent::NotPublic;
use super::url;
use crate::http::{self, proxy};
use crate::outcome::Failure;
use crate::terminal;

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

impl Fetcher {
    /// Fetches `target`, and keeps the body in `log` if there is one. Whatever the network does is in
    /// the result; only the disk gives an error.
    pub fn fetch(
        &self,
        target: &str,
        typed_hosts: &[String],
        log: Option<&Log>,
    ) -> Result<Fetched, LogError> {
        let (time, deadline) = (Timestamp::now(), Instant::now() + self.timeout);
        let mut fetch = Fetch { typed_hosts: typed_hosts.to_vec(), ..Fetch::default() };
        let answer = fetch.follow(target, |url| self.request(url, typed_hosts, deadline));
        let read = |body| match log {
            Some(log) => log.keep(body),
            None => Fixity::of_reader(body).map_err(LogError::Content),
        };
        let content = match answer.and_then(|answer| self.body(answer)).map(read) {
            Ok(Err(LogError::Content(error))) => {
                Err(self.explain(error.into(), FailureKind::CutShort))
            }
            Ok(content) => Ok(content?),
            Err(failure) => Err(failure),
        };
        let content = content.map_err(|failure| fetch.failure = Some(failure)).ok();
        Ok(Fetched { time, fetch, content })
    }

    fn request(
        &self,
        url: &str,
        typed_hosts: &[String],
        deadline: Instant,
    ) -> Result<(Head, Response<Body>), FetchFailure> {
        let uri =
            url::request(url).map_err(|reason| FetchFailure::new(FailureKind::NotHttp, reason))?;
        let is_typed = typed_hosts.iter().any(|typed| uri.host() == Some(typed));
        let (agent, proxy) = match &self.guarded {
            Some(guarded) if !is_typed => {
                note_unused_proxy(&uri);
                (guarded, None)
            }
            _ if self.proxy.is_some() => (&self.unguarded, self.proxy.clone()),
            _ => {
                let unusable =
                    |error: Failure| FetchFailure::new(FailureKind::Unreachable, error.message());
                (&self.unguarded, proxy::from_environment(&uri).map_err(unusable)?)
            }
        };
        let left = deadline.saturating_duration_since(Instant::now());
        let answer = agent.get(uri).config().proxy(proxy).timeout_global(Some(left)).build().call();
        let answer = answer.map_err(|error| self.explain(error, FailureKind::Unreachable))?;
        Ok((http::head(&answer), answer))
    }

    fn body(&self, answer: Response<Body>) -> Result<impl Read + use<>, FetchFailure> {
        if answer.status() == 206 {
            return Err(FetchFailure::new(
                FailureKind::CutShort,
                "the server sent only a part of the body",
            ));
        }
        if answer.body().content_length().is_some_and(|length| length > self.max_size) {
            return Err(self.too_large());
        }
        Ok(answer.into_body().into_with_config().limit(self.max_size).reader())
    }

    fn too_large(&self) -> FetchFailure {
        let most = Count::of(self.max_size, "byte");
        FetchFailure::new(FailureKind::TooLarge, format!("the body is longer than {most}"))
    }

    fn explain(&self, error: Error, otherwise: FailureKind) -> FetchFailure {
        match error {
            Error::Timeout(_) => {
                let allowed = Count::of(self.timeout.as_secs(), "second");
                FetchFailure::new(
                    FailureKind::Timeout,
                    format!("no whole answer came in {allowed}"),
                )
            }
            Error::BodyExceedsLimit(_) => self.too_large(),
            Error::Other(cause) if cause.is::<NotPublic>() => {
                FetchFailure::new(FailureKind::PrivateAddress, cause)
            }
            _ if otherwise == FailureKind::CutShort => {
                FetchFailure::new(otherwise, "the body broke off before its end")
            }
            Error::Io(cause) => FetchFailure::new(otherwise, cause),
            other => FetchFailure::new(otherwise, other),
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
