//! Every format that is read: a module each, and the table that says which one a file gets.

pub(crate) mod changes;
pub(crate) mod css;
mod data;
mod data_package;
mod epub;
mod formula;
pub(crate) mod html;
mod linked_data;
mod markdown;
mod mbox;
mod mime;
mod notebook;
mod office;
mod opendocument;
mod pdf;
mod schema;
pub(crate) mod script;
mod shortcut;
mod wacz;
pub(crate) mod warc;
mod web_manifest;
mod windows;
mod xbrl;
mod xml;

pub use data::JsonPointers;
pub use opendocument::package_folder;
pub use schema::json_pointers;

use crate::Revision;
use crate::container::Method::*;
use crate::container::{FormatReader, FormatRow, FormatTable};

macro_rules! formats {
    ($($(#[$doc:meta])* $format:ident: $since:literal, $name:literal, $extensions:literal, $types:literal, $method:expr;)*) => {
        /// A format that contains references, or members that may.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Format { $($(#[$doc])* $format),* }

        const ALL: &[Format] = &[$(Format::$format),*];

        pub(crate) const ROWS: &[FormatRow] = &[$(FormatRow {
            since: $since,
            reader: FormatReader { name: $name, method: $method },
            extensions: $extensions,
            media_types: $types,
        }),*];
    };
}

// The revision that brought it, the name, the extensions, the media types and the reader. The first
// row that matches counts.
formats! {
    /// HTML, in its own syntax.
    Html: 1, "html", "html htm shtml", "text/html", Text(xbrl::read_page);
    /// HTML, in XML syntax.
    Xhtml: 1, "xhtml", "xhtml xht", "application/xhtml+xml", Text(xml::read_xhtml);
    /// SVG.
    Svg: 1, "svg", "svg", "image/svg+xml", Text(xml::read_svg);
    /// A stylesheet.
    Css: 1, "css", "css", "text/css", Text(css::read);
    /// Markdown.
    Markdown: 1, "markdown", "md markdown", "text/markdown text/x-markdown", Text(markdown::read);
    /// Markdown, under the other names that GitHub renders.
    OtherMarkdown: 2, "markdown", "mdown mdwn mkd mkdn", "", Text(markdown::read);
    /// Markdown with JavaScript in it.
    Mdx: 2, "markdown", "mdx", "text/mdx", Text(markdown::read_mdx);
    /// A Jupyter notebook.
    Notebook: 2, "notebook", "ipynb", "application/x-ipynb+json", TextIf(|_, _| true, notebook::read);
    /// JavaScript.
    Script: 2, "script", "js mjs cjs",
        "text/javascript application/javascript application/x-javascript text/ecmascript application/ecmascript",
        TextIf(|_, _| true, script::read);
    /// A web application's manifest.
    WebManifest: 2, "web-manifest", "webmanifest", "application/manifest+json", Text(web_manifest::read);
    /// The same, or other JSON, under the name that a manifest usually has.
    ManifestJson: 2, "web-manifest", "/manifest.json", "", TextIf(schema::may_be_manifest, schema::read_manifest);
    /// A Frictionless data package.
    DataPackage: 3, "data-package", "/datapackage.json /datapackage.yaml /datapackage.yml", "",
        TextIf(|_, _| true, schema::read_package);
    /// JSON-LD.
    JsonLd: 3, "json-ld", "jsonld", "application/ld+json", TextIf(|_, _| true, linked_data::read_json_ld);
    /// Turtle, TriG, N-Triples or N-Quads.
    Turtle: 3, "turtle", "ttl trig nt nq", "text/turtle application/trig application/n-triples application/n-quads",
        TextIf(|_, _| true, linked_data::read_turtle);
    /// An ontology, in XML or in Turtle.
    Owl: 3, "owl", "owl", "", TextIf(|_, _| true, linked_data::read_owl);
    /// JSON, which is read if it is JSON Schema, OpenAPI or JSON-LD.
    Json: 2, "json-schema", "json", "application/json application/schema+json application/*openapi+json",
        TextIf(schema::may_be, schema::read_json);
    /// YAML, likewise.
    Yaml: 2, "json-schema", "yaml yml",
        "application/yaml application/x-yaml text/yaml application/*+yaml application/vnd.oai.openapi",
        TextIf(schema::may_be, schema::read_yaml);
    /// Any other XML, Atom and RSS included.
    Xml: 1, "xml", "xml atom rss rdf xsl xslt", "text/xml application/xml *+xml",
        LargeText(xml::read, xml::read_large);
    /// XML, under the name of one of its vocabularies.
    NamedXml: 3, "xml", "xsd wsdl rng xbrl dbk docbook dita ditamap bookmap kml opml", "",
        LargeText(xml::read, xml::read_large);
    /// An XBRL report package.
    ReportPackage: 3, "report-package", "xbri xbr", "", Zip(xbrl::read_package);
    /// PDF.
    Pdf: 1, "pdf", "pdf", "application/pdf", RandomAccess(pdf::read);
    /// A file of Word, Excel or PowerPoint.
    Office: 1, "office", "docx docm dotx dotm xlsx xlsm xltx xltm pptx pptm potx ppsx",
        "application/vnd.openxmlformats-officedocument.*", Zip(office::read);
    /// OpenDocument as one file of XML.
    FlatOpenDocument: 2, "opendocument", "fodt fods fodp fodg",
        "application/vnd.oasis.opendocument.*-flat-xml", Streamed(opendocument::read_xml);
    /// An OpenDocument package, as LibreOffice writes it.
    OpenDocument: 2, "opendocument", "odt ott odm otm oth ods ots odp otp odg otg odf odc odb",
        "application/vnd.oasis.opendocument.*", Zip(opendocument::read);
    /// An EPUB book.
    Epub: 1, "epub", "epub", "application/epub+zip", Zip(epub::read);
    /// A message, or a page that was saved as one.
    Mime: 1, "mime", "mhtml mht eml", "message/rfc822 message/global application/x-mimearchive",
        Stream(mime::read);
    /// A mailbox.
    Mbox: 2, "mbox", "mbox", "application/mbox", Stream(mbox::read);
    /// An Internet shortcut of Windows.
    Shortcut: 2, "shortcut", "url", "application/internet-shortcut application/x-mswinurl",
        Text(shortcut::read);
    /// A web archive.
    Warc: 1, "warc", "warc warc.gz", "application/warc", Stream(warc::read);
    /// A ZIP of web archives.
    Wacz: 1, "wacz", "wacz", "application/wacz", Zip(wacz::read);
    /// An archive inside a bundle. It may have documents, and they are not read.
    Archive: 3, "unsupported", "zip tar tgz tbz2 txz tar.gz tar.bz2 tar.xz tar.zst 7z rar", "", NoReader;
    /// Any format that is known to contain references and has no reader. An extension that plain data
    /// has as often, such as `dot`, `pot`, `pub` or `key`, is not listed.
    Unsupported: 2, "unsupported",
        "doc xls xlt xlsb xlam ppt pps ppsm potm rtf vsd vsdx one xps oxps wpd sxw sxc sxi pages numbers \
         msg oft pst ost emlx chm mobi azw3 djvu webarchive webloc arc.gz svgz kml kmz opml m3u m3u8 \
         fb2 lnk website pls xspf mpd gltf xsd wsdl rmd qmd textile mediawiki dita ditamap \
         ttl n3 nt nq trig jsonld owl rst adoc asciidoc tex",
        "application/msword application/vnd.ms-word.* application/vnd.ms-excel.* application/vnd.ms-powerpoint* \
         application/vnd.ms-outlook application/vnd.ms-tnef application/ms-tnef application/rtf text/rtf \
         application/vnd.ms-excel text/turtle text/n3 application/n-triples application/n-quads application/trig \
         application/ld+json application/vnd.apple.mpegurl application/x-mpegurl",
        NoReader;
}

impl Format {
    /// The format that the extension of a path names, in any letter case.
    pub fn from_path(path: &str) -> Option<Self> {
        Self::from_path_at(path, Revision::CURRENT)
    }

    /// As [`from_path`](Self::from_path), among the formats that `revision` has.
    pub fn from_path_at(path: &str, revision: Revision) -> Option<Self> {
        FormatTable(ROWS, revision).row_of_path(path).map(|row| ALL[row])
    }

    /// How many bytes [`from_start`](Self::from_start) needs.
    pub const START_BYTES: usize = xml::DECLARATION_BYTES;

    /// The format that a file's first bytes show, for one whose name says nothing.
    pub fn from_start(path: &str, start: &[u8], revision: Revision) -> Option<Self> {
        // A DTD or an external entity may start in the same way, and is no document (XML §4.3.1).
        let is_entity =
            || [".dtd", ".ent", ".mod"].iter().any(|end| path.to_ascii_lowercase().ends_with(end));
        (revision.has(changes::XML_BY_CONTENT) && xml::is_declared(start) && !is_entity())
            .then_some(Self::Xml)
    }

    /// The format of a media type, which may carry parameters.
    pub fn from_media_type(media_type: &str) -> Option<Self> {
        FormatTable(ROWS, Revision::CURRENT).row_of_media_type(media_type).map(|row| ALL[row])
    }

    /// Whether it is plain text, which has no members and nothing compressed in it.
    pub fn is_text(self) -> bool {
        self.reader().is_text()
    }

    /// Whether its references are read.
    pub fn has_reader(self) -> bool {
        !self.reader().is_missing()
    }

    pub(crate) fn reader(self) -> FormatReader {
        ROWS[self as usize].reader
    }
}
