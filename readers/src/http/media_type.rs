//! The `Content-Type` header.

use data_url::mime::Mime;
use encoding_rs::Encoding;

use super::syntax::split;
use crate::Format;

/// A media type, as a browser reads it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MediaType {
    /// The type and subtype, in lower case, such as `text/html`.
    pub essence: String,
    /// The encoding that `charset` names, if browsers know it.
    pub charset: Option<&'static Encoding>,
}

impl MediaType {
    /// The Fetch Standard's "extract a MIME type", from the values of all `Content-Type` headers
    /// joined by commas. `None` if a browser would sniff the type (MIME Sniffing §7).
    pub fn extract(header: &str) -> Option<Self> {
        let (mut essence, mut label) = (String::new(), None);
        for mime in split(header, ',').filter_map(|value| value.parse::<Mime>().ok()) {
            let next = format!("{}/{}", mime.type_, mime.subtype);
            if next == "*/*" {
                continue;
            }
            let earlier = label.filter(|_| next == essence);
            label = mime.get_parameter("charset").map(str::to_owned).or(earlier);
            essence = next;
        }
        if matches!(&*essence, "" | "unknown/unknown" | "application/unknown") {
            return None;
        }
        let charset = label.and_then(|label| Encoding::for_label(label.as_bytes()));
        Some(Self { essence, charset })
    }

    /// The text format that a body of this type is read in.
    pub fn format(&self) -> Option<Format> {
        Format::from_media_type(&self.essence)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_valid_type_counts_and_keeps_an_earlier_charset_of_its_own() {
        for (header, expected) in [
            ("text/plain;charset=gbk, TEXT/html", Some(("text/html", None))),
            ("text/html;charset=gbk, text/html;x=y", Some(("text/html", Some("GBK")))),
            ("text/html;charset=gbk, x/x, text/html", Some(("text/html", None))),
            (r#"text/html;x=", text/plain", nonsense, */*"#, Some(("text/html", None))),
            ("text/html, unknown/unknown", None),
            ("", None),
        ] {
            let found = MediaType::extract(header);
            let found =
                found.as_ref().map(|found| (&*found.essence, found.charset.map(Encoding::name)));
            assert_eq!(found, expected, "{header}");
        }
    }
}
