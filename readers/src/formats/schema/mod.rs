//! JSON and YAML files. They are read if they are JSON Schema, OpenAPI, JSON-LD, a data package or a
//! web manifest, and are only bytes otherwise.

mod vocabulary;
mod walk;

use encoding_rs::UTF_8;
use refseal_core::Rules;
use vocabulary::{SchemaDraft, SchemaPlace};
use walk::{SchemaContext, SchemaWalk};

use super::data::{self, DataNode, JsonPointers, Keywords, ParsedData};
use super::linked_data::{self, json_ld};
use super::markdown::Renderer;
use super::{changes, data_package, web_manifest};
use crate::reading::{Source, decode};
use crate::{ReadError, ReadOptions, Reading, Revision, Role, ScopeId};

const NAME: &str = "json-schema";

pub(super) fn may_be(bytes: &[u8], revision: Revision) -> bool {
    static KEYWORDS: Keywords = Keywords::new(&[
        ("$schema", 2),
        ("$ref", 2),
        ("$id", 2),
        ("openapi", 2),
        ("swagger", 2),
        ("\"@context\"", changes::JSON_LD),
        ("operationRef", changes::API_PARTS),
        ("discriminator", changes::API_PARTS),
        ("externalDocs", changes::API_PARTS),
        ("externalValue", changes::API_PARTS),
    ]);
    KEYWORDS.may_be_in(bytes, revision)
}

pub(super) fn may_be_manifest(bytes: &[u8], revision: Revision) -> bool {
    static KEYWORDS: Keywords = Keywords::new(&[("start_url", 2), ("icons", 2)]);
    KEYWORDS.may_be_in(bytes, revision) || may_be(bytes, revision)
}

pub(super) fn read_json(
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let text = out.begin_text(NAME, bytes, options, |_| None)?;
    read_any_json(data::json(&text), &Source::whole(&text, options.detail), out)
}

fn read_any_json(parsed: ParsedData, source: &Source, out: &mut Reading) -> Result<(), ReadError> {
    // A schema may show a context as an example, or carry one for its instances.
    let is_described =
        || matches!(kind(&parsed.root, out), Some(JsonKind::OpenApi | JsonKind::Schema));
    if json_ld::is_one(&parsed.root) && !is_described() && out.since(changes::JSON_LD) {
        let outcome = parsed.whole().and_then(|root| json_ld::read_file(&root, source, out));
        return linked_data::finish(outcome, out);
    }
    read(&[parsed.root], parsed.error, source, out)
}

/// Reads a file with the name of a data package, in JSON or in YAML.
pub(super) fn read_package(
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let text = out.begin_text(NAME, bytes, options, |_| None)?;
    let root = match text.trim_start().starts_with('{') {
        true => data::json(&text).whole()?,
        false => data::yaml(&text).whole()?.items().first().cloned().unwrap_or(DataNode::Other),
    };
    let source = Source::whole(&text, options.detail);
    if data_package::is_one(&root) {
        return Ok(data_package::references(&root, &source, out)?);
    }
    read_any_json(ParsedData { root, error: None }, &source, out)
}

/// What the pointers into a file of JSON or YAML can name, if it is one document of that format.
pub fn json_pointers(path: &str, bytes: &[u8]) -> Option<JsonPointers> {
    let text = decode(bytes, None, |_| None).ok()?.text;
    if path.to_ascii_lowercase().ends_with(".json") {
        return Some(JsonPointers::of(&data::json(&text).whole().ok()?));
    }
    match data::yaml(&text).whole().ok()?.items() {
        [root @ DataNode::Map(_)] => Some(JsonPointers::of(root)),
        _ => None,
    }
}

pub(super) fn read_yaml(
    bytes: &[u8],
    options: ReadOptions,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let text = out.begin_text(NAME, bytes, options, |_| None)?;
    let ParsedData { root, error } = data::yaml(&text);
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
        read_any_json(parsed, &source, out)
    }
}

/// What a document says, or shows, that it is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum JsonKind {
    OpenApi,
    Schema,
    /// A file that was split from one of those.
    Part,
    /// Data or settings, with a `$schema` that describes them.
    Instance,
}

fn read(
    roots: &[DataNode],
    error: Option<ReadError>,
    source: &Source,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let documents: Vec<_> =
        roots.iter().filter_map(|root| Some((root, kind(root, out)?))).collect();
    // Many programs allow comments in their settings, which are then no JSON.
    let is_data = |(_, kind): &(_, JsonKind)| error.is_some() && *kind == JsonKind::Instance;
    if documents.iter().all(is_data) && !(error.is_some() && mentions_reference(source.text)) {
        return Err(ReadError::OtherFormat);
    }
    error.map_or(Ok(()), Err)?;
    (out.rules, out.scopes[0].encoding) = (Rules::Rfc3986, UTF_8);
    let mut walk = SchemaWalk { source, out, markdown: Renderer::default(), pointers: None };
    for (root, kind) in documents {
        walk.pointers = walk.out.detail.then(|| JsonPointers::of(root));
        let is_old = root.has("swagger") || root.get("openapi").as_str().starts_with("3.0");
        let draft = if kind == JsonKind::OpenApi && is_old {
            SchemaDraft::OpenApi3
        } else {
            SchemaDraft::Current
        };
        let is_api = kind == JsonKind::OpenApi;
        let is_bundled = is_api || !root.has("$schema") && !root.has("$id");
        let context = SchemaContext {
            scope: ScopeId::DOCUMENT,
            resource: root.id(),
            draft,
            is_api,
            is_bundled,
            depth: 0,
        };
        match kind {
            JsonKind::OpenApi => {
                walk.out.reader = "openapi";
                let scope = walk.declare(root.get("$self"), context.scope)?;
                walk.node(root, SchemaPlace::Object, SchemaContext { scope, ..context })?;
            }
            JsonKind::Schema => walk.node(root, SchemaPlace::Schema, context)?,
            JsonKind::Part => walk.node(root, SchemaPlace::Object, context)?,
            JsonKind::Instance => walk.push(root.get("$schema"), Role::Link, context)?,
        }
    }
    Ok(())
}

fn kind(root: &DataNode, out: &Reading) -> Option<JsonKind> {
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
        Some(JsonKind::OpenApi)
    } else if dialect.and_then(SchemaDraft::named).is_some()
        || has_id && (is_schema || root.has("$ref"))
    {
        Some(JsonKind::Schema)
    } else if has_json_reference(root) {
        Some(if is_schema || dialect.is_some() { JsonKind::Schema } else { JsonKind::Part })
    } else if has_api_link(root) && out.since(changes::API_PARTS) {
        Some(if is_schema { JsonKind::Schema } else { JsonKind::Part })
    } else {
        dialect.map(|_| JsonKind::Instance)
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
fn has_json_reference(root: &DataNode) -> bool {
    has_node(root, |node| vocabulary::is_address(node.get("$ref").as_str()))
}

/// Whether it has a link that only OpenAPI writes in that way.
fn has_api_link(root: &DataNode) -> bool {
    has_node(root, |node| {
        let mut mapped = node.get("discriminator").get("mapping").values();
        let links = [
            node.get("operationRef"),
            node.get("externalValue"),
            node.get("externalDocs").get("url"),
        ];
        links.iter().any(|link| link.text().is_some())
            || mapped.any(|schema| vocabulary::is_address(schema.as_str()))
    })
}

fn has_node(root: &DataNode, is_wanted: impl Fn(&DataNode) -> bool) -> bool {
    let mut waiting = vec![root];
    while let Some(node) = waiting.pop() {
        if is_wanted(node) {
            return true;
        }
        waiting.extend(node.values().chain(node.items()));
    }
    false
}
