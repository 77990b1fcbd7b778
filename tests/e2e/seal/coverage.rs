//! What a verdict says it did not look at, and what each step of verifying decides by itself.

use serde_json::json;

use crate::support::forge::{At, Forgery, text};
use crate::support::{BASE, Run, Sandbox, repository};

#[test]
fn files_of_unknown_types_are_counted_by_extension() {
    let names = [
        "a.blend",
        "b/c.BLEND",
        "data.json",
        "Makefile",
        "a.png",
        "a.woff2",
        "a.txt",
        "a.css",
        "a.js",
    ];
    let sandbox = Sandbox::with(&[("site/empty.bin", "")]);
    names.iter().for_each(|name| sandbox.write(&format!("site/{name}"), "{}"));
    let expected = json!({".blend": 2, ".json": 1, "(none)": 1});
    let sealed = sandbox.run(&format!("seal site --base {BASE} --json")).exits(0).json();
    assert_eq!(sealed["not_read"], expected);
    let verify = format!("verify site --base {BASE} --strict");
    assert_eq!(sandbox.run(&format!("{verify} --json")).exits(0).json()["not_read"], expected);
    sandbox.run(&verify).exits(0).says("not read:").says("2 .blend");
}

#[test]
fn an_unserved_document_keeps_its_links_out_of_the_seal() {
    let secret = "https://example.net/merger-plan";
    let sandbox =
        Sandbox::with(&[("site/_draft.html", &format!("<script src={secret}></script>"))]);
    let key = sandbox.fixed_key("key", 1);
    let options = "--key key --unserved /_* --mirror https://example.net/";
    sandbox.run(&format!("seal site --base {BASE} {options}")).exits(0).says("names");
    let shown = sandbox.run("show site").exits(0).says("_draft.html");
    assert!(!shown.stdout.contains("merger-plan"));
    let verify = format!("verify site --base {BASE} --trust key.pub --strict --json");
    let run = sandbox.run(&verify).exits(0);
    assert_eq!((&run.json()["notes"], &run.json()["bindings"]), (&json!([]), &json!(0)));
    sandbox.run("excerpt site _draft.html --output part --trust key.pub").exits(0);
    // Whoever has the file can still audit it.
    sandbox.run("audit site --trust key.pub --deny unsealed-resource").exits(1).says(secret);

    // Only a file that the signed patterns name may go without its links.
    let mut seal = Forgery::of(&sandbox.read("site/manifest.seal"));
    *seal.exclusions.at("unserved") = vec![text("/other")].into();
    let body = seal.settle();
    sandbox.write("site/manifest.seal", seal.sign(&body, &key));
    assert_eq!(sandbox.run(&verify).exits(1).kinds("problems"), ["unbound-reference"]);
}

#[test]
fn the_links_of_an_unserved_document_are_still_checked() {
    let sandbox = Sandbox::with(&[("site/a.html", "<a href=../up>")]);
    let (key, mirror) = (sandbox.fixed_key("key", 1), "https://example.net/a/b/");
    let seal = |more: &str| sandbox.run(&format!("seal site --key key --unserved *.html {more}"));
    seal("").exits(2).says("../up");
    seal(&format!("--base {BASE} --mirror {mirror}")).exits(2).says("../up");
    seal(&format!("--base {BASE}")).exits(0);

    let mut forgery = Forgery::of(&sandbox.read("site/manifest.seal"));
    *forgery.statement.at("mirrors") = vec![text(mirror)].into();
    let body = forgery.settle();
    sandbox.write("site/manifest.seal", forgery.sign(&body, &key));
    let run = sandbox.run(&format!("verify site --base {mirror} --trust key.pub --json")).exits(1);
    assert_eq!(run.kinds("problems"), ["bad-mirror"]);
}

#[test]
fn a_document_past_a_limit_does_not_hide_a_changed_file() {
    let long_link = format!("<a href={}>", "a".repeat(3 << 20));
    let sandbox = Sandbox::with(&[("site/a.txt", "one"), ("site/b.html", &long_link)]);
    let key = sandbox.fixed_key("key", 1);
    sandbox.run(&format!("seal site --base {BASE} --key key --bytes-only b.html")).exits(0);
    let mut forgery = Forgery::of(&sandbox.read("site/manifest.seal"));
    *forgery.entry("b.html")[0].at("treatment") = text("bytes");
    let body = forgery.settle();
    sandbox.write("site/manifest.seal", forgery.sign(&body, &key));
    let verify = || sandbox.run("verify site --trust key.pub --json");
    verify().exits(2);
    sandbox.write("site/a.txt", "two");
    assert_eq!(verify().exits(1).kinds("problems"), ["changed"]);
}

#[test]
fn the_address_of_a_page_says_where_its_bundle_was_found() {
    let sandbox = Sandbox::with(&[
        ("site/index.html", "<a href=../source>"),
        ("site/a/index.html", ""),
        ("site/a/my page.html", ""),
    ]);
    sandbox.seal("site");
    let at = |url: &str| sandbox.run(&format!("verify site --strict --json --base {url}"));
    for page in ["index.html", "index.html?utm=1#top", "a/my%20page.html"] {
        at(&format!("{BASE}{page}")).exits(0);
    }
    let moved = at("https://example.org/new/docs/index.html").exits(1).json();
    assert_eq!(moved["problems"][0]["found"], "https://example.org/new/docs/");
    assert_eq!(moved["problems"][0]["targets"][0]["new_target"], "https://example.org/new/source");
    for other in ["other.html", "index.html/", "a%2Fmy%20page.html", "b/index.html"] {
        assert_eq!(at(&format!("{BASE}{other}")).exits(1).kinds("problems"), ["base-mismatch"]);
    }
    // This may be the top page of a bundle that was moved one folder down.
    at(&format!("{BASE}a/index.html")).exits(2).says(&format!("{BASE} or {BASE}a/"));
}

#[test]
fn a_seal_with_no_base_passes_a_strict_check() {
    let sandbox = Sandbox::with(&[("site/a.html", "<a href=#top>")]);
    sandbox.run("seal site").exits(0);
    sandbox.run("verify site --strict").exits(0);
    sandbox.run("audit site --strict").exits(0);
    sandbox.run("seal site --force --base https://bundle.invalid/").exits(0);
    sandbox.run("verify site --strict").exits(1);
}

/// Without a trusted signer no document is parsed, so the signed bindings are only replayed.
#[test]
fn every_honest_binding_follows_from_its_signed_base() {
    let sandbox = Sandbox::new();
    let folders = ["tests/reading", "tests/cases", "tests/fixtures"].map(repository);
    sandbox.write("site/a.xml", "<a>");
    Run::of(sandbox.program("cp").arg("-R").args(folders).arg("site")).exits(0);
    sandbox.fixed_key("stranger", 1);
    for rules in ["", "--rules rfc1808", "--rules rfc3986"] {
        sandbox.run(&format!("seal site --force --base {BASE} --key stranger {rules}")).exits(0);
        let run = sandbox.run(&format!("verify site --base {BASE} --json")).exits(1);
        assert_eq!(run.kinds("problems"), ["untrusted"]);
        assert!(!run.kinds("notes").contains(&"unread".to_owned()));
    }
}

#[test]
fn a_false_base_or_target_is_found_without_its_document() {
    let false_target: Vec<serde_cbor::Value> =
        vec![vec![text("../source"), text("https://example.net/")].into()];
    for (field, value, kind) in [
        ("bindings", false_target.into(), "target-mismatch"),
        ("base", text("https://example.net/a.html"), "base-not-covered"),
    ] {
        let sandbox = Sandbox::with(&[("site/a.html", "<a href=../source>")]);
        sandbox.seal("site");
        let mut seal = Forgery::of(&sandbox.read("site/manifest.seal"));
        *seal.group("a.html", 0).at(field) = value;
        let body = seal.settle();
        sandbox.write("site/manifest.seal", seal.sign(&body, &sandbox.fixed_key("stranger", 1)));
        let run = sandbox.run("verify site --json").exits(1);
        assert_eq!(run.kinds("problems"), ["untrusted", kind]);
    }
}
