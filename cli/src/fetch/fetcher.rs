//! One target, from the first request to the end of the last body.

use std::io::Read;
use std::sync::Once;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use refseal_manifest::Fixity;
use refseal_manifest::log::FailureKind::{
    CutShort, NotHttp, PrivateAddress, Timeout, TooLarge, Unreachable,
};
use refseal_manifest::log::{FailureKind, Fetch, FetchFailure, Log, LogError, Record};
use ureq::http::{Response, Uri};
use ureq::{Agent, Body, Error, Proxy};

use super::agent::NotPublic;
use super::url;
use crate::count::Count;
use crate::http::{self, proxy};
use crate::outcome::Failure;
use crate::terminal;

const UNUSED_PROXY: &str = "the proxy in the environment is not used for hosts that you did not type, \
    as it hides whether they are private; with --allow-private it is";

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
    /// the result; only the disk, or a proxy that cannot be used, gives an error.
    pub fn fetch(
        &self,
        target: &str,
        typed_hosts: &[String],
        log: Option<&Log>,
    ) -> Result<Fetched, Failure> {
        let (time, deadline, mut refusal) = (Timestamp::now(), Instant::now() + self.timeout, None);
        let mut fetch = Fetch { typed_hosts: typed_hosts.to_vec(), ..Fetch::default() };
        let answer = fetch.follow(target, |url| {
            let uri = url::request(url).map_err(|reason| NotHttp.because(reason))?;
            let route = self.route(&uri, typed_hosts).map_err(|error| refusal = Some(error));
            let (agent, proxy) = route.map_err(|()| Unreachable.because(""))?;
            let left = deadline.saturating_duration_since(Instant::now());
            let request = agent.get(uri).config().proxy(proxy).timeout_global(Some(left)).build();
            let answer = request.call().map_err(|error| self.explain(error, Unreachable))?;
            Ok((http::head(&answer), answer))
        });
        refusal.map_or(Ok(()), Err)?;
        let read = |body| match log {
            Some(log) => log.keep(body),
            None => Fixity::of_reader(body).map_err(LogError::Content),
        };
        let content = match answer.and_then(|answer| self.body(answer)).map(read) {
            Ok(Err(LogError::Content(error))) => Err(self.explain(error.into(), CutShort)),
            Ok(content) => Ok(content?),
            Err(failure) => Err(failure),
        };
        let content = content.map_err(|failure| fetch.failure = Some(failure)).ok();
        Ok(Fetched { time, fetch, content })
    }

    /// The client and the proxy for `url`.
    fn route(&self, url: &Uri, typed_hosts: &[String]) -> Result<(&Agent, Option<Proxy>), Failure> {
        static NOTED: Once = Once::new();
        let is_typed = typed_hosts.iter().any(|typed| url.host() == Some(typed));
        match &self.guarded {
            Some(guarded) if !is_typed => {
                if proxy::named_for(url).is_some() {
                    NOTED.call_once(|| terminal::note(UNUSED_PROXY));
                }
                Ok((guarded, None))
            }
            _ if self.proxy.is_some() => Ok((&self.unguarded, self.proxy.clone())),
            _ => Ok((&self.unguarded, proxy::from_environment(url)?)),
        }
    }

    fn body(&self, answer: Response<Body>) -> Result<impl Read + use<>, FetchFailure> {
        if answer.status() == 206 {
            return Err(CutShort.because("the server sent only a part of the body"));
        }
        if answer.body().content_length().is_some_and(|length| length > self.max_size) {
            return Err(self.explain(Error::BodyExceedsLimit(self.max_size), TooLarge));
        }
        Ok(answer.into_body().into_with_config().limit(self.max_size).reader())
    }

    fn explain(&self, error: Error, otherwise: FailureKind) -> FetchFailure {
        let time = Count::of(self.timeout.as_secs(), "second");
        let size = Count::of(self.max_size, "byte");
        match error {
            Error::Timeout(_) => Timeout.because(format!("no whole answer came in {time}")),
            Error::BodyExceedsLimit(_) => {
                TooLarge.because(format!("the body is longer than {size}"))
            }
            Error::Other(cause) if cause.is::<NotPublic>() => PrivateAddress.because(cause),
            _ if otherwise == CutShort => CutShort.because("the body broke off before its end"),
            Error::Io(cause) => otherwise.because(cause),
            other => otherwise.because(other),
        }
    }
}
