//! What the name of a module means.

use refseal_core::{Base, BaseSource, Rules};

use crate::Role;

/// HTML's "resolve a URL-like module specifier". Any other, such as `lit`, needs an import map.
pub(super) fn is_address(specifier: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.\t\n\r".contains(c))
    };
    let scheme = specifier.trim_start_matches(|c| c <= ' ').split_once(':');
    ["/", "./", "../"].iter().any(|start| specifier.starts_with(start))
        || scheme.is_some_and(|(scheme, _)| is_scheme(scheme))
}

/// A specifier with a scheme is parsed with no base.
pub(super) fn parse_alone(specifier: &str) -> Option<String> {
    let no_base = Base::new("about:blank", BaseSource::Default, Rules::Whatwg).ok()?;
    no_base.resolve(specifier).ok().filter(|_| is_address(specifier))
}

/// The URL that a specifier such as `https:cdn.example/a.js` means, which a base would make relative.
pub(super) fn without_base(specifier: &str) -> Option<String> {
    let (_, rest) = specifier.split_once(':')?;
    if rest.starts_with("//") {
        return None;
    }
    parse_alone(specifier).filter(|url| url.starts_with("http:") || url.starts_with("https:"))
}

pub(super) fn role(address: &str) -> Role {
    match address.rsplit('/').next() {
        // These are built into Node.js.
        _ if address.starts_with("node:") => Role::Name,
        Some("" | "." | "..") => Role::Prefix,
        _ => Role::Resource,
    }
}
