//! JSON Schema and OpenAPI.

use super::assert_targets;
use crate::support::{BASE, Sandbox, reading};

#[test]
fn the_shared_case_passes() {
    reading::check("json-schema");
}

#[test]
fn an_id_is_the_base_of_its_schema() {
    let draft = |number| format!("http://json-schema.org/draft-0{number}/schema#");
    let (four, seven) = (draft(4), draft(7));
    assert_targets(
        "yaml",
        &[
            ("{items: {$ref: x, $id: b/}, $id: a/, not: {$ref: y}}", "a/b/x a/y"),
            (
                &format!(
                    "{{$schema: '{seven}', items: {{$id: b/, $ref: x}}, not: {{$id: '#c', not: {{$ref: y}}}}}}"
                ),
                &*format!("{seven} x y"),
            ),
            (
                &format!("{{$schema: '{four}', id: a/, $id: b/, items: [{{$ref: x}}]}}"),
                &format!("{four} a/x"),
            ),
            (
                "{$id: a/, properties: {const: {$ref: x}, $id: {$dynamicRef: y}}, enum: [{$ref: 1}]}",
                "a/x a/y",
            ),
            ("{$id: a/, type: object, unknown: {$id: b/, $ref: x}, examples: [{$ref: 1}]}", "a/x"),
            ("{$id: 'urn:a', $ref: '#/b'}", "urn:a#/b"),
            (
                "$id: a/\nitems: &one {$ref: x}\nnot: {$id: b/, <<: *one}\n---\n$ref: y.yaml",
                "a/x a/b/x y.yaml",
            ),
        ],
    );
}

#[test]
fn an_api_description_has_references_and_links() {
    let api = |version| {
        format!(
            "openapi: {version}
info: {{description: 'See [a](https://a.example/) or [b](1).', license: {{url: licence}}}}
servers: [{{url: v1}}, {{url: 'https://{{host}}/'}}]
paths:
  /a:
    parameters: [{{$ref: p}}, {{example: {{$ref: 2}}}}]
    get:
      responses:
        default: {{$ref: r}}
components:
  examples: {{value: {{externalValue: 'https://b.example/'}}, b: {{value: {{$ref: 3}}}}}}
  schemas:
    A: {{$id: a/, $ref: s, discriminator: {{mapping: {{a: B, b: ./m}}}}}}"
        )
    };
    let both = "https://a.example/ https://b.example/ v1 p r";
    assert_targets(
        "yml",
        &[
            (api("3.0.3"), &*format!("{both} s m")),
            (api("3.1.0"), &format!("{both} licence a/s a/m")),
            ("get: {responses: {200: {$ref: x.yaml}}}".into(), "x.yaml"),
        ],
    );
    assert_targets("json", &[(r#"{"paths": {"/a": {"$ref": "x"}}, "swagger": "2.0"}"#, "x")]);
}

#[test]
fn other_json_and_yaml_is_bytes_with_no_note() {
    assert_targets(
        "json",
        &[
            (r#"{"$schema": "x.json", "id": "a/", "url": "1"}"#, "x.json"),
            ("{\"$schema\": \"1.json\", // settings\n}", ""),
            (r#"{"$id": "1", "items": [{"$ref": "1"}], "owner": {"$ref": "users"}}"#, ""),
            (r#"{"dependencies": {"openapi": "3.0.0"}, "swagger": true}"#, ""),
            (&("[".repeat(500) + "\"$ref\""), ""),
        ],
    );
    assert_targets("yaml", &[("a: {{ .b | c }}: $ref\n\t- openapi", "")]);
}

#[test]
fn a_damaged_description_is_unread_with_its_line() {
    Sandbox::with(&[
        ("site/a.yaml", "openapi: 3.1.0\npaths: ]"),
        ("site/b.json", "{\"$ref\": \"a.json\",\n}"),
        ("site/c.json", "// The error comes first.\n{\"$ref\": \"a.json\"}"),
    ])
    .seal("site")
    .says("c.json: unread")
    .says("it is not YAML")
    .says("it is not JSON: trailing comma at line 2");
}

#[test]
fn a_reference_into_the_same_schema_is_no_finding() {
    let schema = r##"{"$schema": "https://json-schema.org/draft/2020-12/schema",
        "$id": "https://a.example/s", "items": {"$ref": "#/$defs/a"}, "not": {"$ref": "inner"},
        "$defs": {"a": {"$id": "inner", "title": "\"\\",
        "$ref": "other"}}}"##;
    let sandbox = Sandbox::with(&[("site/s.json", schema)]);
    let run =
        sandbox.run(&format!("audit site --base {BASE} --json --deny unsealed-resource")).exits(1);
    let json = run.json();
    let references =
        json["findings"].as_array().unwrap().iter().filter(|it| it["kind"] != "foreign-base");
    let found: Vec<_> =
        references.map(|it| (it["reference"].as_str(), it["line"].as_u64())).collect();
    // It escapes, and is an unsealed resource.
    assert_eq!(found, [(Some("other"), Some(4)); 2]);
}

#[test]
fn names_in_a_reference_are_taken_as_they_are() {
    for (reference, target, denied, retargeted) in [
        ("#/paths/~1{id}", ".#/paths/~1%7Bid%7D", 0, 0),
        (r"#/a b[c]<d\e>#%%20é", ".#/a%20b%5Bc%5D%3Cd%5Ce%3E%23%25%20é", 0, 0),
        ("pets {id}.yaml#/get", "pets%20%7Bid%7D.yaml#/get", 0, 0),
        ("../{id}.yaml", "https://example.org/%7Bid%7D.yaml", 1, 1),
        ("https://[::1]/{id}", "https://[::1]/%7Bid%7D", 1, 0),
        (r"..\a.yaml", r"!..\a.yaml", 1, 1),
    ] {
        let api = format!("openapi: 3.0.3\npaths: {{/a: {{$ref: '{reference}'}}}}");
        assert_targets("yaml", &[(&api, target)]);
        let sandbox = Sandbox::with(&[("site/api.yaml", &*api), ("site/pets {id}.yaml", "")]);
        sandbox.seal("site");
        sandbox.run("audit site --deny unsealed-resource,dangling").exits(denied);
        sandbox.run("relocate site --to https://b.example/c/d/").exits(retargeted);
    }
}

#[test]
fn a_lone_reference_counts_wherever_a_bundler_follows_it() {
    assert_targets(
        "yaml",
        &[
            ("default: {content: {a/b: {schema: {$ref: x.yaml}}}}", "x.yaml"),
            ("{type: string, enum: {$ref: x.yaml}, example: {$ref: ./1, value: a}}", "x.yaml"),
            ("{openapi: 3.1.0, components: {examples: {a: {value: {$ref: x.json}}}}}", "x.json"),
            ("{openapi: 3.0.3, info: {x-logo: {url: 'https://a.example/'}}}", "https://a.example/"),
            ("{$id: a/, type: object, const: {$ref: 1.json}}", ""),
        ],
    );
}

#[test]
fn a_part_has_links_with_no_ref_and_a_server_ignores_self() {
    reading::check("openapi-parts");
}

#[test]
fn a_pointer_to_nothing_is_a_missing_fragment() {
    let good =
        ["#/$defs/a~1b", "#/allOf/0", "#anchor", "d.json#/x%20y/0", "d.json#/n/1", "d.yaml#/x"];
    let bad = ["#/$defs/lost", "d.json#/x%20y/1", "d.json#/lost", "d.yaml#/x/y"];
    let references =
        Vec::from_iter(good.iter().chain(&bad).map(|text| serde_json::json!({"$ref": text})));
    let schema = serde_json::json!({"$defs": {"a/b": {}}, "allOf": references});
    let inner = r##"{"$id": "own.json", "type": "array", "items": {"$id": "in.json", "not": {"$ref": "#/type"}}}"##;
    let mut found = super::findings(&[
        ("a.json", &schema.to_string()),
        ("b.json", inner),
        ("d.json", r#"{"x y": [{}], "n": [true, {}]}"#),
        ("d.yaml", "x: 1"),
    ]);
    let mut expected = Vec::from_iter(
        bad.iter().chain(&["#/type"]).map(|text| format!("missing-fragment {text}")),
    );
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}
