//! What `audit` prints, and when it fails.

use serde_json::json;

use super::{links, sealed, site};
use crate::support::BASE;

#[test]
fn a_finding_gives_its_place_base_and_target() {
    let sandbox = sealed(&[(
        "a.html",
        "<title>t</title>\r\n<base href=\"v2/\">\r\n<p>表 <a href=\"gone?a&amp;b\">",
    )]);
    assert_eq!(
        sandbox.run("audit site --json").exits(0).json()["findings"],
        json!([{
            "kind": "dangling", "document": "a.html", "line": 3, "reference": "gone?a&b",
            "base": "https://example.org/docs/v2/", "base_source": "embedded", "base_line": 2,
            "rules": "whatwg", "target": "https://example.org/docs/v2/gone?a&b",
            "message": "the bundle has no file v2/gone", "uses": {"link": 1}, "accepted": null,
        }])
    );
    sandbox.run("audit site").exits(0).says(
        r#"  a.html:3: the bundle has no file v2/gone
    | <p>表 <a href="gone?a&amp;b">
    |                ^^^^^^^^^^^^
    base   https://example.org/docs/v2/ (embedded: declared on line 2)
    target https://example.org/docs/v2/gone?a&b
"#,
    );
}

#[test]
fn only_denied_kinds_and_failed_checks_fail() {
    let sandbox = sealed(&[("a.html", &links(&["gone", "../out"]))]);
    sandbox.run("audit site --deny unread,foreign-base").exits(0).says("as sealed; 2 findings");
    sandbox
        .run("audit site --deny unread --deny escapes")
        .exits(1)
        .says("1 denied finding (escapes)");
    sandbox.run("audit site --deny danglng").exits(2).says("dangling");
    let denied = sandbox.run("audit site --deny dangling --json").exits(1).json();
    assert_eq!(
        [&denied["ok"], &denied["verified"], &denied["denied"]],
        [&json!(false), &json!(true), &json!(["dangling"])]
    );
    sandbox.run("audit site --strict").exits(1).says("1 note under --strict");
    assert_eq!(
        sandbox.run("audit site --base https://example.org/ --json").exits(1).kinds("problems"),
        ["base-mismatch"]
    );

    sandbox.write("site/a.html", "<base href=/>");
    let changed = sandbox.run("audit site --json").exits(1);
    assert_eq!(
        [changed.kinds("problems"), changed.kinds("findings")],
        [["changed"], ["foreign-base"]]
    );
    sandbox.write("site/manifest.seal", &sandbox.read("site/manifest.seal")[..40]);
    assert_eq!(sandbox.run("audit site --json").exits(1).kinds("problems"), ["malformed"]);
}

#[test]
fn with_no_seal_it_counts_the_targets_that_depend_on_the_address() {
    let sandbox = site(&[
        ("a.html", &links(&["b.html", "b.html", "/x", "#top", "https://other.example/"])),
        ("b.html", "<base href=https://example.org/docs/><a href=a.html>"),
    ]);
    let line = format!("audit site --base {BASE}");
    sandbox
        .run(&line)
        .exits(0)
        .says("2 of 5 targets depend on where the bundle is published")
        .says("nothing was verified");
    let result = sandbox.run(&format!("{line} --json")).json();
    assert_eq!([&result["ok"], &result["verified"]], [true, false]);
    assert_eq!(
        result["zones"],
        json!({"same-document": 1, "inside": 2, "leaving": 1, "other-host": 1})
    );
    assert_eq!(
        sandbox.run(&format!("{line} --exclude a.html --json")).json()["findings"],
        json!([])
    );
    assert!(!sandbox.path("home").exists());
}

#[test]
fn a_deleted_seal_does_not_pass_where_a_signer_is_named() {
    let sandbox = sealed(&[("a.html", "")]);
    sandbox.run("audit site --exclude a.html").exits(2).says("the bundle has a seal");
    std::fs::remove_file(sandbox.path("site/manifest.seal")).unwrap();
    for demand in ["--trust home/id_ed25519.pub", "--strict", "--seal site/manifest.seal"] {
        sandbox.run(&format!("audit site --base {BASE} {demand}")).exits(2).says("manifest.seal");
    }
}

#[test]
fn an_excerpt_has_no_dangling_for_what_it_leaves_out() {
    let sandbox = sealed(&[("a.html", &links(&["b.html", "../out"])), ("b.html", "")]);
    sandbox.run("excerpt site a.html --output proof").exits(0);
    assert_eq!(sandbox.run("audit proof --excerpt --json").exits(0).kinds("findings"), ["escapes"]);
    sandbox
        .run("audit proof --excerpt --deny dangling")
        .exits(1)
        .says("1 reference out of the excerpt");
    let told = "this is an excerpt, 1 of 2 files";
    sandbox.run("audit proof --excerpt --html r.html").says(told).says("is an excerpt as sealed");
    let page = super::report::report_data(&sandbox, "r.html").to_string();
    assert!(page.contains("1 other file of the bundle. This is an excerpt"), "{page}");
    let moved = format!("relocate proof --excerpt --to {BASE}");
    sandbox.run(&moved).exits(0).says(told);
    assert_eq!(sandbox.run(&format!("{moved} --json")).json()["excerpt"]["of"], 2);
    assert_eq!(sandbox.run("audit proof --json").exits(1).kinds("problems"), ["excerpt"]);
}

#[test]
fn the_terminal_gets_a_few_short_lines_and_json_gets_everything() {
    let minified: String = (0..500).map(|n| format!("<a href={n}{}>", "x".repeat(900))).collect();
    let sandbox = sealed(&[("a.html", &minified)]);
    let run =
        sandbox.run("audit site").exits(0).says("dangling: 500 findings").says("and 495 more");
    assert!(run.stdout.lines().count() < 45 && run.stdout.lines().all(|line| line.len() < 600));
    assert_eq!(sandbox.run("audit site --json").kinds("findings").len(), 500);
}

#[test]
fn a_document_whose_findings_would_fill_memory_is_refused_by_name() {
    let base = format!("<base href={}/>", "b".repeat(1 << 20));
    let rooted: String = (0..300).map(|number| format!("<a href=/{number}>")).collect();
    let sandbox = site(&[("a.html", &(base + &rooted))]);
    let line = format!("audit site --base {BASE} --json");
    let refused = sandbox.run(&line).exits(2).says("a.html: it is past the limit").json();
    assert_eq!(refused["ok"], false);
    assert_eq!(
        sandbox.run(&format!("{line} --bytes-only a.html")).exits(0).kinds("findings"),
        ["unread"]
    );
}

#[test]
fn text_from_documents_cannot_steer_the_terminal() {
    let sandbox = sealed(&[("a\u{1b}[2J.html", &links(&["../\u{1b}]0;x\u{7}\u{202e}y\nok: z"]))]);
    sandbox.run("seal site --base https://mirror.example/docs/ --seal new.seal").exits(0);
    for line in
        ["audit site", "relocate site --to https://mirror.example/docs/", "diff site new.seal"]
    {
        let text = sandbox.run(line).says(r"a\u{1b}[2J.html").says(r"\u{202e}y").stdout;
        for printed in [text, sandbox.run(&format!("{line} --json")).stdout] {
            assert!(
                !printed.contains(['\u{1b}', '\u{7}', '\u{202e}']) && !printed.contains("\nok: z"),
                "{printed}"
            );
        }
    }
}

#[test]
fn what_may_hide_a_denied_finding_fails() {
    let xml = |it: &str| format!("<a xmlns:l='http://www.w3.org/1999/xlink' {it}/>");
    for (document, undecided, hidden, not_hidden) in [
        (xml("l:href='../Annual Report.pdf'"), "no-target", "escapes", "foreign-base"),
        (xml("l:href='https://example.org/docs/a b'"), "no-target", "dangling", "unread"),
        (xml("xml:base='//other.example/a b/' l:href='x'"), "no-base", "foreign-base", "unread"),
        ("<unclosed".to_owned(), "unread", "unsealed-resource", "name-clash"),
    ] {
        let sandbox = sealed(&[("a.xml", &document)]);
        sandbox.run(&format!("audit site --deny {not_hidden}")).exits(0).says("; undecided: 1 ");
        let line = format!("audit site --deny {hidden}");
        sandbox.run(&line).exits(1).says("which may hide denied findings");
        let result = sandbox.run(&format!("{line} --json")).exits(1).json();
        assert_eq!(result["undecided"], json!({undecided: 1}));
    }
    let link_out = sealed(&[("a.xml", &xml("l:href='https://other.example/a b'"))]);
    link_out.run("audit site --deny escapes,dangling").exits(0).says("as sealed; 1 finding\n");
}

#[test]
fn past_the_limit_on_findings_an_audit_counts_and_goes_on() {
    // Each inner base has two findings, which hold the long one. There is no reference at all.
    let bases: String = (0..200).map(|n| format!("<b xml:base='/%2e%2e/{n}/'/>")).collect();
    let document = format!("<a xml:base='{}/'>{bases}</a>", "b".repeat(1 << 20));
    let sandbox = site(&[("a.xml", &document), ("z.html", &links(&["lost.html"]))]);
    let run = sandbox.run(&format!("audit site --base {BASE} --limit 0")).exits(0);
    run.says("foreign-base: 200 findings").says("dangling: 1 finding").says(" only counted)");
}
