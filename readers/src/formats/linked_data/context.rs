//! The active context of JSON-LD 1.1 (Processing Algorithms §4), as far as it decides which strings
//! are references and what their base is. No remote context is fetched.

use std::collections::HashMap;
use std::iter;
use std::rc::Rc;

use crate::ScopeId;
use crate::formats::data::DataNode;

/// The prefixes that RO-Crate's contexts define. They have no alias, and no term of type `@id`.
const CRATE_PREFIXES: &str = "bibo cc dct foaf frapo geosparql pav pcdm prof profrole prov rdf rdfa \
    rdfs rel relation roterms schema vann wf4ever wfdesc wfprov";

/// The definitions of one `@context`, over those that were active before it.
#[derive(Clone)]
pub(super) struct ActiveContext<'a> {
    pub outer: Option<Rc<Self>>,
    pub terms: HashMap<&'a str, Term<'a>>,
    pub scope: ScopeId,
    pub has_vocabulary: bool,
    pub is_crate: bool,
    /// What applies again in the next node, if this one does not propagate.
    pub previous: Option<Rc<Self>>,
    /// How many there are, from this one outwards.
    pub layers: u64,
}

/// The definition of a term.
#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    /// The IRI, keyword or other term that it stands for. A term that is null has none.
    pub id: Option<&'a str>,
    pub kind: &'a str,
    /// What the keys are, if its values are maps: `@id`, `@type`, `@index` or `@language`.
    pub map_keys: Option<&'a str>,
    pub context: Option<&'a DataNode>,
}

impl<'a> Term<'a> {
    pub(super) fn new(name: &'a str, definition: &'a DataNode) -> Self {
        let id = match definition {
            DataNode::Map(_) if !definition.has("@id") => Some(name),
            DataNode::Map(_) => definition.get("@id").text().map(|(id, _)| id),
            other => other.text().map(|(id, _)| id),
        };
        let mut containers =
            definition.get("@container").one_or_more().iter().map(DataNode::as_str);
        Self {
            id,
            kind: definition.get("@type").as_str(),
            map_keys: containers
                .find(|kind| matches!(*kind, "@id" | "@type" | "@index" | "@language")),
            context: definition.has("@context").then(|| definition.get("@context")),
        }
    }
}

impl<'a> ActiveContext<'a> {
    pub(super) fn initial(scope: ScopeId) -> Self {
        let (outer, terms, previous) = Default::default();
        Self { outer, terms, scope, has_vocabulary: false, is_crate: false, previous, layers: 1 }
    }

    /// An empty layer over `outer`.
    pub(super) fn over(outer: &Rc<Self>) -> Self {
        Self {
            outer: Some(outer.clone()),
            terms: HashMap::new(),
            previous: outer.previous.clone(),
            layers: outer.layers + 1,
            ..**outer
        }
    }

    pub(super) fn term(&self, name: &str) -> Option<Term<'a>> {
        let mut layers = iter::successors(Some(self), |layer| layer.outer.as_deref());
        layers.find_map(|layer| layer.terms.get(name)).copied()
    }

    /// The keyword that `key` is, or is an alias of.
    pub(super) fn keyword(&self, key: &'a str) -> Option<&'a str> {
        let meaning = if key.starts_with('@') { key } else { self.term(key)?.id? };
        let meaning = self.term(meaning).and_then(|term| term.id).unwrap_or(meaning);
        meaning.starts_with('@').then_some(meaning)
    }

    /// Whether `text` is a blank node or a compact IRI, which no base affects.
    pub(super) fn is_abbreviated(&self, text: &str) -> bool {
        let Some((prefix, rest)) = text.split_once(':') else { return false };
        let is_of_crate = || {
            self.is_crate && CRATE_PREFIXES.split_ascii_whitespace().any(|known| known == prefix)
        };
        prefix == "_" || !rest.starts_with("//") && (self.term(prefix).is_some() || is_of_crate())
    }
}

/// Whether `url` is that of a context of RO-Crate, in any version.
pub(super) fn is_crate_context(url: &str) -> bool {
    let version = url
        .strip_prefix("https://w3id.org/ro/crate/")
        .and_then(|rest| rest.strip_suffix("/context"));
    let number = version.map(|version| version.strip_suffix("-DRAFT").unwrap_or(version));
    matches!(number, Some("1.0" | "1.1" | "1.2" | "1.3"))
}
