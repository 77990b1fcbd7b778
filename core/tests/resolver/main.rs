//! Tests of the resolver, through its public interface.

mod bases;
mod explanations;
mod generate;
mod properties;
mod rule_sets;
mod vectors;

use refseal_core::{Base, BaseSource, Components, Origin, Rules};

#[track_caller]
fn base(uri: &str, rules: Rules) -> Base {
    Base::new(uri, BaseSource::Retrieval, rules).unwrap_or_else(|error| panic!("{uri}: {error}"))
}

/// The target without the fast path, which an explanation never takes.
fn resolve_slowly(base: &Base, reference: &str) -> Option<String> {
    let parts = base.explain(reference).components;
    let kept = parts.iter().filter(|part| part.origin != Origin::Dropped);
    let get = |name| kept.clone().find(|part| part.name == name).map(|part| &*part.text);
    let [scheme, authority, query, fragment] =
        ["scheme", "authority", "query", "fragment"].map(get);
    Some(Components { scheme, authority, path: get("path")?, query, fragment }.to_string())
}
