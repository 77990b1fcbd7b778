//! Import maps.

use refseal_core::{Base, BaseSource, Rules};
use refseal_manifest::readers::loading::ImportMap;
use serde_json::{Map, Value};

use super::{findings, gate, site};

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
    let text = fields["importMap"].as_str().map_or(fields["importMap"].to_string(), str::to_owned);
    let mut map = ImportMap::default();
    let is_valid = map.add(&text, &base(&fields["importMapBaseURL"]));
    let mut expected = Vec::new();
    if let Some(parsed) = fields.get("expectedParsedImportMap") {
        assert_eq!(is_valid, !parsed.is_null(), "{name}");
        let scopes = parsed["scopes"].as_object().into_iter().flatten();
        expected.extend(scopes.map(|(scope, entries)| (base(&scope.as_str().into()), entries)));
        expected.push((base(&"https://unscoped.test/".into()), &parsed["imports"]));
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

#[test]
#[ignore = "needs REFSEAL_SUITES"]
fn the_tests_of_the_reference_implementation_pass() {
    let suites = std::env::var("REFSEAL_SUITES").expect("see docs/development.md");
    let mut checks = 0;
    for file in std::fs::read_dir(format!("{suites}/import-maps")).unwrap() {
        let path = file.unwrap().path();
        let test = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        checks += check(&path.display().to_string(), test);
    }
    println!("{checks} checks");
    assert!(checks > 250);
}
