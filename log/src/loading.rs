//! What a browser makes of a response, which depends on what the page asked for.

use data_url::DataUrl;
use data_url::mime::Mime;
use encoding_rs::Encoding;

use crate::{Fetch, Response};
use refseal_readers::{Address, Document, Reference};
use refseal_readers::{Destination, Format, ReadError, ReadOptions, Role, read_link_header};

/// What a URL is loaded as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum LoadedAs {
    Page,
    Style,
    Other,
}

impl LoadedAs {
    pub(crate) const ALL: [Self; 3] = [Self::Page, Self::Style, Self::Other];

    /// What `reference` is loaded as, unless it is only followed on request.
    pub(crate) fn of(reference: Reference) -> Option<Self> {
        match (reference.occurrence.destination, reference.occurrence.role) {
            // The target of a refresh is a link, and is loaded as a page.
            (Destination::Document, _) => Some(Self::Page),
            (Destination::Style, Role::Resource) => Some(Self::Style),
            (_, Role::Resource) => Some(Self::Other),
            _ => None,
        }
    }

    /// The format that `text`, the body of `fetch` from `path`, is then read in, if it can load more.
    pub(crate) fn format(self, fetch: &Fetch, path: &str, text: Option<&[u8]>) -> Option<Format> {
        let is_markup = text.is_none_or(|it| it.trim_ascii_start().starts_with(b"<"));
        let format = match fetch.essence() {
            // A page in quirks mode takes a style of any type.
            _ if self == Self::Style => Some(Format::Css),
            Some(essence) => Format::from_media_type(&essence),
            None if is_markup => Some(Format::Html),
            None => Format::from_path(path),
        };
        // A page that a server sends in place of an image is not shown.
        format.filter(|format| is_shown(format) && (self == Self::Page || *format != Format::Html))
    }
}

/// Whether a browser loads what a document of this format refers to.
fn is_shown(format: &Format) -> bool {
    use Format::{Css, Html, Script, Svg, Xhtml, Xml};
    matches!(format, Html | Xhtml | Svg | Xml | Css | Script)
}

impl Fetch {
    /// Whether its body may be a document that loads resources. One with no type is sniffed.
    pub fn may_load_more(&self) -> bool {
        let may_be_shown = |essence: String| {
            essence.starts_with("text/")
                || Format::from_media_type(&essence).is_some_and(|format| is_shown(&format))
        };
        matches!(self.status, Some(200..300)) && self.essence().is_none_or(may_be_shown)
    }

    /// Its type and subtype, unless a browser would have to sniff them (Fetch Standard, "extract a
    /// MIME type"; MIME Sniffing §7).
    pub(crate) fn essence(&self) -> Option<String> {
        let types = self.media_type.as_deref()?.rsplit(',').filter_map(|it| it.parse().ok());
        let essence = types.map(|it: Mime| essence(&it)).find(|essence| essence != "*/*");
        essence.filter(|it| !matches!(&**it, "unknown/unknown" | "application/unknown"))
    }
}

fn essence(media_type: &Mime) -> String {
    format!("{}/{}", media_type.type_, media_type.subtype)
}

/// The encoding that a `Content-Type` names.
pub(crate) fn charset(media_type: &str) -> Option<&'static Encoding> {
    let media_type: Mime = media_type.parse().ok()?;
    Encoding::for_label(media_type.get_parameter("charset")?.as_bytes())
}

/// The elements that load what the headers `Refresh` and `Link` do. HTML defines both alike.
pub(crate) fn headers_as_html(response: &Response) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('&', "&amp;").replace('"', "&quot;"));
    let refresh = response.header("refresh").into_iter();
    let refresh =
        refresh.map(|value| format!("<meta http-equiv=refresh content={}>", quoted(value)));
    let links = response.headers.iter().filter(|(name, _)| name == "link");
    let links = links.flat_map(|(_, value)| read_link_header(value));
    let loaded = links.filter(|(_, role)| *role == Role::Resource);
    refresh
        .chain(loaded.map(|(url, _)| format!("<link rel=preload href={}>", quoted(&url))))
        .collect()
}

/// Whether `text` is an XSLT stylesheet. What the page that it makes loads is not known.
pub(crate) fn is_transform(text: &[u8]) -> bool {
    memchr::memmem::find(text, b"http://www.w3.org/1999/XSL/Transform").is_some()
}

/// Whether the `data:` URL `url`, in the document at `address`, may load anything itself.
pub(crate) fn loads_more(url: &str, address: Address) -> bool {
    let Ok(url) = DataUrl::process(url) else { return false };
    let format = Format::from_media_type(&essence(url.mime_type())).filter(is_shown);
    let (Some(format), Ok((text, _))) = (format, url.decode_to_vec()) else { return false };
    let options = ReadOptions { detail: true, ..ReadOptions::default() };
    match Document::read(format, &text, options, address) {
        Ok(document) => {
            let is_loaded = |it: Reference| LoadedAs::of(it).is_some() && !it.text.starts_with('#');
            document.references().any(is_loaded) || !document.reading().inline_documents.is_empty()
        }
        Err(ReadError::OtherFormat) => false,
        // A browser does not show a damaged image.
        Err(_) => format != Format::Svg,
    }
}
