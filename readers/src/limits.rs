//! Limits on one document. With them, any document is read or refused within seconds.

pub use refseal_common::{Exceeded, Limit};

/// A document is parsed in memory. The one-page HTML standard is about a fifth of this.
pub const DOCUMENT_BYTES: Limit = Limit { what: "bytes in a document", most: 64 << 20 };

/// Chromium's own longest URL. `data:` URLs are not references, and do not count.
pub const URL_BYTES: Limit = Limit { what: "bytes in a URL", most: 2 << 20 };

/// A long base times many short references grows without bound. An entry is built in memory.
pub const BINDING_BYTES: Limit =
    Limit { what: "bytes of bindings from one document", most: 128 << 20 };

/// Roughly what a parsed base takes beside its text, so that many short ones meet that limit too.
pub(crate) const BASE_OVERHEAD: usize = 256;

/// Decoding can treble a document, and readers keep a few copies of parts of it.
pub const TEXT_BYTES: Limit = Limit { what: "bytes in a document once decoded", most: 80 << 20 };

/// Each takes memory until the document is bound. The one-page HTML standard has about 60,000.
pub const REFERENCES: Limit = Limit { what: "references in a document", most: 4_000_000 };

/// Converting a long international host name takes quadratic time. This is about a second, and
/// names of the length that DNS allows cost next to nothing.
pub const HOST_STEPS: Limit =
    Limit { what: "steps to convert international host names", most: 2_000_000_000 };

/// Even short ones convert at only a few megabytes a second. This is about 300,000 links.
pub const HOST_BYTES: Limit = Limit { what: "bytes of international host names", most: 8 << 20 };

/// Resolving reads the whole base, however short the target. This is a few seconds, and room for
/// a million references under a base of 256 bytes.
pub const BASE_STEPS: Limit =
    Limit { what: "bytes of declared bases to resolve against", most: 256 << 20 };

/// Parsers compare each attribute with all before it. Real elements have a few dozen.
pub const ATTRIBUTES: Limit = Limit { what: "attributes on an element", most: 1_000 };

/// Each is a node of a tree in memory. The one-page HTML standard has about 300,000.
pub const HTML_ELEMENTS: Limit = Limit { what: "elements in an HTML tree", most: 2_000_000 };

/// Sloppy pages leave a few thousand unclosed. Chromium itself nests no deeper than 512.
pub const HTML_DEPTH: Limit = Limit { what: "levels of nesting in an HTML tree", most: 20_000 };

/// The tree builder searches the open elements at most tags, so its work grows with the square of
/// the nesting. This is a few seconds, and lets 10,000 elements stay unclosed.
pub const HTML_STEPS: Limit = Limit { what: "steps to build an HTML tree", most: 600_000_000 };

/// Each `srcdoc` is read by a recursive call. Real pages use one level.
pub const SRCDOC_DEPTH: Limit = Limit { what: "levels of srcdoc", most: 16 };

/// Each level of `srcdoc` is unescaped and parsed again, so it counts again.
pub const SRCDOC_BYTES: Limit = Limit { what: "bytes of srcdoc in a document", most: 64 << 20 };

/// Each block is read by a recursive call. Real stylesheets nest about ten deep.
pub const CSS_DEPTH: Limit = Limit { what: "levels of nesting in CSS", most: 200 };

/// XML that is past [`DOCUMENT_BYTES`] is read as a stream. This takes about half a minute.
pub const XML_BYTES: Limit = Limit { what: "bytes in an XML document", most: 1 << 30 };

/// One tag or text is in memory as a whole, as is an element whose text is read.
pub const XML_BUFFERED_BYTES: Limit =
    Limit { what: "bytes of XML in memory at once", most: 80 << 20 };

/// Chromium refuses deeper XML too.
pub const XML_DEPTH: Limit = Limit { what: "levels of nesting in XML", most: 5_000 };

/// The children of an element whose text is read wait in memory until it ends, at about 100 bytes each.
pub const XML_BUFFERED_NODES: Limit =
    Limit { what: "XML elements and attributes in memory at once", most: 3_000_000 };

/// Each is searched for every name. Word declares 40.
pub const XML_NAMESPACES: Limit = Limit { what: "XML namespaces in scope", most: 256 };

/// Entities that name entities multiply. Real ones abbreviate a name, an address or a style.
pub const XML_ENTITY_BYTES: Limit = Limit { what: "bytes from XML entities", most: 16 << 20 };

/// Each is expanded by a recursive call, and one that names itself never ends.
pub const XML_ENTITY_DEPTH: Limit = Limit { what: "levels of XML entities", most: 32 };

/// One long definition may be used many times. Real documents take a few kilobytes from theirs.
pub const MARKDOWN_DEFINITION_BYTES: Limit =
    Limit { what: "bytes that Markdown links take from definitions", most: 16 << 20 };

/// Each may become a node of a tree in memory. The CommonMark standard has about 50,000.
pub const MARKDOWN_MARKS: Limit =
    Limit { what: "lines and markup characters in Markdown", most: 2_000_000 };

/// The parser may pass every open list and quote at each line. This is a few seconds, and lets the
/// longest document indent its lists by fifty columns.
pub const MARKDOWN_STEPS: Limit =
    Limit { what: "steps to match lists and quotes in Markdown", most: 100_000_000 };

/// They are kept in memory and searched. The DTD of XHTML 1.0 has about 2,000.
pub const XML_DECLARATIONS: Limit = Limit { what: "declarations in a doctype", most: 20_000 };

/// The parser fills short rows, so a small table can have very many. Each is a node in memory.
pub const MARKDOWN_CELLS: Limit = Limit { what: "cells of tables in Markdown", most: 2_000_000 };

/// Each is a node of a tree in memory. Numbers in lists do not count.
pub const DATA_VALUES: Limit = Limit { what: "keys and values in JSON or YAML", most: 5_000_000 };

/// Each is read by a recursive call. The JSON parser itself stops at 128.
pub const DATA_DEPTH: Limit = Limit { what: "levels of nesting in JSON or YAML", most: 120 };

/// Aliases of aliases multiply. Real ones repeat a response or a few parameters.
pub const YAML_ALIAS_BYTES: Limit = Limit { what: "bytes from YAML aliases", most: 16 << 20 };

/// Each takes memory until the document is examined. Past this, what a page loads is undecided.
pub(crate) const UNBOUND: Limit =
    Limit { what: "inline scripts, handlers and `data:` documents in a page", most: 200_000 };

/// Each is decoded and read by a recursive call. Past this, what a page loads is undecided.
pub(crate) const DATA_URL_DEPTH: Limit = Limit { what: "levels of `data:` URLs", most: 4 };

/// Room for about half a million. Past this, what a page loads is undecided.
pub(crate) const LOAD_BYTES: Limit =
    Limit { what: "bytes of loads from one document", most: 128 << 20 };

/// A larger graph is `unread`: it is data, and its bindings would be as large as it is.
pub const LINKED_DATA_REFERENCES: Limit =
    Limit { what: "references in a file of linked data", most: 1_000_000 };

/// A term's own context is processed again at each use. This is a few seconds.
pub const CONTEXT_STEPS: Limit =
    Limit { what: "steps to apply JSON-LD contexts", most: 100_000_000 };

/// Each is searched for every key. Real documents have fewer than ten at once.
pub const CONTEXT_LAYERS: Limit = Limit { what: "JSON-LD contexts in force at once", most: 500 };
