//! The headers, other than the media type, that change what a browser shows or loads.

use refseal_readers::http::{self, Head, Link};

use crate::policy;

/// Headers that [`effect`] judges, or `media_type.rs`.
const JUDGED: &str = "content-disposition content-encoding content-security-policy content-type \
    default-style link refresh speculation-rules vary";

/// They say how a response travels and is cached (RFC 9110, 9111, 9211, 9218, 9530 and 2295).
const TRANSPORT: &str = "accept-ch accept-ch-lifetime accept-encoding accept-patch accept-post \
    accept-ranges age allow cache-control cache-status cache-tag connection content-digest \
    content-language content-length content-location content-md5 date digest etag expires \
    keep-alive last-modified pragma priority proxy-connection proxy-status repr-digest server \
    server-timing tcn trailer transfer-encoding upgrade via";

/// They limit or report what sealed files may do, and add no content.
const POLICIES: &str = "access-control- clear-site-data content-security-policy-report-only \
    cross-origin-embedder-policy cross-origin-embedder-policy-report-only \
    cross-origin-opener-policy cross-origin-opener-policy-report-only cross-origin-resource-policy \
    document-policy expect-ct feature-policy integrity-policy nel origin-agent-cluster p3p \
    permissions-policy referrer-policy report-to reporting-endpoints service-worker-allowed \
    set-cookie strict-transport-security timing-allow-origin";

/// Hosts' own. The few `X-` headers that browsers read only restrict, and no standard adds one (RFC 6648).
const HOSTS_OWN: &str = "akamai- cdn- cf- fastly- fly- netlify- surrogate- x-";

/// Relations in `Link` that describe a page, or that fetch ahead and apply nothing.
const HARMLESS_LINKS: &str = "alternate author canonical cite-as describedby dns-prefetch help \
    license modulepreload next preconnect prefetch preload prev shortlink sitemap";

/// Request headers that differ from one visitor to the next, and that refseal cannot vary.
const VISITORS_OWN: &str = "* accept-language cookie referer sec- user-agent";

/// Whether `list` has `word`. An entry that ends in `-` stands for every word that starts so.
fn is_in(list: &str, word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    list.split(' ').any(|known| word == known || known.ends_with('-') && word.starts_with(known))
}

/// A sealed file as it was served, with what the effect of its headers depends on.
pub(crate) struct ServedFile<'a> {
    pub path: &'a str,
    pub address: &'a str,
    /// Whether a browser shows it as HTML or XHTML.
    pub is_page: bool,
    /// The targets of its `<base>` elements.
    pub bases: &'a [String],
    /// Whether the page itself always applies the stylesheet at this URL.
    pub applies_style: &'a dyn Fn(&str) -> bool,
    /// Whether the page applies its import maps, if it has any, under this policy.
    pub keeps_import_maps: &'a dyn Fn(&str) -> bool,
    /// Whether the speculation rules at this URL only fetch ahead.
    pub only_prefetches: &'a dyn Fn(&str) -> bool,
}

impl ServedFile<'_> {
    /// What the first header that changes the file does, in words.
    pub(crate) fn changed_by(&self, head: &Head) -> Option<String> {
        head.headers.iter().find_map(|(name, value)| {
            Some(format!("the header `{name}: {value}` {}", self.effect(name, value)?))
        })
    }

    fn effect(&self, name: &str, value: &str) -> Option<&'static str> {
        let (is_harmless, effect) = match name {
            "refresh" => (false, "makes a browser load another page, or this one again"),
            "default-style" => (false, "chooses its stylesheet"),
            "link" => (
                Link::parse_all(value).iter().all(|link| self.is_harmless_link(link)),
                "adds a reference that is not sealed",
            ),
            "speculation-rules" => (
                http::split(value, ',').all(|rules| {
                    self.target(rules.trim_matches('"'))
                        .is_some_and(|url| (self.only_prefetches)(&url))
                }),
                "can make a browser run a page that is not sealed",
            ),
            "content-disposition" if self.is_page => (
                http::split(value, ';').next().is_some_and(|kind| is_in("inline", kind)),
                "makes a browser save the page and not show it",
            ),
            "content-disposition" => {
                (keeps_extension(value, self.path), "saves it as another kind of file")
            }
            "content-security-policy" if !(self.keeps_import_maps)(value) => {
                (false, "makes a browser ignore its import map")
            }
            "content-security-policy" => (
                self.bases.iter().all(|base| policy::allows_base(value, base, self.address)),
                "makes a browser ignore its <base>",
            ),
            _ => return None,
        };
        (!is_harmless).then_some(effect)
    }

    fn is_harmless_link(&self, link: &Link) -> bool {
        // With a title, it would also choose among the page's own stylesheets.
        let repeats_own_style = || {
            let target = link.reference.as_deref().and_then(|reference| self.target(reference));
            link.parameter("title").is_none()
                && target.is_some_and(|url| (self.applies_style)(&url))
        };
        link.relations().all(|relation| match &*relation {
            "stylesheet" => repeats_own_style(),
            // A browser acts on no relation that is a URL.
            other => is_in(HARMLESS_LINKS, other) || other.contains("://"),
        })
    }

    fn target(&self, reference: &str) -> Option<String> {
        http::request_url(self.address)?.resolve(reference).ok()
    }
}

fn keeps_extension(disposition: &str, path: &str) -> bool {
    let extension = |name: &str| name.rsplit_once('.').map(|(_, last)| last.to_ascii_lowercase());
    let own = extension(path.rsplit('/').next().unwrap_or_default());
    let mut names =
        http::parameters(disposition).filter(|(name, _)| name.trim_end_matches('*') == "filename");
    names.all(|(_, name)| {
        extension(&percent_encoding::percent_decode_str(name).decode_utf8_lossy()) == own
    })
}

/// The headers whose effect cannot be checked, each with the part of its value that matters.
pub(crate) fn unchecked(head: &Head) -> Vec<String> {
    let is_known = |name: &str| {
        name == "alt-svc"
            || [JUDGED, TRANSPORT, POLICIES, HOSTS_OWN].iter().any(|list| is_in(list, name))
    };
    let unknown = head.headers.iter().map(|(name, _)| name).filter(|name| !is_known(name)).cloned();
    let varies =
        varied(head).filter(|name| is_in(VISITORS_OWN, name)).map(|name| format!("vary: {name}"));
    let services = head.values("alt-svc").flat_map(|value| http::split(value, ','));
    let elsewhere = services
        .filter(|service| names_a_host(service))
        .map(|service| format!("alt-svc: {service}"));
    unknown.chain(varies).chain(elsewhere).collect()
}

/// Whether an alternative service sends later requests to a host of its own (RFC 7838 §3).
fn names_a_host(service: &str) -> bool {
    http::parameters(service).next().is_some_and(|(_, authority)| !authority.starts_with(':'))
}

/// Whether the server says that its response depends on this header of the request.
pub(crate) fn varies_by(head: &Head, header: &str) -> bool {
    varied(head).any(|name| is_in(header, name))
}

fn varied(head: &Head) -> impl Iterator<Item = &str> {
    head.values("vary").flat_map(|value| http::split(value, ','))
}
