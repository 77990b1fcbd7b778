//! One target and its resources, from the first request to the end of the last body.

use std::io::Read;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use refseal_manifest::Fixity;
use refseal_manifest::log::FailureKind::Unreachable;
use refseal_manifest::log::{Capture, Fetch, Log, LogError, Omission, Record, Retrieved, Shown};
use refseal_readers::Destination;
use refseal_readers::loading::PageRequest;
use ureq::{Agent, Proxy};

use super::browse::InBrowser;
use super::hop::{Hop, HopError};
use super::hosts::HostFilter;
use super::limits::PAGE_TIME;
use crate::browser::{Browser, BrowserError};
use crate::{SetupError, agent, config, proxy, url};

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
    /// No browser could be started.
    #[error(transparent)]
    Browser(#[from] BrowserError),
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
    /// The browser that is to show it, if one is.
    pub browser: Option<InBrowser<'a>>,
    /// Where bodies are stored. Without it they are only hashed.
    pub log: Option<&'a Log>,
}

impl Job<'_> {
    pub(super) fn is_typed(&self, url: &str) -> bool {
        url::host(url).is_some_and(|host| self.typed_hosts.contains(&host))
    }

    /// Whether [`keep`](Self::keep) did not store `content`, because it was withheld before.
    pub(super) fn bars(&self, content: Fixity) -> bool {
        self.log.is_some_and(|log| log.bars_content(content))
    }

    pub(super) fn keep(&self, content: impl Read) -> Result<Fixity, LogError> {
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
    pub(super) options: FetchOptions,
    /// The client for hosts that the user did not type, unless those may be private too.
    pub(super) guarded: Option<Agent>,
    pub(super) unguarded: Agent,
    pub(super) proxy: Option<Proxy>,
    pub(super) has_bypassed_proxy: AtomicBool,
    pub(super) idle_browsers: Mutex<Vec<Browser>>,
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
            idle_browsers: Mutex::default(),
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
        if let Some(browser) = job.browser {
            return self.browse(job, browser);
        }
        let (time, end) =
            (Timestamp::now(), Instant::now() + self.options.timeout * PAGE_TIME.most as u32);
        let stop = || match self.options.no_resources {
            true => Some(Omission::NotAsked),
            false => (Instant::now() > end).then_some(Omission::Limit),
        };
        let mut page = None;
        let get = |url: &str, request: &PageRequest| {
            let got = self.retrieve(url, request, job)?;
            page.get_or_insert_with(|| got.body.clone());
            Ok::<_, FetchError>(got)
        };
        let mut capture = Capture::of(job.target, get, stop)?;
        capture.shown = page.and_then(|body| Shown::in_body(&capture, job.target, &body));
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
        let headers = headers.map(|(name, value)| (name.to_owned(), value.to_owned()));
        let mut fetch =
            Fetch { time: Some(Timestamp::now()), request: headers.to_vec(), ..Fetch::default() };
        let (deadline, mut stop) = (Instant::now() + self.options.timeout, None);
        let mut recorded = |error| match error {
            HopError::Failed(failure) => failure,
            HopError::Stopped(error) => {
                stop = Some(error);
                Unreachable.because("")
            }
        };
        let answer = fetch.follow(target, |url| {
            let hop = Hop {
                method: "GET",
                url,
                headers: &headers,
                body: &[],
                may_be_private: job.is_typed(url),
                deadline,
            };
            self.send(job, &hop).map_err(&mut recorded)
        });
        let received = answer.and_then(|answer| {
            let is_json =
                fetch.media_type.as_ref().is_some_and(|media_type| media_type.contains("json"));
            let is_secret =
                |body: &[u8]| is_json && refseal_manifest::log::hands_out_credential(body, true);
            let received =
                self.receive(job, answer, is_json || fetch.needs_body(wanted), is_secret);
            match received.map_err(recorded)? {
                (None, _) => Err(refseal_manifest::log::FailureKind::Credential
                    .because("the answer contains a credential")),
                whole => Ok(whole),
            }
        });
        stop.map_or(Ok(()), Err)?;
        let (content, body) =
            received.map_err(|failure| fetch.failure = Some(failure)).unwrap_or_default();
        Ok(Retrieved { fetch, content, body })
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
