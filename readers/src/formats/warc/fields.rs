//! The references in the header of a captured response.

use refseal_core::Rules;

use crate::container::header::{self, Header};
use crate::container::{Budget, Member};
use crate::formats::html;
use crate::{ReadError, Reading, Revision, Role, ScopeId};

/// The relations whose targets a browser loads.
const LOADED: [&str; 6] =
    ["stylesheet", "preload", "modulepreload", "prefetch", "icon", "manifest"];

pub(super) fn has_references(header: &Header, revision: Revision) -> bool {
    let has = |name| header.all(name).any(|value| !value.trim_ascii().is_empty());
    if revision.has(2) {
        ["Location", "Link", "Refresh"].into_iter().any(has)
    } else {
        header.get("Location").is_some()
    }
}

/// Each is resolved against the request's target, which no base in the body affects (RFC 9110
/// §10.2.2, RFC 8288 §3.1). `Content-Location` is neither a base nor followed.
pub(super) fn read(
    mut bytes: &[u8],
    _: &Member,
    _: &Budget,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let header = Header::read(&mut bytes)?;
    let values = |name| header.all(name).map(header::text);
    let mut found = Vec::from_iter(values("Location").map(|location| (location, Role::Link)));
    let refreshes = values("Refresh")
        .filter_map(|value| Some((html::refresh(&value)?.1.to_owned(), Role::Link)));
    let others = Vec::from_iter(values("Link").flat_map(|value| links(&value)).chain(refreshes));
    if !others.is_empty() && out.since(2) {
        found.extend(others);
    }
    out.begin("http", Rules::Whatwg);
    Ok(found.iter().try_for_each(|(url, role)| out.push(url, ScopeId::DOCUMENT, *role, None))?)
}

/// The references in the value of a `Link` header (RFC 8288 §B.2).
pub fn links(mut value: &str) -> Vec<(String, Role)> {
    let mut links = Vec::new();
    while !value.is_empty() {
        let link = value.trim_start().strip_prefix('<').and_then(|rest| rest.split_once('>'));
        let mut rest = link.map_or(value, |(_, rest)| rest);
        let mut relations = None;
        loop {
            let (parameter, after) = rest.split_at(parameter_length(rest));
            if let Some((name, text)) = parameter.split_once('=')
                && name.trim().eq_ignore_ascii_case("rel")
            {
                relations.get_or_insert(header::unwrapped(text.trim()).to_ascii_lowercase());
            }
            value = after.get(1..).unwrap_or_default();
            if !after.starts_with(';') {
                break;
            }
            rest = value;
        }
        let is_loaded =
            relations.is_some_and(|all| all.split_whitespace().any(|one| LOADED.contains(&one)));
        links.extend(
            link.map(|(url, _)| {
                (url.to_owned(), if is_loaded { Role::Resource } else { Role::Link })
            }),
        );
    }
    links
}

/// A parameter runs to the first `;` or `,` outside quotes.
fn parameter_length(text: &str) -> usize {
    let (mut quoted, mut escaped) = (false, false);
    let end = text.bytes().position(|byte| {
        quoted ^= byte == b'"' && !escaped;
        escaped = quoted && !escaped && byte == b'\\';
        !quoted && matches!(byte, b';' | b',')
    });
    end.unwrap_or(text.len())
}
