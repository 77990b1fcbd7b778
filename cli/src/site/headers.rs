//! The headers that a private site wants. No message repeats one, or what was typed in its place.

use std::net::IpAddr;

use ureq::http::{HeaderMap, HeaderName, HeaderValue, Uri};

use crate::outcome::Failure;
use crate::terminal;

/// With these a server would answer for another address, or with other bytes than a browser gets.
const RESERVED: &str = "accept accept-encoding connection content-length expect host if-match \
    if-modified-since if-none-match if-range if-unmodified-since proxy-authorization range te \
    transfer-encoding upgrade";

#[derive(clap::Args)]
pub struct HeaderArgs {
    /// With a URL, send this header to its origin alone; @FILE reads one from each line of a file;
    /// may be repeated
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,

    /// The same, from each line of this environment variable; may be repeated
    #[arg(long, value_name = "VARIABLE")]
    header_env: Vec<String>,
}

/// Headers, and the one origin that may see them.
pub struct Headers {
    origin: Uri,
    headers: HeaderMap,
}

impl Headers {
    /// Those that go with a request for `url`.
    pub fn sent_to(&self, url: &Uri) -> impl Iterator<Item = (&HeaderName, &HeaderValue)> {
        let is_own = is_same_origin(url, &self.origin);
        self.headers.iter().filter(move |_| is_own)
    }
}

pub fn is_same_origin(one: &Uri, other: &Uri) -> bool {
    (one.scheme(), one.authority()) == (other.scheme(), other.authority())
}

impl HeaderArgs {
    pub fn is_given(&self) -> bool {
        !self.header.is_empty() || !self.header_env.is_empty()
    }

    /// Reads the headers for the site at `url`.
    pub fn read(&self, url: &Uri, has_proxy: bool) -> Result<Headers, Failure> {
        let mut headers = HeaderMap::new();
        for given in &self.header {
            match given.strip_prefix('@') {
                None => add(&mut headers, given).map_err(|it| it.about("--header"))?,
                Some(path) => {
                    let source = "the file that --header names";
                    let text = std::fs::read(path).map_err(|cause| {
                        Failure::refused(format_args!("cannot read {source}: {cause}"))
                    })?;
                    add_lines(&mut headers, &encoding_rs::UTF_8.decode(&text).0, source)?;
                }
            }
        }
        for name in &self.header_env {
            let text = std::env::var(name).map_err(|_| {
                Failure::refused("the variable that --header-env names is not set, or is not text")
                    .hint("give its name, with no `$`")
            })?;
            add_lines(&mut headers, &text, "the variable that --header-env names")?;
        }
        if !headers.is_empty() && url.scheme_str() != Some("https") {
            check_plain_http(url, has_proxy)?;
        }
        // A server may repeat them, in a redirect or a page that a verdict then quotes.
        let typed = url.to_string();
        for value in headers.values().map(|value| String::from_utf8_lossy(value.as_bytes())) {
            let words = value.split(|it: char| !it.is_alphanumeric() && !"-_.".contains(it));
            [&*value]
                .into_iter()
                .chain(words)
                .filter(|it| !typed.contains(it))
                .for_each(terminal::hide);
        }
        Ok(Headers { origin: url.clone(), headers })
    }
}

/// Whoever carries a plain request can read it.
fn check_plain_http(url: &Uri, has_proxy: bool) -> Result<(), Failure> {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    if host != "localhost" && !host.parse().is_ok_and(|address: IpAddr| address.is_loopback()) {
        Err(Failure::refused("headers are not sent over plain http, except to this machine")
            .hint("use the site's https address"))
    } else if has_proxy {
        Err(Failure::refused("headers are not sent over plain http through a proxy")
            .hint(format_args!("list {host} in no_proxy")))
    } else {
        Ok(())
    }
}

fn add_lines(headers: &mut HeaderMap, text: &str, source: &str) -> Result<(), Failure> {
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Err(Failure::refused(format_args!("{source} is empty")));
    }
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).try_for_each(
        |(number, line)| {
            add(headers, line).map_err(|it| it.about(format_args!("line {number} of {source}")))
        },
    )
}

fn add(headers: &mut HeaderMap, line: &str) -> Result<(), Failure> {
    let refused = |reason: &str| {
        Failure::refused(reason)
            .hint("write it as in 'Authorization: Bearer TOKEN', with the quotes")
    };
    let parts = line.split_once(':').map(|(name, value)| (name.trim().parse(), value.trim()));
    let Some((Ok::<HeaderName, _>(name), value)) = parts else {
        return Err(refused("it does not start with a header's name and a colon"));
    };
    if RESERVED.split(' ').any(|reserved| name == reserved) {
        return Err(Failure::refused(format_args!("`{name}` would change what is checked")));
    }
    if value.is_empty() {
        return Err(refused("it has no value; is a variable not set?"));
    }
    let mut value = HeaderValue::from_str(value)
        .map_err(|_| refused("its value holds a line break or another control character"))?;
    value.set_sensitive(true);
    headers
        .try_append(name, value)
        .map(drop)
        .map_err(|_| Failure::refused("there are too many headers"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(url: &str, has_proxy: bool) -> Result<Headers, Failure> {
        let args = HeaderArgs { header: vec!["X-Key: 1".to_owned()], header_env: Vec::new() };
        args.read(&url.parse().unwrap(), has_proxy)
    }

    #[test]
    fn only_the_same_scheme_host_and_port_get_them() {
        let headers = read("https://example.org/docs/", true).unwrap();
        let count = |url: &str| headers.sent_to(&url.parse().unwrap()).count();
        assert_eq!(count("https://example.org/login"), 1);
        for other in ["http://example.org/", "https://example.org:8443/", "https://a.example.org/"]
        {
            assert_eq!(count(other), 0, "{other}");
        }
    }

    #[test]
    fn plain_http_is_for_this_machine_alone() {
        for host in ["localhost", "127.0.0.1:8000", "[::1]"] {
            let url = format!("http://{host}/");
            assert!(read(&url, false).is_ok() && read(&url, true).is_err(), "{host}");
        }
        for host in ["example.org", "192.0.2.1", "localhost.example.org"] {
            assert!(read(&format!("http://{host}/"), false).is_err(), "{host}");
        }
    }
}
