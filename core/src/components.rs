//! A URI reference, split into its five components.

use std::borrow::Cow;
use std::fmt;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

/// The components of a URI reference (RFC 3986 §3), without their delimiters.
///
/// An absent component is `None`, which differs from an empty one:
///
/// ```
/// use refseal_core::Components;
///
/// assert_eq!(Components::split("a?").query, Some(""));
/// assert_eq!(Components::split("a").query, None);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Components<'a> {
    /// What precedes the first `:`, unless a `/`, `?` or `#` comes first.
    pub scheme: Option<&'a str>,
    /// What follows `//`: user information, host and port.
    pub authority: Option<&'a str>,
    /// The path, which is always there but may be empty.
    pub path: &'a str,
    /// What follows the first `?`.
    pub query: Option<&'a str>,
    /// What follows the first `#`.
    pub fragment: Option<&'a str>,
}

impl<'a> Components<'a> {
    /// Splits any text as the expression in RFC 3986 appendix B does. Nothing is validated.
    pub fn split(text: &'a str) -> Self {
        let (rest, fragment) = cut(text, b'#');
        let (rest, query) = cut(rest, b'?');
        let (scheme, rest) = match memchr::memchr2(b':', b'/', rest.as_bytes()) {
            Some(at @ 1..) if rest.as_bytes()[at] == b':' => (Some(&rest[..at]), &rest[at + 1..]),
            _ => (None, rest),
        };
        let (authority, path) = cut_authority(rest);
        Self { scheme, authority, path, query, fragment }
    }

    /// Component recomposition (RFC 3986 §5.3).
    pub(crate) fn write(&self, out: &mut String) {
        if let Some(scheme) = self.scheme {
            out.extend([scheme, ":"]);
        }
        let rest = [
            ("//", self.authority),
            ("", Some(self.path)),
            ("?", self.query),
            ("#", self.fragment),
        ];
        for (delimiter, component) in rest {
            if let Some(component) = component {
                out.extend([delimiter, component]);
            }
        }
    }
}

impl fmt::Display for Components<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.pad(&text)
    }
}

/// The URL standard's path percent-encode set, and the two more that a name must not pass as syntax.
const NAME: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'}')
    .add(b'%')
    .add(b'\\');

/// The `/`-separated path of a file, as it stands in an address.
pub fn encode_path(path: &str) -> Cow<'_, str> {
    utf8_percent_encode(path, NAME).into()
}

/// `address` without its fragment.
#[inline]
pub fn without_fragment(address: &str) -> &str {
    &address[..memchr::memchr(b'#', address.as_bytes()).unwrap_or(address.len())]
}

/// `address` without its query and fragment.
#[inline]
pub fn without_query(address: &str) -> &str {
    &address[..memchr::memchr2(b'?', b'#', address.as_bytes()).unwrap_or(address.len())]
}

/// The text before the first ASCII `delimiter`, and the text after it if there is one.
pub(crate) fn cut(text: &str, delimiter: u8) -> (&str, Option<&str>) {
    match memchr::memchr(delimiter, text.as_bytes()) {
        Some(at) => (&text[..at], Some(&text[at + 1..])),
        None => (text, None),
    }
}

/// What stands between a leading `//` and the next slash, and the rest.
pub(crate) fn cut_authority(text: &str) -> (Option<&str>, &str) {
    let Some(rest) = text.strip_prefix("//") else { return (None, text) };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    (Some(authority), path)
}

/// A path up to and including its last slash.
pub(crate) fn folder(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |at| at + 1)]
}

/// `scheme = ALPHA *( ALPHA / DIGIT / "+" / "-" / "." )`, in RFC 2396, RFC 3986 and WHATWG alike.
pub(crate) fn is_scheme(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic()) && text.bytes().all(is_scheme_byte)
}

pub(crate) fn is_scheme_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')
}
