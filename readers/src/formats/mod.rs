//! Every format that is read: a module each, and the table that says which one a file gets.

mod css;
mod epub;
pub(crate) mod html;
mod markdown;
mod mime;
mod office;
mod pdf;
mod wacz;
mod warc;
mod xml;

use crate::container::Method::{Binary, Stream, Text, Zip};
use crate::container::{Reader, Row, Table};

macro_rules! formats {
    ($($(#[$doc:meta])* $format:ident: $name:literal, $extensions:literal, $types:literal, $method:expr;)*) => {
        /// A format that holds references, or members that may.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Format { $($(#[$doc])* $format),* }

        const ALL: &[Format] = &[$(Format::$format),*];

        pub(crate) const TABLE: Table = Table(&[$(Row {
            reader: Reader { name: $name, method: $method },
            extensions: $extensions,
            media_types: $types,
        }),*]);
    };
}

// The name, the extensions, the media types and the reader. The first row that matches counts.
formats! {
    /// HTML, in its own syntax.
    Html: "html", "html htm shtml", "text/html", Text(html::read);
    /// HTML, in XML syntax.
    Xhtml: "xhtml", "xhtml xht", "application/xhtml+xml", Text(xml::read_xhtml);
    /// SVG.
    Svg: "svg", "svg", "image/svg+xml", Text(xml::read_svg);
    /// A stylesheet.
    Css: "css", "css", "text/css", Text(css::read);
    /// CommonMark.
    Markdown: "markdown", "md markdown", "text/markdown text/x-markdown", Text(markdown::read);
    /// Any other XML, Atom and RSS included.
    Xml: "xml", "xml atom rss rdf xsl xslt", "text/xml application/xml *+xml", Text(xml::read);
    /// PDF.
    Pdf: "pdf", "pdf", "application/pdf", Binary(pdf::LARGEST, pdf::read);
    /// A file of Word, Excel or PowerPoint.
    Office: "office", "docx docm dotx dotm xlsx xlsm xltx xltm pptx pptm potx ppsx",
        "application/vnd.openxmlformats-officedocument.*", Zip(office::read);
    /// An EPUB book.
    Epub: "epub", "epub", "application/epub+zip", Zip(epub::read);
    /// A message, or a page that was saved as one.
    Mime: "mime", "mhtml mht eml", "message/rfc822 message/global application/x-mimearchive",
        Stream(mime::read);
    /// A web archive.
    Warc: "warc", "warc warc.gz", "application/warc", Stream(warc::read);
    /// A ZIP of web archives.
    Wacz: "wacz", "wacz", "application/wacz", Zip(wacz::read);
}

impl Format {
    /// The format that the extension of a path names, in any letter case.
    pub fn from_path(path: &str) -> Option<Self> {
        TABLE.0.iter().position(|row| row.matches_path(path)).map(|row| ALL[row])
    }

    /// The format of a media type, which may carry parameters.
    pub fn from_media_type(media_type: &str) -> Option<Self> {
        TABLE.0.iter().position(|row| row.matches_media_type(media_type)).map(|row| ALL[row])
    }

    /// Whether it is plain text, which has no members and nothing compressed in it.
    pub fn is_text(self) -> bool {
        self.reader().is_text()
    }

    pub(crate) fn reader(self) -> Reader {
        TABLE.0[self as usize].reader
    }
}
