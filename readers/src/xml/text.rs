//! From bytes to an XML tree, within the limits. Nothing outside the bytes is ever read.

use std::borrow::Cow;

use encoding_rs::Encoding;
use roxmltree::{Document, Error, ParsingOptions};

use super::expand::expand;
use super::measure::measure;
use crate::ReadError;
use crate::decode::{decode, xml_encoding};
use crate::limits::{DOCUMENT_BYTES, Exceeded};
use crate::limits::{XML_NAMESPACES, XML_NODES};
use crate::source::Lines;

/// An XML document that is decoded, expanded and known to be within the limits.
pub struct XmlText<'a> {
    pub(super) text: Cow<'a, str>,
    /// The lines of the original, if `text` is not that.
    pub(super) lines: Option<Lines>,
    pub(super) query_encoding: &'static Encoding,
    pub(super) lossy: bool,
}

impl<'a> XmlText<'a> {
    /// Prepares `bytes` for parsing. `charset` is the encoding that their container gives.
    pub fn new(bytes: &'a [u8], charset: Option<&'static Encoding>) -> Result<Self, ReadError> {
        DOCUMENT_BYTES.check(bytes.len())?;
        let decoded = decode(bytes, charset, xml_encoding)?;
        let (text, lines, lossy) = match expand(&decoded.text)? {
            Some(expanded) => (expanded.text.into(), Some(expanded.lines), expanded.lossy),
            None => (decoded.text, None, false),
        };
        measure(&text)?;
        Ok(Self {
            text,
            lines,
            query_encoding: decoded.query_encoding,
            lossy: lossy || decoded.lossy,
        })
    }

    /// Parses it.
    pub fn parse(&self) -> Result<Document<'_>, ReadError> {
        let options =
            ParsingOptions { nodes_limit: XML_NODES.most as u32 + 1, ..Default::default() };
        Document::parse_with_options(&self.text, options).map_err(|error| self.explain(&error))
    }

    fn explain(&self, error: &Error) -> ReadError {
        let unreadable = |what: &str| ReadError::Unreadable(format!("not well-formed XML: {what}"));
        let what = match error {
            Error::NodesLimitReached => return Exceeded(XML_NODES).into(),
            Error::NoRootNode => return unreadable("it has no root element"),
            Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
                return unreadable("it ends too soon");
            }
            Error::DtdDetected => return unreadable("it has a second doctype"),
            Error::NamespacesLimitReached => return Exceeded(XML_NAMESPACES).into(),
            Error::UnexpectedCloseTag(..) => "an end tag that does not match",
            Error::UnknownEntityReference(..) => "an undeclared entity",
            Error::MalformedEntityReference(_) => "an & that starts no entity",
            Error::UnknownNamespace(..) => "an undeclared namespace prefix",
            Error::DuplicatedAttribute(..) | Error::DuplicatedNamespace(..) => {
                "a repeated attribute"
            }
            Error::NonXmlChar(..) => "a character that XML forbids",
            Error::UnexpectedDeclaration(_) => "an XML declaration that is not at the start",
            _ => "a syntax error",
        };
        let (row, column) = (error.pos().row, error.pos().col as usize);
        let line = self.lines.as_ref().and_then(|lines| {
            let start: usize =
                self.text.split_inclusive('\n').take(row as usize - 1).map(str::len).sum();
            lines.at(start
                + self.text[start..].chars().take(column - 1).map(char::len_utf8).sum::<usize>())
        });
        // Expansion moves columns, so they are given only for text as it was written.
        unreadable(&match line {
            Some(line) => format!("{what} on line {line}"),
            None => format!("{what} at line {row}, column {column}"),
        })
    }
}
