//! Addresses that a document only has as text, as in a footnote or a list. No seal binds these.

use std::io::{self, Read};

use linkify::{LinkFinder, LinkKind};

use crate::bundle::Span;
use crate::bundle::archive::{Body, read_container};
use crate::limits::DOCUMENT_BYTES;
use crate::readers::MarkupText;
use refseal_readers::http::is_http;

/// How the text of a file is got.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TextForm {
    Plain,
    Table,
    Markup,
    /// A ZIP of XML files.
    Package,
    Pdf,
}

/// What one file has.
#[derive(Default)]
pub(super) struct TypedAddresses {
    /// Each as it is written.
    pub addresses: Vec<String>,
    /// The number of lines of a list that have no `http` or `https` address.
    pub other_lines: usize,
}

impl TextForm {
    /// The form of the file at `path`. The text of a site's pages is full of examples, so plain text
    /// and pages count only if the user `named` that file.
    pub(super) fn of(path: &str, is_named: bool) -> Option<Self> {
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        match &*extension.to_ascii_lowercase() {
            "docx" | "docm" | "pptx" | "xlsx" | "xlsm" | "odt" | "odp" | "ods" | "epub" => {
                Some(Self::Package)
            }
            "pdf" => Some(Self::Pdf),
            "html" | "htm" | "xhtml" if is_named => Some(Self::Markup),
            "csv" | "tsv" if is_named => Some(Self::Table),
            "" | "txt" | "text" | "list" | "lst" | "urls" | "md" | "rst" if is_named => {
                Some(Self::Plain)
            }
            _ => None,
        }
    }

    /// The addresses in `bytes`. `pdf_text` gives the lines of a PDF.
    pub(super) fn search(self, bytes: &[u8], pdf_text: PdfText) -> io::Result<TypedAddresses> {
        let text = || encoding_rs::UTF_8.decode(bytes).0;
        let prose = match self {
            Self::Plain => return Ok(in_plain_text(&text())),
            Self::Table => cells(&text())?,
            Self::Markup => MarkupText::of(&text()).text,
            Self::Package => package_text(bytes)?,
            Self::Pdf => join_wrapped_addresses(&pdf_text(bytes)?),
        };
        Ok(TypedAddresses { addresses: in_prose(&prose), other_lines: 0 })
    }
}

/// Gives the text of a PDF, a line for each line on its pages.
pub(super) type PdfText<'a> = &'a dyn Fn(&[u8]) -> io::Result<String>;

/// The URL that a typed address stands for.
pub(super) fn with_scheme(address: &str) -> String {
    if is_http(address) { address.to_owned() } else { format!("https://{address}") }
}

fn in_prose(text: &str) -> Vec<String> {
    let mut finder = LinkFinder::new();
    finder.kinds(&[LinkKind::Url]).url_must_have_scheme(false);
    let found = finder
        .links(text)
        .map(|link| link.as_str().trim_end_matches(['”', '’', '»', '。', '，', '）']));
    found
        .filter(|address| is_http(address) || address.starts_with("www."))
        .map(str::to_owned)
        .collect()
}

/// In a list, where each line starts with an address, that is taken to its last character.
fn in_plain_text(text: &str) -> TypedAddresses {
    let lines = text.split(['\n', '\r']).map(str::trim);
    let lines = Vec::from_iter(lines.filter(|line| !line.is_empty() && !line.starts_with('#')));
    if lines.iter().any(|line| line.contains(char::is_whitespace)) {
        return TypedAddresses { addresses: in_prose(text), other_lines: 0 };
    }
    let mut found = TypedAddresses::default();
    for line in lines {
        let addresses = if is_http(line) { vec![line.to_owned()] } else { in_prose(line) };
        found.other_lines += usize::from(addresses.is_empty());
        found.addresses.extend(addresses);
    }
    found
}

/// The cells of a table, one a line.
fn cells(text: &str) -> io::Result<String> {
    let first_line = text.lines().next().unwrap_or_default();
    let delimiter = [b'\t', b';'].into_iter().find(|byte| first_line.as_bytes().contains(byte));
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter.unwrap_or(b',')).has_headers(false).flexible(true);
    let mut lines = String::new();
    for row in reader.from_reader(text.as_bytes()).records() {
        lines.extend(row?.iter().flat_map(|cell| [cell, "\n"]));
    }
    Ok(lines)
}

fn package_text(bytes: &[u8]) -> io::Result<String> {
    let (bytes, mut text, mut total) = (bytes.to_vec(), String::new(), 0_u64);
    let zip = Span::new(&bytes);
    for member in read_container(zip).map_err(io::Error::other)?.all() {
        let Body::File(data) = &member.body else { continue };
        if !has_prose(&member.path) {
            continue;
        }
        total = total.saturating_add(data.size);
        DOCUMENT_BYTES.check(total).map_err(io::Error::other)?;
        let mut part = Vec::new();
        data.open(zip).read_to_end(&mut part)?;
        text += &MarkupText::of(&encoding_rs::UTF_8.decode(&part).0).text;
        text.push('\n');
    }
    Ok(text)
}

/// Whether a part of a package has what its author wrote, and not settings or metadata.
fn has_prose(path: &str) -> bool {
    let starts = "word/document word/footnotes word/endnotes word/header word/footer word/comments \
        ppt/slides/ ppt/notesSlides/ xl/sharedStrings xl/worksheets/ content.xml";
    path.ends_with("html")
        || (path.ends_with(".xml") && starts.split(' ').any(|start| path.starts_with(start)))
}

/// Joins a line that ends in an address with the next, if that starts like the rest of one.
fn join_wrapped_addresses(lines: &str) -> String {
    let (mut text, mut ends_in_address) = (String::new(), false);
    let is_address = |word: &str| word.contains("://") || word.starts_with("www.");
    for line in lines.lines().map(str::trim) {
        let first =
            line.split(' ').next().unwrap_or_default().trim_end_matches(['.', ',', ';', ')']);
        let is_unfinished = text.ends_with(['-', '_', '=', '&', '?', '%']) || text.ends_with("//");
        let is_rest = first.contains(['/', '=', '_'])
            || first.contains(['.', '-']) && first.starts_with(char::is_lowercase);
        let joins = ends_in_address && !is_address(first) && (is_unfinished || is_rest);
        if !joins {
            text.push('\n');
        }
        text += line;
        ends_in_address =
            (joins && !line.contains(' ')) || line.rsplit(' ').next().is_some_and(is_address);
    }
    text
}
