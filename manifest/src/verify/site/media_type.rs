//! Whether the `Content-Type` makes a browser treat a file as what it was sealed as.

use data_url::mime::Mime;
use encoding_rs::{Encoding, UTF_8};
use refseal_core::BaseSource;

use super::fetch::{Answer, Response};
use super::headers::split;
use crate::document::{Address, Document};
use crate::http::Head;
use crate::limits::DOCUMENT_BYTES;
use crate::readers::{Destination, Format, ReadOptions, Revision, xml_encoding};

/// MIME Sniffing §7.1: a body with no type that starts with one of these is HTML.
const HTML_TAGS: &str =
    "!doctype html,html,head,script,iframe,h1,div,font,table,a,style,title,b,body,br,p,!--";

/// What a browser does with a media type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Page,
    /// It is parsed as XML, which can hold pages and scripts.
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
        Some(match media_type(&response.head) {
            Some((essence, _)) => Self::of(&essence),
            None if forbids_sniffing(&response.head) => Self::Data,
            None if HTML_TAGS.split(',').any(|tag| is_tag(tag) == Some(true)) => Self::Page,
            None if start.starts_with(b"<?xml") => Self::Xml(Format::Xml),
            None if start.starts_with(b"%PDF-") => Self::Pdf,
            None => return None,
        })
    }
}

/// What is wrong with the type of `response`, whose body is the sealed file at `path`.
pub(super) fn fault(path: &str, response: &Response, revision: Revision) -> Option<String> {
    let (named, served) = (Use::of_name(path), Use::of_response(response)?);
    let stated = media_type(&response.head);
    let is_right = match (named, served) {
        _ if named == served => true,
        (Use::Xml(_), Use::Xml(_)) => stated.is_none(),
        // Servers' tables lack many kinds of XML, and saving such a file changes nothing in it.
        (Use::Xml(Format::Xml) | Use::Pdf | Use::Parts, Use::Data) | (Use::Data, Use::Script) => {
            true
        }
        // As it is stored, a browser cannot show it under any type.
        (Use::Xml(Format::Svg), Use::Data) => path.ends_with(".svgz"),
        (Use::Data, Use::Xml(Format::Xml)) => {
            stated.as_ref().is_some_and(|(essence, _)| is_own_kind_of_xml(path, essence, response))
        }
        (Use::Script, Use::Data) => {
            let runs = |essence| ["text/plain", "application/octet-stream"].contains(&essence);
            !forbids_sniffing(&response.head) && stated.as_ref().is_some_and(|it| runs(&*it.0))
        }
        _ => false,
    };
    let effect = "so a browser does not treat it as what its name says";
    match stated {
        None if is_right => None,
        None => Some(format!("it is served with no Content-Type, {effect}")),
        Some((essence, _)) if !is_right => Some(format!("it is served as {essence}, {effect}")),
        Some((essence, charset)) => {
            let is_text = served != Use::Data && served != Use::Pdf
                || essence.starts_with("text/")
                || essence.ends_with("json");
            let charset =
                charset.filter(|it| is_text && changes_text(path, response, it, revision))?;
            Some(format!(
                "it is served with the charset {}, which changes its text",
                charset.name()
            ))
        }
    }
}

/// Whether a file with no reader may be served as this type of XML. Servers' tables have hundreds of
/// `+xml` types, each with its extension, which a browser saves or shows as a tree.
fn is_own_kind_of_xml(path: &str, essence: &str, response: &Response) -> bool {
    let is_named = mime_guess::from_path(path).iter_raw().any(|guess| guess.ends_with("ml"));
    // XML is a page only through these, which references and UTF-16 could also spell.
    let marks = ["1999/xhtml", "2000/svg", "xml-stylesheet", "<!ENTITY", "&#", "\0"];
    let start = &response.body.start;
    let is_inert = || {
        let is_markup =
            start.trim_ascii_start().first().is_some_and(|it| b"<\xef\xfe\xff".contains(it));
        !is_markup
            || start.len() as u64 == response.body.fixity.size
                && marks.iter().all(|mark| memchr::memmem::find(start, mark.as_bytes()).is_none())
    };
    is_named || (essence.ends_with("+xml") && is_inert())
}

/// Why a browser refuses `response` for `destination`, by the Fetch and HTML standards.
pub(super) fn refusal(destination: Destination, response: &Response) -> Option<String> {
    let essence = media_type(&response.head).map(|(essence, _)| essence);
    let (usage, is_strict) = (essence.as_deref().map(Use::of), forbids_sniffing(&response.head));
    let is_medium = |essence: &str| {
        ["image/", "audio/", "video/", "text/csv"].iter().any(|kind| essence.starts_with(kind))
    };
    let what = match destination {
        Destination::Module if usage != Some(Use::Script) => "a module script",
        Destination::Script
            if usage != Some(Use::Script)
                && (is_strict || essence.as_deref().is_some_and(is_medium)) =>
        {
            "a script"
        }
        Destination::Style if usage.map_or(is_strict, |it| it != Use::Stylesheet) => "a stylesheet",
        _ => return None,
    };
    let served = essence.map_or("with no Content-Type".to_owned(), |it| format!("as {it}"));
    Some(format!("it is served {served}, so a browser refuses it as {what}"))
}

/// Whether `response` may become a part of a page that loads it for `destination`. Browsers run a
/// script of nearly any type, and in quirks mode apply such a stylesheet. But markup is neither.
pub(super) fn is_applied(destination: Destination, response: &Response) -> bool {
    let text = String::from_utf8_lossy(&response.body.start);
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r', '\u{2028}', '\u{2029}']);
    // To a script, `<!--` starts a comment that ends with the line.
    let first = lines.map(str::trim).find(|line| !line.is_empty() && !line.starts_with("<!--"));
    let is_markup = first.is_none_or(|line| line.starts_with('<'));
    let is_page = Use::of_response(response) == Some(Use::Page);
    match destination {
        _ if response.answer != Answer::Content || text.is_empty() => false,
        Destination::Document => false,
        Destination::Script | Destination::Module => {
            !is_markup && refusal(destination, response).is_none()
        }
        Destination::Style => !(is_page && (is_markup || text.starts_with("<!--"))),
        // Browsers sniff images, media and fonts, but never take text for one unless it is SVG.
        _ => !is_page || text.contains('\0'),
    }
}

/// The essence and the charset, by the Fetch Standard's "extract a MIME type".
fn media_type(head: &Head) -> Option<(String, Option<&'static Encoding>)> {
    let mut found: Option<(String, Option<String>)> = None;
    let values = head.values("content-type").flat_map(|value| split(value, ',', &[('"', '"')]));
    for mime in values.filter_map(|value| value.parse::<Mime>().ok()) {
        let essence = format!("{}/{}", mime.type_, mime.subtype);
        if essence != "*/*" {
            let earlier = found.filter(|earlier| earlier.0 == essence).and_then(|it| it.1);
            found = Some((essence, mime.get_parameter("charset").map(str::to_owned).or(earlier)));
        }
    }
    let (essence, label) = found?;
    let charset = label.and_then(|label| Encoding::for_label(label.as_bytes()));
    (!["unknown/unknown", "application/unknown"].contains(&&*essence)).then_some((essence, charset))
}

fn forbids_sniffing(head: &Head) -> bool {
    let first = head.values("x-content-type-options").flat_map(|value| value.split(',')).next();
    first.is_some_and(|option| option.trim().eq_ignore_ascii_case("nosniff"))
}

/// Whether the body has other text or other targets in `charset` than in its own encoding.
fn changes_text(
    path: &str,
    response: &Response,
    charset: &'static Encoding,
    revision: Revision,
) -> bool {
    let format = Format::from_path_at(path, revision).filter(|format| format.is_text());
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
        let options = ReadOptions { charset, revision, ..Default::default() };
        Document::read(format?, &bytes, options, address).ok()
    };
    let targets = |document: Option<Document>| {
        document.map(|it| it.references().map(|found| found.target()).collect::<Vec<_>>())
    };
    let sealed = read(None);
    let own = known.or(sealed.as_ref().map(|it| it.reading().scopes[0].encoding)).unwrap_or(UTF_8);
    if own == charset {
        return false;
    }
    // Bytes that are not text in their own encoding need the server's word on what they are.
    let (text, _, is_unknown) = own.decode(&bytes);
    let is_same = is_unknown && charset.is_ascii_compatible() || text == charset.decode(&bytes).0;
    !is_same || targets(sealed) != targets(read(Some(charset)))
}
