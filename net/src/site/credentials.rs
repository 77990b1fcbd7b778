//! The headers that a private site wants. No message repeats one, or what was typed in its place.

use std::net::IpAddr;

use ureq::http::{HeaderMap, HeaderName, HeaderValue, Uri};

use crate::SetupError;

/// With these a server would answer for another address, or with other bytes than a browser gets.
const RESERVED: &str = "accept accept-encoding connection content-length expect host if-match \
    if-modified-since if-none-match if-range if-unmodified-since proxy-authorization range te \
    transfer-encoding upgrade";

/// Headers that are sent to one origin alone.
#[derive(Default)]
pub struct Credentials(HeaderMap);

/// Why a line is not taken as a header.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HeaderError {
    /// It is not `NAME: VALUE`, for this reason.
    #[error("{0}")]
    Syntax(&'static str),
    /// refseal sets the header of this name itself.
    #[error("`{0}` would change what is checked")]
    Reserved(String),
    /// No more fit into a request.
    #[error("there are too many headers")]
    TooMany,
}

impl Credentials {
    /// Adds the header in `line`, which reads `NAME: VALUE`.
    pub fn add(&mut self, line: &str) -> Result<(), HeaderError> {
        use HeaderError::{Reserved, Syntax, TooMany};
        let parts = line.split_once(':').map(|(name, value)| (name.trim().parse(), value.trim()));
        let Some((Ok::<HeaderName, _>(name), value)) = parts else {
            return Err(Syntax("it does not start with a header's name and a colon"));
        };
        if RESERVED.split(' ').any(|reserved| name == reserved) {
            return Err(Reserved(name.to_string()));
        }
        if value.is_empty() {
            return Err(Syntax("it has no value; is a variable not set?"));
        }
        let mut value = HeaderValue::from_str(value)
            .map_err(|_| Syntax("its value contains a line break or another control character"))?;
        value.set_sensitive(true);
        self.0.try_append(name, value).map(drop).map_err(|_| TooMany)
    }

    /// The value of each header, so that the caller can keep them out of what it prints.
    pub fn values(&self) -> impl Iterator<Item = String> {
        self.0.values().map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
    }

    pub(super) fn headers(&self) -> &HeaderMap {
        &self.0
    }

    /// Refuses a route on which others could read them.
    pub(super) fn check_route(&self, url: &Uri, has_proxy: bool) -> Result<(), SetupError> {
        if self.0.is_empty() || url.scheme_str() == Some("https") {
            return Ok(());
        }
        let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
        if host != "localhost" && !host.parse().is_ok_and(|address: IpAddr| address.is_loopback()) {
            return Err(SetupError::PlainHttp);
        }
        if has_proxy {
            return Err(SetupError::PlainProxy(host.to_owned()));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_allowed(url: &str, has_proxy: bool) -> bool {
        let mut credentials = Credentials::default();
        credentials.add("X-Key: 1").unwrap();
        credentials.check_route(&url.parse().unwrap(), has_proxy).is_ok()
    }

    #[test]
    fn plain_http_is_for_this_machine_alone() {
        for host in ["localhost", "127.0.0.1:8000", "[::1]"] {
            let url = format!("http://{host}/");
            assert!(is_allowed(&url, false) && !is_allowed(&url, true), "{host}");
        }
        for host in ["example.org", "192.0.2.1", "localhost.example.org"] {
            assert!(!is_allowed(&format!("http://{host}/"), false), "{host}");
        }
        assert!(is_allowed("https://example.org/", true));
    }
}
