//! How the basic URL parser reads its input, as far as the form of a reference depends on it.

use std::borrow::Cow;

use crate::components::is_scheme_byte;

/// Without leading and trailing C0 controls and spaces, and without any tab or newline.
pub(crate) fn clean(text: &str) -> Cow<'_, str> {
    let text = text.trim_matches(|c| c <= ' ');
    match memchr::memchr3(b'\t', b'\n', b'\r', text.as_bytes()) {
        Some(_) => text.replace(['\t', '\n', '\r'], "").into(),
        None => text.into(),
    }
}

/// The scheme of a cleaned text, and what follows its colon.
pub(crate) fn scheme(text: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = text.split_at(text.bytes().position(|byte| !is_scheme_byte(byte))?);
    let rest = rest.strip_prefix(':')?;
    scheme.starts_with(|c: char| c.is_ascii_alphabetic()).then_some((scheme, rest))
}

/// Whether a backslash counts as a slash under this scheme.
pub(crate) fn is_special(scheme: &str) -> bool {
    ["https", "http", "file", "ftp", "ws", "wss"]
        .iter()
        .any(|special| special.eq_ignore_ascii_case(scheme))
}

/// `.` for a single-dot segment, `..` for a double-dot segment, and any other segment as it is.
pub(crate) fn dots(segment: &str) -> &str {
    match segment.as_bytes() {
        [b'%', b'2', b'e' | b'E'] => ".",
        [b'.', b'%', b'2', b'e' | b'E']
        | [b'%', b'2', b'e' | b'E', b'.']
        | [b'%', b'2', b'e' | b'E', b'%', b'2', b'e' | b'E'] => "..",
        _ => segment,
    }
}

/// Whether `text` starts with a Windows drive letter.
pub(crate) fn starts_with_drive(text: &str) -> bool {
    matches!(
        text.as_bytes(),
        [letter, b':' | b'|'] | [letter, b':' | b'|', b'/' | b'\\' | b'?' | b'#', ..]
            if letter.is_ascii_alphabetic()
    )
}

/// The authority as browsers find it for `http:` and the other special schemes, after any number of slashes or backslashes.
pub(crate) fn special_authority(text: &str) -> Option<&str> {
    const SLASHES: [char; 2] = ['/', '\\'];
    let rest = match scheme(text) {
        Some((scheme, rest)) => is_special(scheme).then_some(rest)?,
        None => text.strip_prefix(SLASHES)?.strip_prefix(SLASHES)?,
    };
    rest.trim_start_matches(SLASHES).split(['/', '\\', '?', '#']).next()
}
