//! One target and its resources, from the first request to the end of the last body.

use std::io::Read;
use std::sync::Once;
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
use ureq::http::{Response, Uri};
use ureq::{Agent, Body, Error, Proxy};

use super::agent::NotPublic;
use super::hosts::HostArgs;
use super::limits::PAGE_TIME;
use super::peer::Peer;
use super::url;
use crate::http::{self, proxy};
use crate::outcome::Failure;
use crate::terminal;

const UNUSED_PROXY: &str = "the proxy in the environment is not used for hosts that you did not type, \
    as it hides whether they are private; with --allow-private it is";

/// One target to fetch.
pub struct Job<'a> {
    pub target: &'a str,
    /// The hosts that the user named, which may be private.
    pub typed_hosts: &'a [String],
    /// Hosts to leave alone, besides those that the options exclude.
    pub skipped_hosts: Vec<String>,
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
    pub capture: Capture,
}

impl Fetched {
    /// `record`, with this as its time and capture.
    pub fn complete(&self, record: Record) -> Record {
        self.capture.clone().complete(Record { time: self.time, ..record })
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
    pub(super) no_resources: bool,
    pub(super) hosts: HostArgs,
}

impl Fetcher {
    /// Fetches a target and what it loads. Whatever the network does is in the result; only the disk,
    /// or a proxy that cannot be used, gives an error.
    pub fn fetch(&self, job: &Job) -> Result<Fetched, Failure> {
        let (time, end) = (Timestamp::now(), Instant::now() + self.timeout * PAGE_TIME.most as u32);
        let stop = || match self.no_resources {
            true => Some(Omission::NotAsked),
            false => (Instant::now() > end).then_some(Omission::Limit),
        };
        let mut capture = Capture::of(job.target, |url| self.retrieve(url, job), stop)?;
        capture.fetch.typed_hosts = job.typed_hosts.to_vec();
        Ok(Fetched { time, capture })
    }

    /// One URL, with its redirects.
    fn retrieve(&self, target: &str, job: &Job) -> Result<Retrieved, Failure> {
        let (deadline, mut fetch, mut refusal) =
            (Instant::now() + self.timeout, Fetch::default(), None);
        let answer = fetch.follow(target, |url| {
            let uri = url::request(url).map_err(|reason| NotHttp.because(reason))?;
            let host = uri.host().unwrap_or_default();
            if !self.hosts.allow(url) || job.skipped_hosts.iter().any(|skipped| skipped == host) {
                return Err(ExcludedHost.because(format_args!("the host {host} is excluded")));
            }
            let mut refuse = |failure| {
                refusal = Some(failure);
                Unreachable.because("")
            };
            let (agent, proxy) = self.route(&uri, job.typed_hosts).map_err(&mut refuse)?;
            let left = deadline.saturating_duration_since(Instant::now());
            let request = agent.get(uri).config().proxy(proxy).timeout_global(Some(left)).build();
            let (answer, peer) = (request.call(), Peer::take());
            let answer = answer.map_err(|error| self.explain(error, Unreachable))?;
            let certificates = peer.certificates.map(|pem| job.keep(pem.as_bytes())).transpose();
            let certificates = certificates.map_err(|error| refuse(error.into()))?;
            let (head, server) = (http::head(&answer), peer.address.map(|it| it.to_string()));
            let kept = log::Response { server, certificates, ..log::Response::of(&head) };
            Ok((head, kept, answer))
        });
        refusal.map_or(Ok(()), Err)?;
        let mut body = Vec::new();
        let content = match answer.and_then(|answer| self.body(answer)).map(|mut reader| {
            if fetch.may_load_more() {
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
