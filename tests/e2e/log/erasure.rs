//! `log withhold --whole`, `log show --grep`, and withheld content that must not come back.

use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

use super::forge::{frame, sha256};
use super::pages::Site;
use super::{add, frames, log_of, problem, problems, records, write_frames};
use crate::support::{Sandbox, repository};

/// Asserts that no file under `folder` has `doe` in it.
#[track_caller]
fn assert_forgotten(sandbox: &Sandbox, folder: &str) {
    sandbox.shell(&format!("grep -rail 'jane.doe' {folder}")).exits(1);
}

fn people() -> Site {
    let site = Site::empty();
    site.answer("/old/jane-doe", 301, &[("Location", "/jane-doe")], "");
    let headers = [("Content-Type", "text/html"), ("ETag", "jane-doe")];
    site.answer("/jane-doe", 200, &headers, "Jane Doe<img src=photo><img src=logo>");
    site.put("/about", "text/html", "<img src=logo>");
    site.put("/team", "text/html", "<img src=photo><img src=copy>");
    site.put("/photo", "image/png", "photo of Jane Doe");
    site.put("/copy", "image/png", "photo of Jane Doe");
    site.put("/logo", "image/png", "the logo");
    site
}

#[test]
fn an_erased_record_leaves_no_trace_and_earlier_checkpoints_still_verify() {
    let (site, sandbox) = (people(), Sandbox::new());
    site.fetch(&sandbox, "/old/jane-doe", "--note Jane_Doe");
    site.fetch(&sandbox, "/about", "");
    sandbox.write("t.csv", "reference,target,who\nhttp://a/,http://a/,Jane Doe\n");
    sandbox.run("log import log t.csv").exits(0);
    sandbox.run("log checkpoint log --output early").exits(0);
    sandbox.write("log/content/.partial-abc", "Jane Doe");
    let torn = &frames(&sandbox)[0];
    let torn = &torn[..torn.len() - 9];
    sandbox.write(&format!("log/torn/{}", hex::encode(sha256(torn))), torn);

    sandbox.run("log withhold log 1 --reason first").exits(0);
    for _ in 0..2 {
        sandbox
            .run("log withhold log 1 3 --whole --reason order")
            .exits(0)
            .says("record 3, as record 6");
    }
    assert_forgotten(&sandbox, "log");
    let report = sandbox.run("log verify log --checkpoint early --json").exits(0).json();
    let notes =
        report["notes"].as_array().unwrap().iter().filter(|note| note["kind"] == "withheld");
    let notes = Vec::from_iter(
        notes.map(|note| json!([note["record"], note["whole"], note["still_stored"]])),
    );
    assert_eq!(json!(notes), json!([[1, false, false], [1, true, false], [3, true, false]]));
    let erased = Vec::from_iter(records(&sandbox).iter().map(|record| record["erased"].clone()));
    assert_eq!(json!(erased), json!([true, false, true, false, false, false]));

    add(&sandbox, "later", "");
    sandbox.run("log excerpt log 1 2 --checkpoint early --output proof").exits(0);
    sandbox.run("log verify proof --excerpt").exits(0).says("record 1 is erased");
    sandbox.run("log extract log --output files").exits(0);
    sandbox.run("log export log --output all.warc.gz").exits(0);
    sandbox.run("log report log --html report.html").exits(0);
    sandbox.run("log recheck log").exits(0).says("1 target: 1 unchanged");
}

#[test]
fn a_reason_that_names_someone_can_be_erased_too() {
    let sandbox = log_of(1);
    sandbox.run("log withhold log 1 --whole --reason Jane_Doe").exits(0);
    sandbox.run("log withhold log 2 --whole --reason order").exits(0);
    assert_forgotten(&sandbox, "log");
    assert_eq!(records(&sandbox)[0]["withheld_by"], 2);
    sandbox.run("log excerpt log 1 --output proof").exits(0);
    sandbox.run("log verify proof --excerpt").exits(0).says("the reason is erased");
}

#[test]
fn facts_that_are_gone_fail_unless_a_trusted_record_erased_them() {
    let sandbox = log_of(2);
    let sound = frames(&sandbox);
    sandbox.run("log withhold log 1 --whole --reason order").exits(0);
    let erased = frames(&sandbox);
    write_frames(&sandbox, &erased[..2]);
    assert_eq!(problems(&sandbox, "log"), [problem("missing", 1)]);
    sandbox.run("log show log").exits(1);

    write_frames(&sandbox, &sound);
    sandbox
        .shell("$REFSEAL keygen other; $REFSEAL log withhold log 1 --whole --reason no --key other")
        .exits(0);
    assert_eq!(problems(&sandbox, "log"), [problem("untrusted", 3)]);
}

#[test]
fn an_erasure_that_stopped_half_way_is_noted_and_completed() {
    let sandbox = log_of(1);
    add(&sandbox, "jane-doe", "--note Jane_Doe");
    let sound = frames(&sandbox).remove(1);
    sandbox.run("log withhold log 2 --whole --reason order").exits(0);
    let mut all = frames(&sandbox);
    let erased = all[1].clone();
    let first = (0..sound.len()).find(|at| sound[*at] != erased[*at]).unwrap();
    for stop in [first, first + 60, sound.len() - 20] {
        all[1] = frame(&[&erased[8..stop], &sound[stop..sound.len() - 8]].concat());
        write_frames(&sandbox, &all);
        let report = sandbox.run("log verify log --json").exits(0).json();
        assert_eq!(report["notes"][0]["still_stored"], true);
        sandbox.run(&format!("log extract log --output files{stop}")).exits(0);
        assert_forgotten(&sandbox, &format!("files{stop}"));
        sandbox.run("log withhold log 2 --whole --reason order").exits(0);
        assert_eq!(frames(&sandbox)[1..], [erased.clone(), all[2].clone()]);
    }
}

#[test]
fn an_erasure_that_is_killed_at_any_moment_leaves_a_log_that_verifies() {
    const ATTEMPTS: u32 = 12;
    let sandbox = Sandbox::new();
    for number in 0..=ATTEMPTS {
        sandbox.write("got", format!("Jane Doe {number}"));
        add(&sandbox, "jane-doe", "--content got");
    }
    let started = Instant::now();
    sandbox.run("log withhold log 1 --whole --reason order").exits(0);
    let lifetime = started.elapsed();
    for attempt in 0..ATTEMPTS {
        let line = format!("log withhold log {} --whole --reason order", attempt + 2);
        let mut command = sandbox.command(&Vec::from_iter(line.split(' ')));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(lifetime * attempt / (ATTEMPTS - 2));
        child.kill().and_then(|()| child.wait()).unwrap();
        sandbox.run("log verify log").exits(0);
        sandbox.run(&line).exits(0);
    }
    assert_forgotten(&sandbox, "log");
}

#[test]
fn erasing_disturbs_neither_writers_nor_readers() {
    let (sandbox, done) = (Sandbox::with(&[("shared", "stays")]), AtomicBool::new(false));
    for number in 0..8 {
        sandbox.write("got", format!("Jane Doe {number}"));
        add(&sandbox, "jane-doe", "--content got");
    }
    let erase = || {
        (1..=8).for_each(|number| {
            drop(sandbox.run(&format!("log withhold log {number} --whole --reason x")).exits(0))
        })
    };
    let write = || (0..8).for_each(|_| drop(add(&sandbox, "other", "--content shared")));
    thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::SeqCst) {
                sandbox.run("log verify log").exits(0);
            }
        });
        let results =
            [scope.spawn(erase), scope.spawn(write), scope.spawn(write)].map(|work| work.join());
        done.store(true, Ordering::SeqCst);
        assert!(results.iter().all(Result::is_ok));
    });
    assert_eq!(records(&sandbox).len(), 8 + 8 + 16);
    assert_forgotten(&sandbox, "log");
}

#[test]
fn a_reader_that_opened_the_log_before_an_erasure_still_passes_it() {
    use refseal_manifest::log::{Checks, LogNote, Reader};
    let sandbox = Sandbox::with(&[("got", "Jane Doe")]);
    sandbox.run("keygen clerk").exits(0);
    add(&sandbox, "jane-doe", "--content got --key clerk");
    let reader = Reader::open(&sandbox.path("log")).unwrap();
    sandbox.run("log withhold log 1 --whole --reason order --key clerk").exits(0);
    let mut policy = refseal_manifest::trust::Policy::new(jiff::Timestamp::now());
    policy.trust_file(&sandbox.path("clerk.pub")).unwrap();
    let report = reader.verify(&Checks::new(&policy), [], &()).unwrap();
    assert!(report.passed(), "{:?}", report.problems());
    assert!(matches!(report.notes()[0], LogNote::Withheld { record: 1, by: 2, whole: true, .. }));
}

#[test]
fn withheld_content_comes_back_only_when_that_is_asked_for() {
    for whole in ["", "--whole"] {
        let (site, sandbox) = (people(), Sandbox::new());
        let url = site.server.url("/jane-doe");
        sandbox.write(
            "site/a.html",
            format!("<a href={url}></a><a href={}>", site.server.url("/about")),
        );
        sandbox.seal("site");
        let capture = "log capture log site --allow-private";
        sandbox.run(capture).exits(0);
        sandbox.run(&format!("log withhold log 2 {whole} --reason order")).exits(0);
        site.asked();

        let report = sandbox.run(&format!("{capture} --strict --json")).exits(1).json();
        assert_eq!(report["targets"][1]["outcome"], "withheld");
        sandbox.run(&format!("log add log --reference {url}#top --fetch")).exits(2).says("--again");
        site.fetch(&sandbox, "/team", "");
        assert_eq!(site.asked(), ["/about", "/logo", "/team", "/copy"]);
        let team = records(&sandbox).pop().unwrap();
        let kinds = team["resources"].as_array().unwrap().iter().map(|got| &got["failure"]["kind"]);
        // The address of an erased image is not named again.
        assert_eq!(Vec::from_iter(kinds), vec!["withheld"; if whole.is_empty() { 2 } else { 1 }]);
        sandbox.run("log recheck log --allow-private --record").exits(1);
        assert_forgotten(&sandbox, if whole.is_empty() { "log/content" } else { "log" });

        site.fetch(&sandbox, "/jane-doe", "--again");
        sandbox.shell("grep -rq 'photo of Jane Doe' log/content").exits(0);
    }
}

#[test]
fn an_erased_row_is_not_imported_again_with_a_later_table() {
    let table = "reference,target,who\nhttp://a/1,http://a/1,Jane Doe\n";
    let sandbox =
        Sandbox::with(&[("a.csv", table), ("b.csv", &format!("{table}http://a/2,http://a/2,\n"))]);
    sandbox.run("log import log a.csv").exits(0);
    sandbox.run("log withhold log 1 --whole --reason order").exits(0);
    sandbox.run("log import log b.csv").exits(1).says("refused: line 2").says("1 of 2 rows");
    assert_forgotten(&sandbox, "log");
    sandbox.run("log import log b.csv --again").exits(0).says("2 of 2 rows");
}

#[test]
fn a_released_log_is_extended_but_its_records_cannot_be_erased() {
    for format in ["format-1", "format-2"] {
        let (sandbox, released) = (Sandbox::new(), repository("tests/released").join(format));
        sandbox
            .shell(&format!(
                "cp -R '{}'/log* .; chmod -R u+w .; $REFSEAL keygen new",
                released.display()
            ))
            .exits(0);
        sandbox
            .shell(&format!("cat '{}/allowed_signers' new.pub > both", released.display()))
            .exits(0);
        let before = sandbox.read("log/records");
        sandbox
            .run("log withhold log 1 --whole --reason x --key new")
            .exits(2)
            .says("cannot be erased");
        assert_eq!(sandbox.read("log/records"), before);
        add(&sandbox, "jane-doe", "--key new");
        let last = frames(&sandbox).len();
        sandbox.run(&format!("log withhold log {last} --whole --reason x --key new")).exits(0);
        let verify = "log verify log --trust both --checkpoint log.checkpoint --tsa-ca";
        sandbox.run(&format!("{verify} {}", released.join("tsa.pem").display())).exits(0);
        assert_forgotten(&sandbox, "log");
    }
}

#[test]
fn grep_finds_a_name_in_any_part_and_any_spelling() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    let pages: [(&str, &[u8]); 6] = [
        ("text/html", b"<p>J&Uuml;RGEN\n  <b>M</b>&#252;ller"),
        ("text/html", b"<meta charset=windows-1252>J\xfcrgen M\xfcller"),
        ("application/json", br#"{"by": "J\u00fcrgen M\u00fcller"}"#),
        ("text/html", b"<iframe src=0></iframe>"),
        ("text/html", b"Someone else"),
        ("application/pdf", b"%PDF-1.7"),
    ];
    for (number, (media_type, body)) in pages.into_iter().enumerate() {
        site.put(&format!("/{number}"), media_type, body);
        site.fetch(&sandbox, &format!("/{number}"), "");
    }
    add(&sandbox, "people/j%C3%BCrgen-m%C3%BCller", "");
    add(&sandbox, "a", "--note Jürgen_Müller");
    let run = sandbox.shell("$REFSEAL log show log --grep 'jürgen müller' --format jsonl").exits(0);
    let found: Value = run.json_lines().iter().map(|record| record["record"].clone()).collect();
    assert_eq!(found, json!([1, 2, 3, 4, 7, 8]));
    run.says("record 6 may have it too");
    sandbox.run("log show log --grep ???").exits(2);
}

#[test]
fn a_copy_that_a_sync_tool_left_is_named() {
    let sandbox = log_of(1);
    sandbox.write("log/records (conflicted copy)", sandbox.read("log/records"));
    assert_eq!(
        sandbox.run("log verify log --json").exits(0).kinds("notes"),
        ["no-checkpoint", "stray-copy"]
    );
    sandbox.run("log withhold log 1 --whole --reason x").exits(0).says("conflicted copy");
}

#[test]
fn an_erased_address_is_not_signed_again_as_a_redirect_or_a_resource() {
    let (site, sandbox) = (people(), Sandbox::new());
    site.fetch(&sandbox, "/jane-doe", "");
    sandbox.run("log withhold log 1 --whole --reason order").exits(0);
    site.answer("/hop", 302, &[("Location", "/jane-doe")], "");
    site.put(
        "/page",
        "text/html",
        "<iframe src=jane-doe></iframe><link rel=stylesheet href=s><img src=hop>",
    );
    site.put("/s", "text/css", "a { background: url(other) }");
    site.fetch(&sandbox, "/hop", "");
    site.fetch(&sandbox, "/page", "");
    assert_forgotten(&sandbox, "log/records");
    assert_eq!(records(&sandbox)[3]["left_out"], json!([{ "count": 1, "reason": "erased" }]));
}
