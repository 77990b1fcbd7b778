//! Which base a bundle and its files get.

use super::site;
use crate::support::{BASE, Sandbox};

#[test]
fn the_same_bytes_fail_at_another_base_and_the_moved_target_is_named() {
    let run = site().run("verify site --base https://example.org/2027/docs/").exits(1);
    run.says("base-mismatch").says(
        "`../source` meant https://example.org/source, now means https://example.org/2027/source",
    );
}

#[test]
fn an_unchecked_location_is_a_note_that_strict_fails() {
    let sandbox = site();
    assert_eq!(sandbox.run("verify site --json").exits(0).kinds("notes"), ["unchecked-location"]);
    assert_eq!(sandbox.run("verify site --strict --json").exits(1).json()["ok"], false);
    sandbox.run("verify site --strict --base https://example.org/docs").exits(0);
}

#[test]
fn a_single_document_takes_its_address_or_its_folder() {
    let sandbox = Sandbox::with(&[("a#b.html", "<a href=x>")]);
    for (given, base) in [
        (BASE, "https://example.org/docs/a%23b.html"),
        ("https://example.org/view?id=1", "https://example.org/view?id=1"),
    ] {
        sandbox.run(&format!("seal a#b.html --base {given} --force")).exits(0);
        assert_eq!(sandbox.bindings("a#b.html.seal")[0]["base"], base);
        sandbox.run(&format!("verify a#b.html --strict --base {given}")).exits(0);
        sandbox.run(&format!("verify a#b.html --strict --base {base}")).exits(0);
    }
}

#[test]
fn a_base_that_cannot_be_stored_is_refused_without_repeating_a_password() {
    let sandbox = Sandbox::with(&[("site/a.html", "")]);
    for (base, cause) in [
        ("https://user:hunter2@example.org/", "password"),
        ("https://example.org/?v=1", "query"),
        ("example.org/docs", "scheme"),
        ("urn:example:docs", "no path"),
    ] {
        let run = sandbox.run(&format!("seal site --base {base}")).exits(2).says(cause);
        assert!(!run.stderr.contains("hunter2"));
    }
    assert!(!sandbox.path("site/manifest.seal").exists());
}

#[test]
fn without_a_base_no_path_on_disk_enters_the_seal() {
    let sandbox = Sandbox::with(&[("site/a/b.html", "<a href=../c>")]);
    sandbox.run("seal site").exits(0);
    let binding = &sandbox.bindings("site")[0];
    assert_eq!(
        [&binding["base"], &binding["base_source"], &binding["target"]],
        ["https://bundle.invalid/a/b.html", "default", "https://bundle.invalid/c"]
    );
}

#[test]
fn without_a_base_a_reference_that_leaves_the_bundle_is_refused() {
    let xml = |attributes: &str| {
        format!("<a xmlns:x='http://www.w3.org/1999/xlink'><b {attributes}/></a>")
    };
    let leaving = [
        ("p.html", "<a href=/x>".to_owned()),
        ("p.html", "<a href=//example.org/x>".to_owned()),
        ("p.html", "<a href=../../a/x>".to_owned()),
        ("p.html", "<a href=' ..\\%2e%2e\\x'>".to_owned()),
        ("p.html", "<a href=https:/x>".to_owned()),
        ("p.html", "<base href=/a/><a href=x>".to_owned()),
        ("p.html", "<base href=../../><a href=#x>".to_owned()),
        ("p.html", "<base href=../><a href=../x>".to_owned()),
        ("p.html", "<iframe srcdoc='<a href=../../x>'></iframe>".to_owned()),
        ("p.css", "@import '/x';".to_owned()),
        ("p.xml", xml("xml:base='../' x:href='x'/><b xml:base='../../' x:href='x'")),
    ];
    for (name, text) in leaving {
        let sandbox = Sandbox::with(&[(&format!("site/a/{name}"), &text)]);
        sandbox.run("seal site").exits(2).says(&format!("a/{name}: `")).says("--base");
        assert!(!sandbox.path("site/manifest.seal").exists());
    }
    for text in [
        "<a href=../x><a href=b/../../x><a href=https://example.org/../x>",
        "<base href=https://example.org/><a href=/x><a href=../x>",
        "<base href=b/c/><a href=../../../x>",
        "<base href=/><a href=https://example.org/>",
    ] {
        Sandbox::with(&[("site/a/p.html", text)]).run("seal site").exits(0);
    }
}

#[test]
fn a_name_that_rfc_3986_forbids_in_a_base_does_not_stop_its_references() {
    let sandbox = Sandbox::with(&[(
        "site/a[1]/b|c.xml",
        "<a xmlns:x='http://www.w3.org/1999/xlink' x:href='../d'/>",
    )]);
    sandbox.seal("site");
    assert_eq!(sandbox.bindings("site")[0]["target"], "https://example.org/docs/d");
}

#[test]
fn overridden_rules_are_signed_used_and_noted() {
    let sandbox = Sandbox::with(&[("site/p.html", "<a href=?y>")]);
    sandbox.run(&format!("seal site --base {BASE} --rules rfc2396")).exits(0).says("rfc2396");
    let binding = &sandbox.bindings("site")[0];
    assert_eq!([&binding["rules"], &binding["target"]], ["rfc2396", "https://example.org/docs/?y"]);
    assert_eq!(super::notes(&sandbox), ["overridden-rules -"]);
}

#[test]
fn a_binding_stands_once_however_often_and_by_whatever_way_it_is_made() {
    let list = "<a xmlns:x='http://www.w3.org/1999/xlink'><b xml:base='s/' x:href='i'/><b xml:base='./s/' x:href='i'/></a>";
    let sandbox = Sandbox::with(&[
        ("site/l.xml", list),
        ("site/p.html", "<a href=x><img src=x><p style='background:url(x)'>"),
    ]);
    sandbox.seal("site");
    assert_eq!(sandbox.bindings("site").len(), 2);
}

#[test]
fn a_base_that_is_plainly_a_mistake_is_refused_with_the_likely_fix() {
    let sandbox = Sandbox::with(&[
        ("site/index.html", ""),
        ("site/a/b c.pdf", ""),
        ("site/a/index.html", ""),
    ]);
    for (base, said) in [
        ("htps://example.org/d/", "did you mean https://example.org/d/?"),
        ("HTTSP://example.org/d/", "did you mean https://example.org/d/?"),
        ("htp://example.org/d/", "did you mean http://example.org/d/?"),
        ("hxxps://example.org/d/", "did you mean https://example.org/d/?"),
        ("https://https://example.org/d/", "did you mean https://example.org/d/?"),
        ("https://${HOST}/d/", "`${HOST}`, a variable"),
        ("https://$host/d/", "`$host`, a variable"),
        ("https://example.org/$CI_PROJECT_NAME/", "`$CI_PROJECT_NAME`, a variable"),
        ("https://example.org/$version/", "a variable"),
        ("https://example.org/{{version}}/", "a variable"),
        ("https://example.org/%VERSION%/", "a variable"),
        ("https:///d/", "is empty"),
        ("https://.example.org/d/", "is empty"),
        ("C:/site/", "a path on a disk"),
        ("https://example.org/d/index.html", "did you mean https://example.org/d/?"),
        ("https://example.org/d/a/index.html/", "did you mean https://example.org/d/?"),
        ("https://example.org/d/a/b%20c.pdf#page=2", "did you mean https://example.org/d/?"),
    ] {
        sandbox.run(&format!("seal site --base {base}")).exits(2).says(said);
    }
    sandbox
        .run("seal site/index.html --base localhost:8000/")
        .exits(2)
        .says("https://localhost:8000/");
    assert!(!sandbox.path("site/manifest.seal").exists());
}

#[test]
fn an_unusual_base_that_is_no_mistake_is_signed() {
    let sandbox = Sandbox::with(&[("site/chart.js", ""), ("site/tool", "")]);
    for base in [
        "file:///srv/docs/",
        "s3://bucket/docs/",
        "ftp://example.org/",
        "ftps://example.org/",
        "sftp://example.org/",
        "ssh://example.org/",
        "hdfs://example.org/",
        "ipfs://bafy/",
        "https://example.org/chart.js/",
        "https://example.org/tool",
        "https://example.org/caf%C3%A9%20X%20/US$/%24HOME/",
        "https://example.org/web/2020/https://example.net/",
    ] {
        sandbox.run(&format!("seal site --force --base {base}")).exits(0);
    }
}

#[test]
fn seal_says_when_all_canonical_links_name_another_base() {
    let link = |path: &str| format!("<link rel=canonical href=https://example.org/docs/{path}>");
    let sandbox = Sandbox::with(&[
        ("site/index.html", &link("")),
        ("site/a/index.html", &link("a/")),
        ("site/a/b.html", &link("a/b")),
        ("site/é.html", &link("%C3%A9.html")),
        ("site/404.html", "no link"),
    ]);
    for base in
        ["https://example.net/docs/", "https://example.org/", "https://example.org/docs/v2/"]
    {
        let run = sandbox.run(&format!("seal site --force --base {base}")).exits(0);
        run.says(&format!("canonical links name {BASE}, not {base}"));
    }
    sandbox.write("site/copy.html", "<link rel=canonical href=https://example.net/original>");
    assert!(!sandbox.seal("site").stderr.contains("canonical"));
}
