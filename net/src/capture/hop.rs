//! One request and its answer, within the fetcher's bounds.

use std::io::Read;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use refseal_manifest::limits::DOCUMENT_BYTES;
use refseal_manifest::log::FailureKind::{
    CutShort, ExcludedHost, NotHttp, PrivateAddress, Timeout, TooLarge, Unreachable,
};
use refseal_manifest::log::{self, FailureKind, FetchFailure, LogError};
use refseal_manifest::{Count, Fixity};
use refseal_readers::http::Head;
use ureq::http::{Request, Response, Uri};
use ureq::{Agent, AsSendBody, Body, Error, Proxy};

use super::fetcher::{FetchError, Fetcher, Job};
use crate::agent::NotPublic;
use crate::peer::Peer;
use crate::{SetupError, config, proxy, url};

/// One request. Its redirect is not followed.
pub(super) struct Hop<'a> {
    pub method: &'a str,
    pub url: &'a str,
    pub headers: &'a [(String, String)],
    pub body: &'a [u8],
    pub may_be_private: bool,
    /// For the whole answer.
    pub deadline: Instant,
}

pub(super) enum HopError {
    /// This is recorded.
    Failed(FetchFailure),
    /// This ends all fetching.
    Stopped(FetchError),
}

impl From<FetchFailure> for HopError {
    fn from(failure: FetchFailure) -> Self {
        Self::Failed(failure)
    }
}

impl Fetcher {
    /// Gives the head of the answer, what a record keeps of that, and the answer with its body unread.
    pub(super) fn send(
        &self,
        job: &Job,
        hop: &Hop,
    ) -> Result<(Head, log::Response, Response<Body>), HopError> {
        let uri = url::request(hop.url).map_err(|reason| NotHttp.because(reason))?;
        let host = uri.host().unwrap_or_default();
        if !self.options.hosts.allow(hop.url)
            || job.skipped_hosts.iter().any(|skipped| skipped == host)
        {
            return Err(ExcludedHost.because(format_args!("the host {host} is excluded")).into());
        }
        if job.log.is_some_and(|log| log.bars_address(hop.url)) {
            return Err(FailureKind::withheld().into());
        }
        let route = self
            .route(&uri, hop.may_be_private)
            .map_err(|error| HopError::Stopped(error.into()))?;
        let answer = match (hop.method, hop.body) {
            ("GET" | "HEAD" | "OPTIONS" | "DELETE", []) => run(route, uri, hop, ()),
            (_, body) => run(route, uri, hop, body),
        };
        let peer = Peer::take();
        let answer = answer.map_err(|error| self.explain(error, Unreachable))?;
        let certificates = peer.certificates.map(|pem| job.keep(pem.as_bytes())).transpose();
        let certificates = certificates.map_err(|error| HopError::Stopped(error.into()))?;
        let (head, server) =
            (config::head(&answer), peer.address.map(|address| address.to_string()));
        let kept = log::Response { server, certificates, ..log::Response::of(&head) };
        Ok((head, kept, answer))
    }

    /// Stores the body of `answer`, and gives its size and digest. If it `is_needed`, also gives the
    /// body itself, up to one byte more than a document can have, and stores it unless it `is_secret`.
    pub(super) fn receive(
        &self,
        job: &Job,
        answer: Response<Body>,
        is_needed: bool,
        is_secret: impl Fn(&[u8]) -> bool,
    ) -> Result<(Option<Fixity>, Vec<u8>), HopError> {
        let most = self.options.max_size;
        if answer.status() == 206 {
            return Err(CutShort.because("the server sent only a part of the body").into());
        }
        if answer.body().content_length().is_some_and(|length| length > most) {
            return Err(self.explain(Error::BodyExceedsLimit(most), TooLarge).into());
        }
        let (mut reader, mut body) =
            (answer.into_body().into_with_config().limit(most).reader(), Vec::new());
        if is_needed {
            let read = reader.by_ref().take(DOCUMENT_BYTES.most + 1).read_to_end(&mut body);
            read.map_err(|error| self.explain(error.into(), CutShort))?;
            if is_secret(&body) {
                return Ok((None, body));
            }
        }
        match job.keep(body.chain(reader)) {
            Ok(content) => Ok((Some(content), body)),
            Err(LogError::Content(error)) => Err(self.explain(error.into(), CutShort).into()),
            Err(error) => Err(HopError::Stopped(error.into())),
        }
    }

    /// The client and the proxy for `url`.
    fn route(
        &self,
        url: &Uri,
        may_be_private: bool,
    ) -> Result<(&Agent, Option<Proxy>), SetupError> {
        if let Some(guarded) = self.guarded.as_ref().filter(|_| !may_be_private) {
            self.has_bypassed_proxy.fetch_or(proxy::named_for(url).is_some(), Relaxed);
            return Ok((guarded, None));
        }
        match &self.proxy {
            Some(named) => Ok((&self.unguarded, Some(named.clone()))),
            None => Ok((&self.unguarded, proxy::from_environment(url)?)),
        }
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

fn run(
    (agent, proxy): (&Agent, Option<Proxy>),
    uri: Uri,
    hop: &Hop,
    body: impl AsSendBody,
) -> Result<Response<Body>, Error> {
    let mut request = Request::builder().method(hop.method).uri(uri);
    for (name, value) in hop.headers {
        request = request.header(name, value);
    }
    let left = hop.deadline.saturating_duration_since(Instant::now());
    agent.run(
        agent
            .configure_request(request.body(body)?)
            .proxy(proxy)
            .timeout_global(Some(left))
            .build(),
    )
}
