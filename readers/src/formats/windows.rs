//! The paths of Windows, which its programs write where a URL belongs.

use std::borrow::Cow;

/// `text` as a `file:` URL if it starts with a drive (`C:\`) or a server (`\\server`). The URL
/// standard would take the first for a scheme, and give the second the scheme of the base.
pub(super) fn as_url(text: &str) -> Cow<'_, str> {
    // Office writes a server's path behind an empty host.
    let path = text.strip_prefix("file:///").filter(|path| path.starts_with(r"\\")).unwrap_or(text);
    match path.as_bytes() {
        [b'\\', b'\\', ..] => format!("file:{path}").into(),
        [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic() => {
            format!("file:///{path}").into()
        }
        _ => text.into(),
    }
}
