//! The verdicts of `refseal check`, and their causes.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

pub fn check(table: impl AsRef<[u8]>, flags: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("table", table);
    sandbox.run(&format!("check table {flags}"))
}

/// One field of every row of the JSON report.
pub fn column(run: &Run, key: &str) -> Value {
    run.json()["rows"].as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

/// Checks CSV rows, each beside the value that `key` should have.
#[track_caller]
fn rows_have(key: &str, header: &str, rows: &[(&str, &str)]) {
    let table = rows.iter().fold(format!("{header}\n"), |table, (row, _)| table + row + "\n");
    let expected =
        rows.iter().map(|(_, value)| json!(Some(value).filter(|value| !value.is_empty())));
    assert_eq!(column(&check(table, "--json"), key), expected.collect::<Value>());
}

#[test]
fn the_first_verdict_that_applies_is_given() {
    rows_have(
        "verdict",
        "reference,base,target",
        &[
            ("../g,http://a/b/c,http://a/g", "complete"),
            (",,http://a/g", "no-reference"),
            (",http://a/g,http://a/g", "no-reference"),
            ("../g,,", "no-base"),
            ("#s,,http://a/#s", "no-base"),
            ("//a/g,,http://a/g", "no-base"),
            ("../g,/b/c,/g", "no-base"),
            ("../g,http://a/b/c,", "no-target"),
            ("../g,http://a/b/c", "no-target"),
            ("../g,http://a/b/c,http://a/b/g", "target-mismatch"),
            ("a b,http://a/,http://a/a b", "target-mismatch"),
        ],
    );
}

#[test]
fn an_absolute_reference_needs_no_base() {
    rows_have(
        "verdict",
        "reference,base,target,rules",
        &[
            ("http://a/b/../g,,http://a/g,", "complete"),
            ("mailto:a@example.org,n/a,mailto:a@example.org,", "complete"),
            ("http://a/g,,,", "no-target"),
            ("http://a/g,,http://b/g,", "target-mismatch"),
            ("HTTP://A,,http://a/,WHATWG", "complete"),
            ("http://a/g,,http://a/g,rfc3986-nonstrict", "complete"),
            ("https:g,,https://g/,whatwg", "no-base"),
        ],
    );
}

#[test]
fn the_likely_cause_is_named() {
    rows_have(
        "cause",
        "reference,base,target",
        &[
            ("g,http://a/b,http://a/b/g", "final-slash"),
            ("../g,http://a/b/c/?q,http://a/g", "final-slash"),
            ("g,http://a/b/,http://a/b/g/", "final-slash"),
            ("../../g,http://a/b/c,http://a/../g", "other-rules"),
            ("a b,http://a/,http://a/a%20b", "other-rules"),
            ("../g,http://a/b/,http://a/b/../g", "concatenation"),
            ("g,http://a/b,http://a/bg", "concatenation"),
            ("/g,http://a/b/,http://a/b//g", "concatenation"),
            ("../g,http://a/b/c.html,http://a/b/../g", "concatenation"),
            ("g,http://a/,g", "not-resolved"),
            ("g#s,http://a/,http://a/g", "fragment"),
            ("g,http://a/,https://a/g", "scheme"),
            ("%7Eg,http://a/,http://A/~g", "spelling"),
            ("100%,http://a/,", "unresolvable"),
            ("g,example.org/,example.org/g", "unusable-base"),
            ("g?x,y,http://a/,http://a/g?x,y", "surplus-cells"),
            ("g,http://a/,http://elsewhere/", ""),
        ],
    );
}

#[test]
fn the_report_lists_what_is_incomplete() {
    let table = "reference,base,target\ng,http://a/,http://a/g\ng,http://a/b,http://a/b/g\ng,,\n";
    let expected = "\
target-mismatch: line 3
  reference  g
  base       http://a/b
  target     http://a/b/g
  expected   http://a/g
  cause      the target would follow if the base had a final slash
no-base: line 4
  reference  g
failed: 3 rows: 1 no-base, 1 target-mismatch, 1 complete
";
    assert_eq!(check(table, "").exits(1).stdout, expected);
    assert_eq!(check(table, "--json").exits(1).json()["ok"], false);
}

#[test]
fn a_complete_table_passes_from_standard_input_too() {
    let row = json!({"reference": "?é", "base": "http://a/", "target": "http://a/?%E9",
                     "rules": "whatwg", "encoding": "windows-1252"});
    let sandbox = Sandbox::with(&[("table", &row.to_string())]);
    assert_eq!(
        sandbox.shell("$REFSEAL check - <table").exits(0).stdout,
        "ok: 1 row, all complete\n"
    );
    assert_eq!(sandbox.run("check table --json").exits(0).json()["ok"], true);
}

#[test]
fn a_table_without_rows_never_passes() {
    for table in ["", "\u{feff}\r\n", "reference,base,target\n", "reference,base,target\n,,\n"] {
        check(table, "").exits(2).says("it has no rows");
    }
    assert_eq!(check("reference,base,target", "--json").exits(2).json()["ok"], false);
}

#[test]
fn a_missing_column_is_named_and_counts_as_empty() {
    let run = check("reference,target\ng,http://a/g\n", "--json").exits(1);
    assert_eq!(column(&run.says("no column named base"), "verdict"), json!(["no-base"]));
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let csv =
        |rows: &[u8]| [b"reference,base,target,rules\ng,http://a/,http://a/g,\n", rows].concat();
    let jsonl = |line: &str| format!("{{\"reference\": \"g\"}}\n{line}\n").into_bytes();
    for (table, cause) in [
        (b"a,b,c\n1,2,3\n".to_vec(), "names the columns reference, base and target"),
        (b"PK\x03\x04\x14\0".to_vec(), "no xlsx or ods workbook"),
        (b"[{\"reference\": \"g\"}]".to_vec(), "not JSON Lines"),
        (b"# links\n{\"reference\": \"g\"}".to_vec(), "other text stands above"),
        (
            b"reference,base,target,Target\na,b,c,d\n".to_vec(),
            "more than one column is named target",
        ),
        (csv(b"caf\xe9,http://a/,,\n"), "line 3: the reference is not UTF-8"),
        (csv(b"g,http://a/,,w3c\n"), "line 3: unknown rule set \"w3c\""),
        (csv(&[b'a'; 9 << 20]), "line 3: it is past the limit"),
        (jsonl("{\"reference\":"), "line 2: it is not one JSON object"),
        (jsonl("{} {}"), "line 2: it is not one JSON object"),
        (jsonl("{\"target\": \"a\", \"target\": \"b\"}"), "line 2: more than one column"),
        (jsonl("{\"reference\": [\"g\"]}"), "line 2: the reference is neither a string nor null"),
    ] {
        check(table, "").exits(2).says(cause);
    }
    Sandbox::new().run("check absent.csv").exits(2).says("cannot read absent.csv");
    Sandbox::new().run("check .").exits(2).says("cannot read .");
}

#[test]
fn a_stray_quote_cannot_hide_the_rows_below_it() {
    for last_note in ["", "\"quoted\"", "\"stray"] {
        let table = format!(
            "reference,base,target,note\ng,http://a/,http://a/g,\"stray\ng,http://a/,wrong,{last_note}\n"
        );
        let run = check(table, "--json").exits(2).says("line 2: a cell opens a quote");
        assert_eq!(run.json()["ok"], false);
    }
}

#[test]
fn many_long_international_hosts_are_refused() {
    let row = format!("//{}/,http://a/,x\n", "é".repeat(8_000));
    let table = format!("reference,base,target\n{}", row.repeat(100));
    check(table, "").exits(2).says("line 4: it is past the limit").says("international host");
}
