//! What the name of a module means.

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

pub(super) fn role(address: &str) -> Role {
    match address.rsplit('/').next() {
        // These are built into Node.js.
        _ if address.starts_with("node:") => Role::Name,
        Some("" | "." | "..") => Role::Prefix,
        _ => Role::Resource,
    }
}
