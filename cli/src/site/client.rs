//! The HTTP client of `verify URL`: it keeps connections, and tries again when that may help.

use std::io::{self, ErrorKind, Read};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use refseal_manifest::Count;
use refseal_manifest::http::Head;
use refseal_manifest::verify::site::Web;
use refseal_manifest::verify::site::limits::REQUESTS;
use ureq::{Agent, Error, Proxy};

use super::headers::Headers;
use super::limits::{RETRIES, RETRY_AFTER};
use super::pace::{Paced, allowance};
use crate::{fetch, http};

/// The wait before the first retry, where the server names none. Each further one doubles it.
const FIRST_WAIT: Duration = Duration::from_millis(250);

type Receiver<'a> = &'a mut dyn FnMut(Head, &mut dyn Read) -> io::Result<()>;

pub struct Client {
    agent: Agent,
    silence: Duration,
    headers: Headers,
    /// No request starts before this: a server that asks one to wait means them all.
    resume: Mutex<Instant>,
}

/// Why one attempt gave no answer.
enum Setback {
    Lasting(String),
    /// It may pass, perhaps after a wait that the server named.
    Passing(String, Option<Duration>),
    /// The server was silent, or sent too slowly.
    Slow,
}

impl Client {
    pub fn new(silence: Duration, proxy: Option<Proxy>, headers: Headers) -> Self {
        let config = http::config(proxy)
            .max_idle_connections_per_host(REQUESTS.most as usize)
            .timeout_resolve(Some(silence))
            .timeout_connect(Some(silence))
            .timeout_recv_response(Some(silence))
            .timeout_per_read(Some(silence))
            .timeout_per_write(Some(silence));
        Self {
            agent: fetch::watched(config.build()),
            silence,
            headers,
            resume: Mutex::new(Instant::now()),
        }
    }

    fn resume(&self) -> MutexGuard<'_, Instant> {
        self.resume.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_for_turn(&self) {
        loop {
            let Some(left) = self.resume().checked_duration_since(Instant::now()) else { return };
            std::thread::sleep(left);
        }
    }

    fn attempt(
        &self,
        url: &str,
        headers: &[(&str, &str)],
        size: u64,
        receive: Receiver,
    ) -> Result<(), Setback> {
        let uri = fetch::request(url).map_err(|reason| Setback::Lasting(reason.to_owned()))?;
        let request = self.agent.get(&uri);
        let request = headers.iter().fold(request, |it, header| it.header(header.0, header.1));
        let request =
            self.headers.sent_to(&uri).fold(request, |it, (name, value)| it.header(name, value));
        let request = request.config().timeout_recv_body(Some(allowance(self.silence, size)));
        let response = request.build().call().map_err(setback)?;
        let head = http::head(&response);
        // Cloudflare answers 520 to 524 where others answer 502 to 504.
        if let status @ (408 | 429 | 500 | 502..=504 | 520..=524) = head.status {
            let reason = format!("the server answers with status {status}");
            return Err(Setback::Passing(reason, retry_after(&head)));
        }
        let mut body = Paced::new(response.into_body().into_reader(), self.silence);
        receive(head, &mut body).map_err(|error| setback(error.into()))
    }
}

impl Web for Client {
    fn get(
        &self,
        url: &str,
        headers: &[(&str, &str)],
        size: u64,
        receive: Receiver,
    ) -> io::Result<()> {
        let mut tries = 0;
        loop {
            self.wait_for_turn();
            tries += 1;
            let (kind, reason, wait) = match self.attempt(url, headers, size, receive) {
                Ok(()) => return Ok(()),
                Err(Setback::Lasting(reason)) => return Err(io::Error::other(reason)),
                Err(Setback::Passing(reason, None)) => (ErrorKind::Other, reason, None),
                Err(Setback::Passing(reason, wait)) => (ErrorKind::TimedOut, reason, wait),
                Err(Setback::Slow) => {
                    (ErrorKind::TimedOut, "the server is too slow to answer".to_owned(), None)
                }
            };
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
            let mut resume = self.resume();
            *resume = (*resume).max(Instant::now() + wait);
        }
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
