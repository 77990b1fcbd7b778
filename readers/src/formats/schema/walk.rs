//! Finds the references of a schema or of an API's description, each under the `$id` around it.

use refseal_core::Components;

use super::vocabulary::{self, Draft, Place};
use crate::formats::data::Node;
use crate::formats::markdown::{self, Dialect, Renderer};
use crate::limits::{DATA_DEPTH, Exceeded};
use crate::reading::Source;
use crate::{Declaration, Reading, Role, ScopeId};

/// What a value hands down to those in it.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub scope: ScopeId,
    pub draft: Draft,
    pub is_api: bool,
    /// YAML's aliases can nest deeper than its text does.
    pub depth: usize,
}

pub(super) struct Walk<'a> {
    pub source: &'a Source<'a>,
    pub out: &'a mut Reading,
    pub markdown: Renderer,
}

impl Walk<'_> {
    pub(super) fn node(
        &mut self,
        node: &Node,
        place: Place,
        mut context: Context,
    ) -> Result<(), Exceeded> {
        DATA_DEPTH.check(context.depth)?;
        context.depth += 1;
        match (place, node) {
            (Place::Data, _) => Ok(()),
            (Place::Reference(role), _) => self.push(node, role, context),
            (Place::Url { role, is_own }, _) => {
                // From 3.1 on, links for people are relative to the document. No template is a URL.
                let is_own = is_own || role == Role::Link && context.draft != Draft::OpenApi3;
                let is_known =
                    (is_own || is_absolute(node.as_str())) && !node.as_str().contains('{');
                if is_known { self.push(node, role, context) } else { Ok(()) }
            }
            (Place::Markdown, Node::Text(text, at)) => self.description(text, *at as usize),
            (_, Node::List(items)) => {
                // An operation lists its parameters, and `components` names them.
                let place = if place == Place::Objects { Place::Object } else { place };
                items.iter().try_for_each(|item| self.node(item, place, context))
            }
            _ => {
                if place == Place::Schema {
                    context.draft =
                        Draft::named(node.get("$schema").as_str()).unwrap_or(context.draft);
                    context.scope = self.declare(context.draft.id(node), context.scope)?;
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
    pub(super) fn declare(&mut self, id: &Node, outer: ScopeId) -> Result<ScopeId, Exceeded> {
        match id.text().filter(|(id, _)| !id.starts_with('#')) {
            Some((id, at)) => {
                self.out.declare_base(outer, Declaration::Strict, id, self.source.line(at))
            }
            None => Ok(outer),
        }
    }

    pub(super) fn push(
        &mut self,
        node: &Node,
        role: Role,
        context: Context,
    ) -> Result<(), Exceeded> {
        let Some((text, at)) = node.text() else { return Ok(()) };
        self.out.push(text, context.scope, role, self.source.line(at))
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

fn is_absolute(reference: &str) -> bool {
    Components::split(reference).scheme.is_some()
}
