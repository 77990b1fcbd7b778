//! Seeded comparisons with other implementations, and of the resolver's parts with each other.

use fastrand::Rng;
use iri_string::format::ToDedicatedString;
use iri_string::types::{IriAbsoluteStr, IriReferenceStr};
use refseal_core::{Base, BaseSource, Components, Reach, Rules, Unresolvable};

use crate::{base, generate, resolve_slowly};

/// Calls `check` on generated bases and references.
fn for_pairs(seed: u64, rules: Rules, bases: usize, mut check: impl FnMut(&Base, &str)) {
    let mut rng = Rng::with_seed(seed);
    for _ in 0..bases {
        if let Ok(base) = Base::new(&generate::address(&mut rng), BaseSource::Retrieval, rules) {
            (0..20).for_each(|_| check(&base, &generate::reference(&mut rng)));
        }
    }
}

#[test]
fn rfc3986_accepts_what_oxiri_accepts() {
    let (mut rng, base) = (Rng::with_seed(1), base("http://a/b", Rules::Rfc3986));
    for _ in 0..60_000 {
        let reference = generate::reference(&mut rng);
        let valid = base.resolve(&reference) != Err(Unresolvable::Invalid);
        assert_eq!(valid, oxiri::IriRef::parse(&*reference).is_ok(), "{reference:?}");
    }
}

#[test]
fn rfc3986_resolves_as_iri_string_does() {
    let mut compared = 0;
    for_pairs(2, Rules::Rfc3986, 3000, |base, reference| {
        // iri-string takes %2E for a dot, which §5.2.4 does not.
        if format!("{}{reference}", base.uri()).to_lowercase().contains("%2e") {
            return;
        }
        let expected =
            IriReferenceStr::new(reference).map_err(|_| Unresolvable::Invalid).and_then(|r| {
                let target = r.resolve_against(IriAbsoluteStr::new(base.uri()).unwrap());
                target.ensure_rfc3986_normalizable().map_err(|_| Unresolvable::AmbiguousTarget)?;
                Ok(target.to_dedicated_string().to_string())
            });
        compared += usize::from(expected.is_ok());
        assert_eq!(base.resolve(reference), expected, "{:?} {reference:?}", base.uri());
    });
    assert!(compared > 20_000, "{compared}");
}

#[test]
fn the_fast_path_changes_no_target() {
    let encodings = [encoding_rs::UTF_8, encoding_rs::SHIFT_JIS, encoding_rs::ISO_2022_JP];
    for rules in [Rules::Rfc3986, Rules::Rfc3986Nonstrict, Rules::Whatwg] {
        let mut encodings = encodings.into_iter().cycle();
        for_pairs(3, rules, 3000, |base, reference| {
            let base = base.clone().with_encoding(encodings.next().unwrap());
            assert_eq!(
                base.resolve(reference).ok(),
                resolve_slowly(&base, reference),
                "{base:?} {reference:?}"
            );
        });
    }
}

#[test]
fn the_fast_path_changes_no_target_for_any_ascii_character_anywhere() {
    let templates = [
        "*",
        "a*/b",
        "../a/*",
        "/*",
        "?*",
        "#*",
        "a?b*#c",
        "https://*.a/",
        "https://a*/",
        "https://a/*",
    ];
    for rules in [Rules::Rfc3986, Rules::Whatwg] {
        let base = base("https://example.org/a/b?q", rules);
        for (template, character) in
            templates.iter().flat_map(|t| ('\0'..='\x7f').map(move |c| (t, c)))
        {
            let reference = template.replace('*', &character.to_string());
            assert_eq!(
                base.resolve(&reference).ok(),
                resolve_slowly(&base, &reference),
                "{reference:?}"
            );
        }
    }
}

#[test]
fn a_whatwg_base_is_what_the_parser_makes_of_it() {
    let (mut rng, blank) = (Rng::with_seed(4), base("about:blank", Rules::Whatwg));
    for _ in 0..20_000 {
        let address = generate::address(&mut rng);
        let parsed = resolve_slowly(&blank, &address);
        let base = Base::new(&address, BaseSource::Retrieval, Rules::Whatwg).ok();
        let expected = parsed.as_ref().and_then(|url| url.split('#').next());
        assert_eq!(base.as_ref().map(Base::uri), expected, "{address:?}");
    }
}

/// RFC 2396 §5.2 step 6, c to f, by search and replace as it is written.
fn rewritten(path: &str) -> String {
    let mut segments: Vec<&str> = path.split('/').collect();
    let last = segments.pop().unwrap();
    segments.retain(|segment| *segment != ".");
    segments.push(if last == "." { "" } else { last });
    while let Some(at) =
        (1..segments.len()).find(|&at| segments[at] == ".." && segments[at - 1] != "..")
    {
        let ends_path = at == segments.len() - 1;
        segments.splice(at - 1..=at, ends_path.then_some(""));
    }
    segments.join("/")
}

#[test]
fn one_pass_removes_the_dot_segments_that_repeated_replacement_does() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..5000 {
        let path = generate::dotted_path(&mut rng);
        let expected = format!("http://h/{}", rewritten(&format!("x/y/{path}")));
        for rules in [Rules::Rfc1808, Rules::Rfc2396] {
            assert_eq!(base("http://h/x/y/z", rules).resolve(&path).unwrap(), expected, "{path}");
        }
    }
}

/// No generated text contains these names, so those in a target came from the base.
#[test]
fn reach_tells_which_parts_of_the_base_are_in_the_target() {
    const FOLDERS: [&str; 3] = ["one", "two", "three"];
    let mut rng = Rng::with_seed(6);
    for (rules, scheme) in Rules::ALL.into_iter().flat_map(|rules| [(rules, "https"), (rules, "x")])
    {
        let base = base(&format!("{scheme}://origin/one/two/three/page"), rules);
        for reference in (0..5000).map(|_| generate::reference(&mut rng)) {
            let binding = base.bind(&reference);
            let Ok((inherited, rest)) = binding.target_parts() else { continue };
            let expected = match base.reach(&reference) {
                Reach::Absolute => String::new(),
                Reach::Network => format!("{scheme}:"),
                Reach::Root => format!("{scheme}://origin"),
                Reach::Path { up } => {
                    let kept = FOLDERS[..FOLDERS.len().saturating_sub(up)].iter();
                    kept.fold(format!("{scheme}://origin/"), |path, folder| path + folder + "/")
                }
                Reach::Document => base.uri().to_owned(),
            };
            // RFC 1630 takes a slash along with a last `.`, and leaves a last `..` in place.
            if rules == Rules::Rfc1630 && Components::split(&reference).path.ends_with('.') {
                continue;
            }
            assert_eq!(inherited, expected, "{rules} {reference:?}");
            let from_base =
                ["origin", "one", "two", "three", "page"].iter().any(|name| rest.contains(name));
            assert!(!from_base, "{rules} {reference:?}");
        }
    }
}

#[test]
fn every_target_is_one_line_and_can_be_a_base() {
    for rules in Rules::ALL {
        for_pairs(7, rules, 400, |base, reference| {
            let mut out = String::from("kept");
            let result = base.resolve_into(reference, &mut out);
            let target = out.strip_prefix("kept").unwrap();
            assert_eq!(result.is_err(), target.is_empty(), "{base:?} {reference:?}");
            assert_eq!(result.is_err(), base.explain(reference).components.is_empty());
            assert!(!target.contains(char::is_control), "{target:?}");
            if let Ok(embedded) = base.embedded(reference) {
                let again = Base::located(embedded.uri(), BaseSource::Embedded, rules);
                assert_eq!(again, Ok(embedded), "{base:?} {reference:?}");
            }
        });
    }
}
