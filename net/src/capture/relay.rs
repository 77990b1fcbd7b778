//! Makes a browser's requests with the fetcher's client, and turns them into the parts of a record.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use jiff::Timestamp;
use refseal_manifest::Fixity;
use refseal_manifest::limits::DOCUMENT_BYTES;
use refseal_manifest::log::FailureKind::{BadRedirect, Credential, Timeout, Unreachable};
use refseal_manifest::log::{
    self, Capture, FailureKind, Fetch, FetchFailure, RequestedResources, hands_out_credential,
    kept_of_request,
};
use refseal_readers::http::Head;

use super::fetcher::{FetchError, Fetcher, Job};
use super::hop::{Hop, HopError};
use crate::address::is_public;
use crate::browser::{LANGUAGE, PageRequest, Reply, Visit};
use crate::url;

/// Headers of the browser that are not passed on. A record needs whole bodies, not parts of them or
/// a cache's, and the rest are set here.
const REPLACED: &str = "accept-encoding accept-language connection content-length host if-match \
    if-modified-since if-none-match if-range if-unmodified-since range transfer-encoding user-agent";

/// Headers that are no longer true of a body once it is decoded.
const OF_SENT_BODY: [&str; 3] = ["content-encoding", "content-length", "transfer-encoding"];

/// Stands between one page and the network.
pub(super) struct Relay<'a> {
    fetcher: &'a Fetcher,
    job: &'a Job<'a>,
    visit: &'a Visit<'a>,
    user_agent: &'a str,
    state: Mutex<RelayState>,
}

#[derive(Default)]
struct RelayState {
    has_started: bool,
    /// Whether the target itself came from a public address.
    is_public: bool,
    /// The target's own fetch, its content and its body.
    target: Option<(Fetch, Option<Fixity>, Vec<u8>)>,
    resources: RequestedResources,
    /// By the id of the request that was answered with a redirect.
    redirected: HashMap<String, Chain>,
    error: Option<FetchError>,
}

/// A request, and the answers to it and to its redirects so far.
struct Chain {
    url: String,
    is_target: bool,
    fetch: Fetch,
    answers: Vec<(Head, log::Response)>,
}

impl Chain {
    /// Its fetch and its content, if the last request gave `end`.
    fn finish(self, end: Result<Fixity, FetchFailure>) -> (Fetch, Option<Fixity>) {
        let (mut fetch, mut answers) = (self.fetch, self.answers.into_iter());
        let followed = fetch.follow(&self.url, |_| match answers.next() {
            Some((head, kept)) => Ok((head, kept, ())),
            None => Err(end.clone().err().unwrap_or_else(unfollowed)),
        });
        let content = followed.and(end).map_err(|failure| fetch.failure = Some(failure)).ok();
        (fetch, content)
    }
}

fn unfollowed() -> FetchFailure {
    BadRedirect.because("the browser did not follow its redirect")
}

impl<'a> Relay<'a> {
    pub(super) fn new(
        fetcher: &'a Fetcher,
        job: &'a Job,
        visit: &'a Visit,
        user_agent: &'a str,
    ) -> Self {
        Self { fetcher, job, visit, user_agent, state: Mutex::default() }
    }

    /// Makes `request`, records what came of it, and gives what the browser is to get.
    pub(super) fn answer(&self, mut request: PageRequest) -> Option<Reply> {
        request.headers.retain(|(name, _)| !REPLACED.split(' ').any(|replaced| replaced == name));
        let own = [
            ("accept-encoding", "identity"),
            ("accept-language", LANGUAGE),
            ("user-agent", self.user_agent),
        ];
        request.headers.extend(own.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let mut chain = self.chain_of(&request)?;
        let (end, body) = match self.exchange(&request, &mut chain) {
            Ok(None) => {
                let head = chain.answers.last()?.0.clone();
                self.state().redirected.insert(request.id, chain);
                return Some(Reply { head, body: Vec::new() });
            }
            Ok(Some((content, body))) => (content, Some(body)),
            Err(HopError::Failed(failure)) if failure.kind == Timeout && !chain.is_target => {
                (Err(Timeout.because("it was cut off at the page's time limit")), None)
            }
            Err(HopError::Failed(failure)) => (Err(failure), None),
            Err(HopError::Stopped(error)) => {
                self.state().error.get_or_insert(error);
                return None;
            }
        };

        let (url, is_target) = (chain.url.clone(), chain.is_target);
        let head = chain.answers.last().map(|(head, _)| head.clone());
        let (fetch, content) = chain.finish(end);
        let decoded = body
            .as_deref()
            .filter(|body| DOCUMENT_BYTES.check(body.len()).is_ok())
            .and_then(|body| fetch.decoded(body));
        let reply = head.zip(decoded).map(|(mut head, body)| {
            head.headers.retain(|(name, _)| !OF_SENT_BODY.contains(&&**name));
            Reply { head, body: body.into_owned() }
        });
        if is_target {
            self.state().target = Some((fetch, content, body.unwrap_or_default()));
            return reply.filter(|reply| is_page(&reply.head));
        }
        self.state().resources.add(&url, fetch, content);
        reply
    }

    /// The chain that `request` starts or goes on with. There is none if the record is full.
    fn chain_of(&self, request: &PageRequest) -> Option<Chain> {
        let mut state = self.state();
        if let Some(chain) =
            request.redirected_from.as_ref().and_then(|id| state.redirected.remove(id))
        {
            return Some(chain);
        }
        let is_target = request.is_page && !std::mem::replace(&mut state.has_started, true);
        if state.error.is_some() || (!is_target && !state.resources.admit()) {
            return None;
        }
        let fetch = Fetch {
            time: Some(Timestamp::now()),
            method: Some(request.method.clone()).filter(|method| method != "GET"),
            request: kept_of_request(request.headers.iter().cloned()),
            ..Fetch::default()
        };
        let url = if is_target { self.job.target } else { &request.url };
        Some(Chain { url: url.to_owned(), is_target, fetch, answers: Vec::new() })
    }

    /// Sends `request`, and adds the head of its answer to `chain`. Unless that is a redirect, gives
    /// what the record has of the body, and the body.
    fn exchange(
        &self,
        request: &PageRequest,
        chain: &mut Chain,
    ) -> Result<Option<Received>, HopError> {
        let (head, kept, answer) = self.fetcher.send(
            self.job,
            &Hop {
                method: &request.method,
                url: &request.url,
                headers: &request.headers,
                body: &request.body,
                may_be_private: self.may_be_private(&request.url),
                deadline: self.deadline(chain),
            },
        )?;
        if chain.is_target && chain.answers.is_empty() {
            self.state().is_public = kept
                .server
                .as_ref()
                .and_then(|address| address.parse().ok())
                .is_some_and(is_public);
        }
        let is_json = head.media_type().is_some_and(|stated| stated.essence.contains("json"));
        let is_redirect = head.is_redirect();
        chain.answers.push((head, kept));
        if is_redirect {
            return Ok(None);
        }
        let is_secret =
            |body: &[u8]| is_json && hands_out_credential(body, request.method == "GET");
        let (content, body) = self.fetcher.receive(self.job, answer, true, is_secret)?;
        match content {
            // The page needs it to go on, but the log must not have it.
            None => Ok(Some((Err(Credential.because("the answer contains a credential")), body))),
            Some(content) if self.job.bars(content) => Err(FailureKind::withheld().into()),
            Some(content) => Ok(Some((Ok(content), body))),
        }
    }

    fn deadline(&self, chain: &Chain) -> Instant {
        if chain.is_target { self.visit.deadline } else { self.visit.loaded_by }
    }

    /// A page's scripts choose their requests, so a typed host is trusted less than in a plain fetch.
    /// They get none of its other services, and a name that was public cannot turn private.
    fn may_be_private(&self, url: &str) -> bool {
        let port = |url| url::request(url).ok().and_then(|uri| uri.port_u16());
        self.job.is_typed(url)
            && !self.state().is_public
            && (port(url).is_none() || port(url) == port(self.job.target))
    }

    /// The capture, and the body of its target as it was sent.
    pub(super) fn finish(self) -> Result<(Capture, Vec<u8>), FetchError> {
        let mut state = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some(error) = state.error {
            return Err(error);
        }
        for chain in state.redirected.into_values() {
            let (url, is_target) = (chain.url.clone(), chain.is_target);
            let (fetch, _) = chain.finish(Err(unfollowed()));
            match is_target {
                true => state.target = Some((fetch, None, Vec::new())),
                false => state.resources.add(&url, fetch, None),
            }
        }
        let (mut fetch, content, body) = state.target.unwrap_or_else(|| {
            let failure = Some(Unreachable.because("the browser did not request it"));
            (Fetch { failure, ..Fetch::default() }, None, Vec::new())
        });
        fetch.typed_hosts = self.job.typed_hosts.to_vec();
        let mut capture = Capture::new(fetch, content);
        state.resources.complete(&mut capture);
        Ok((capture, body))
    }

    fn state(&self) -> MutexGuard<'_, RelayState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What a record has of a body, and that body.
type Received = (Result<Fixity, FetchFailure>, Vec<u8>);

/// Whether a browser shows this as a page. Anything else is recorded as a plain fetch would.
fn is_page(head: &Head) -> bool {
    let is_saved = head
        .values("content-disposition")
        .any(|value| value.to_ascii_lowercase().starts_with("attachment"));
    let is_markup = |essence: &str| {
        matches!(essence, "text/html" | "text/plain")
            || essence.ends_with("/xml")
            || essence.ends_with("+xml")
    };
    !is_saved && head.media_type().is_none_or(|stated| is_markup(&stated.essence))
}
