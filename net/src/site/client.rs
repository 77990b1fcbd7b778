//! The HTTP client of `verify URL`: it keeps connections, and tries again when that may help.

use std::io::{self, ErrorKind, Read};
use std::time::{Duration, SystemTime};

use refseal_manifest::Count;
use refseal_readers::http::Head;
use refseal_site::Web;
use refseal_site::limits::REQUESTS;
use ureq::http::Uri;
use ureq::{Agent, Error};

use super::credentials::Credentials;
use super::limits::{RETRIES, RETRY_AFTER};
use super::pace::{Paced, allowance};
use super::throttle::Throttle;
use crate::{SetupError, agent, config, proxy, url};

/// The wait before the first retry, where the server names none. Each further one doubles it.
const FIRST_WAIT: Duration = Duration::from_millis(250);

type Receiver<'a> = &'a mut dyn FnMut(Head, &mut dyn Read) -> io::Result<()>;

/// Requests the addresses of one site, which may be private.
pub struct SiteClient {
    agent: Agent,
    silence: Duration,
    origin: Uri,
    credentials: Credentials,
    throttle: Throttle,
}

/// Why one attempt gave no answer.
enum Setback {
    Lasting(String),
    /// It may pass, perhaps after a wait that the server named.
    Passing(String, Option<Duration>),
    /// Status 429, with no word on how long to wait.
    TooFast,
    /// The server was silent, or sent too slowly.
    Slow,
}

impl SiteClient {
    /// A client for the site at `url`, whose server may be silent for `silence`.
    pub fn new(url: &str, silence: Duration, credentials: Credentials) -> Result<Self, SetupError> {
        let origin = url::request(url).map_err(SetupError::Url)?;
        let proxy = proxy::from_environment(&origin)?;
        credentials.check_route(&origin, proxy.is_some())?;
        let config = config::shared(proxy)
            .max_idle_connections_per_host(REQUESTS.most as usize)
            .timeout_resolve(Some(silence))
            .timeout_connect(Some(silence))
            .timeout_recv_response(Some(silence))
            .timeout_per_read(Some(silence))
            .timeout_per_write(Some(silence));
        let agent = agent::watched(config.build());
        Ok(Self { agent, silence, origin, credentials, throttle: Throttle::new() })
    }

    fn attempt(
        &self,
        url: &str,
        headers: &[(&str, &str)],
        size: u64,
        receive: Receiver,
    ) -> Result<(), Setback> {
        let uri = url::request(url).map_err(|reason| Setback::Lasting(reason.to_owned()))?;
        let mut request = self.agent.get(&uri);
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        if url::is_same_origin(&uri, &self.origin) {
            for (name, value) in self.credentials.headers() {
                request = request.header(name, value);
            }
        }
        let request = request.config().timeout_recv_body(Some(allowance(self.silence, size)));
        let response = request.build().call().map_err(setback)?;
        let head = config::head(&response);
        if let Some(setback) = passing_status(&head) {
            return Err(setback);
        }
        let mut body = Paced::new(response.into_body().into_reader(), self.silence);
        receive(head, &mut body).map_err(|error| setback(error.into()))
    }
}

impl Web for SiteClient {
    fn get(
        &self,
        url: &str,
        headers: &[(&str, &str)],
        size: u64,
        receive: Receiver,
    ) -> io::Result<()> {
        let (mut tries, mut first_refusal) = (0, None);
        loop {
            let started = self.throttle.wait_for_turn();
            let (kind, reason, wait) = match self.attempt(url, headers, size, receive) {
                Ok(()) => {
                    self.throttle.speed_up();
                    return Ok(());
                }
                Err(Setback::TooFast) => {
                    // Rate limits are mostly counted by the minute, which is twice the usual silence.
                    if first_refusal.get_or_insert(started).elapsed() > self.silence * 2 {
                        let reason =
                            "the server answers with status 429, however slowly it is asked";
                        return Err(io::Error::new(ErrorKind::TimedOut, reason));
                    }
                    self.throttle.slow_down(started);
                    continue;
                }
                Err(Setback::Lasting(reason)) => return Err(io::Error::other(reason)),
                Err(Setback::Passing(reason, None)) => (ErrorKind::Other, reason, None),
                Err(Setback::Passing(reason, wait)) => (ErrorKind::TimedOut, reason, wait),
                Err(Setback::Slow) => {
                    (ErrorKind::TimedOut, "the server is too slow to answer".to_owned(), None)
                }
            };
            tries += 1;
            if RETRIES.check(tries).is_err() {
                return Err(io::Error::new(kind, format!("{reason} (tried {tries} times)")));
            }
            let Some(wait) = wait else {
                std::thread::sleep(FIRST_WAIT * (1 << (tries - 1)));
                continue;
            };
            RETRY_AFTER.check(wait.as_secs()).map_err(|exceeded| {
                let wait = Count::of(wait.as_secs(), "second");
                io::Error::new(kind, format!("{reason}, and asks for a wait of {wait}: {exceeded}"))
            })?;
            self.throttle.pause(wait);
        }
    }
}

/// The setback, if asking again may give another status.
fn passing_status(head: &Head) -> Option<Setback> {
    if head.is_bot_challenge() {
        return None;
    }
    match (head.status, retry_after(head)) {
        (429, None) => Some(Setback::TooFast),
        // Cloudflare answers 520 to 524 where others answer 502 to 504.
        (status @ (408 | 429 | 500 | 502..=504 | 520..=524), wait) => {
            Some(Setback::Passing(format!("the server answers with status {status}"), wait))
        }
        _ => None,
    }
}

fn setback(error: Error) -> Setback {
    match error {
        Error::Timeout(_) => Setback::Slow,
        Error::Io(cause) if cause.kind() == ErrorKind::TimedOut => Setback::Slow,
        // TLS reports a certificate that it refuses as invalid data.
        Error::Io(cause)
            if matches!(cause.kind(), ErrorKind::InvalidData | ErrorKind::Unsupported) =>
        {
            Setback::Lasting(cause.to_string())
        }
        Error::Io(cause) => Setback::Passing(cause.to_string(), None),
        Error::ConnectionFailed => Setback::Passing(error.to_string(), None),
        other => Setback::Lasting(other.to_string()),
    }
}

/// RFC 9110 §10.2.3: a number of seconds, or a date, which is by the server's own clock.
fn retry_after(head: &Head) -> Option<Duration> {
    let date = |text| httpdate::parse_http_date(text).ok();
    let text = head.values("retry-after").next()?;
    text.parse().ok().map(Duration::from_secs).or_else(|| {
        let now = head.values("date").find_map(date).unwrap_or_else(SystemTime::now);
        Some(date(text)?.duration_since(now).unwrap_or_default())
    })
}
