//! Which reader a document gets.

/// A text format that holds references.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// HTML, in its own syntax.
    Html,
    /// HTML, in XML syntax.
    Xhtml,
    /// SVG.
    Svg,
    /// A stylesheet.
    Css,
    /// CommonMark.
    Markdown,
    /// Any other XML, Atom and RSS included.
    Xml,
}

const EXTENSIONS: &[(&str, Format)] = &[
    ("html", Format::Html),
    ("htm", Format::Html),
    ("shtml", Format::Html),
    ("xhtml", Format::Xhtml),
    ("xht", Format::Xhtml),
    ("svg", Format::Svg),
    ("css", Format::Css),
    ("md", Format::Markdown),
    ("markdown", Format::Markdown),
    ("xml", Format::Xml),
    ("atom", Format::Xml),
    ("rss", Format::Xml),
    ("rdf", Format::Xml),
    ("xsl", Format::Xml),
    ("xslt", Format::Xml),
];

const MEDIA_TYPES: &[(&str, Format)] = &[
    ("text/html", Format::Html),
    ("application/xhtml+xml", Format::Xhtml),
    ("image/svg+xml", Format::Svg),
    ("text/css", Format::Css),
    ("text/markdown", Format::Markdown),
    ("text/x-markdown", Format::Markdown),
    ("text/xml", Format::Xml),
    ("application/xml", Format::Xml),
];

impl Format {
    /// The format that the extension of a `/`-separated path names, in any letter case.
    pub fn from_path(path: &str) -> Option<Self> {
        look_up(EXTENSIONS, path.rsplit_once('.')?.1)
    }

    /// The format of a media type, which may carry parameters.
    pub fn from_media_type(media_type: &str) -> Option<Self> {
        let essence = media_type.split(';').next()?.trim();
        let is_xml =
            || essence.rsplit_once('+').is_some_and(|(_, s)| s.eq_ignore_ascii_case("xml"));
        look_up(MEDIA_TYPES, essence).or_else(|| is_xml().then_some(Self::Xml))
    }
}

fn look_up(table: &[(&str, Format)], key: &str) -> Option<Format> {
    table.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|&(_, format)| format)
}
