//! Jupyter notebooks, in nbformat 3 and 4: their Markdown cells, and what their code displayed.

use encoding_rs::UTF_8;

use super::data::{self, DataNode};
use super::markdown::{self, Dialect, Renderer};
use super::script::{self, ScriptHost};
use super::{changes, html};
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
        if is_raw_html(cell) && out.since(changes::RAW_CELLS) {
            let (text, lines) = joined(cell.get("source"), &file);
            html::read_fragment(&Source::new(&text, lines), ScopeId::DOCUMENT, out)?;
        }
        let outputs = cell.get("outputs").items().iter();
        // Version 3 has short names in the output itself.
        for (kind, value) in
            outputs.flat_map(|output| output.get("data").members().chain(output.members()))
        {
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
                    _ => _ = script::references(source, ScriptHost::File, ScopeId::DOCUMENT, out)?,
                }
            }
        }
    }
    // Like a `data:` URL, an attachment is content that the cell itself contains.
    out.retain_from(0, |reference| !reference.starts_with("attachment:"));
    Ok(())
}

/// nbconvert copies a raw cell into a page if its format is HTML, or is not given.
fn is_raw_html(cell: &DataNode) -> bool {
    let formats = ["raw_mimetype", "format"].map(|key| cell.get("metadata").get(key).as_str());
    cell.get("cell_type").as_str() == "raw"
        && (formats == ["", ""]
            || formats.iter().any(|format| format.eq_ignore_ascii_case("text/html")))
}

/// A text that is stored as one string, or as a list of its lines.
fn joined(value: &DataNode, file: &Source) -> (String, Lines) {
    let (mut text, mut lines) = (String::new(), Lines::default());
    for (piece, at) in value.one_or_more().iter().filter_map(DataNode::text) {
        if let Some(line) = file.line(at) {
            lines.mark(text.len(), line);
        }
        text += &markdown::normalized(piece.into());
    }
    (text, lines)
}
