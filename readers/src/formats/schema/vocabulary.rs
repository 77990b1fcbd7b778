//! What the members of JSON Schema and OpenAPI contain.

use crate::Role;
use crate::formats::data::DataNode;

/// The versions that differ in how a schema declares its base.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SchemaDraft {
    /// OpenAPI up to 3.0, where it cannot.
    OpenApi3,
    /// Drafts 3 and 4.
    Four,
    /// Drafts 6 and 7.
    Seven,
    /// From 2019-09 on.
    Current,
}

impl SchemaDraft {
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
    pub(super) fn id(self, schema: &DataNode) -> &DataNode {
        match self {
            Self::Current => schema.get("$id"),
            // Up to draft 7, all beside a `$ref` is ignored.
            Self::Seven if !schema.has("$ref") => schema.get("$id"),
            Self::Four if !schema.has("$ref") => schema.get("id"),
            _ => &DataNode::Other,
        }
    }
}

/// What a value is. In a list, it is what each item is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SchemaPlace {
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
pub(super) fn member(
    parent: SchemaPlace,
    name: &str,
    value: &DataNode,
    is_api: bool,
) -> SchemaPlace {
    let is_text = value.text().is_some();
    match (parent, name) {
        (_, "$ref") if is_text => SchemaPlace::Reference(Role::Resource),
        (SchemaPlace::Schemas, _) => SchemaPlace::Schema,
        (SchemaPlace::Objects, _) => SchemaPlace::Object,
        (SchemaPlace::Mapping, _) if is_address(value.as_str()) => {
            SchemaPlace::Reference(Role::Resource)
        }
        (SchemaPlace::Mapping, _) => SchemaPlace::Data,
        (_, "description") if is_text && is_api => SchemaPlace::Markdown,
        (SchemaPlace::Site(role), "url") => {
            SchemaPlace::Url { role, is_own: role == Role::FormAction }
        }
        (_, "const" | "default" | "enum" | "example") => SchemaPlace::Data,
        (_, "examples") if parent == SchemaPlace::Schema || !value.items().is_empty() => {
            SchemaPlace::Data
        }
        (_, "$defs" | "definitions" | "properties" | "patternProperties") => SchemaPlace::Schemas,
        (_, "externalDocs") => SchemaPlace::Site(Role::Link),
        (SchemaPlace::Schema, _) => in_schema(name),
        _ => in_object(name, is_api),
    }
}

fn in_schema(keyword: &str) -> SchemaPlace {
    match keyword {
        "$dynamicRef" | "$recursiveRef" => SchemaPlace::Reference(Role::Resource),
        "$schema" => SchemaPlace::Reference(Role::Name),
        "dependencies" | "dependentSchemas" => SchemaPlace::Schemas,
        "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" | "extends" => {
            SchemaPlace::Schema
        }
        "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "contains" => {
            SchemaPlace::Schema
        }
        "additionalProperties" | "unevaluatedProperties" | "propertyNames" | "contentSchema" => {
            SchemaPlace::Schema
        }
        _ => SchemaPlace::Object,
    }
}

fn in_object(field: &str, is_api: bool) -> SchemaPlace {
    let url = |role| SchemaPlace::Url { role, is_own: false };
    match field {
        "schema" | "itemSchema" => SchemaPlace::Schema,
        "schemas" => SchemaPlace::Schemas,
        "paths" | "webhooks" | "pathItems" | "responses" | "requestBodies" | "content" => {
            SchemaPlace::Objects
        }
        "parameters" | "headers" | "examples" | "links" | "callbacks" | "encoding" => {
            SchemaPlace::Objects
        }
        "securitySchemes" | "securityDefinitions" | "variables" | "mediaTypes" => {
            SchemaPlace::Objects
        }
        "value" | "dataValue" | "scopes" => SchemaPlace::Data,
        "mapping" => SchemaPlace::Mapping,
        "operationRef" => SchemaPlace::Reference(Role::Link),
        "externalValue" => url(Role::Link),
        _ if !is_api => SchemaPlace::Object,
        "jsonSchemaDialect" => SchemaPlace::Reference(Role::Name),
        "contact" | "license" => SchemaPlace::Site(Role::Link),
        "server" | "servers" => SchemaPlace::Site(Role::FormAction),
        "x-logo" => SchemaPlace::Site(Role::Resource),
        "termsOfService" => url(Role::Link),
        "authorizationUrl" | "deviceAuthorizationUrl" | "tokenUrl" | "refreshUrl" => {
            url(Role::FormAction)
        }
        "openIdConnectUrl" | "oauth2MetadataUrl" => url(Role::FormAction),
        _ => SchemaPlace::Object,
    }
}

/// Whether `node` has a `$ref` to a schema or a file, and nothing else.
pub(super) fn is_lone_reference(node: &DataNode) -> bool {
    node.members().count() == 1 && is_address(node.get("$ref").as_str())
}

/// Whether `text` is plainly the address of a schema, and not its name.
pub(super) fn is_address(text: &str) -> bool {
    text.contains(['#', '/']) || [".json", ".yaml", ".yml"].iter().any(|end| text.ends_with(end))
}
