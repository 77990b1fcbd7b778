//! The fast path: plain references, on which RFC 3986 and WHATWG agree.
//!
//! A plain reference is valid under both, contains nothing that either would rewrite, and has dot segments only
//! at its start. Its target is therefore a prefix of the base followed by a suffix of the reference.

use crate::components::{Components, folder};
use crate::rfc::syntax::{is_escape, is_ipchar};
use crate::whatwg::input::dots;

const PATH: u8 = 1;
const QUERY: u8 = 2;
const FRAGMENT: u8 = 4;
const HOST: u8 = 8;

/// For each byte, the components in which it needs no further look.
static ORDINARY: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] = match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'-' => PATH | QUERY | FRAGMENT | HOST,
            b'/' | b'?' | b':' => QUERY | FRAGMENT,
            // Browsers escape it in a query.
            b'\'' => PATH | FRAGMENT,
            _ if is_ipchar(byte as char) => PATH | QUERY | FRAGMENT,
            _ => 0,
        };
        byte += 1;
    }
    table
};

/// Where the parts of a base end. Only a base with an authority, a path and no dot segment has one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BaseLayout {
    authority: usize,
    folder: usize,
    path: usize,
}

impl BaseLayout {
    pub(crate) fn of(base: &Components) -> Option<Self> {
        let authority = base.scheme?.len() + "://".len() + base.authority?.len();
        let folder = folder(base.path);
        let plain = !folder.is_empty() && !folder.contains("/./") && !folder.contains("/../");
        plain.then_some(Self {
            authority,
            folder: authority + folder.len(),
            path: authority + base.path.len(),
        })
    }

    /// The two halves of the target, if `reference` is plain and relative.
    #[inline]
    pub(crate) fn resolve<'a>(
        &self,
        base: &'a str,
        reference: &'a str,
    ) -> Option<(&'a str, &'a str)> {
        let bytes = reference.as_bytes();
        let (kept, rest) = match bytes {
            [] | [b'#', ..] => return is_tail(bytes).then_some((base, reference)),
            [b'?', ..] => return is_tail(bytes).then_some((&base[..self.path], reference)),
            [b'/', b'/', ..] => return None,
            [b'/', ..] => (self.authority, reference),
            _ => self.climb(base, reference),
        };
        is_path_and_tail(rest).then_some((&base[..kept], rest))
    }

    /// Follows the leading dot segments: how much of the base they keep, and what comes after them.
    fn climb<'a>(&self, base: &str, mut reference: &'a str) -> (usize, &'a str) {
        let mut kept = self.folder;
        loop {
            if let Some(rest) = reference.strip_prefix("../") {
                let parent = &base.as_bytes()[self.authority..kept - 1];
                kept =
                    self.authority + parent.iter().rposition(|&byte| byte == b'/').unwrap_or(0) + 1;
                reference = rest;
            } else if let Some(rest) = reference.strip_prefix("./") {
                reference = rest;
            } else {
                return (kept, reference);
            }
        }
    }
}

/// Whether `text` is an http(s) URL that both rule sets leave exactly as it is.
#[inline]
pub(crate) fn is_absolute(text: &str) -> bool {
    let rest = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://"));
    rest.and_then(after_host).is_some_and(is_path_and_tail)
}

/// The path after a lower-case domain name that needs no IDNA and cannot be read as an IPv4 address.
fn after_host(mut rest: &str) -> Option<&str> {
    loop {
        let (label, after) = rest.split_at(ordinary(rest.as_bytes(), HOST));
        if label.is_empty() || label.starts_with("xn--") {
            return None;
        }
        match after.as_bytes().first()? {
            b'.' => rest = &after[1..],
            b'/' if label.as_bytes()[0].is_ascii_lowercase() => return Some(after),
            _ => return None,
        }
    }
}

/// Whether `text` is a path with no dot segment and no colon before its first slash, then a tail.
fn is_path_and_tail(text: &str) -> bool {
    let bytes = text.as_bytes();
    let (mut segment, mut at) = (0, 0);
    loop {
        at += ordinary(&bytes[at..], PATH);
        match bytes.get(at) {
            Some(b'%') if is_escape(&bytes[at..]) => at += 3,
            Some(b':') if segment > 0 => at += 1,
            _ if matches!(dots(&text[segment..at]), "." | "..") => return false,
            Some(b'/') => {
                at += 1;
                segment = at;
            }
            _ => return is_tail(&bytes[at..]),
        }
    }
}

/// `[ "?" query ] [ "#" fragment ]`
fn is_tail(bytes: &[u8]) -> bool {
    let rest = bytes.strip_prefix(b"?").map_or(bytes, |query| after(query, QUERY));
    rest.strip_prefix(b"#").map_or(rest, |fragment| after(fragment, FRAGMENT)).is_empty()
}

/// What follows the ordinary bytes and escapes of `component`.
fn after(mut bytes: &[u8], component: u8) -> &[u8] {
    loop {
        bytes = &bytes[ordinary(bytes, component)..];
        if !is_escape(bytes) {
            return bytes;
        }
        bytes = &bytes[3..];
    }
}

/// How many leading bytes are ordinary in `component`.
#[inline]
fn ordinary(bytes: &[u8], component: u8) -> usize {
    bytes
        .iter()
        .position(|&byte| ORDINARY[usize::from(byte)] & component == 0)
        .unwrap_or(bytes.len())
}

#[cfg(test)]
mod tests {
    use crate::{Base, BaseSource, Rules};

    #[test]
    fn the_references_of_real_manuals_are_plain() {
        let base =
            Base::new("https://example.org:8443/a/b.html", BaseSource::Retrieval, Rules::Whatwg);
        let base = base.unwrap();
        for reference in [
            "",
            "#impl-From%3C%26'a+T%3E-for-X",
            "?search=a::b",
            "../../x/y.html#method.z",
            "./.well-known/",
            "/_static/a.css?2022.1",
            "https://github.com/a/b/blob/3.11/c.py#L1-L2",
        ] {
            assert!(base.resolve_plain(reference).is_some(), "{reference}");
        }
    }
}
