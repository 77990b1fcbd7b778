use serde_json::json;

use super::{NONE, links, listed, sealed};
use crate::support::{BASE, Sandbox};

const CHANGE: &[&str] = &["effect", "reference", "new_target"];

#[test]
fn each_reference_follows_stays_or_is_retargeted() {
    let page = links(&[
        "b.html",
        "../policy.txt",
        "/docs/b.html",
        "//cdn.example/x",
        "mailto:a@b.example",
    ]);
    let sandbox = sealed(&[("a.html", &page), ("b.html", "")]);
    let result =
        sandbox.run("relocate site --to https://mirror.example/2027/docs --json").exits(1).json();
    assert_eq!(
        listed(&result["changes"], CHANGE),
        [
            "retargeted ../policy.txt https://mirror.example/2027/policy.txt",
            "retargeted /docs/b.html https://mirror.example/docs/b.html",
            "follows b.html https://mirror.example/2027/docs/b.html",
        ]
    );
    assert_eq!(result["changes"][0]["document"], "a.html");
    assert_eq!(result["changes"][0]["old_target"], "https://example.org/policy.txt");
    assert_eq!(
        result["counts"],
        json!({"follows": 1, "stays": 2, "retargeted": 2, "left-behind": 0, "undecided": 0, "unread": 0})
    );

    let result =
        sandbox.run("relocate site --to https://mirror.example/docs/ --json").exits(1).json();
    assert_eq!(listed(&result["changes"], &["effect"]), ["retargeted", "follows", "follows"]);
    let result = sandbox.run(&format!("relocate site --to {BASE} --json")).exits(0).json();
    assert_eq!(listed(&result["changes"], CHANGE), NONE);
}

#[test]
fn a_path_that_spells_the_old_place_loses_the_bundle_though_its_target_stays() {
    let sandbox = sealed(&[("a.html", &links(&["/docs/a.html", "../docs/a.html", "/other"]))]);
    let result = sandbox.run("relocate site --to https://example.org/new/ --json").exits(1).json();
    assert_eq!(result["changes"], result["left_behind"]);
    assert_eq!(
        listed(&result["changes"], &["effect", "reference", "cause"]),
        ["retargeted ../docs/a.html relative", "retargeted /docs/a.html root-relative"]
    );
}

#[test]
fn absolute_references_into_the_old_place_are_listed_and_pass() {
    let sandbox = sealed(&[
        ("a.html", &links(&["https://example.org/docs/b.html", "https://example.org/docs2/"])),
        ("b.html", "<base href='https://example.org/docs/'>\n<a href=a.html>"),
    ]);
    let run = sandbox.run("relocate site --to https://mirror.example/ --json").exits(0);
    assert_eq!(
        listed(&run.json()["left_behind"], &["effect", "document", "cause"]),
        ["left-behind a.html absolute", "left-behind b.html absolute-base"]
    );
    sandbox.run("relocate site --to https://mirror.example/").exits(0).says(
        "b.html:2: `a.html` would still mean https://example.org/docs/a.html, in the old place",
    );
}

#[test]
fn references_to_one_target_read_as_one_line() {
    let sandbox = Sandbox::new();
    for number in 0..40 {
        let page = links(&["#top", &format!("/bugs.html#{number}"), "/license.html"]);
        sandbox.write(&format!("site/{number:02}.html"), page);
    }
    sandbox.seal("site");
    let run = sandbox.run("relocate site --to https://mirror.example/docs/").exits(1);
    assert_eq!(run.stdout.lines().filter(|line| line.starts_with("  ")).count(), 2);
    run.says("retargeted: 80 references by a path from the root of the host")
        .says("00.html:3: `/license.html` means https://example.org/license.html, would mean")
        .says("(first of 40 in 40 documents)");
}

#[test]
fn what_it_foretells_is_what_sealing_there_gives() {
    let sandbox = sealed(&[
        ("a/p.html", "<base href=../../up/><a href=x><iframe srcdoc='<img src=../y>'></iframe>"),
        ("a/s.css", "@import '/t.css'; a { background: url(i.png) }"),
        (
            "f.xml",
            "<a xmlns:l='http://www.w3.org/1999/xlink' xml:base='m/'><b xml:base='../../n/' l:href='o'/></a>",
        ),
    ]);
    let to = "http://mirror.example/one/two/";
    sandbox.run(&format!("seal site --base {to} --seal new.seal")).exits(0);
    let keys = ["document", "reference", "old_target", "new_target", "effect"];
    let [foretold, real] =
        [format!("relocate site --to {to} --json"), "diff site new.seal --json".into()].map(
            |line| {
                let mut changes = listed(&sandbox.run(&line).exits(1).json()["changes"], &keys);
                changes.sort();
                changes
            },
        );
    assert_eq!((foretold.len(), &foretold), (5, &real));
}

#[test]
fn a_single_document_takes_only_itself_along() {
    let sandbox = Sandbox::with(&[("a.html", &links(&["#top", "b.html"]))]);
    sandbox.seal("a.html");
    let run = sandbox.run("relocate a.html --to https://example.org/new/ --json").exits(1);
    assert_eq!(
        listed(&run.json()["changes"], &["effect", "reference"]),
        ["follows #top", "retargeted b.html"]
    );
}

#[test]
fn nothing_is_foretold_of_a_bundle_that_does_not_verify() {
    let sandbox = sealed(&[("a.html", &links(&["b.html"]))]);
    sandbox.fixed_key("other", 1);
    let line = "relocate site --to https://mirror.example/ --json";
    let untrusted = sandbox.run(&format!("{line} --trust other.pub")).exits(1);
    assert_eq!(untrusted.kinds("problems"), ["untrusted"]);
    assert!(untrusted.json()["changes"].is_null());
    sandbox.run("relocate site --to /new/").exits(2).says("--to");

    sandbox.write("site/a.html", links(&["../b.html"]));
    assert_eq!(sandbox.run(line).exits(1).kinds("problems"), ["changed"]);
    sandbox.write("site/manifest.seal", "no seal");
    assert_eq!(sandbox.run(line).exits(1).kinds("problems"), ["malformed"]);
}

#[test]
fn what_cannot_be_decided_is_listed_and_fails() {
    let link = |it| format!("<a xmlns:l='http://www.w3.org/1999/xlink' l:href='{it}'/>");
    let sandbox = sealed(&[
        ("a.xml", &link("../Annual Report.pdf")),
        ("b.xml", &link("Report 2026: final.pdf")),
        ("c.xml", &link("https://other.example/Annual Report.pdf")),
        ("d.xml", "<unclosed"),
    ]);
    let line = "relocate site --to https://example.org/2027/docs/";
    let result = sandbox.run(&format!("{line} --json")).exits(1).json();
    assert_eq!(
        listed(&result["changes"], &["effect", "document", "cause"]),
        ["undecided a.xml no-target", "undecided b.xml no-target", "unread d.xml null"]
    );
    assert_eq!([&result["counts"]["undecided"], &result["counts"]["stays"]], [2, 1]);
    sandbox
        .run(line)
        .exits(1)
        .says("a.xml:1: `../Annual Report.pdf` has no target")
        .says("0 would be retargeted, 2 undecided, 1 unread document;");
    sandbox.run(&format!("relocate site --to {BASE}")).exits(0);
}

#[test]
fn an_older_seal_is_moved_with_what_todays_readers_find() {
    let sandbox = super::site(&[("m.js", "import '../lib.js'"), ("old.doc", "")]);
    sandbox.seal_at_revision("site", 1);
    let line = "relocate site --to https://example.net/docs/ --trust old.pub";
    let changes = |options: &str| {
        let result = sandbox.run(&format!("{line} --json {options}")).exits(1).json();
        listed(&result["changes"], &["effect", "document", "reference"])
    };
    assert_eq!(changes(""), ["retargeted m.js ../lib.js", "unread old.doc null"]);
    assert_eq!(changes("--bytes-only *.doc")[1], "bytes-only old.doc null");
    let same_host = "relocate site --to https://example.org/next/ --trust old.pub";
    sandbox.run(same_host).exits(1);
    sandbox
        .run(&format!("{same_host} --bytes-only *.doc"))
        .exits(0)
        .says("1 document taken as bytes only");
}
