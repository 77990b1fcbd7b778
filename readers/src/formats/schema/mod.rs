//! JSON and YAML files. They are read if they are JSON Schema, OpenAPI or a web manifest, and are
//! only bytes otherwise.

mod vocabulary;
mod walk;

use encoding_rs::UTF_8;
use refseal_core::Rules;
use vocabulary::{Draft, Place};
use walk::{Context, Walk};

use super::data::{self, Node, Parsed};
use super::markdown::Renderer;
use super::web_manifest;
use crate::reading::Source;
use crate::{ReadError, ReadOptions, Reading, Role, ScopeId};

const NAME: &str = "json-schema";

pub(super) fn may_be(bytes: &[u8]) -> bool {
    data::may_have(bytes, &["$schema", "$ref", "$id", "openapi", "swagger"])
}

pub(super) fn may_be_manifest(bytes: &[u8]) -> bool {
    data::may_have(bytes, &["start_url", "icons"]) || may_be(bytes)
}

pub(super) fn read_json(
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let text = out.begin_text(NAME, bytes, options, |_| None)?;
    let Parsed { root, error } = data::json(&text);
    read(&[root], error, &Source::whole(&text, options.detail), out)
}

pub(super) fn read_yaml(
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let text = out.begin_text(NAME, bytes, options, |_| None)?;
    let Parsed { root, error } = data::yaml(&text);
    read(root.items(), error, &Source::whole(&text, options.detail), out)
}

/// Reads a file with the usual name of a web manifest.
pub(super) fn read_manifest(
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let text = out.begin_text(NAME, bytes, options, |_| None)?;
    let (parsed, source) = (data::json(&text), Source::whole(&text, options.detail));
    // Chromium allows comments, so the members after an error count too.
    let has = |name| text.contains(&format!("\"{name}\""));
    let may_be_one = || has("start_url") || has("icons") && has("src");
    if web_manifest::is_one(&parsed.root) || parsed.error.is_some() && may_be_one() {
        Ok(web_manifest::references(&parsed.whole()?, &source, out)?)
    } else {
        read(&[parsed.root], parsed.error, &source, out)
    }
}

/// What a document says, or shows, that it is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    OpenApi,
    Schema,
    /// A file that was split from one of those.
    Part,
    /// Data or settings, with a `$schema` that describes them.
    Instance,
}

fn read(
    roots: &[Node],
    error: Option<ReadError>,
    source: &Source,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let documents: Vec<_> = roots.iter().filter_map(|root| Some((root, kind(root)?))).collect();
    // Many programs allow comments in their settings, which are then no JSON.
    let is_data = |(_, kind): &(_, Kind)| error.is_some() && *kind == Kind::Instance;
    if documents.iter().all(is_data) && !(error.is_some() && mentions_reference(source.text)) {
        return Err(ReadError::OtherFormat);
    }
    error.map_or(Ok(()), Err)?;
    (out.rules, out.scopes[0].encoding) = (Rules::Rfc3986, UTF_8);
    let mut walk = Walk { source, out, markdown: Renderer::default() };
    for (root, kind) in documents {
        let is_old = root.has("swagger") || root.get("openapi").as_str().starts_with("3.0");
        let draft = if kind == Kind::OpenApi && is_old { Draft::OpenApi3 } else { Draft::Current };
        let is_api = kind == Kind::OpenApi;
        let is_bundled = is_api || !root.has("$schema") && !root.has("$id");
        let context = Context { scope: ScopeId::DOCUMENT, draft, is_api, is_bundled, depth: 0 };
        match kind {
            Kind::OpenApi => {
                walk.out.reader = "openapi";
                let scope = walk.declare(root.get("$self"), context.scope)?;
                walk.node(root, Place::Object, Context { scope, ..context })?;
            }
            Kind::Schema => walk.node(root, Place::Schema, context)?,
            Kind::Part => walk.node(root, Place::Object, context)?,
            Kind::Instance => walk.push(root.get("$schema"), Role::Link, context)?,
        }
    }
    Ok(())
}

fn kind(root: &Node) -> Option<Kind> {
    let is_version =
        |key| root.get(key).as_str().starts_with(['2', '3']) || root.has(key) && root.has("info");
    let is_schema =
        ["properties", "$defs", "definitions", "allOf", "anyOf", "oneOf", "type", "items"]
            .iter()
            .any(|keyword| root.has(keyword));
    // .NET numbers the objects that it saves with `$id`.
    let has_id = root.get("$id").as_str().contains(|c: char| !c.is_ascii_digit());
    let dialect = root.get("$schema").text().map(|(dialect, _)| dialect);
    if is_version("openapi") || is_version("swagger") {
        Some(Kind::OpenApi)
    } else if dialect.and_then(Draft::named).is_some() || has_id && (is_schema || root.has("$ref"))
    {
        Some(Kind::Schema)
    } else if has_json_reference(root) {
        Some(if is_schema || dialect.is_some() { Kind::Schema } else { Kind::Part })
    } else {
        dialect.map(|_| Kind::Instance)
    }
}

/// As [`has_json_reference`], for a text that cannot be parsed to its end.
fn mentions_reference(text: &str) -> bool {
    text.split("$ref").skip(1).any(|rest| {
        let value = rest.trim_start_matches(['"', '\'', ' ']).strip_prefix(':').unwrap_or_default();
        let mut words =
            value.trim_start().trim_start_matches(['"', '\'']).split(['"', '\'', '\r', '\n']);
        words.next().is_some_and(vocabulary::is_address)
    })
}

/// Whether some `$ref` looks like one of JSON Schema's. Databases use the name too.
fn has_json_reference(root: &Node) -> bool {
    let mut waiting = vec![root];
    while let Some(node) = waiting.pop() {
        if vocabulary::is_address(node.get("$ref").as_str()) {
            return true;
        }
        waiting.extend(node.values().chain(node.items()));
    }
    false
}
