//! `log import`.

use serde_json::{Value, json};

use super::forge::sha256;
use super::{assert_no_password, records};
use crate::support::{Sandbox, repository};

const TABLE: &str = "\
reference,base,target,action,time,note
../a,https://example.org/x/y/,https://example.org/x/a,cite,2019-05-03,first
../b,,https://example.org/b,,,
https://example.net/,,https://example.net/,read it,,second
c,https://example.org/x,https://example.org/x/c,,,
";

fn fields(sandbox: &Sandbox, keys: &[&str]) -> Value {
    let pick =
        |record: &Value| keys.iter().map(|key| record.pointer(key).cloned()).collect::<Vec<_>>();
    json!(records(sandbox).iter().map(pick).collect::<Vec<_>>())
}

#[test]
fn complete_rows_are_signed_as_imported_and_the_rest_are_listed() {
    let sandbox = Sandbox::with(&[("table.csv", TABLE)]);
    let run = sandbox.run("log import log table.csv").exits(1).says("2 of 4 rows");
    run.says("no-base: line 3").says("target-mismatch: line 5");
    assert_eq!(
        fields(
            &sandbox,
            &["/target", "/action", "/note", "/imported/line", "/imported/claimed_time"]
        ),
        json!([
            ["https://example.org/x/a", "cite", "first", 2, "2019-05-03"],
            ["https://example.net/", "import", "action: read it; second", 4, null],
        ])
    );
    let record = &records(&sandbox)[0];
    assert!(!record["time"].as_str().unwrap().starts_with("2019"));
    assert_eq!(record["imported"]["table"]["sha256"], hex::encode(sha256(TABLE.as_bytes())));
}

#[test]
fn a_table_as_a_spreadsheet_saves_it_gives_the_same_records() {
    let rows = TABLE.split_once('\n').unwrap().1.replace(',', ";").replace('\n', "\r\n;;;;;\r\n");
    let saved =
        format!("\u{feff}Sources;;;;;\r\n Reference ;BASE;Target;Action;Time;Note\r\n{rows}");
    let imported = [TABLE, &saved].map(|table| {
        let sandbox = Sandbox::with(&[("table.csv", table)]);
        assert_eq!(sandbox.run("log import log table.csv --json").exits(1).json()["imported"], 2);
        fields(&sandbox, &["/reference", "/base", "/target", "/action", "/imported/claimed_time"])
    });
    assert_eq!(imported[0], imported[1]);
}

#[test]
fn what_one_log_shows_goes_into_another() {
    let sandbox = Sandbox::with(&[("page.html", "<base href=/v2/><a href=a>")]);
    let script = "
        $REFSEAL log add old --base https://example.org/ --from page.html --reference a --content page.html
        $REFSEAL log show old --format jsonl | $REFSEAL log import log -
        $REFSEAL log show old --format csv | $REFSEAL log import log -";
    sandbox.shell(script).exits(0);
    let digest = hex::encode(sha256(&sandbox.read("page.html")));
    let row = json!(["https://example.org/v2/a", "embedded", null, digest]);
    let keys = ["/target", "/base_source", "/sha256", "/imported/claimed_sha256"];
    assert_eq!(fields(&sandbox, &keys), json!([row, row]));
}

#[test]
fn a_table_that_cannot_be_read_to_its_end_adds_nothing() {
    let row = r#"{"reference": "a", "base": "http://a/", "target": "http://a/a"}"#;
    let sandbox = Sandbox::with(&[("table.jsonl", &format!("{row}\n{{broken\n"))]);
    sandbox.run("log import log table.jsonl").exits(2).says("line 2");
    assert!(!sandbox.path("log").exists());
}

#[test]
fn rows_with_passwords_are_left_out_and_not_quoted() {
    let table = "reference,base,target,note
a,http://me:hunter2@a/,http://me:hunter2@a/a,
//me:hunter2@a/,http://a/,http://a/,
a,http://a/,http://a/a,from http://me:hunter2@a/
b,http://a/,http://a/b,
";
    let sandbox = Sandbox::with(&[("table.csv", table)]);
    for option in ["", "--json"] {
        let run = sandbox.run(&format!("log import log table.csv --again {option}")).exits(1);
        assert_no_password(&sandbox, &run.says("contains a password"));
    }
    assert_eq!(fields(&sandbox, &["/reference"]), json!([["b"], ["b"]]));
    sandbox
        .write("title.csv", "From http://me:hunter2@a/\nreference,target\nhttp://a/,http://a/\n");
    sandbox.run("log import log title.csv").exits(0);
    sandbox.shell("grep -r hunter2 log").exits(1);
}

#[test]
fn every_column_is_kept_but_not_the_table() {
    let table = "Exhibit No,Link,Found at,Target,Date accessed,Notes
A-1,a,http://a/,http://a/a,3 May 2019,first
A-2,private,http://a/,http://a/private,,
";
    let sandbox = Sandbox::with(&[("t.csv", table)]);
    sandbox.run("log import log t.csv").exits(2).says("--column reference=");
    let import = "$REFSEAL log import log t.csv --column reference=link --column base='Found at'";
    sandbox.shell(&format!("{import} --column note=Remarks")).exits(2).says("`Remarks`");
    let run = sandbox.shell(&format!("{import} --dry-run")).exits(0).says("would import: 2 of 2");
    run.says("kept as written: Date accessed, Exhibit No, Notes");
    assert!(!sandbox.path("log").exists() && !sandbox.path("home").exists());
    sandbox.shell(&format!("{import} --column time='date accessed'")).exits(0);
    assert_eq!(
        fields(&sandbox, &["/imported/claimed_time", "/imported/columns"])[0],
        json!(["3 May 2019", [["Exhibit No", "A-1"], ["Notes", "first"]]])
    );
    assert!(!sandbox.path("log/content").exists());

    sandbox.run("log excerpt log 1 --output proof").exits(0);
    sandbox.run("log verify proof --excerpt").exits(0);
    sandbox.run("log extract proof --output exhibit").exits(0);
    sandbox.shell("grep -r private proof exhibit").exits(1);
}

#[test]
fn the_same_table_is_imported_again_only_when_that_is_asked_for() {
    let sandbox = Sandbox::with(&[("table.csv", TABLE), ("copy.csv", TABLE)]);
    sandbox.run("log import log table.csv").exits(1);
    super::add(&sandbox, "later", "");
    for option in ["", "--dry-run"] {
        let run = sandbox.run(&format!("log import log copy.csv {option}")).exits(2);
        run.says("imported before, as record 1 shows");
    }
    sandbox.run("log import log copy.csv --again").exits(1).says("from record 4 on");
}

#[test]
fn workbooks_give_the_same_records_as_their_text() {
    for name in ["citations.xlsx", "citations.ods"] {
        let sandbox = Sandbox::new();
        sandbox.write(name, std::fs::read(repository("tests/fixtures").join(name)).unwrap());
        sandbox.run(&format!("check {name} --sheet Cover")).exits(2).says("no row near its top");
        sandbox.run(&format!("check {name} --sheet Other")).exits(2).says("`Sources`");
        sandbox.run(&format!("log import log {name}")).exits(1).says("no-base: line 6");
        assert_eq!(
            fields(&sandbox, &["/target", "/imported/line", "/imported/columns"]),
            json!([[
                "https://example.org/x/a",
                4,
                [["Exhibit No", "7"], ["Date accessed", "2019-05-03"], ["Notes", "café & co"]]
            ]])
        );
        assert!(!sandbox.path("log/content").exists(), "other sheets are not stored");
    }
}

#[test]
fn what_a_table_leaves_open_is_asked_and_can_be_said() {
    let both = "Reference,href,base,target\nSmith 2019,a b,http://a/,http://a/a%20b\n";
    let sandbox = Sandbox::with(&[("both.csv", both)]);
    sandbox.write("old.csv", b"reference,base,target,Notes\na,http://a/,http://a/a,caf\xe9\n");
    for command in ["check", "log import log"] {
        let run = sandbox.run(&format!("{command} both.csv")).exits(2);
        run.says("`Reference` or in `href`").says("--column reference=NAME");
        let chosen = format!("{command} both.csv --column reference=href");
        sandbox.run(&chosen).exits(1);
        sandbox.run(&format!("{chosen} --rules whatwg")).exits(0);
    }
    sandbox.run("log import log old.csv").exits(2).says("--encoding");
    sandbox.run("log import log old.csv --encoding windows-1252").exits(0);
    let columns = fields(&sandbox, &["/imported/columns/0"]);
    assert_eq!(columns, json!([[["Reference", "Smith 2019"]], [["Notes", "café"]]]));
    sandbox.write("ref.csv", b"reference,base,target\n\xe9,http://a/,http://a/%C3%A9\n");
    sandbox.run("check ref.csv --rules whatwg").exits(2).says("--encoding");
    sandbox.run("check ref.csv --rules whatwg --encoding latin1").exits(0);
}

#[test]
fn a_mistaken_base_is_left_out() {
    let table = "reference,base,target\na,htps://a/,htps://a/a\n";
    Sandbox::with(&[("t.csv", table)]).run("log import log t.csv").exits(1).says("did you mean");
}

#[test]
fn a_long_append_that_fails_adds_nothing() {
    use refseal_manifest::log::{Log, LogError, Record, RecordedBinding};
    let sandbox = super::log_of(1);
    let (before, log) =
        (sandbox.read("log/records"), Log::open_or_create(&sandbox.path("log")).unwrap());
    let binding = RecordedBinding::absolute("http://a/", refseal_core::Rules::Rfc3986).unwrap();
    let note = Some("x".repeat(60_000));
    let record = Record { note, ..Record::now("cite".parse().unwrap(), binding) };
    let key = refseal_manifest::signing::PrivateKey::from_seed([1; 32]);
    let many = || std::iter::repeat_with(|| Ok(&record)).take(150);
    let failure = std::iter::once_with(|| {
        assert!(sandbox.read("log/records").len() > 8 << 20, "the records were held back");
        Err(LogError::Refused("no more".to_owned()))
    });
    assert!(log.append_all(many().chain(failure), &key).is_err());
    assert_eq!(sandbox.read("log/records"), before);
    assert_eq!(log.append_all(many(), &key).unwrap().numbers, 2..152);
    sandbox.run("log checkpoint log --output cp").exits(0).says("151 records");
}

#[test]
fn no_sheet_and_no_row_of_formulas_is_dropped_without_a_word() {
    let workbook = std::fs::read(repository("tests/fixtures/citations.xlsx")).unwrap();
    let row = r#"<row r="9"><c r="C9"><f>C4</f><v></v></c></row></sheetData>"#;
    let sandbox = Sandbox::new();
    sandbox.write("a.xlsx", crate::formats::build::rezip(&workbook, "</sheetData>", row));
    let run = sandbox.run("log import log a.xlsx").exits(1).says("the sheet `Cover`");
    run.says("line 9, `(a formula with no stored result)`");
}
