//! Import maps.

use refseal_core::{Base, BaseSource, Rules};
use refseal_manifest::readers::loading::ImportMap;
use serde_json::{Map, Value};

use super::{findings, gate, site};
use crate::review::{NONE, listed};
use crate::support::Sandbox;

#[test]
fn an_import_is_looked_up_where_the_map_sends_it() {
    let page = r#"<script type=importmap>{"imports": {"lib/": "./"}, "scopes": {"old/": {"lib/": "./v1/"}}}</script>
        <script type=module>import "lib/price.js"; import "lib/old/app.js"; import "lib/../up.js"</script>"#;
    let sandbox =
        site(&[("index.html", page), ("old/app.js", "\nimport 'lib/tax.js'"), ("tax.js", "")]);
    let expected = [
        "dangling index.html 2 https://example.org/docs/price.js",
        "dangling old/app.js 2 https://example.org/docs/v1/tax.js",
    ];
    assert_eq!(findings(&gate(&sandbox, "").exits(1)), expected);
}

/// The changes from a page with the `old` map to one with the `new`, as `diff` of these `sides` gives them.
fn changes(old: &str, new: &str, sides: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    for (release, map) in [("old", old), ("new", new)] {
        let page = format!(
            "<script type=importmap>{map}</script><script type=module src=app.js></script>"
        );
        sandbox.write(&format!("{release}/index.html"), page);
        sandbox.write(&format!("{release}/app.js"), "import './price.js'; import 'lib/tax.js'");
        for path in ["price.js", "tax.js", "v2/price.js", "v2/tax.js"] {
            sandbox.write(&format!("{release}/{path}"), format!("// {path}"));
        }
        sandbox.seal(release);
    }
    std::fs::copy(sandbox.path("old/manifest.seal"), sandbox.path("alone.seal")).unwrap();
    let run = sandbox.run(&format!("diff {sides} --json"));
    let changes =
        listed(&run.json()["changes"], &["effect", "cause", "document", "reference", "new_target"]);
    run.exits((!changes.is_empty()).into());
    changes
}

#[test]
fn diff_fails_when_a_map_sends_an_import_to_another_file() {
    let price = r#"{"imports": {"./price.js": "./v2/price.js"}}"#;
    let redirected = "import-map app.js ./price.js https://example.org/docs/v2/price.js";
    assert_eq!(changes("{}", price, "old new"), [format!("retargeted {redirected}")]);
    assert_eq!(changes("{}", price, "alone.seal new"), [format!("undecided {redirected}")]);
    let restored = "retargeted import-map app.js ./price.js https://example.org/docs/price.js";
    assert_eq!(changes(price, "{}", "old new"), [restored]);

    // A browser applies only the first of these, or both.
    let twice = format!("{price}</script><script type=importmap>{{}}");
    assert_eq!(changes(price, &twice, "old new"), ["unread null index.html null null"]);

    // The two maps have the same bindings.
    let one = r#"{"imports": {"lib/": "./", "other/": "./v2/"}}"#;
    let swapped = r#"{"imports": {"lib/": "./v2/", "other/": "./"}}"#;
    let tax = "retargeted import-map app.js lib/tax.js https://example.org/docs/v2/tax.js";
    assert_eq!(changes(one, swapped, "old new"), [tax]);
    for sides in ["old new", "alone.seal new"] {
        assert_eq!(changes(price, &format!("{price}\n"), sides), NONE);
        assert_eq!(changes("{}", one, sides), NONE);
    }
}

/// Runs one test of the suite and those inside it, which inherit its fields. Counts the checks.
fn check(name: &str, mut fields: Map<String, Value>) -> usize {
    if let Some(Value::Object(tests)) = fields.remove("tests") {
        let inner = |(name, test): (String, Value)| {
            let mut all = fields.clone();
            all.extend(test.as_object().unwrap().clone());
            check(&name, all)
        };
        return tests.into_iter().map(inner).sum();
    }
    let base = |url: &Value| {
        Base::new(url.as_str().unwrap(), BaseSource::Retrieval, Rules::Whatwg).unwrap()
    };
    let mut map = ImportMap::default();
    let is_valid =
        map.add(fields["importMap"].as_str().unwrap(), &base(&fields["importMapBaseURL"]));
    let mut expected = Vec::new();
    if let Some(parsed) = fields.get("expectedParsedImportMap") {
        assert_eq!(is_valid, !parsed.is_null(), "{name}");
        let scopes = parsed["scopes"].as_object().into_iter().flatten();
        expected.extend(scopes.map(|(scope, entries)| (base(&scope.as_str().into()), entries)));
        // No scope covers this base, and it makes no key into a URL.
        expected.push((base(&"about:blank".into()), &parsed["imports"]));
    }
    expected
        .extend(fields.get("expectedResults").map(|results| (base(&fields["baseURL"]), results)));
    let mut checks = 1;
    for (base, results) in expected {
        for (specifier, target) in results.as_object().into_iter().flatten() {
            assert_eq!(
                map.resolve(specifier, &base).as_deref(),
                target.as_str(),
                "{name}: {specifier}"
            );
            checks += 1;
        }
    }
    checks
}

/// The order of a map's keys matters, and a `Value` would lose it.
fn with_maps_as_text(file: &str) -> String {
    const KEY: &str = r#""importMap":"#;
    let mut parts = file.split(KEY);
    let mut all = parts.next().unwrap().to_owned();
    for part in parts {
        let mut values = serde_json::Deserializer::from_str(part).into_iter::<Value>();
        let is_text = values.next().unwrap().unwrap().is_string();
        let (map, rest) = part.split_at(values.byte_offset());
        let map = if is_text { map.to_owned() } else { Value::from(map).to_string() };
        all += &[KEY, &map, rest].concat();
    }
    all
}

#[test]
#[ignore = "needs REFSEAL_SUITES"]
fn the_tests_of_the_reference_implementation_pass() {
    let suites = std::env::var("REFSEAL_SUITES").expect("see docs/development.md");
    let mut checks = 0;
    for file in std::fs::read_dir(format!("{suites}/import-maps")).unwrap() {
        let path = file.unwrap().path();
        let test =
            serde_json::from_str(&with_maps_as_text(&std::fs::read_to_string(&path).unwrap()))
                .unwrap();
        checks += check(&path.display().to_string(), test);
    }
    println!("{checks} checks");
    assert!(checks > 250);
}
