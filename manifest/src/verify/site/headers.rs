//! The headers, other than the media type, that change what a browser shows or loads.

use refseal_core::Components;

use super::fetch::{Response, origin};

/// Headers that are checked here, or that can add nothing to what is shown. A final `-` stands for
/// every name that starts so.
const KNOWN: &str = "accept- access-control- age akamai- allow alt-svc cache- cdn- cf- \
    clear-site-data connection content-digest content-disposition content-encoding \
    content-language content-length content-location content-md5 content-security-policy \
    content-security-policy-report-only content-type cross-origin- date default-style digest \
    document-policy etag expect-ct expires fastly- feature-policy fly- keep-alive last-modified \
    link nel netlify- origin-agent-cluster p3p permissions-policy pragma priority proxy- \
    referrer-policy refresh report-to reporting-endpoints repr-digest server server-timing \
    service-worker-allowed set-cookie speculation-rules strict-transport-security surrogate- tcn \
    timing-allow-origin trailer transfer-encoding upgrade vary via x-";

/// Relations in `Link` that describe a page, or that fetch ahead and apply nothing.
const HARMLESS_LINKS: &str = "alternate author canonical cite-as describedby dns-prefetch help \
    license modulepreload next preconnect prefetch preload prev shortlink sitemap";

/// Request headers that differ from one visitor to the next, and that refseal cannot vary.
const VISITORS_OWN: &str = "* accept-language cookie referer sec- user-agent";

fn is_in(list: &str, word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    list.split(' ').any(|known| word == known || known.ends_with('-') && word.starts_with(known))
}

/// What the headers of `response` change about the sealed file at `path`. `bases` are those that
/// the file declares.
pub(super) fn fault(
    path: &str,
    is_page: bool,
    bases: &[String],
    response: &Response,
) -> Option<String> {
    response.head.headers.iter().find_map(|(name, value)| {
        let effect = match &**name {
            "refresh" => "makes a browser load another page, or this one again",
            "default-style" => "chooses its stylesheet",
            "link" if !has_only_harmless_links(value) => "adds a reference that is not sealed",
            "content-disposition" if is_page && !is_in("inline", split(value, ';', &[])[0]) => {
                "makes a browser save the page and not show it"
            }
            "content-disposition" if !is_page && changes_extension(value, path) => {
                "saves it as another kind of file"
            }
            "content-security-policy"
                if is_page && bases.iter().any(|it| forbids_base(value, it, &response.address)) =>
            {
                "makes a browser ignore its <base>"
            }
            _ => return None,
        };
        Some(format!("the header `{name}: {value}` {effect}"))
    })
}

/// The headers of `response` whose effect cannot be checked.
pub(super) fn unchecked(response: &Response) -> impl Iterator<Item = String> {
    let names = response.head.headers.iter().map(|(name, _)| name);
    let varies = varied(response).filter(|name| is_in(VISITORS_OWN, name));
    let varies = varies.map(|name| format!("vary: {name}"));
    names.filter(|name| !is_in(KNOWN, name)).cloned().chain(varies)
}

/// Whether the server says that `response` depends on this header of the request.
pub(super) fn varies_by(response: &Response, header: &str) -> bool {
    varied(response).any(|name| is_in(header, name))
}

fn varied(response: &Response) -> impl Iterator<Item = &str> {
    response.head.values("vary").flat_map(|value| value.split(',')).map(str::trim)
}

/// RFC 8288 §3. A browser acts on no relation that is a URL.
fn has_only_harmless_links(value: &str) -> bool {
    let links = split(value, ',', &[('"', '"'), ('<', '>')]);
    let parameters = links.into_iter().flat_map(|it| split(it, ';', &[('"', '"'), ('<', '>')]));
    let mut relations = values_of("rel", parameters).flat_map(str::split_ascii_whitespace);
    relations.all(|relation| is_in(HARMLESS_LINKS, relation) || relation.contains("://"))
}

fn changes_extension(disposition: &str, path: &str) -> bool {
    let extension = |name: &str| name.rsplit_once('.').map(|(_, it)| it.to_ascii_lowercase());
    let own = extension(path.rsplit('/').next().unwrap_or_default());
    let mut names = values_of("filename", split(disposition, ';', &[('"', '"')]));
    names.any(|name| {
        extension(&percent_encoding::percent_decode_str(name).decode_utf8_lossy()) != own
    })
}

/// Whether a `base-uri` directive in `policy` keeps the page at `address` from declaring `base`.
fn forbids_base(policy: &str, base: &str, address: &str) -> bool {
    let Components { scheme, authority, .. } = Components::split(base);
    let allows = |source: &str| match source {
        "*" => true,
        "'self'" => origin(base) == origin(address),
        _ if source.ends_with(':') => source.strip_suffix(':') == scheme,
        _ if source.starts_with("*.") => authority.is_some_and(|host| host.ends_with(&source[1..])),
        _ => {
            let rest = base.strip_prefix(source).filter(|_| source.contains("://"));
            let is_under = rest.is_some_and(|it| it.starts_with('/') || source.ends_with('/'));
            is_under || source == base || Some(source) == authority
        }
    };
    policy.split([',', ';']).map(str::split_ascii_whitespace).any(|mut words| {
        words.next().is_some_and(|name| is_in("base-uri", name)) && !words.any(allows)
    })
}

/// The value of each of `parameters` that is called `name` or `name*`, without its quotes.
fn values_of<'a>(
    name: &str,
    parameters: impl IntoIterator<Item = &'a str>,
) -> impl Iterator<Item = &'a str> {
    parameters.into_iter().filter_map(move |parameter| {
        let (found, value) = parameter.split_once('=')?;
        is_in(name, found.trim().trim_end_matches('*')).then(|| value.trim().trim_matches('"'))
    })
}

/// Splits a header's value at each `separator` that is not between one of the pairs of `quotes`.
pub(super) fn split<'a>(value: &'a str, separator: char, quotes: &[(char, char)]) -> Vec<&'a str> {
    let (mut closer, mut is_escaped) = (None, false);
    let is_separator = |character: char| {
        match closer {
            _ if std::mem::take(&mut is_escaped) => {}
            Some('"') if character == '\\' => is_escaped = true,
            Some(end) if character == end => closer = None,
            Some(_) => {}
            None if character == separator => return true,
            None => closer = quotes.iter().find(|pair| pair.0 == character).map(|pair| pair.1),
        }
        false
    };
    value.split(is_separator).map(str::trim).collect()
}
