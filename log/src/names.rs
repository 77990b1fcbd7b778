//! File names made from URLs and headers. Those come from strangers, so a name contains only letters,
//! digits, `-` and `_`, and then one extension from a list.

use percent_encoding::percent_decode_str;
use refseal_core::Components;

use crate::Fetch;

/// With a folder's name, this stays far below the 260 characters that Windows allows a path.
const STEM_BYTES: usize = 64;

/// The extensions, the usual one first, the media types and the first bytes of each kind of file
/// that keeps its extension. No program, shortcut or document with macros does.
const KINDS: &[(&str, &str, &[u8])] = &[
    ("html htm", "text/html", b"<!doctype html"),
    ("xhtml", "application/xhtml+xml", b""),
    ("css", "text/css", b""),
    ("js mjs", "text/javascript application/javascript application/x-javascript", b""),
    ("json", "application/json application/ld+json application/manifest+json", b""),
    ("xml rss atom", "text/xml application/xml application/rss+xml application/atom+xml", b"<?xml"),
    ("txt md csv tsv", "text/plain", b""),
    ("csv", "text/csv", b""),
    ("md", "text/markdown", b""),
    ("pdf", "application/pdf", b"%PDF-"),
    ("png", "image/png", b"\x89PNG"),
    ("jpg jpeg", "image/jpeg", b"\xff\xd8\xff"),
    ("gif", "image/gif", b"GIF8"),
    ("svg", "image/svg+xml", b"<svg"),
    ("webp", "image/webp", b""),
    ("avif", "image/avif", b""),
    ("tif tiff", "image/tiff", b""),
    ("ico", "image/x-icon image/vnd.microsoft.icon", b""),
    ("woff", "font/woff", b""),
    ("woff2", "font/woff2", b""),
    ("ttf", "font/ttf", b""),
    ("otf", "font/otf", b""),
    ("mp3", "audio/mpeg", b""),
    ("wav", "audio/wav", b""),
    ("mp4", "video/mp4", b""),
    ("webm", "video/webm", b""),
    ("eml mhtml mht", "message/rfc822", b""),
    ("epub", "application/epub+zip", b""),
    ("docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document", b""),
    ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", b""),
    ("pptx", "application/vnd.openxmlformats-officedocument.presentationml.presentation", b""),
    ("odt", "application/vnd.oasis.opendocument.text", b""),
    ("ods", "application/vnd.oasis.opendocument.spreadsheet", b""),
    ("zip", "application/zip", b"PK\x03\x04"),
    ("gz", "application/gzip", b"\x1f\x8b"),
];

/// A name for what `url` gave, whose content starts with `start`. The caller puts a number before
/// it, which keeps it unique, and apart from the names of devices on Windows.
pub fn file_name(url: &str, fetch: Option<&Fetch>, start: &[u8]) -> String {
    let offered = fetch.and_then(|fetch| fetch.response.as_ref()?.header("content-disposition"));
    let offered = offered.and_then(|header| header.split(';').filter_map(offered_name).next_back());
    let parts = Components::split(url);
    let last = parts.path.rsplit('/').find(|segment| !segment.is_empty());
    let name = percent_decode_str(offered.or(last).unwrap_or("index")).decode_utf8_lossy();
    let (stem, own) = name.rsplit_once('.').unwrap_or((&name, ""));

    let lists =
        |list: &str, word: &str| list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word));
    let media_type = fetch.and_then(|fetch| fetch.media_type.as_deref()?.split(';').next());
    let starts = |magic: &[u8]| {
        !magic.is_empty()
            && start.get(..magic.len()).is_some_and(|first| first.eq_ignore_ascii_case(magic))
    };
    let kind = (KINDS.iter().find(|kind| lists(kind.1, media_type.unwrap_or_default().trim())))
        .or_else(|| KINDS.iter().find(|kind| lists(kind.0, own)))
        .or_else(|| KINDS.iter().find(|kind| starts(kind.2)));
    match kind.map_or("bin", |kind| kind.0) {
        extensions if lists(extensions, own) => {
            format!("{}.{}", safe(stem), own.to_ascii_lowercase())
        }
        extensions => {
            format!("{}.{}", safe(&name), extensions.split(' ').next().unwrap_or_default())
        }
    }
}

/// The extension of an imported table that starts with `start`.
#[cfg(feature = "system")]
pub(crate) fn of_table(start: &[u8]) -> &'static str {
    match start {
        _ if memchr::memmem::find(start, b"opendocument.spreadsheet").is_some() => "ods",
        [b'P', b'K', 3, 4, ..] => "xlsx",
        [b'{', ..] => "jsonl",
        // As text, so that no cell of it is run as a formula.
        _ => "txt",
    }
}

/// RFC 6266 §4.1.
fn offered_name(parameter: &str) -> Option<&str> {
    let (name, value) = parameter.split_once('=')?;
    match &*name.trim().to_ascii_lowercase() {
        "filename" => Some(value.trim().trim_matches('"')),
        "filename*" => value.trim().rsplit('\'').next(),
        _ => None,
    }
}

fn safe(stem: &str) -> String {
    // The Hangul fillers count as letters, and are invisible.
    let is_letter =
        |c: char| c.is_alphanumeric() && !"\u{115f}\u{1160}\u{3164}\u{ffa0}".contains(c);
    let safe: String =
        stem.chars().map(|c| if is_letter(c) || c == '-' { c } else { '_' }).collect();
    safe[..safe.floor_char_boundary(STEM_BYTES)].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Response;

    #[test]
    fn a_name_has_the_true_type_and_nothing_that_a_system_gives_a_meaning() {
        let long = "é".repeat(200);
        for (path, media_type, offered, expected) in [
            ("a/Report.PDF?x=1", "application/pdf", "", "Report.pdf"),
            ("", "Text/HTML; charset=utf-8", "", "index.html"),
            ("shop/", "text/html", "", "shop.html"),
            ("price.php", "image/png", "", "price_php.png"),
            ("logo.png", "text/html", "", "logo_png.html"),
            ("caf%C3%A9.docx", "application/octet-stream", "", "café.docx"),
            ("%2e%2e%2f..%5Ca:b%00%0a.", "", "", "______a_b___.bin"),
            ("a%E2%80%AEfdp.exe", "", "", "a_fdp_exe.bin"),
            ("get", "text/plain", "attachment; filename=\"../../.ssh/x.txt\"", "_______ssh_x.txt"),
            ("get", "", "inline; filename=a; filename*=UTF-8''%C3%A9.pdf", "é.pdf"),
            (&long, "text/css", "", &format!("{}.css", &long[..64])),
        ] {
            let headers = vec![("content-disposition".to_owned(), offered.to_owned())];
            let response = Some(Response { headers, ..Response::default() });
            let fetch = Fetch { media_type: Some(media_type.into()), response, ..Fetch::default() };
            assert_eq!(file_name(&format!("https://a/{path}"), Some(&fetch), b""), expected);
        }
        assert_eq!(file_name("urn:x", None, b"%PDF-1.7"), "x.pdf");
    }
}
