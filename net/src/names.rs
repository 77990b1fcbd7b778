//! From a host's name to its addresses.

use std::net::{Ipv4Addr, Ipv6Addr, UdpSocket};

use ureq::Error;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;

/// The system's resolver, but for `localhost`. That is this machine, as it is to browsers and curl
/// (RFC 6761 §6.3), also where there is no hosts file.
#[derive(Debug)]
pub(crate) struct Names;

impl Resolver for Names {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, Error> {
        let is_local = uri.host().is_some_and(|host| host.eq_ignore_ascii_case("localhost"));
        let port = match uri.scheme_str() {
            Some("http") if is_local => uri.port_u16().unwrap_or(80),
            Some("https") if is_local => uri.port_u16().unwrap_or(443),
            _ => return DefaultResolver::default().resolve(uri, config, timeout),
        };
        let mut addresses = self.empty();
        addresses.push((Ipv4Addr::LOCALHOST, port).into());
        // Only the last address's error is shown, and "no IPv6" would hide the true one.
        if UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)).is_ok() {
            addresses.push((Ipv6Addr::LOCALHOST, port).into());
        }
        Ok(addresses)
    }
}
