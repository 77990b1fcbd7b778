//! Tables as spreadsheets, people and refseal itself write them.

use serde_json::json;

use super::check::{check, column};
use crate::support::Sandbox;

const CLEAN: &str = "\
reference,base,target
../é,http://a/b/c,http://a/é
g,,http://a/g
g,http://a/b,http://a/b/g
";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
}

fn each_line(rewrite: fn(&str) -> String) -> String {
    CLEAN.lines().map(|line| rewrite(line) + "\n").collect()
}

#[test]
fn every_way_to_save_a_table_gives_the_same_rows() {
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        format!("sep=^\n{}", CLEAN.replace(',', "^")),
        format!("Links, checked; base 2026,,\n,,\n\n{}", CLEAN.replace('\n', "\n , ,\n\n")),
        CLEAN.replace("reference,base,target", " REFERENCE ,Base URL,\"Tar\nget\""),
        CLEAN.replace("g,,", "\u{feff}reference,base,target\ng,,"),
        each_line(|line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(|line| line.rsplit(',').collect::<Vec<_>>().join(",x,") + ",,"),
        "\u{feff}{\"Reference\": \"../é\", \"base\": \"http://a/b/c\", \"target\": \"http://a/é\"}\r\n\r\n\
         {\"reference\": \"g\", \"base\": null, \"target\": \"http://a/g\", \"hops\": [{\"base\": 1}]}\r\n\
         {\"target\": \"http://a/b/g\", \"base\": \"http://a/b\", \"reference\": \"g\"}"
            .to_owned(),
    ];
    let others = [
        utf16(&CLEAN.replace(',', "\t"), u16::to_le_bytes),
        utf16(CLEAN, u16::to_be_bytes),
        [b"R\xe9f\xe9rences\n", CLEAN.as_bytes()].concat(),
    ];
    for table in texts.map(String::into_bytes).into_iter().chain(others) {
        let (run, table) = (check(&table, "--json").exits(1), String::from_utf8_lossy(&table));
        assert_eq!(column(&run, "reference"), json!(["../é", "g", "g"]), "{table}");
        assert_eq!(
            column(&run, "verdict"),
            json!(["complete", "no-base", "target-mismatch"]),
            "{table}"
        );
    }
}

#[test]
fn line_numbers_are_those_of_an_editor() {
    let table = "Title\n\nreference,base,target,note\na,,,\"two\n\"\"lines\"\"\"\n\n\nb,,,\nc,,,";
    for ending in ["\n", "\r\n", "\r"] {
        let run = check(table.replace('\n', ending), "--json");
        assert_eq!(column(&run, "line"), json!([4, 8, 9]), "{ending:?}");
    }
}

#[test]
fn an_apostrophe_is_a_guard_only_if_the_target_then_follows() {
    let table =
        "reference,base,target\n'-g,http://a/,http://a/-g\n'+g+',http://a/,http://a/'+g+'\n";
    assert_eq!(column(&check(table, "--json").exits(0), "reference"), json!(["-g", "'+g+'"]));
}

#[test]
fn what_show_writes_reads_back() {
    let references = ["", " ", "-a", "'=b", "c;@d", " e\n.html", "f\\new", "g,\u{202e}h", "?é"];
    let links: String = references.iter().map(|text| format!("<a href=\"{text}\">")).collect();
    let sandbox = Sandbox::with(&[("site/index.html", &links)]);
    sandbox.write("site/old.html", b"<meta charset=latin1><a href='?\xe9'>");
    sandbox.seal("site");
    let sealed = sandbox.bindings("site/manifest.seal");
    let sealed: Vec<_> = sealed.iter().map(|binding| &binding["reference"]).collect();
    assert_eq!(sealed.len(), references.len() + 1);
    for format in ["csv", "jsonl"] {
        let script =
            format!("$REFSEAL show site/manifest.seal --format {format} | $REFSEAL check - --json");
        assert_eq!(
            column(&sandbox.shell(&script).exits(0), "reference"),
            json!(sealed),
            "{format}"
        );
    }
}

#[test]
fn a_blank_reference_is_the_empty_one_only_where_the_row_says_so() {
    let json =
        |reference, target| json!({"reference": reference, "base": "http://a/g", "target": target});
    let csv = "reference,base,target,base_source\n,http://a/g,http://a/g,";
    for (table, verdict) in [
        (json(json!(""), "http://a/g").to_string(), "complete"),
        (json(json!(""), "http://a/other").to_string(), "no-reference"),
        (json(json!(null), "http://a/g").to_string(), "no-reference"),
        (format!("{csv}retrieval"), "complete"),
        (csv.to_owned(), "no-reference"),
    ] {
        assert_eq!(column(&check(&table, "--json"), "verdict"), json!([verdict]), "{table}");
    }
}

#[test]
fn the_empty_reference_goes_from_a_seal_into_a_log_and_back() {
    let sandbox = Sandbox::with(&[("site/index.html", "<a href=''>")]);
    sandbox.seal("site");
    sandbox.shell("$REFSEAL show site --format csv | $REFSEAL log import log -").exits(0);
    sandbox.shell("$REFSEAL log show log --format csv | $REFSEAL check -").exits(0);
}

#[test]
fn what_log_show_writes_reads_back() {
    let sandbox = Sandbox::new();
    sandbox.run("log add log --base https://example.org/a/ --reference =1;+2").exits(0);
    for format in ["csv", "jsonl"] {
        let script = format!("$REFSEAL log show log --format {format} | $REFSEAL check - --json");
        assert_eq!(
            column(&sandbox.shell(&script).exits(0), "reference"),
            json!(["=1;+2"]),
            "{format}"
        );
    }
}

#[test]
fn other_columns_are_read_only_where_that_is_certain() {
    let csv = b"reference,base,SHA-256,Note\ng,, ab ,'=1\ng,,,caf\xe9\ng,,,one,two\n";
    let rows: Vec<_> = refseal_review::Table::new(&csv[..]).unwrap().map(Result::unwrap).collect();
    let cell = |row: usize, name| rows[row].column(name).map_err(|error| error.to_string());
    assert_eq!(cell(0, "sha256"), Ok(Some("ab".into())));
    assert_eq!(cell(0, "note"), Ok(Some("=1".into())));
    assert_eq!((cell(0, "time"), cell(1, "sha256")), (Ok(None), Ok(None)));
    assert_eq!(cell(1, "note").unwrap_err(), "line 3: the note is not UTF-8");
    assert!(cell(2, "note").unwrap_err().ends_with("more cells than the header"));
}
