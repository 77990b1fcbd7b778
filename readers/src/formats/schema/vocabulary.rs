//! What the members of JSON Schema and OpenAPI contain.

use crate::Role;
use crate::formats::data::Node;

/// The versions that differ in how a schema declares its base.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Draft {
    /// OpenAPI up to 3.0, where it cannot.
    OpenApi3,
    /// Drafts 3 and 4.
    Four,
    /// Drafts 6 and 7.
    Seven,
    /// From 2019-09 on.
    Current,
}

impl Draft {
    /// The draft that a `$schema` names.
    pub(super) fn named(dialect: &str) -> Option<Self> {
        let path = dialect.split_once("://json-schema.org/")?.1;
        Some(match path.split('/').next() {
            Some("draft-03" | "draft-04") => Self::Four,
            Some("draft-06" | "draft-07") => Self::Seven,
            _ => Self::Current,
        })
    }

    /// The member of `schema` that declares its base.
    pub(super) fn id(self, schema: &Node) -> &Node {
        match self {
            Self::Current => schema.get("$id"),
            // Up to draft 7, all beside a `$ref` is ignored.
            Self::Seven if !schema.has("$ref") => schema.get("$id"),
            Self::Four if !schema.has("$ref") => schema.get("id"),
            _ => &Node::Other,
        }
    }
}

/// What a value is. In a list, it is what each item is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Schema,
    /// An object of OpenAPI, or the value of an unknown keyword. Tools follow a `$ref` in it too.
    Object,
    /// A map from the author's own names to schemas.
    Schemas,
    /// The same, to objects.
    Objects,
    /// An object with a `url`.
    Site(Role),
    /// A map from values to the names or the addresses of schemas.
    Mapping,
    /// A reference to a schema or to a part of a description.
    Reference(Role),
    /// Any other URL. OpenAPI resolves it against a server's, unless `is_own`.
    Url {
        role: Role,
        is_own: bool,
    },
    Markdown,
    /// An example or a constant, in which no keyword means anything to a validator.
    Data,
}

/// What the member `name` of an object at `parent` is.
pub(super) fn member(parent: Place, name: &str, value: &Node, is_api: bool) -> Place {
    let is_text = value.text().is_some();
    match (parent, name) {
        (_, "$ref") if is_text => Place::Reference(Role::Resource),
        (Place::Schemas, _) => Place::Schema,
        (Place::Objects, _) => Place::Object,
        (Place::Mapping, _) if is_address(value.as_str()) => Place::Reference(Role::Resource),
        (Place::Mapping, _) => Place::Data,
        (_, "description") if is_text && is_api => Place::Markdown,
        (Place::Site(role), "url") => Place::Url { role, is_own: role == Role::FormAction },
        (_, "const" | "default" | "enum" | "example") => Place::Data,
        (_, "examples") if parent == Place::Schema || !value.items().is_empty() => Place::Data,
        (_, "$defs" | "definitions" | "properties" | "patternProperties") => Place::Schemas,
        (_, "externalDocs") => Place::Site(Role::Link),
        (Place::Schema, _) => in_schema(name),
        _ => in_object(name, is_api),
    }
}

fn in_schema(keyword: &str) -> Place {
    match keyword {
        "$dynamicRef" | "$recursiveRef" => Place::Reference(Role::Resource),
        "$schema" => Place::Reference(Role::Name),
        "dependencies" | "dependentSchemas" => Place::Schemas,
        "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" | "extends" => Place::Schema,
        "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "contains" => {
            Place::Schema
        }
        "additionalProperties" | "unevaluatedProperties" | "propertyNames" | "contentSchema" => {
            Place::Schema
        }
        _ => Place::Object,
    }
}

fn in_object(field: &str, is_api: bool) -> Place {
    let url = |role| Place::Url { role, is_own: false };
    match field {
        "schema" | "itemSchema" => Place::Schema,
        "schemas" => Place::Schemas,
        "paths" | "webhooks" | "pathItems" | "responses" | "requestBodies" | "content" => {
            Place::Objects
        }
        "parameters" | "headers" | "examples" | "links" | "callbacks" | "encoding" => {
            Place::Objects
        }
        "securitySchemes" | "securityDefinitions" | "variables" | "mediaTypes" => Place::Objects,
        "value" | "dataValue" | "scopes" => Place::Data,
        "mapping" => Place::Mapping,
        "operationRef" => Place::Reference(Role::Link),
        "externalValue" => url(Role::Link),
        _ if !is_api => Place::Object,
        "jsonSchemaDialect" => Place::Reference(Role::Name),
        "contact" | "license" => Place::Site(Role::Link),
        "server" | "servers" => Place::Site(Role::FormAction),
        "x-logo" => Place::Site(Role::Resource),
        "termsOfService" => url(Role::Link),
        "authorizationUrl" | "deviceAuthorizationUrl" | "tokenUrl" | "refreshUrl" => {
            url(Role::FormAction)
        }
        "openIdConnectUrl" | "oauth2MetadataUrl" => url(Role::FormAction),
        _ => Place::Object,
    }
}

/// Whether `node` has a `$ref` to a schema or a file, and nothing else.
pub(super) fn is_lone_reference(node: &Node) -> bool {
    node.members().count() == 1 && is_address(node.get("$ref").as_str())
}

/// Whether `text` is plainly the address of a schema, and not its name.
pub(super) fn is_address(text: &str) -> bool {
    text.contains(['#', '/']) || [".json", ".yaml", ".yml"].iter().any(|end| text.ends_with(end))
}
