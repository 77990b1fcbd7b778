//! Where browsers and tools that follow RFC 3986 take one reference to different resources.

use std::borrow::Cow;

use percent_encoding::{percent_decode_str, percent_encode_byte};
use refseal_core::{Base, BaseSource, Components, Rules, without_query};

/// The other rules and their target, if that is another resource than `target`. Spelling the same
/// one otherwise (letter case of a host, a default port, percent-encoding) is no disagreement.
pub(super) fn disagreement(base: &Base, reference: &str, target: &str) -> Option<(Rules, String)> {
    let rules = base.rules();
    if matches!(rules, Rules::Whatwg | Rules::Rfc3986) && is_plain(reference) {
        return None;
    }
    let (other, reference) = match rules {
        Rules::Whatwg => (Rules::Rfc3986, leniently(reference)),
        _ => (Rules::Whatwg, reference.into()),
    };
    let theirs = Base::located(base.uri(), base.source(), other).ok()?.resolve(&reference).ok()?;
    (resource(&theirs) != resource(target)).then_some((other, theirs))
}

/// A path of the characters that the two standards read alike.
fn is_plain(reference: &str) -> bool {
    let path = without_query(reference);
    !path.starts_with("//")
        && path
            .bytes()
            .all(|byte| matches!(byte, b'-'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'~'))
}

/// The reference as RFC tools take it in practice: trimmed, and with what the grammar does not allow
/// as data.
fn leniently(reference: &str) -> Cow<'_, str> {
    let text = reference.trim_matches(|character| character <= ' ');
    let (bytes, mut out) = (text.as_bytes(), String::new());
    let has_ip_literal = Components::split(text).authority.is_some_and(|host| host.contains('['));
    for (at, &byte) in bytes.iter().enumerate() {
        let is_hex = |digits: &[u8]| digits.iter().all(u8::is_ascii_hexdigit);
        let allowed = match byte {
            b'%' => bytes.get(at + 1..at + 3).is_some_and(is_hex),
            b'[' | b']' => has_ip_literal,
            _ => byte.is_ascii_graphic() && !b"\"<>\\^`{|}".contains(&byte),
        };
        if allowed { out.push(byte.into()) } else { out.push_str(percent_encode_byte(byte)) }
    }
    out.into()
}

/// The origin and the decoded path.
fn resource(target: &str) -> (String, Vec<u8>) {
    let Components { scheme, authority, path, .. } = Components::split(target);
    let root = Components { scheme, authority, path: "/", ..Components::default() }.to_string();
    let normalised = Base::new(&root, BaseSource::Retrieval, Rules::Whatwg).ok();
    let origin = normalised.filter(|_| authority.is_some_and(|host| !host.is_empty()));
    let path = if path.is_empty() && authority.is_some() { "/" } else { path };
    (
        origin.map_or_else(|| root.to_ascii_lowercase(), |origin| origin.uri().to_owned()),
        percent_decode_str(path).collect(),
    )
}
