//! Jupyter notebooks, in nbformat 3 and 4: their Markdown cells, and what their code displayed.

use std::slice;

use encoding_rs::UTF_8;

use super::data::{self, Node};
use super::html;
use super::markdown::{self, Dialect, Renderer};
use super::script::{self, Host};
use crate::reading::{Lines, Source};
use crate::{Anchors, ReadError, ReadOptions, Reading, ScopeId};

const DIALECTS: &[Dialect] = &[Dialect::Jupyter];

pub(super) fn read(bytes: &[u8], options: ReadOptions, out: &mut Reading) -> Result<(), ReadError> {
    let text = out.begin_text("notebook", bytes, options, |_| None)?;
    (out.scopes[0].encoding, out.anchors) = (UTF_8, options.detail.then(Anchors::default));
    let (root, file) = (data::json(&text).whole()?, Source::whole(&text, options.detail));
    if !root.has("cells") && !root.has("worksheets") {
        return Err(ReadError::damaged("it is not a notebook: it has no cells"));
    }
    let mut renderer = Renderer::default();
    let sheets = [&root].into_iter().chain(root.get("worksheets").items());
    for cell in sheets.flat_map(|sheet| sheet.get("cells").items()) {
        if matches!(cell.get("cell_type").as_str(), "markdown" | "heading") {
            let (text, lines) = joined(cell.get("source"), &file);
            renderer.read(&Source::new(&text, lines), DIALECTS, out)?;
        }
        let outputs = cell.get("outputs").items().iter();
        // Version 3 has short names in the output itself.
        for (kind, value) in outputs.flat_map(|it| it.get("data").members().chain(it.members())) {
            if let "text/html"
            | "html"
            | "text/markdown"
            | "application/javascript"
            | "javascript" = kind
            {
                let (text, lines) = joined(value, &file);
                let source = &Source::new(&text, lines);
                match kind {
                    "text/html" | "html" => html::read_fragment(source, ScopeId::DOCUMENT, out)?,
                    "text/markdown" => renderer.read(source, DIALECTS, out)?,
                    _ => _ = script::references(source, Host::File, ScopeId::DOCUMENT, out)?,
                }
            }
        }
    }
    // Like a `data:` URL, an attachment is content that the cell itself holds.
    out.retain_from(0, |reference| !reference.starts_with("attachment:"));
    Ok(())
}

/// A text that is stored as one string, or as a list of its lines.
fn joined(value: &Node, file: &Source) -> (String, Lines) {
    let (mut text, mut lines) = (String::new(), Lines::default());
    let pieces = if let Node::List(pieces) = value { pieces } else { slice::from_ref(value) };
    for (piece, at) in pieces.iter().filter_map(Node::text) {
        if let Some(line) = file.line(at) {
            lines.mark(text.len(), line);
        }
        text += &markdown::normalized(piece.into());
    }
    (text, lines)
}
