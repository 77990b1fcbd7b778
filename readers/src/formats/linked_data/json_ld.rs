//! JSON-LD 1.1: each string that expansion would resolve, under the `@base` that is active there.

use std::rc::Rc;

use refseal_core::Components;

use super::context::{ActiveContext, Term, is_crate_context};
use crate::formats::data::{self, DataNode};
use crate::limits::{CONTEXT_LAYERS, CONTEXT_STEPS, Exceeded};
use crate::reading::Source;
use crate::{AmbiguityCause, Declaration, ReadError, Reading, Role, Scope, ScopeId};

pub(crate) const NAME: &str = "json-ld";

/// Storing a term takes about as long as this many searches for one.
const TERM_STEPS: u64 = 8;

type SharedContext<'a> = Rc<ActiveContext<'a>>;

/// Whether a JSON document of any name is JSON-LD.
pub(crate) fn is_one(root: &DataNode) -> bool {
    root.one_or_more().iter().any(|node| node.has("@context"))
}

pub(crate) fn read_file(
    root: &DataNode,
    source: &Source,
    out: &mut Reading,
) -> Result<(), ReadError> {
    out.reader = NAME;
    Ok(JsonLdWalk::run(root, source, ScopeId::DOCUMENT, false, out)?)
}

/// Reads the text of a page's `<script>`. No program takes anything from one that is not JSON, and no
/// browser loads its context.
pub(crate) fn read_script(
    source: &Source,
    scope: ScopeId,
    out: &mut Reading,
) -> Result<(), Exceeded> {
    JsonLdWalk::run(&data::json(source.text).or_nothing()?, source, scope, true, out)
}

struct JsonLdWalk<'a> {
    source: &'a Source<'a>,
    out: &'a mut Reading,
    /// The scope without any `@base`.
    own: ScopeId,
    /// A browser asks for nothing that the JSON-LD of a page names.
    is_in_page: bool,
    /// Whether it names the metadata file of an RO-Crate, whose context may be written out in it.
    describes_crate: bool,
}

impl<'a> JsonLdWalk<'a> {
    fn run(
        root: &'a DataNode,
        source: &'a Source,
        own: ScopeId,
        is_in_page: bool,
        out: &'a mut Reading,
    ) -> Result<(), Exceeded> {
        let describes_crate = source.text.contains("\"ro-crate-metadata.json");
        let mut walk = Self { source, out, own, is_in_page, describes_crate };
        walk.values(root, &Rc::new(ActiveContext::initial(own)), None, Role::Name)
    }

    fn spend(&mut self, steps: u64) -> Result<(), Exceeded> {
        self.out.context_steps += steps;
        CONTEXT_STEPS.check(self.out.context_steps)
    }

    /// The values of a property that `term` defines. `role` is that of the nodes that they name.
    fn values(
        &mut self,
        value: &'a DataNode,
        context: &SharedContext<'a>,
        term: Option<Term<'a>>,
        role: Role,
    ) -> Result<(), Exceeded> {
        self.spend(context.layers)?;
        match value {
            DataNode::List(items) => {
                items.iter().try_for_each(|item| self.values(item, context, term, role))
            }
            DataNode::Map(_) => self.object(value, context, term, role),
            DataNode::Text(..) => {
                let Some(term @ Term { kind: "@id" | "@vocab", .. }) = term else { return Ok(()) };
                let context = self.apply(term.context, context, true)?;
                match term.kind {
                    "@id" => self.reference(value, &context, role),
                    _ => self.vocabulary_item(value, &context),
                }
            }
            DataNode::Flag(_) | DataNode::Other => Ok(()),
        }
    }

    /// §5.1.2, from step 7 on.
    fn object(
        &mut self,
        node: &'a DataNode,
        outer: &SharedContext<'a>,
        term: Option<Term<'a>>,
        role: Role,
    ) -> Result<(), Exceeded> {
        let count = node.members().count() as u64;
        self.spend(count * outer.layers)?;
        let has = |keyword| node.members().any(|(key, _)| outer.keyword(key) == Some(keyword));
        if has("@value") {
            return Ok(());
        }
        let is_link = count == 1 && has("@id");
        let context = outer.previous.as_ref().filter(|_| !is_link).unwrap_or(outer);
        let context = self.apply(term.and_then(|term| term.context), context, true)?;
        let own = node.has("@context").then(|| node.get("@context"));
        let untyped = self.apply(own, &context, true)?;

        let typed = node.members().filter(|(key, _)| untyped.keyword(key) == Some("@type"));
        let mut types = Vec::from_iter(typed.flat_map(|(_, types)| types.one_or_more()));
        types.sort_by_key(|kind| kind.as_str());
        let mut context = untyped.clone();
        for kind in &types {
            self.spend(untyped.layers)?;
            self.vocabulary_item(kind, &untyped)?;
            let scoped = untyped.term(kind.as_str()).and_then(|term| term.context);
            context = self.apply(scoped, &context, false)?;
        }
        let has_type = |names: &[&str]| {
            let mut local_names =
                types.iter().filter_map(|kind| kind.as_str().rsplit([':', '/']).next());
            (context.is_crate || self.describes_crate)
                && local_names.any(|name| names.contains(&name))
        };
        let role = if has_type(&["File", "MediaObject"]) {
            Role::Resource
        } else if has_type(&["Dataset"]) {
            Role::Link
        } else {
            role
        };
        self.members(node, &context, term, role)
    }

    fn members(
        &mut self,
        node: &'a DataNode,
        context: &SharedContext<'a>,
        outer_term: Option<Term<'a>>,
        role: Role,
    ) -> Result<(), Exceeded> {
        for (key, value) in node.members() {
            self.spend(context.layers)?;
            match context.keyword(key) {
                Some("@id") => self.reference(value, context, role)?,
                Some("@graph" | "@included" | "@reverse") => {
                    self.values(value, context, None, Role::Name)?
                }
                Some("@list" | "@set") => self.values(value, context, outer_term, role)?,
                Some("@nest") => {
                    let context =
                        self.apply(context.term(key).and_then(|term| term.context), context, true)?;
                    value
                        .one_or_more()
                        .iter()
                        .try_for_each(|nested| self.members(nested, &context, None, role))?;
                }
                Some(_) => {}
                None => self.property(key, value, context)?,
            }
        }
        Ok(())
    }

    /// A key that no context defines is still followed, since a remote one may define it.
    fn property(
        &mut self,
        key: &str,
        value: &'a DataNode,
        context: &SharedContext<'a>,
    ) -> Result<(), Exceeded> {
        let term = context.term(key);
        // RO-Crate, "Data Entities": what a dataset has as a part is a file or a folder.
        let role = if (context.is_crate || self.describes_crate) && key == "hasPart" {
            Role::Link
        } else {
            Role::Name
        };
        match (term, value) {
            (Some(Term { id: None, .. } | Term { kind: "@json", .. }), _) => Ok(()),
            (Some(Term { map_keys: Some("@language"), .. }), DataNode::Map(_)) => Ok(()),
            (Some(term @ Term { map_keys: Some(keys), .. }), DataNode::Map(entries)) => {
                // In a map of types, a string names a node.
                let kind = if keys == "@type" && term.kind.is_empty() { "@id" } else { term.kind };
                for [key, values] in entries.as_chunks().0 {
                    let mut inner = context.clone();
                    if keys == "@id" && context.keyword(key.as_str()).is_none() {
                        self.reference(key, context, role)?;
                    } else if keys == "@type" {
                        self.vocabulary_item(key, context)?;
                        inner = self.apply(
                            context.term(key.as_str()).and_then(|term| term.context),
                            context,
                            true,
                        )?;
                    }
                    self.values(values, &inner, Some(Term { kind, ..term }), role)?;
                }
                Ok(())
            }
            _ => self.values(value, context, term, role),
        }
    }

    /// §4.1.2: the context after `local`, if there is one.
    fn apply(
        &mut self,
        local: Option<&'a DataNode>,
        outer: &SharedContext<'a>,
        propagates: bool,
    ) -> Result<SharedContext<'a>, Exceeded> {
        let Some(local) = local else { return Ok(outer.clone()) };
        CONTEXT_LAYERS.check(outer.layers)?;
        let mut context = ActiveContext::over(outer);
        for part in local.one_or_more() {
            self.spend(TERM_STEPS * (1 + part.members().count() as u64))?;
            match part {
                DataNode::Map(_) => self.define(part, &mut context)?,
                DataNode::Text(..) => self.remote(part, &mut context)?,
                _ => context = ActiveContext::initial(self.own),
            }
        }
        if !local.get("@propagate").flag().unwrap_or(propagates) {
            context.previous = outer.previous.clone().or(Some(outer.clone()));
        }
        Ok(Rc::new(context))
    }

    fn define(
        &mut self,
        local: &'a DataNode,
        context: &mut ActiveContext<'a>,
    ) -> Result<(), Exceeded> {
        self.remote(local.get("@import"), context)?;
        if let Some((base, at)) = local.get("@base").text() {
            let line = self.source.line(at);
            context.scope =
                self.out.declare_base(context.scope, Declaration::Strict, base, line)?;
        } else if local.has("@base") {
            let (parent, encoding) =
                (context.scope, self.out.scopes[context.scope.0 as usize].encoding);
            context.scope =
                self.out.declare(Scope { parent, declaration: Declaration::Unknown, encoding });
        }
        if local.has("@vocab") {
            let vocabulary = local.get("@vocab");
            if !context.has_vocabulary && !is_absolute(vocabulary.as_str()) {
                self.push(vocabulary, context.scope, Role::Name)?;
            }
            context.has_vocabulary = vocabulary.text().is_some();
        }
        let terms = local.members().filter(|(name, _)| !name.starts_with('@'));
        context.terms.extend(terms.map(|(name, definition)| (name, Term::new(name, definition))));
        Ok(())
    }

    /// A context's address is resolved against the document's own, whatever `@base` says.
    fn remote(&mut self, address: &DataNode, context: &mut ActiveContext) -> Result<(), Exceeded> {
        let Some((url, at)) = address.text() else { return Ok(()) };
        // Either kind defines terms that are not known here, so no bare type is taken for a reference.
        context.has_vocabulary = true;
        if is_crate_context(url) {
            context.is_crate = true;
            return self.push(address, self.own, Role::Name);
        }
        self.out.ambiguous(AmbiguityCause::RemoteContext, url, self.source.line(at));
        self.push(address, self.own, Role::Schema)
    }

    /// A type, or a value of type `@vocab`. The base applies only if no term and no vocabulary does.
    fn vocabulary_item(
        &mut self,
        value: &DataNode,
        context: &ActiveContext,
    ) -> Result<(), Exceeded> {
        let text = value.as_str();
        if context.term(text).is_some() || context.has_vocabulary && !is_absolute(text) {
            return Ok(());
        }
        self.reference(value, context, Role::Name)
    }

    fn reference(
        &mut self,
        value: &DataNode,
        context: &ActiveContext,
        role: Role,
    ) -> Result<(), Exceeded> {
        let text = value.as_str();
        let is_keyword = text.strip_prefix('@').is_some_and(|word| {
            !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic())
        });
        if is_keyword || context.is_abbreviated(text) {
            return Ok(());
        }
        self.push(value, context.scope, if text.starts_with('#') { Role::Name } else { role })
    }

    fn push(&mut self, value: &DataNode, scope: ScopeId, role: Role) -> Result<(), Exceeded> {
        let Some((text, at)) = value.text() else { return Ok(()) };
        let role = if self.is_in_page { Role::Name } else { role };
        self.out.push(text, scope, role, self.source.line(at))
    }
}

fn is_absolute(text: &str) -> bool {
    Components::split(text).scheme.is_some()
}
