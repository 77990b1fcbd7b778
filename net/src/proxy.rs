//! The proxy for a request, from the environment as curl reads it.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

use crate::SetupError;

/// The port of an `http` proxy whose address names none.
const DEFAULT_PORT: u16 = 1080;

/// The proxy that the environment names for `url`.
pub(crate) fn from_environment(url: &Uri) -> Result<Option<Proxy>, SetupError> {
    named_for(url).map(|(variable, value)| parse(variable, &value)).transpose()
}

/// The variable that names a proxy for `url`, and its value.
pub(crate) fn named_for(url: &Uri) -> Option<(&'static str, String)> {
    // `HTTP_PROXY` is not read, because CGI sets it from a request's `Proxy` header.
    let variables: &[_] = match url.scheme_str() {
        Some("https") => &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
        _ => &["http_proxy", "all_proxy", "ALL_PROXY"],
    };
    let host = url.host()?;
    let exempt = first_set(&["no_proxy", "NO_PROXY"]);
    first_set(variables).filter(|_| !exempt.is_some_and(|(_, list)| is_listed(host, &list)))
}

fn first_set(variables: &[&'static str]) -> Option<(&'static str, String)> {
    let value = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    variables.iter().find_map(|name| Some((*name, value(name)?)))
}

/// Reads the address that `source` gives. The error does not repeat it, as it may contain a password.
pub(crate) fn parse(source: &'static str, address: &str) -> Result<Proxy, SetupError> {
    let with_port = |proxy: Proxy| match (proxy.protocol(), proxy.uri().port()) {
        (ProxyProtocol::Http, None) => {
            Proxy::new(&format!("http://{}:{DEFAULT_PORT}", proxy.uri().authority()?)).ok()
        }
        (ProxyProtocol::Http | ProxyProtocol::Https, _) => Some(proxy),
        _ => None,
    };
    Proxy::new(address).ok().and_then(with_port).ok_or(SetupError::Proxy(source))
}

/// Whether `host` is in a `no_proxy` list of domains, addresses and networks.
fn is_listed(host: &str, list: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    let dotted = |name: &str| format!(".{}", name.trim_matches('.').to_ascii_lowercase());
    let matches = |entry: &str| match address {
        Ok(address) => {
            entry.parse() == Ok(address)
                || entry.parse().is_ok_and(|network: IpNet| network.contains(&address))
        }
        Err(_) => dotted(host).ends_with(&dotted(entry)),
    };
    list == "*" || list.split([',', ' ', '\t']).any(matches)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_covers_its_subdomains_and_a_network_its_addresses() {
        let list = "Example.org, .example.net,10.0.0.0/8 ::1,";
        for host in ["example.org", "a.example.org.", "example.net", "10.1.2.3", "[::1]"] {
            assert!(is_listed(host, list), "{host}");
        }
        for host in ["notexample.org", "org", "11.0.0.1", "[::2]"] {
            assert!(!is_listed(host, list), "{host}");
        }
        assert!(is_listed("a", "*") && !is_listed("a", "b,*"));
    }

    #[test]
    fn an_address_needs_neither_scheme_nor_port() {
        let proxy = parse("http_proxy", "user:secret@proxy.invalid").unwrap();
        assert_eq!((proxy.host(), proxy.port()), ("proxy.invalid", 1080));
        assert_eq!(proxy.password(), Some("secret"));
    }
}
