//! The `base-uri` directive of Content Security Policy Level 3.

use percent_encoding::percent_decode_str;
use refseal_core::Components;

/// Whether the value of a `Content-Security-Policy` header lets the page at `page` declare `base`.
/// Both URLs are as the URL standard writes them.
pub(crate) fn allows(header: &str, base: &str, page: &str) -> bool {
    let (base, page) = (UrlParts::of(base), UrlParts::of(page));
    // A comma separates policies, each of which must allow it (§6.3.1.1).
    header.split(',').all(|policy| match sources(policy) {
        Some(mut sources) => sources.any(|source| source_matches(source, &base, &page)),
        None => true,
    })
}

/// The sources of the first `base-uri` in `policy`. A later one is ignored (§2.2.1).
fn sources(policy: &str) -> Option<impl Iterator<Item = &str>> {
    policy.split(';').find_map(|directive| {
        let mut words = directive.split_ascii_whitespace();
        words.next()?.eq_ignore_ascii_case("base-uri").then_some(words)
    })
}

struct UrlParts<'a> {
    scheme: &'a str,
    host: &'a str,
    /// `None` for the scheme's default port.
    port: Option<&'a str>,
    path: &'a str,
}

impl<'a> UrlParts<'a> {
    fn of(url: &'a str) -> Self {
        let Components { scheme, authority, path, .. } = Components::split(url);
        let (host, port) =
            split_port(authority.unwrap_or_default().rsplit('@').next().unwrap_or_default());
        Self { scheme: scheme.unwrap_or_default(), host, port, path }
    }
}

fn split_port(authority: &str) -> (&str, Option<&str>) {
    match authority.rsplit_once(':') {
        Some((host, port)) if !authority.ends_with(']') => (host, Some(port)),
        _ => (authority, None),
    }
}

/// "Does url match expression in origin with redirect count?"
fn source_matches(source: &str, url: &UrlParts, page: &UrlParts) -> bool {
    if source == "*" {
        return matches!(url.scheme, "http" | "https") || url.scheme == page.scheme;
    }
    if source.eq_ignore_ascii_case("'self'") {
        return scheme_matches(page.scheme, url) && (url.host, url.port) == (page.host, page.port);
    }
    if let Some(scheme) = source.strip_suffix(':') {
        return scheme_matches(scheme, url);
    }
    let (scheme, rest) = source.split_once("://").unwrap_or((page.scheme, source));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = split_port(authority);
    scheme_matches(scheme, url)
        && host_matches(host, url)
        && port_matches(port, url)
        && path_matches(path, url)
}

fn scheme_matches(scheme: &str, url: &UrlParts) -> bool {
    scheme.eq_ignore_ascii_case(url.scheme)
        || (scheme.eq_ignore_ascii_case("http") && url.scheme == "https")
}

fn host_matches(host: &str, url: &UrlParts) -> bool {
    let host = host.to_ascii_lowercase();
    // The grammar has no other characters, and so no IPv6 address.
    let is_name =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte));
    match host.strip_prefix('*') {
        Some("") => !url.host.is_empty(),
        Some(domain) => domain.starts_with('.') && is_name(domain) && url.host.ends_with(domain),
        None => !host.is_empty() && is_name(&host) && host == url.host,
    }
}

fn port_matches(port: Option<&str>, url: &UrlParts) -> bool {
    let default = if url.scheme == "https" { "443" } else { "80" };
    match port {
        None => url.port.is_none(),
        Some(port) => port == "*" || port.trim_start_matches('0') == url.port.unwrap_or(default),
    }
}

/// A path that ends in a slash matches all under it. Any other matches only itself.
fn path_matches(path: &str, url: &UrlParts) -> bool {
    let segments = |path| {
        Vec::from_iter(
            str::split(path, '/').map(|segment| Vec::from_iter(percent_decode_str(segment))),
        )
    };
    let (wanted, found) = (segments(path), segments(url.path));
    match wanted.split_last() {
        Some((last, folders)) if last.is_empty() => {
            found.len() > folders.len() && found.starts_with(folders)
        }
        _ => wanted == found,
    }
}
