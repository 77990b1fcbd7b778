//! Linked data. Most of its IRIs only name things, so they are bound, and no file need be there.
//!
//! The libraries for these formats give only resolved IRIs, and not the references as they are written.

mod context;
pub(super) mod json_ld;
mod turtle;

use encoding_rs::UTF_8;
use refseal_core::Rules;

use super::xml;
use crate::limits::{Exceeded, LINKED_DATA_REFERENCES};
use crate::reading::Source;
use crate::{ReadError, ReadOptions, Reading};

pub(super) fn read_turtle(
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    read_as("turtle", bytes, options, out, turtle::references)
}

pub(super) fn read_json_ld(
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    read_as(json_ld::NAME, bytes, options, out, |source, out| {
        json_ld::read_file(&super::data::json(source.text).whole()?, source, out)
    })
}

/// An ontology is saved under the same extension as XML and as Turtle.
pub(super) fn read_owl(
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let start = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    let is_xml =
        ["<?", "<!", "<rdf:RDF", "<Ontology"].iter().any(|tag| start.starts_with(tag.as_bytes()));
    if is_xml || xml::is_declared(bytes) {
        xml::read(bytes, options, out)
    } else {
        read_turtle(bytes, options, out)
    }
}

fn read_as(
    name: &'static str,
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
    read: impl FnOnce(&Source, &mut Reading) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let text = out.begin_text(name, bytes, options, |_| None).map_err(unread_if_too_large)?;
    let outcome = read(&Source::whole(&text, options.detail), out);
    finish(outcome, out)
}

/// Ends the reading of a file of linked data.
pub(super) fn finish(outcome: Result<(), ReadError>, out: &mut Reading) -> Result<(), ReadError> {
    out.rules = Rules::Rfc3986;
    out.scopes.iter_mut().for_each(|scope| scope.encoding = UTF_8);
    let check = || -> Result<(), Exceeded> {
        LINKED_DATA_REFERENCES.check(out.occurrences.len())?;
        out.check_resolving_work()
    };
    outcome.and_then(|()| Ok(check()?)).map_err(unread_if_too_large)
}

/// A large graph is the data itself, and must not stop a dataset from being sealed.
fn unread_if_too_large(error: ReadError) -> ReadError {
    match error {
        ReadError::Limit(exceeded) => ReadError::Unsupported(exceeded.to_string()),
        other => other,
    }
}
