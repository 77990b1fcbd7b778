//! How an answer is read. That follows from what it is loaded as. Only for a page does its type count.

use encoding_rs::Encoding;

use super::request::{PageRequest, Served};
use crate::http::MediaType;
use crate::reading::UnknownCause;
use crate::{Destination, Format};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ReadAs {
    Format(Format),
    /// It loads nothing, unless it starts as a playlist does.
    Media,
    /// It is known to load nothing.
    Nothing,
    Unknown(UnknownCause),
}

/// Browsers know an HLS playlist (RFC 8216) by this, whatever its name and type.
pub const PLAYLIST_START: &[u8] = b"#EXTM3U";

const PASSIVE_EXTENSIONS: &str = "txt csv json md css js mjs pdf png jpg jpeg gif webp avif bmp ico \
    mp3 mp4 m4a ogg ogv wav webm zip";

/// Also gives the encoding that the server names.
pub(super) fn of_response(
    request: &PageRequest,
    served: &Served,
) -> (ReadAs, Option<&'static Encoding>) {
    let media_type = served.media_type.and_then(MediaType::extract);
    let as_page = || match &media_type {
        Some(media_type) => page_of_type(media_type),
        None => sniffed_page(served.body),
    };
    let role = of_destination(request.destination).unwrap_or_else(as_page);
    (role, media_type.and_then(|media_type| media_type.charset))
}

pub(super) fn of_file(request: &PageRequest, path: &str) -> ReadAs {
    if let Some(role) = of_destination(request.destination) {
        return role;
    }
    if let Some(format) = Format::from_path(path).and_then(page_format) {
        return ReadAs::Format(format);
    }
    if is_passive_in_frame(path) || request.leaves_page() {
        return ReadAs::Nothing;
    }
    ReadAs::Unknown(UnknownCause::FrameType)
}

/// Whether every host serves a file of this name with a type that loads nothing in a frame.
pub fn is_passive_in_frame(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    PASSIVE_EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(extension))
}

/// `None` for a page. Browsers run a script of almost any type, and in quirks mode take any style.
fn of_destination(destination: Destination) -> Option<ReadAs> {
    Some(match destination {
        Destination::Document => return None,
        Destination::Script | Destination::Module | Destination::Worker => {
            ReadAs::Format(Format::Script)
        }
        Destination::Style => ReadAs::Format(Format::Css),
        Destination::Manifest => ReadAs::Format(Format::WebManifest),
        Destination::Transform => ReadAs::Unknown(UnknownCause::Transform),
        Destination::Media => ReadAs::Media,
        // An SVG that is used as an image runs no script and loads nothing.
        Destination::Image | Destination::Other => ReadAs::Nothing,
    })
}

/// A browser reads all XML as it reads XHTML: `<base>` counts, and `xml:base` does not.
fn page_format(format: Format) -> Option<Format> {
    match format {
        Format::Html | Format::Xhtml | Format::Svg => Some(format),
        Format::Xml => Some(Format::Xhtml),
        _ => None,
    }
}

fn page_of_type(media_type: &MediaType) -> ReadAs {
    let essence = &*media_type.essence;
    if let Some(format) = media_type.format().and_then(page_format) {
        ReadAs::Format(format)
    } else if essence.ends_with("+xml") || essence == "text/xsl" {
        ReadAs::Format(Format::Xhtml)
    } else if essence.starts_with("multipart/") || essence.starts_with("message/") {
        ReadAs::Unknown(UnknownCause::FrameType)
    } else {
        ReadAs::Nothing
    }
}

/// MIME Sniffing §7.1. Browsers differ on which tags make a page, so any does.
fn sniffed_page(body: &[u8]) -> ReadAs {
    match body.trim_ascii_start() {
        [b'<', b'?', b'x', b'm', b'l', ..] => ReadAs::Format(Format::Xhtml),
        [b'<', ..] => ReadAs::Format(Format::Html),
        _ => ReadAs::Nothing,
    }
}
