//! One target and its resources, from the first request to the end of the last body.

use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use refseal_manifest::limits::DOCUMENT_BYTES;
use refseal_manifest::log::FailureKind::{
    CutShort, ExcludedHost, NotHttp, PrivateAddress, Timeout, TooLarge, Unreachable,
};
use refseal_manifest::log::{
    self, Capture, FailureKind, Fetch, FetchFailure, Log, LogError, Omission, Record, Retrieved,
};
use refseal_manifest::{Count, Fixity};
use refseal_readers::Destination;
use refseal_readers::loading::PageRequest;
use ureq::http::{Response, Uri};
use ureq::{Agent, Body, Error, Proxy};

use super::hosts::HostFilter;
use super::limits::PAGE_TIME;
use crate::agent::{self, NotPublic};
use crate::peer::Peer;
use crate::{SetupError, config, proxy, url};

/// The bounds on what a [`Fetcher`] does.
#[derive(Clone, Debug)]
pub struct FetchOptions {
    /// Whether hosts that the user did not type may have private addresses.
    pub allow_private: bool,
    /// The URL of a proxy, in place of those in the environment.
    pub proxy: Option<String>,
    /// The time for one target, with its redirects.
    pub timeout: Duration,
    /// The most bytes in a body.
    pub max_size: u64,
    /// Whether to leave out what a target loads.
    pub no_resources: bool,
    /// The hosts that may be contacted.
    pub hosts: HostFilter,
}

/// What stops fetching. A failure of the network does not: it is recorded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FetchError {
    /// The environment's proxy cannot be used.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// A body could not be stored.
    #[error(transparent)]
    Log(#[from] LogError),
    /// No thread could be started.
    #[error(transparent)]
    Thread(std::io::Error),
}

/// One target to fetch.
pub struct Job<'a> {
    /// Its URL.
    pub target: &'a str,
    /// The hosts that the user named, which may be private.
    pub typed_hosts: &'a [String],
    /// Hosts to leave alone, besides those that the options exclude.
    pub skipped_hosts: Vec<String>,
    /// Whether to ask with `Accept: */*`, as was done for records of formats 1 and 2.
    pub accepts_anything: bool,
    /// Where bodies are stored. Without it they are only hashed.
    pub log: Option<&'a Log>,
}

impl Job<'_> {
    fn keep(&self, content: impl Read) -> Result<Fixity, LogError> {
        match self.log {
            Some(log) => log.keep(content),
            None => Fixity::of_reader(content).map_err(LogError::Content),
        }
    }
}

/// What came of a [`Job`].
pub struct Fetched {
    /// When the first request was made.
    pub time: Timestamp,
    /// What the target gave.
    pub capture: Capture,
}

impl Fetched {
    /// `record`, with this as its time and capture.
    pub fn complete(&self, record: Record) -> Record {
        self.capture.clone().complete(Record { time: self.time, ..record })
    }
}

/// Fetches targets, within the bounds of its [`FetchOptions`].
pub struct Fetcher {
    options: FetchOptions,
    /// The client for hosts that the user did not type, unless those may be private too.
    guarded: Option<Agent>,
    unguarded: Agent,
    proxy: Option<Proxy>,
    has_bypassed_proxy: AtomicBool,
}

impl Fetcher {
    /// A fetcher that has made no connection yet.
    pub fn new(options: FetchOptions) -> Result<Self, SetupError> {
        if options.proxy.is_some() && !options.allow_private {
            return Err(SetupError::GuardedProxy);
        }
        Ok(Self {
            guarded: (!options.allow_private).then(agent::guarded),
            unguarded: agent::unguarded(),
            proxy: options.proxy.as_deref().map(|url| proxy::parse("--proxy", url)).transpose()?,
            has_bypassed_proxy: AtomicBool::new(false),
            options,
        })
    }

    /// Whether a request went around the environment's proxy, which would have hidden its address
    /// from the guard.
    pub fn has_bypassed_proxy(&self) -> bool {
        self.has_bypassed_proxy.load(Relaxed)
    }

    /// Fetches a target and what it loads. Whatever the network does is in the result; only the disk,
    /// or a proxy that cannot be used, gives an error.
    pub fn fetch(&self, job: &Job) -> Result<Fetched, FetchError> {
        let (time, end) =
            (Timestamp::now(), Instant::now() + self.options.timeout * PAGE_TIME.most as u32);
        let stop = || match self.options.no_resources {
            true => Some(Omission::NotAsked),
            false => (Instant::now() > end).then_some(Omission::Limit),
        };
        let mut capture =
            Capture::of(job.target, |url, request| self.retrieve(url, request, job), stop)?;
        capture.fetch.typed_hosts = job.typed_hosts.to_vec();
        Ok(Fetched { time, capture })
    }

    /// One URL, with its redirects.
    fn retrieve(
        &self,
        target: &str,
        wanted: &PageRequest,
        job: &Job,
    ) -> Result<Retrieved, FetchError> {
        let accept = if job.accepts_anything { "*/*" } else { accept(wanted.destination()) };
        let headers = [
            ("accept", accept),
            ("accept-encoding", "identity"),
            ("user-agent", config::USER_AGENT),
        ];
        let request = headers.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        let mut fetch = Fetch { time: Some(Timestamp::now()), request, ..Fetch::default() };
        let (deadline, mut refusal) = (Instant::now() + self.options.timeout, None);
        let answer = fetch.follow(target, |url| {
            let uri = url::request(url).map_err(|reason| NotHttp.because(reason))?;
            let host = uri.host().unwrap_or_default();
            if !self.options.hosts.allow(url)
                || job.skipped_hosts.iter().any(|skipped| skipped == host)
            {
                return Err(ExcludedHost.because(format_args!("the host {host} is excluded")));
            }
            if job.log.is_some_and(|log| log.bars_address(url)) {
                return Err(FailureKind::withheld());
            }
            let mut refuse = |failure| {
                refusal = Some(failure);
                Unreachable.because("")
            };
            let (agent, proxy) = self.route(&uri, job.typed_hosts).map_err(&mut refuse)?;
            let left = deadline.saturating_duration_since(Instant::now());
            let request = headers
                .iter()
                .fold(agent.get(uri), |request, (name, value)| request.header(*name, *value));
            let request = request.config().proxy(proxy).timeout_global(Some(left)).build();
            let (answer, peer) = (request.call(), Peer::take());
            let answer = answer.map_err(|error| self.explain(error, Unreachable))?;
            let certificates = peer.certificates.map(|pem| job.keep(pem.as_bytes())).transpose();
            let certificates = certificates.map_err(|error| refuse(error.into()))?;
            let (head, server) =
                (config::head(&answer), peer.address.map(|address| address.to_string()));
            let kept = log::Response { server, certificates, ..log::Response::of(&head) };
            Ok((head, kept, answer))
        });
        refusal.map_or(Ok(()), Err)?;
        let mut body = Vec::new();
        let content = match answer.and_then(|answer| self.body(answer)).map(|mut reader| {
            if fetch.needs_body(wanted) {
                // A longer one is no document that can be read, and its start shows that.
                let mut start = reader.by_ref().take(DOCUMENT_BYTES.most + 1);
                start.read_to_end(&mut body).map_err(LogError::Content)?;
            }
            job.keep(body.chain(reader))
        }) {
            Ok(Err(LogError::Content(error))) => Err(self.explain(error.into(), CutShort)),
            Ok(content) => Ok(content?),
            Err(failure) => Err(failure),
        };
        let content = content.map_err(|failure| fetch.failure = Some(failure)).ok();
        Ok(Retrieved { fetch, content, body })
    }

    /// The client and the proxy for `url`.
    fn route(
        &self,
        url: &Uri,
        typed_hosts: &[String],
    ) -> Result<(&Agent, Option<Proxy>), FetchError> {
        let is_typed = typed_hosts.iter().any(|typed| url.host() == Some(typed));
        match &self.guarded {
            Some(guarded) if !is_typed => {
                if proxy::named_for(url).is_some() {
                    self.has_bypassed_proxy.store(true, Relaxed);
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
        if answer.body().content_length().is_some_and(|length| length > self.options.max_size) {
            return Err(self.explain(Error::BodyExceedsLimit(self.options.max_size), TooLarge));
        }
        Ok(answer.into_body().into_with_config().limit(self.options.max_size).reader())
    }

    fn explain(&self, error: Error, otherwise: FailureKind) -> FetchFailure {
        let time = Count::of(self.options.timeout.as_secs(), "second");
        let size = Count::of(self.options.max_size, "byte");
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

/// What a browser accepts for this destination (Fetch Standard §4.1). Servers choose by it.
fn accept(destination: Destination) -> &'static str {
    match destination {
        Destination::Document => "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
        Destination::Image => "image/png,image/svg+xml,image/*;q=0.8,*/*;q=0.5",
        Destination::Style => "text/css,*/*;q=0.1",
        _ => "*/*",
    }
}
