//! Whether the `Content-Type` makes a browser treat a file as what it was sealed as.

use encoding_rs::{Encoding, UTF_8};
use refseal_core::BaseSource;
use refseal_readers::http::Head;
use refseal_readers::limits::DOCUMENT_BYTES;
use refseal_readers::{Address, Destination, Document, Format, ReadOptions, xml_encoding};

use crate::fetch::{Answer, Response};

/// MIME Sniffing §7.1: a body with no type that starts with one of these is HTML.
const HTML_TAGS: &str =
    "!doctype html,html,head,script,iframe,h1,div,font,table,a,style,title,b,body,br,p,!--";

/// What a browser does with a media type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Page,
    /// It is parsed as XML, which can contain pages and scripts.
    Xml(Format),
    Stylesheet,
    Script,
    Pdf,
    /// Its parts are shown, each by a type of its own.
    Parts,
    /// It is shown as plain text or as a medium, or saved.
    Data,
}

impl Use {
    fn of(essence: &str) -> Self {
        match Format::from_media_type(essence) {
            Some(Format::Html) => Self::Page,
            Some(Format::Css) => Self::Stylesheet,
            Some(format @ (Format::Xhtml | Format::Svg | Format::Xml)) => Self::Xml(format),
            _ if essence == "text/xsl" => Self::Xml(Format::Xml),
            _ if essence.ends_with("/pdf") => Self::Pdf,
            _ if essence.ends_with("javascript") || essence.ends_with("ecmascript") => Self::Script,
            _ if essence.starts_with("multipart/") || essence == "message/rfc822" => Self::Parts,
            _ => Self::Data,
        }
    }

    /// Whether it is HTML or XHTML.
    pub(crate) fn is_page(self) -> bool {
        matches!(self, Self::Page | Self::Xml(Format::Xhtml))
    }

    /// What a file's name says that it is for.
    pub(crate) fn of_name(path: &str) -> Self {
        match Format::from_path(path) {
            Some(Format::Html) => Self::Page,
            Some(format @ (Format::Xhtml | Format::Svg | Format::Xml)) => Self::Xml(format),
            _ => mime_guess::from_path(path).first_raw().map_or(Self::Data, Self::of),
        }
    }

    /// What a browser does with `response`, unless it has no type and its first bytes suggest none.
    pub(crate) fn of_response(response: &Response) -> Option<Self> {
        let start = response.body.start.trim_ascii_start();
        let is_tag = |tag: &str| {
            let (name, rest) = start.strip_prefix(b"<")?.split_at_checked(tag.len())?;
            Some(name.eq_ignore_ascii_case(tag.as_bytes()) && b" >".contains(rest.first()?))
        };
        Some(match response.head.media_type() {
            Some(stated) => Self::of(&stated.essence),
            None if forbids_sniffing(&response.head) => Self::Data,
            None if HTML_TAGS.split(',').any(|tag| is_tag(tag) == Some(true)) => Self::Page,
            None if start.starts_with(b"<?xml") => Self::Xml(Format::Xml),
            None if start.starts_with(b"%PDF-") => Self::Pdf,
            None => return None,
        })
    }
}

/// What is wrong with the type of `response`, whose body is the sealed file at `path`.
pub(crate) fn fault(path: &str, response: &Response) -> Option<String> {
    let (served, stated) = (Use::of_response(response)?, response.head.media_type());
    let essence = stated.as_ref().map(|stated| &*stated.essence);
    if !is_right_type(path, served, essence, response) {
        let served = served_as(essence);
        return Some(format!(
            "it is served {served}, so a browser does not treat it as what its name says"
        ));
    }
    let (essence, charset) = (essence?, stated.as_ref()?.charset?);
    let is_text = !matches!(served, Use::Data | Use::Pdf)
        || essence.starts_with("text/")
        || essence.ends_with("json");
    if is_text && changes_text(path, response, charset) {
        return Some(format!(
            "it is served with the charset {}, which changes its text",
            charset.name()
        ));
    }
    None
}

fn served_as(essence: Option<&str>) -> String {
    essence.map_or("with no Content-Type".to_owned(), |essence| format!("as {essence}"))
}

fn is_right_type(path: &str, served: Use, essence: Option<&str>, response: &Response) -> bool {
    let named = Use::of_name(path);
    if named == served {
        return true;
    }
    match (named, served) {
        (Use::Xml(_), Use::Xml(_)) => essence.is_none(),
        // Servers' tables lack many kinds of XML, and saving such a file changes nothing in it.
        (Use::Xml(Format::Xml) | Use::Pdf | Use::Parts, Use::Data) | (Use::Data, Use::Script) => {
            true
        }
        // As it is stored, a browser cannot show it under any type.
        (Use::Xml(Format::Svg), Use::Data) => path.ends_with(".svgz"),
        (Use::Script, Use::Data) => {
            !forbids_sniffing(&response.head)
                && matches!(essence, Some("text/plain" | "application/octet-stream"))
        }
        (Use::Data, Use::Xml(Format::Xml)) if is_own_kind_of_xml(path, essence, response) => true,
        (Use::Data, _) => has_inner_extension(path, served) && shows_nothing_as(served, response),
        _ => false,
    }
}

/// Whether a file with no reader may be served as this type of XML. Servers' tables have hundreds of
/// `+xml` types, each with its extension, which a browser saves or shows as a tree.
fn is_own_kind_of_xml(path: &str, essence: Option<&str>, response: &Response) -> bool {
    let is_named = mime_guess::from_path(path).iter_raw().any(|guess| guess.ends_with("ml"));
    essence.is_some_and(|essence| {
        is_named || (essence.ends_with("+xml") && !may_be_xml_page(response))
    })
}

/// Apache takes the type from any extension that it knows, so `a.css.map` is served as CSS.
fn has_inner_extension(path: &str, served: Use) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    name.match_indices('.').any(|(dot, _)| Use::of_name(&name[..dot]) == served)
}

/// Whether a visitor who opens `response` as `usage` sees only its bytes, or an error.
fn shows_nothing_as(usage: Use, response: &Response) -> bool {
    match usage {
        Use::Data | Use::Stylesheet | Use::Script => true,
        Use::Xml(_) => !may_be_xml_page(response),
        Use::Pdf => !may_be_pdf(response),
        Use::Page | Use::Parts => false,
    }
}

/// Whether a browser shows nothing of the seal in `response`. A timestamp can contain any markup,
/// and no signature covers it.
pub(crate) fn shows_no_seal_content(response: &Response) -> bool {
    shows_nothing_as(Use::of_response(response).unwrap_or(Use::Data), response)
}

fn may_be_xml_page(response: &Response) -> bool {
    let start = &response.body.start;
    let is_markup =
        start.trim_ascii_start().first().is_some_and(|first| b"<\xef\xfe\xff".contains(first));
    // XML is a page only through these, which references and UTF-16 could also spell.
    let marks = ["1999/xhtml", "2000/svg", "<svg", "xml-stylesheet", "<!ENTITY", "&#", "\0"];
    is_markup
        && (!response.body.is_in_memory()
            || marks.iter().any(|mark| memchr::memmem::find(start, mark.as_bytes()).is_some()))
}

/// Some viewers need no header, and repair a file by searching it for objects.
fn may_be_pdf(response: &Response) -> bool {
    let bytes = &response.body.start;
    let follows_number =
        |at: usize| bytes[..at].trim_ascii_end().last().is_some_and(u8::is_ascii_digit);
    !response.body.is_in_memory()
        || memchr::memmem::find(bytes, b"%PDF-").is_some()
        || memchr::memmem::find_iter(bytes, b"obj").any(follows_number)
}

/// Why a browser refuses `response` for `destination`, by the Fetch and HTML standards.
pub(crate) fn refusal(destination: Destination, response: &Response) -> Option<String> {
    let essence = response.head.media_type().map(|stated| stated.essence);
    let (usage, is_strict) = (essence.as_deref().map(Use::of), forbids_sniffing(&response.head));
    let is_medium = |essence: &str| {
        ["image/", "audio/", "video/", "text/csv"].iter().any(|kind| essence.starts_with(kind))
    };
    let what = match destination {
        Destination::Module if usage != Some(Use::Script) => "a module script",
        Destination::Script | Destination::Worker
            if usage != Some(Use::Script)
                && (is_strict || essence.as_deref().is_some_and(is_medium)) =>
        {
            "a script"
        }
        Destination::Style if usage.map_or(is_strict, |usage| usage != Use::Stylesheet) => {
            "a stylesheet"
        }
        _ => return None,
    };
    let served = served_as(essence.as_deref());
    Some(format!("it is served {served}, so a browser refuses it as {what}"))
}

/// Whether `response` may become a part of a page that loads it for `destination`. Browsers run a
/// script of nearly any type, and in quirks mode apply such a stylesheet. But markup is neither.
pub(crate) fn is_applied(destination: Destination, response: &Response) -> bool {
    let text = String::from_utf8_lossy(&response.body.start);
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r', '\u{2028}', '\u{2029}']);
    // To a script, `<!--` starts a comment that ends with the line.
    let first = lines.map(str::trim).find(|line| !line.is_empty() && !line.starts_with("<!--"));
    let is_markup = first.is_none_or(|line| line.starts_with('<'));
    let is_page = Use::of_response(response) == Some(Use::Page);
    match destination {
        _ if response.answer != Answer::Content || text.is_empty() => false,
        Destination::Document => false,
        Destination::Script | Destination::Module | Destination::Worker => {
            !is_markup && refusal(destination, response).is_none()
        }
        Destination::Style => !(is_page && (is_markup || text.starts_with("<!--"))),
        // Browsers sniff images, media and fonts, but never take text for one unless it is SVG.
        _ => !is_page || text.contains('\0'),
    }
}

fn forbids_sniffing(head: &Head) -> bool {
    let first = head.values("x-content-type-options").flat_map(|value| value.split(',')).next();
    first.is_some_and(|option| option.trim().eq_ignore_ascii_case("nosniff"))
}

/// Whether the body has other text or other targets in `charset` than in its own encoding.
fn changes_text(path: &str, response: &Response, charset: &'static Encoding) -> bool {
    let format = Format::from_path(path).filter(|format| format.is_text());
    // Most files need not be read to know their encoding, and so may be of any size.
    let known = match format {
        Some(Format::Html | Format::Css) => None,
        Some(Format::Xhtml | Format::Svg | Format::Xml) => {
            xml_encoding(response.body.start.trim_ascii_start()).or(Some(UTF_8))
        }
        _ => Some(UTF_8),
    };
    if known == Some(charset) {
        return false;
    }
    let size = DOCUMENT_BYTES.check(response.body.fixity.size);
    let Some(bytes) = size.ok().and_then(|()| response.body.bytes().ok()) else { return true };
    let read = |charset| {
        let address =
            Address { uri: &response.address, source: BaseSource::Retrieval, rules: None };
        let options = ReadOptions { charset, ..Default::default() };
        Document::read(format?, &bytes, options, address).ok()
    };
    let targets = |document: Option<Document>| {
        document
            .map(|document| document.references().map(|found| found.target()).collect::<Vec<_>>())
    };
    let sealed = read(None);
    let own = known
        .or(sealed.as_ref().map(|document| document.reading().query_encoding()))
        .unwrap_or(UTF_8);
    if own == charset {
        return false;
    }
    // Bytes that are not text in their own encoding need the server's word on what they are.
    let (text, _, is_unknown) = own.decode(&bytes);
    let is_same = is_unknown && charset.is_ascii_compatible() || text == charset.decode(&bytes).0;
    !is_same || targets(sealed) != targets(read(Some(charset)))
}
