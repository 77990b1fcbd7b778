//! JSON-LD, Turtle, RDF/XML and data packages.

use super::{assert_targets, assert_unread, findings};
use crate::support::reading;

const CRATE: &str = "https://w3id.org/ro/crate/1.1/context";

/// JSON, with single quotes for double ones.
fn json(text: &str) -> String {
    text.replace('\'', "\"").replace("CRATE", CRATE)
}

#[test]
fn the_samples_have_their_targets() {
    reading::check("json-ld");
    reading::check("turtle-and-rdf-xml");
}

#[test]
fn a_context_decides_which_values_are_references() {
    let cases = [
        ("{'@context': {'i': '@id', 'j': 'i'}, 'i': 'a', 'x': [{'j': 'b', 'id': 'no'}]}", "a b"),
        (
            "{'@context': {'l': {'@id': 'x:l', '@type': '@id'}}, 'l': ['a', {'@list': ['b']}, {'@value': 'no'}]}",
            "a b",
        ),
        ("{'@context': {'p': 'http://p.test/', 'n': null}, '@id': 'p:no', 'n': {'@id': 'no'}}", ""),
        (
            "{'@context': {'@base': null}, '@id': 'a', 'x:p': {'@id': 'http://b.test/'}}",
            "!a http://b.test/",
        ),
        (
            "{'@context': {'@base': 'v/'}, 'x:p': {'@context': [null, {'@base': 'w/'}], '@id': 'a'}}",
            "w/a",
        ),
        (
            "{'@context': {'@base': 'v/', '@propagate': false}, '@id': 'a', 'x:p': {'@id': 'b', 'x:q': 1}}",
            "v/a b",
        ),
        (
            "{'@context': [{'@base': 'v/'}, 'terms.jsonld'], '@id': 'a', '@type': 'No'}",
            "terms.jsonld v/a",
        ),
        ("{'@context': {'@vocab': 'terms#'}, '@type': 'No'}", "terms#"),
        ("[{'@context': {}, '@id': '_:no', '@type': 'a'}]", "a"),
        ("{'@context': 'CRATE', '@id': 'schema:no'}", CRATE),
    ];
    let cases = cases.map(|(text, targets)| (json(text), targets));
    assert_targets("jsonld", &cases);
    assert_targets("json", &cases);
    assert_targets("json", &[(json("{'@id': 'no', 'note': '@context'}"), "")]);
}

#[test]
fn json_ld_in_a_page_has_the_base_of_the_page() {
    let script = |text| format!("<script type='application/LD+json'>{}</script>", json(text));
    let later_base =
        script("{'@id': 'a', 'x:p': {'@context': {'@base': 'w/'}, '@id': 'b'}}") + "<base href=v/>";
    assert_targets("html", &[(later_base, "v/a v/w/b"), (script("{'@id': 'no',"), "")]);
    let page = script("{'@context': 'https://schema.org', '@id': 'nowhere', 'url': 'x'}");
    assert_eq!(findings(&[("a.html", &page)]), ["ambiguous https://schema.org"]);
}

#[test]
fn only_what_names_a_file_can_be_dangling() {
    let metadata = json(
        "{'@context': 'CRATE', '@graph': [
          {'@id': './', '@type': 'Dataset', 'hasPart': [{'@id': 'data/'}, {'@id': 'lost.csv'}, {'@id': '#step'}]},
          {'@id': 'data/a%20b.csv', '@type': 'File', 'author': {'@id': 'people/ada'}},
          {'@id': 'gone.py', '@type': ['File', 'SoftwareSourceCode']},
          {'@id': '../raw/obs.csv', '@type': 'File'},
          {'@id': 'https://data.example/far.csv', '@type': 'File'}]}",
    );
    let files = [
        ("ro-crate-metadata.json", &*metadata),
        ("data/a b.csv", ""),
        ("g.ttl", "<nothing> <#p> <here> ."),
    ];
    assert_eq!(
        findings(&files),
        [
            "dangling lost.csv",
            "dangling gone.py",
            "escapes ../raw/obs.csv",
            "unsealed-resource ../raw/obs.csv",
            "unsealed-resource https://data.example/far.csv"
        ]
    );
}

#[test]
fn a_remote_context_is_reported() {
    let document = json("{'@context': 'https://terms.example/c', 'see': 'a'}");
    let found = findings(&[("a.jsonld", &document)]);
    assert_eq!(
        found,
        ["ambiguous", "unsealed-resource"].map(|kind| format!("{kind} https://terms.example/c"))
    );
}

#[test]
fn turtle_has_its_iris_and_its_prefixes() {
    assert_targets(
        "trig",
        &[
            ("PREFIX p: <v/>\n@prefix:<w#>.p:a.b a :c\\#d, 1.5, -.5e3, true.<e> p: ().", "v/ w# e"),
            (
                "GRAPH <g> { <a> <b> 'x'@en-GB, '''<no>''\\''''^^<t> } base <v/> [] <c> [ <d> _:e ] .",
                "g a b t v/c v/d",
            ),
            ("<a> <b> <<( <c> <d> \"\\\"<no>\" )>> ~ <e> {| <f> '' |} . # <no>", "a b c d e f"),
            ("\u{feff}<\\u0061> <b> <c{> .\r\n", "a b !c{"),
            ("", ""),
        ],
    );
    assert_targets("owl", &[("<a> <b> <c> .", "a b c")]);
}

#[test]
fn damaged_or_oversized_linked_data_is_unread_with_its_cause() {
    for (text, cause) in [
        ("<a> <b> <c>", "a statement that does not end at line 1"),
        ("\n<a> <b> \"c .\n", "a string that does not end at line 2"),
        ("<a> <b> <c .\n<d> <e> <f> .", "an IRI that does not end"),
        ("<a> p:b <c> .", "an undeclared prefix"),
        ("<a> <b> [ <c> <d> ) .", "a bracket that does not match"),
        ("@base v/ .", "a damaged directive"),
        ("<html><body>Not found</body></html>", "an unknown word"),
        (&"@base <v/> .".repeat(30_000), "bytes of declared bases"),
    ] {
        assert_unread("a.ttl", text, cause);
    }
    assert_unread("a.jsonld", "{", "it is not JSON");
    assert_unread("a.json", &json("{'@context': {}, '@id': "), "it is not JSON");
    let types = json(&"'T',".repeat(600));
    let layered = json("{'@context': {'T': {'@context': {}}}, '@type': [TYPES 'T']}");
    assert_unread("a.jsonld", &layered.replace("TYPES", &types), "contexts in force at once");
}

#[test]
fn rdf_in_xml_has_its_subjects_and_objects() {
    let text = "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><T r:ID='a' xml:base='v'>\
        <p r:resource='b'/><p r:datatype='c'>no</p><p r:nodeID='no'/></T></r:RDF>";
    assert_targets("rdf", &[(text, "v#a b c")]);
    assert_targets("owl", &[(format!("<?xml version='1.0'?>{text}"), "v#a b c")]);
}

#[test]
fn a_data_package_names_its_files_by_their_paths() {
    let package = json(
        "{'licenses': [{'path': 'https://licence.example/'}], 'resources': [
          {'path': 'data/50% #1.csv', 'schema': 'lost.json'},
          {'path': ['gone.csv', 'https://data.example/b.csv'], 'schema': {'fields': []}}]}",
    );
    let mut found = findings(&[("datapackage.json", &package), ("data/50% #1.csv", "")]);
    found.sort();
    assert_eq!(
        found,
        ["dangling gone.csv", "dangling lost.json", "unsealed-resource https://data.example/b.csv"]
    );
    assert_eq!(
        findings(&[("datapackage.yaml", "resources:\n- path: a.csv\n")]),
        ["dangling a.csv"]
    );
}

#[test]
fn a_data_file_or_a_schema_must_be_there_under_its_own_name() {
    let metadata = json(
        "{'@context': {}, '@graph': [{'@id': 'ro-crate-metadata.json'},
          {'@id': 'b', '@type': 'http://schema.org/MediaObject'},
          {'@id': 'sub', '@type': 'File'}]}",
    );
    let files = [
        ("a.xml", "<!DOCTYPE d SYSTEM './b'><d/>"),
        ("b.html", ""),
        ("ro-crate-metadata.json", &metadata),
        ("sub/c.txt", ""),
    ];
    assert_eq!(findings(&files), ["dangling ./b", "dangling b", "dangling sub"]);
}
