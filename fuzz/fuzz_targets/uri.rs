//! The resolver's fast path against its slow one, and `rfc3986` against oxiri. The input is a base,
//! a newline and a reference.

#![no_main]

use oxiri::{Iri, IriRef};
use refseal_core::{Base, BaseSource, Components, Encoding, Origin, Rules, Unresolvable};

/// The target without the fast path, which an explanation never takes.
fn resolve_slowly(base: &Base, reference: &str) -> Option<String> {
    let parts = base.explain(reference).components;
    let kept = parts.iter().filter(|part| part.origin != Origin::Dropped);
    let get = |name| kept.clone().find(|part| part.name == name).map(|part| &*part.text);
    let [scheme, authority, query, fragment] =
        ["scheme", "authority", "query", "fragment"].map(get);
    Some(Components { scheme, authority, path: get("path")?, query, fragment }.to_string())
}

fn against_itself(base: &Base, reference: &str) {
    let binding = base.bind(reference);
    let target = binding.target().map(str::to_owned);
    assert_eq!(target.clone().ok(), resolve_slowly(base, reference), "{base:?}");
    assert_eq!(target, binding.target_parts().map(|(start, rest)| [start, rest].concat()));
}

fn against_oxiri(base: &Base, reference: &str) {
    let ours = base.resolve(reference);
    let parsed = IriRef::parse(reference);
    assert_eq!(ours != Err(Unresolvable::Invalid), parsed.is_ok());
    let Ok(parsed) = parsed else { return };
    let theirs = Iri::parse(base.uri()).expect("a valid base").resolve(&parsed);
    // RFC 3986 §5.2.4 can give a root to a path that has none, where implementations differ.
    let inner = Components::split(reference);
    let outer = if inner.scheme.is_some() { inner } else { base.components() };
    if outer.authority.is_some() {
        assert_eq!(ours.ok(), theirs.ok().map(Iri::into_inner));
    }
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((address, reference)) = input.split_once('\n') else { return };
    let stateful = Encoding::for_label(b"iso-2022-jp").expect("a known label");
    for rules in Rules::ALL {
        let Ok(base) = Base::located(address, BaseSource::Retrieval, rules) else { continue };
        against_itself(&base, reference);
        if rules == Rules::Whatwg {
            against_itself(&base.with_encoding(stateful), reference);
        }
    }
    let base = Base::new(address, BaseSource::Retrieval, Rules::Rfc3986);
    assert_eq!(base.is_ok(), Iri::parse(address).is_ok());
    if let Ok(base) = base {
        against_oxiri(&base, reference);
    }
});
