//! The references in the header of a captured response.

use refseal_core::Rules;

use crate::container::header::{self, MessageHeader};
use crate::container::{Budget, ContainerMember};
use crate::formats::{changes, html};
use crate::http::Link;
use crate::{ReadError, Reading, Revision, Role, ScopeId};

pub(super) fn has_references(header: &MessageHeader, revision: Revision) -> bool {
    let has = |name| header.all(name).any(|value| !value.trim_ascii().is_empty());
    if revision.has(changes::MORE_HTTP_HEADERS) {
        ["Location", "Link", "Refresh"].into_iter().any(has)
    } else {
        header.get("Location").is_some()
    }
}

/// Each is resolved against the request's target, which no base in the body affects (RFC 9110
/// §10.2.2, RFC 8288 §3.1). `Content-Location` is neither a base nor followed.
pub(super) fn read(
    mut bytes: &[u8],
    _: &ContainerMember,
    _: &Budget,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let header = MessageHeader::read(&mut bytes)?;
    let values = |name| header.all(name).map(header::text);
    let mut found = Vec::from_iter(values("Location").map(|location| (location, Role::Link)));
    let refreshes = values("Refresh")
        .filter_map(|value| Some((html::refresh(&value)?.1.to_owned(), Role::Link)));
    let others = Vec::from_iter(values("Link").flat_map(|value| links(&value)).chain(refreshes));
    if !others.is_empty() && out.since(changes::MORE_HTTP_HEADERS) {
        found.extend(others);
    }
    out.begin("http", Rules::Whatwg);
    Ok(found.iter().try_for_each(|(url, role)| out.push(url, ScopeId::DOCUMENT, *role, None))?)
}

/// The references in the value of a `Link` header.
fn links(value: &str) -> Vec<(String, Role)> {
    let with_role = |link: Link| {
        let role = if link.is_loaded() { Role::Resource } else { Role::Link };
        Some((link.reference?, role))
    };
    Link::parse_all(value).into_iter().filter_map(with_role).collect()
}
