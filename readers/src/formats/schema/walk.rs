//! Finds the references of a schema or of an API's description, each under the `$id` around it.

use percent_encoding::percent_encode_byte;
use refseal_core::Components;

use super::vocabulary::{self, SchemaDraft, SchemaPlace};
use crate::formats::changes;
use crate::formats::data::{DataNode, JsonPointers, NodeId};
use crate::formats::markdown::{self, Dialect, Renderer};
use crate::limits::{DATA_DEPTH, Exceeded};
use crate::reading::Source;
use crate::{Declaration, Reading, Role, ScopeId};

/// What a value hands down to those in it.
#[derive(Clone, Copy)]
pub(super) struct SchemaContext {
    pub scope: ScopeId,
    /// The schema or the description in which a lone fragment is looked up.
    pub resource: NodeId,
    pub draft: SchemaDraft,
    pub is_api: bool,
    /// Whether it is for bundlers, which replace a lone `$ref` wherever it stands.
    pub is_bundled: bool,
    /// YAML's aliases can nest deeper than its text does.
    pub depth: usize,
}

pub(super) struct SchemaWalk<'a> {
    pub source: &'a Source<'a>,
    pub out: &'a mut Reading,
    pub markdown: Renderer,
    /// With detail, those of the document that is being read.
    pub pointers: Option<JsonPointers>,
}

impl SchemaWalk<'_> {
    pub(super) fn node(
        &mut self,
        node: &DataNode,
        place: SchemaPlace,
        mut context: SchemaContext,
    ) -> Result<(), Exceeded> {
        DATA_DEPTH.check(context.depth)?;
        context.depth += 1;
        match (place, node) {
            (SchemaPlace::Data, _) if !context.is_bundled => Ok(()),
            (SchemaPlace::Data, _) if vocabulary::is_lone_reference(node) => {
                self.node(node.get("$ref"), SchemaPlace::Reference(Role::Resource), context)
            }
            (SchemaPlace::Data, _) => node
                .values()
                .chain(node.items())
                .try_for_each(|inner| self.node(inner, place, context)),
            (SchemaPlace::Reference(role), _) => self.push(node, role, context),
            (SchemaPlace::Url { role, is_own }, _) => {
                // OpenAPI 3.2 §4.5.2: a server is at the API, wherever its description says that it is.
                if is_own
                    && context.scope != ScopeId::DOCUMENT
                    && self.out.since(changes::SERVERS_IGNORE_SELF)
                {
                    context.scope = ScopeId::DOCUMENT;
                }
                // From 3.1 on, links for people are relative to the document. No template is a URL.
                let is_own = is_own || role == Role::Link && context.draft != SchemaDraft::OpenApi3;
                let is_known =
                    (is_own || is_absolute(node.as_str())) && !node.as_str().contains('{');
                if is_known { self.push(node, role, context) } else { Ok(()) }
            }
            (SchemaPlace::Markdown, DataNode::Text(text, at)) => {
                self.description(text, *at as usize)
            }
            (_, DataNode::List(items)) => {
                // An operation lists its parameters, and `components` names them.
                let place = if place == SchemaPlace::Objects { SchemaPlace::Object } else { place };
                items.iter().try_for_each(|item| self.node(item, place, context))
            }
            _ => {
                if place == SchemaPlace::Schema {
                    context.draft =
                        SchemaDraft::named(node.get("$schema").as_str()).unwrap_or(context.draft);
                    let scope = self.declare(context.draft.id(node), context.scope)?;
                    if scope != context.scope {
                        (context.scope, context.resource) = (scope, node.id());
                    }
                }
                node.members().try_for_each(|(name, value)| {
                    self.node(
                        value,
                        vocabulary::member(place, name, value, context.is_api),
                        context,
                    )
                })
            }
        }
    }

    /// The scope under an `$id`. One that is only a fragment names an anchor.
    pub(super) fn declare(&mut self, id: &DataNode, outer: ScopeId) -> Result<ScopeId, Exceeded> {
        match id.text().filter(|(id, _)| !id.starts_with('#')) {
            Some((id, at)) => {
                self.out.declare_base(outer, Declaration::Strict, &as_uri(id), self.source.line(at))
            }
            None => Ok(outer),
        }
    }

    pub(super) fn push(
        &mut self,
        node: &DataNode,
        role: Role,
        context: SchemaContext,
    ) -> Result<(), Exceeded> {
        let Some((text, at)) = node.text() else { return Ok(()) };
        let uri = as_uri(text);
        self.out.push(&uri, context.scope, role, self.source.line(at))?;
        if let Some((pointers, fragment)) = self.pointers.as_ref().zip(uri.strip_prefix('#'))
            && pointers.lacks_under(context.resource, fragment)
        {
            self.out.occurrences.last_mut().expect("it was just added").names_nothing = true;
        }
        Ok(())
    }

    /// The base of a relative link is whatever page shows the description, so it is unknown.
    fn description(&mut self, text: &str, at: usize) -> Result<(), Exceeded> {
        if text.contains([':', '@']) || text.contains("www.") {
            let (text, first) = (markdown::normalized(text.into()), self.out.occurrences.len());
            self.markdown.read(&self.source.part(at, &text), &[Dialect::GitHub], self.out)?;
            self.out.retain_from(first, is_absolute);
        }
        Ok(())
    }
}

/// Authors write the names of files and of members as they are, as in `#/paths/~1pets~1{id}`, and
/// tools take them so. This encodes what no URI may have after its host.
fn as_uri(text: &str) -> String {
    let Components { scheme, authority, .. } = Components::split(text);
    let host_end =
        scheme.map_or(0, |part| part.len() + 1) + authority.map_or(0, |part| part.len() + 2);
    let (start, rest) = text.split_at(host_end);
    let (mut uri, mut in_fragment) = (start.to_owned(), false);
    for (at, character) in rest.char_indices() {
        let is_escape = |digits: &[u8]| digits.iter().all(u8::is_ascii_hexdigit);
        let is_barred = match character {
            ' ' | '"' | '<' | '>' | '[' | ']' | '^' | '`' | '{' | '|' | '}' => true,
            // In a path, tools differ on whether a backslash separates folders.
            '#' | '\\' => in_fragment,
            '%' => !rest.as_bytes().get(at + 1..at + 3).is_some_and(is_escape),
            _ => false,
        };
        in_fragment |= character == '#';
        if is_barred {
            uri += percent_encode_byte(character as u8);
        } else {
            uri.push(character);
        }
    }
    uri
}

fn is_absolute(reference: &str) -> bool {
    Components::split(reference).scheme.is_some()
}
