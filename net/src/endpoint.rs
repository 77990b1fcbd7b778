//! Single requests to an address that the user typed.

use std::io::Read;
use std::time::Duration;

use refseal_readers::http::Head;
use ureq::http::{Response, StatusCode, Uri};
use ureq::{Agent, Body, Error};

use crate::{SetupError, agent, config, proxy};

/// One address, which may be private. Requests use the environment's proxy and follow no redirect.
pub struct Endpoint {
    url: Uri,
    agent: Agent,
    timeout: Duration,
}

/// Why no whole answer came.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoAnswer(String);

impl Endpoint {
    /// Each request may take `timeout`. A user name and password in `url` are sent.
    pub fn new(url: &str, timeout: Duration) -> Result<Self, SetupError> {
        let url = url.parse::<Uri>().ok();
        let url = url
            .filter(|url| matches!(url.scheme_str(), Some("http" | "https")))
            .ok_or(SetupError::Url("it is not an http:// or https:// address"))?;
        let config = config::shared(proxy::from_environment(&url)?).timeout_global(Some(timeout));
        Ok(Self { url, agent: agent::watched(config.build()), timeout })
    }

    /// The host and port. The rest of the address may contain a password or an API key.
    pub fn host(&self) -> &str {
        self.url.authority().and_then(|all| all.as_str().rsplit('@').next()).unwrap_or_default()
    }

    /// Sends a `GET`. Only the body of a success is read, and only to one byte past `most`.
    pub fn get(&self, most: u64) -> Result<(Head, Vec<u8>), NoAnswer> {
        self.read(self.agent.get(&self.url).call(), most)
    }

    /// As [`get`](Self::get), for a `POST` of `body`.
    pub fn post(
        &self,
        media_type: &str,
        body: &[u8],
        most: u64,
    ) -> Result<(Head, Vec<u8>), NoAnswer> {
        self.read(self.agent.post(&self.url).content_type(media_type).send(body), most)
    }

    fn read(
        &self,
        response: Result<Response<Body>, Error>,
        most: u64,
    ) -> Result<(Head, Vec<u8>), NoAnswer> {
        let explain = |error| {
            NoAnswer(match error {
                Error::Timeout(_) => {
                    format!("it did not answer within {} s", self.timeout.as_secs())
                }
                Error::Io(error) => error.to_string(),
                other => other.to_string(),
            })
        };
        let response = response.map_err(explain)?;
        let (head, mut body) = (config::head(&response), Vec::new());
        if response.status().is_success() {
            let mut reader = response.into_body().into_reader().take(most.saturating_add(1));
            reader.read_to_end(&mut body).map_err(|error| explain(error.into()))?;
        }
        Ok((head, body))
    }
}

/// A status with its name, such as `404 Not Found`.
pub fn status_line(status: u16) -> String {
    StatusCode::from_u16(status).map_or(status.to_string(), |known| known.to_string())
}
