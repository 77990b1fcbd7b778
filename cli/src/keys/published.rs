//! `--trust URL`: the keys that a signer publishes, such as `https://github.com/NAME.keys`.

use std::net::IpAddr;
use std::time::Duration;

use refseal_manifest::readers::http::request_url;
use refseal_manifest::trust::Policy;
use refseal_net::{Endpoint, status_line};

use super::limits::{PUBLISHED_KEYS_BYTES, PUBLISHED_KEYS_SECONDS};
use crate::outcome::Failure;

/// Fetches the list at `url`, and trusts its keys.
pub fn trust(policy: &mut Policy, url: &str) -> Result<(), Failure> {
    let url = checked(url)?;
    let list = fetch(&url).map_err(|failure| failure.about(format_args!("the keys at {url}")))?;
    let added = policy.trust_published_list(&url, &list);
    added.map_err(|cause| Failure::refused(format_args!("cannot use {url}: {cause}")))
}

/// `url` as it is requested and shown, if nobody on the way can change its answer.
fn checked(url: &str) -> Result<String, Failure> {
    let refused = |reason| Failure::refused(format_args!("the URL of --trust {reason}"));
    let authority = url.split(['/', '\\', '?', '#']).nth(2).unwrap_or_default();
    if authority.contains('@') {
        return Err(refused("has a user name or a password, which a verdict would show")
            .hint("download the keys, and give --trust their file"));
    }
    let url = request_url(url).ok_or_else(|| refused("is not valid"))?.uri().to_owned();
    if !url.starts_with("https:") && !is_loopback(&url) {
        return Err(refused("must use https, because anyone on the way could replace the keys"));
    }
    Ok(url)
}

fn is_loopback(url: &str) -> bool {
    let authority = url.split('/').nth(2).unwrap_or_default();
    let host = match authority.strip_prefix('[') {
        Some(rest) => rest.split(']').next(),
        None => authority.split(':').next(),
    };
    host.is_some_and(|host| {
        host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    })
}

fn fetch(url: &str) -> Result<Vec<u8>, Failure> {
    let server = Endpoint::new(url, Duration::from_secs(PUBLISHED_KEYS_SECONDS.most))?;
    let (head, body) = server.get(PUBLISHED_KEYS_BYTES.most)?;
    if head.status != 200 {
        let failure =
            Failure::refused(format_args!("the server answers {}", status_line(head.status)));
        // The verdict names the address that vouches for the keys, so no other may answer for it.
        return Err(match head.joined("location") {
            Some(other) => failure
                .hint(format_args!("it redirects to {other}; if you trust that address, give it")),
            None => failure,
        });
    }
    PUBLISHED_KEYS_BYTES.check(body.len())?;
    Ok(body)
}
