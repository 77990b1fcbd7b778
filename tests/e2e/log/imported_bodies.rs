//! An import signs only what its archive confirms, and gives each page what it loaded.

use std::fs;

use serde_json::{Value, json};

use super::forge::sha256;
use super::records;
use crate::support::{Run, Sandbox, repository};

/// Imports a file of `tests/imports`.
fn import(name: &str, options: &str) -> (Sandbox, Run) {
    let sandbox = Sandbox::new();
    sandbox.write(name, fs::read(repository("tests/imports").join(name)).unwrap());
    let run = sandbox.run(&format!("log import log {name} {options}"));
    (sandbox, run)
}

/// The body of a record or resource as text, or else the kind of its failure.
fn outcome(sandbox: &Sandbox, got: &Value) -> String {
    match got["sha256"].as_str() {
        Some(digest) => {
            String::from_utf8_lossy(&sandbox.read(&format!("log/content/{digest}"))).into_owned()
        }
        None => got["failure"]["kind"].as_str().unwrap().to_owned(),
    }
}

fn entry(url: &str, headers: &[(&str, &str)], content: Value) -> Value {
    let headers = Value::from_iter(
        headers.iter().map(|(name, value)| json!({ "name": name, "value": value })),
    );
    json!({
        "startedDateTime": "2026-05-03T10:00:00Z", "request": { "method": "GET", "url": url },
        "response": { "status": 200, "headers": headers, "content": content },
    })
}

fn text_entry(url: &str, media_type: &str, text: &str) -> Value {
    entry(url, &[("Content-Type", media_type)], json!({ "text": text, "size": text.len() }))
}

fn import_har(entries: &[Value]) -> Sandbox {
    let sandbox =
        Sandbox::with(&[("a.har", &json!({ "log": { "entries": entries } }).to_string())]);
    sandbox.run("log import log a.har").exits(0);
    sandbox
}

fn warc_record(url: &str, time: &str, fields: &str, block: &str, stated: usize) -> String {
    format!(
        "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2026-01-01T{time}Z\r\n{fields}\
         Content-Type: application/http\r\nContent-Length: {stated}\r\n\r\n{block}\r\n\r\n"
    )
}

#[test]
fn a_viewer_and_an_aborted_download_are_failures() {
    for (name, kind) in
        [("viewer-for-a-pdf.har", "unconfirmed"), ("aborted-download.har", "cut-short")]
    {
        let (sandbox, run) = import(name, "");
        run.exits(0).says("1 only as a failure");
        assert_eq!(outcome(&sandbox, &records(&sandbox)[0]), kind);
    }
}

#[test]
fn a_wrong_label_gives_the_true_bytes_or_a_failure() {
    let (sandbox, _) = import("wrong-encoding-label.har", "");
    let all = records(&sandbox);
    assert_eq!(all[0]["resources"][0]["size"], 70);
    assert!(outcome(&sandbox, &all[0]["resources"][0]).contains("PNG"));
    assert_eq!(
        [&all[0]["resources"][1], &all[1]].map(|got| outcome(&sandbox, got)),
        ["unconfirmed", "true"]
    );
}

#[test]
fn each_body_of_a_har_needs_a_length_that_confirms_it() {
    let range = |value| [("Content-Range", value)];
    let mut entries = [
        entry("http://a/1", &[], json!({ "text": "no size" })),
        entry(
            "http://a/2",
            &[("Content-Type", "application/pdf")],
            json!({ "text": "PGh0bWw+", "encoding": "base64", "size": 6 }),
        ),
        entry(
            "http://a/3",
            &[("Content-Type", "image/png")],
            json!({ "text": "aW1hZ2U=", "size": 8 }),
        ),
        entry("http://a/4", &[], json!({ "size": 0 })),
        entry("http://a/5", &[("Content-Length", "7")], json!({ "text": "mark", "size": 4 })),
        entry(
            "http://a/6",
            &[("Content-Length", "30"), ("Content-Encoding", "gzip")],
            json!({ "text": "packed", "size": 6 }),
        ),
        entry("http://a/7", &range("bytes 0-4/5"), json!({ "text": "whole", "size": 5 })),
        entry("http://a/8", &range("bytes 0-4/9"), json!({ "text": "start", "size": 5 })),
        entry("http://a/9", &[], json!({ "_file": "a.har", "size": 5 })),
    ];
    entries[6..8].iter_mut().for_each(|entry| entry["response"]["status"] = 206.into());
    let sandbox = import_har(&entries);
    let outcomes = Vec::from_iter(records(&sandbox).iter().map(|record| outcome(&sandbox, record)));
    let expected = [
        "unconfirmed",
        "unconfirmed",
        "cut-short",
        "not-recorded",
        "\u{feff}mark",
        "packed",
        "whole",
        "cut-short",
        "not-recorded",
    ];
    assert_eq!(outcomes, expected);
}

/// The entries are as Firefox 153 writes them.
#[test]
fn firefox_has_its_own_sizes_and_spoils_long_bodies() {
    let gzip = ("Content-Encoding", "gzip");
    let entries = [
        entry(
            "http://a/1",
            &[("Content-Length", "22")],
            json!({ "text": "<meta charset=sjis>\u{89}\u{bf}i", "size": 22 }),
        ),
        entry(
            "http://a/2",
            &[gzip, ("Content-Length", "27")],
            json!({ "text": "packed", "size": 27 }),
        ),
        entry("http://a/3", &[gzip], json!({ "text": "packed", "size": 27 })),
        entry(
            "http://a/4",
            &[("Content-Length", "900000")],
            json!({ "text": "A".repeat(1_200_000), "encoding": "base64", "size": 900_000 }),
        ),
    ];
    let har = json!({ "log": { "creator": { "name": "Firefox" }, "entries": entries } });
    let sandbox = Sandbox::with(&[("a.har", &har.to_string())]);
    sandbox.run("log import log a.har").exits(0);
    let all = records(&sandbox);
    assert_eq!(all[0]["sha256"], hex::encode(sha256(b"<meta charset=sjis>\x89\xbfi")));
    assert_eq!(
        [1, 2, 3].map(|at| outcome(&sandbox, &all[at])),
        ["packed", "unconfirmed", "unconfirmed"]
    );
}

#[test]
fn text_that_a_browser_decoded_is_not_read_or_written_garbled() {
    let (sandbox, _) = import("charset-in-meta.har", "");
    let [page] = &records(&sandbox)[..] else { panic!("it has one page") };
    assert_eq!(
        json!([page["media_type"], page["recoded"], page["resources"][0]["size"]]),
        json!(["text/html; charset=utf-8", true, 70])
    );
    sandbox.run("log extract log --output files").exits(0);
    assert!(
        sandbox
            .read("files/1-index.html")
            .starts_with("\u{feff}<meta charset=shift_jis><p>価格".as_bytes())
    );
}

#[test]
fn what_scripts_loaded_belongs_to_their_page() {
    let (sandbox, _) = import("page-built-by-a-script.har", "");
    let [page] = &records(&sandbox)[..] else { panic!("it has one page") };
    let loaded = page["resources"]
        .as_array()
        .unwrap()
        .iter()
        .map(|got| json!([got["method"], outcome(&sandbox, got)]));
    assert_eq!(
        Value::from_iter(loaded),
        json!([
            [null, "start()"],
            [null, r#"{"text":"first post"}"#],
            ["POST", r#"{"text":"the reply"}"#]
        ])
    );
    assert_eq!(page["left_out"], json!([]));
}

#[test]
fn neither_the_body_of_a_request_nor_a_token_in_its_answer_is_kept() {
    let mut entries = [
        text_entry("http://a/", "text/html", "<p>"),
        text_entry("http://a/in", "application/json", r#"{"user":{"token":"hunter2"}}"#),
    ];
    entries[1]["request"] = json!({
        "method": "POST", "url": "http://a/in", "postData": { "text": "hunter2" },
        "headers": [{ "name": "Referer", "value": "http://a/" }, { "name": "Authorization", "value": "hunter2" }],
    });
    let sandbox = import_har(&entries);
    assert_eq!(outcome(&sandbox, &records(&sandbox)[0]["resources"][0]), "credential");
    sandbox.shell("grep -r hunter2 log").exits(1);
}

#[test]
fn each_page_has_the_image_of_its_own_visit() {
    let (sandbox, _) = import("two-visits.warc", "");
    let visits = records(&sandbox).into_iter().map(|page| {
        let image = &page["resources"][0];
        json!([outcome(&sandbox, &page)[3..7], outcome(&sandbox, image)[46..48], image["fetched"]])
    });
    assert_eq!(
        Value::from_iter(visits),
        json!([
            ["2025", "10", "2025-01-01T00:00:01.000Z"],
            ["2026", "20", "2026-01-01T00:00:01.000Z"]
        ])
    );

    // The first visit has no image, and must not get that of a later one.
    let answer = |url, time, body: &str| {
        let block = format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{body}");
        warc_record(url, time, "", &block, block.len())
    };
    let page = |time| answer("http://a/", time, "<img src=p>");
    let warc = [
        page("10:00:00"),
        page("10:00:05"),
        answer("http://a/p", "10:00:06", "new"),
        page("18:00:00"),
    ];
    let sandbox = Sandbox::with(&[("a.warc", &warc.concat())]);
    sandbox.run("log import log a.warc").exits(0);
    let images = Vec::from_iter(
        records(&sandbox).iter().map(|page| outcome(&sandbox, &page["resources"][0])),
    );
    assert_eq!(images, ["not-recorded", "new", "not-recorded"]);
}

#[test]
fn a_record_that_fails_its_digest_is_not_signed() {
    let (sandbox, run) = import("wrong-digest.warc", "");
    run.exits(1).says("does not have the digest");
    assert!(!sandbox.path("log").exists());
}

#[test]
fn resource_records_and_lengths_that_are_slightly_off_are_taken() {
    let (sandbox, _) = import("resource-records.warc", "");
    let [page] = &records(&sandbox)[..] else { panic!("it has one page") };
    assert_eq!(page["resources"][0]["size"], 60);

    let block = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nwhole";
    let digest = format!("WARC-Payload-Digest: sha256:{}\r\n", hex::encode(sha256(b"whole")));
    let record = |fields: &str, stated| {
        warc_record(&format!("http://a/{stated}"), "10:00:00", fields, block, stated)
    };
    let warc = [
        record(&digest, block.len() - 2),
        record("", block.len() - 1),
        record(&digest, block.len() + 2),
    ];
    let sandbox = Sandbox::with(&[("a.warc", &warc.concat())]);
    sandbox.run("log import log a.warc").exits(0);
    assert_eq!(
        Vec::from_iter(records(&sandbox).iter().map(|got| outcome(&sandbox, got))),
        ["whole"; 3]
    );
}

#[test]
fn a_wacz_must_have_its_own_hashes() {
    let (sandbox, _) = import("two-visits.warc", "");
    sandbox.run("log export log --output a.wacz").exits(0);
    let (wacz, rezip) = (sandbox.read("a.wacz"), crate::formats::build::rezip);
    sandbox.write("changed.wacz", rezip(&wacz, "All Pages", "No Pages"));
    sandbox
        .run("log import other changed.wacz")
        .exits(2)
        .says("pages.jsonl does not have the hash");
    sandbox.write(
        "signed.wacz",
        rezip(
            &wacz,
            r#""path":"datapackage.json""#,
            r#""path":"datapackage.json","signedData":{}"#,
        ),
    );
    sandbox.run("log import other signed.wacz").exits(0).says("its signature was not checked");
}

#[test]
fn a_dry_run_lists_the_addresses_and_hosts_can_be_chosen() {
    let entries = [
        text_entry("http://a.example/", "text/html", "<img src=//cdn.example/p>"),
        text_entry("http://cdn.example/p", "image/svg+xml", "<svg/>"),
        text_entry("http://mail.example/", "text/html", "private"),
    ];
    let sandbox =
        Sandbox::with(&[("a.har", &json!({ "log": { "entries": entries } }).to_string())]);
    let listed = sandbox.run("log import log a.har --dry-run").exits(0).stdout;
    assert!(
        listed.starts_with("http://a.example/\n  http://cdn.example/p\nhttp://mail.example/\n"),
        "{listed}"
    );
    sandbox.run("log import log a.har --only-host b.example").exits(2);
    sandbox.run("log import log a.har --skip-host mail.example").exits(0);
    sandbox.run("log import log a.har --only-host a.example --again").exits(0);
    let images = Vec::from_iter(
        records(&sandbox).iter().map(|page| outcome(&sandbox, &page["resources"][0])),
    );
    assert_eq!(images, ["<svg/>", "excluded-host"]);
    sandbox.shell("grep -r 'private\\|mail.example' log").exits(1);
}

#[test]
fn records_grow_no_faster_than_their_archive() {
    let style = String::from_iter((0..900).map(|number| format!("a{{background:url({number})}}")));
    let page = |number| {
        text_entry(&format!("http://a/page{number}"), "text/html", "<link rel=stylesheet href=s>")
    };
    let entries = Vec::from_iter(
        [text_entry("http://a/s", "text/css", &style)].into_iter().chain((0..200).map(page)),
    );
    let har = json!({ "log": { "entries": entries } }).to_string();
    let sandbox = Sandbox::with(&[("a.har", &har)]);
    let listed = sandbox.run("log import log a.har --dry-run").exits(0).says("200 of 200");
    assert!(listed.stdout.lines().count() < 200 * 900 / 5);
}
