//! The parts of Content Security Policy Level 3 that can give a reference another target: a browser
//! ignores a `<base>` or an import map that the policy forbids.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use refseal_core::Components;
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::tags::{InlineScript, PageTags};

/// Whether the value of a `Content-Security-Policy` header lets the page at `page` declare `base`.
/// Both URLs are as the URL standard writes them.
pub(crate) fn allows_base(header: &str, base: &str, page: &str) -> bool {
    let (base, page) = (UrlParts::of(base), UrlParts::of(page));
    // A comma separates policies, each of which must allow it (§6.3.1.1).
    header.split(',').all(|policy| match sources(policy, "base-uri") {
        Some(mut sources) => sources.any(|source| source_matches(source, &base, &page)),
        None => true,
    })
}

/// Whether the value of that header is known to let a page with these `tags` apply its import maps.
pub(crate) fn allows_import_maps(header: &str, tags: &PageTags) -> bool {
    header.split(',').all(|policy| {
        let names = ["script-src-elem", "script-src", "default-src"];
        let Some(sources) = names.into_iter().find_map(|name| sources(policy, name)) else {
            return true;
        };
        let sources = Vec::from_iter(sources);
        let are_all_known = !tags.import_maps.is_empty() && !tags.has_inline_frame;
        allows_all_inline(&sources)
            || (are_all_known && tags.import_maps.iter().all(|map| names_script(&sources, map)))
    })
}

/// "Does a source list allow all inline behavior for type?"
fn allows_all_inline(sources: &[&str]) -> bool {
    let has =
        |start: &str| sources.iter().any(|source| source.to_ascii_lowercase().starts_with(start));
    has("'unsafe-inline'") && !has("'nonce-") && !has("'sha") && !has("'strict-dynamic'")
}

fn names_script(sources: &[&str], script: &InlineScript) -> bool {
    let hashes = [
        format!("'sha256-{}'", STANDARD.encode(Sha256::digest(&script.text))),
        format!("'sha384-{}'", STANDARD.encode(Sha384::digest(&script.text))),
        format!("'sha512-{}'", STANDARD.encode(Sha512::digest(&script.text))),
    ];
    let nonce = script.nonce.iter().map(|nonce| format!("'nonce-{nonce}'"));
    hashes.into_iter().chain(nonce).any(|name| sources.contains(&&*name))
}

/// The sources of the first directive `name` in `policy`. A later one is ignored (§2.2.1).
fn sources<'a>(policy: &'a str, name: &str) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
    policy.split(';').find_map(|directive| {
        let mut words = directive.split_ascii_whitespace();
        words.next()?.eq_ignore_ascii_case(name).then_some(words)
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
