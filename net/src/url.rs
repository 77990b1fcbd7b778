//! The parts of a URL that fetching depends on.

use refseal_core::Components;
use refseal_readers::http::{is_http, request_url};
use ureq::http::Uri;

/// The host that a request for `url` goes to, as a browser spells it.
pub fn host(url: &str) -> Option<String> {
    request(url).ok()?.host().map(str::to_owned)
}

/// What to request for `url`, or why nothing can be. A user name is left out, not sent.
pub(crate) fn request(url: &str) -> Result<Uri, &'static str> {
    if !is_http(url) {
        return Err("only http and https URLs are fetched");
    }
    let url = request_url(url).ok_or("the URL's host or port is not valid")?;
    let parts = url.components();
    let authority = parts.authority.and_then(|authority| authority.rsplit('@').next());
    let text = Components { authority, ..parts }.to_string();
    text.parse().map_err(|_| "the URL is too long for HTTP, or its host is not valid")
}

/// Whether `text` is meant as an `http` or `https` URL, and not as a path.
pub fn is_url(text: &str) -> bool {
    text.split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].contains(&&*scheme.to_lowercase()))
}

/// Whether both have the same scheme, host and port. `None` unless both are URLs.
pub fn have_one_origin(urls: [&str; 2]) -> Option<bool> {
    let [one, other] = urls.map(|url| request(url).ok());
    Some(is_same_origin(&one?, &other?))
}

pub(crate) fn is_same_origin(one: &Uri, other: &Uri) -> bool {
    (one.scheme(), one.authority()) == (other.scheme(), other.authority())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_host_comes_to_one() {
        for (url, expected) in [
            ("HTTP://Example.ORG:8080/a", Some("example.org")),
            ("http://example.org@127.0.0.1/", Some("127.0.0.1")),
            ("http://0x7f.1/", Some("127.0.0.1")),
            ("http://2130706433/", Some("127.0.0.1")),
            ("https://[0:0::1]/", Some("[::1]")),
            ("https://bücher.example/", Some("xn--bcher-kva.example")),
            ("http:example.org", None),
            ("http:///example.org", None),
            ("ftp://example.org/", None),
        ] {
            assert_eq!(host(url).as_deref(), expected, "{url}");
        }
    }

    #[test]
    fn an_origin_is_a_scheme_a_host_and_a_port() {
        let is_same = |other| have_one_origin(["https://example.org/docs/", other]).unwrap();
        assert!(is_same("https://example.org/login"));
        for other in ["http://example.org/", "https://example.org:8443/", "https://a.example.org/"]
        {
            assert!(!is_same(other), "{other}");
        }
    }

    #[test]
    fn whatever_a_browser_would_request_can_be_requested() {
        for character in (0..=255).map(char::from) {
            let url = format!("http://example.org/a{character}b?c{character}d");
            assert!(request(&url).is_ok(), "{url:?}");
        }
    }
}
