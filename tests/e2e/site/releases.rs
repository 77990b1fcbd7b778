//! Mirrors, staging copies, files that a host hides, and seals that are named by their URLs.

use super::{NONE, Site, links, listed, page};
use crate::support::{BASE, Response};

#[test]
fn a_site_passes_at_a_signed_mirror() {
    let files =
        [("index.html", "<base href=a/><a href=b.txt></a><a href=../new>"), ("a/b.txt", "b")];
    let site = Site::serving(&files, |_, _, usual| {
        usual.header("Content-Security-Policy", "base-uri 'self'")
    });
    let url = site.server.url("/docs/");
    site.sandbox.run(&format!("seal site --force --base {BASE} --mirror {url}")).exits(0);
    assert_eq!(site.verify("--strict --json").exits(0).json()["found_at_mirror"], url);
    site.sandbox.write("settings", format!("base = '{BASE}'"));
    site.verify("--config settings").exits(0).says("(found here)");
    site.sandbox.write("site/new", "unsealed");
    assert_eq!(site.problems(), ["added new"]);
}

#[test]
fn a_staging_copy_is_checked_but_for_its_location() {
    let site = Site::new(&[("index.html", &links(&["../x", "a"])), ("a", "1")], |_| None);
    site.sandbox.seal("site");
    site.verify("").exits(1).says("base-mismatch").says("--staging checks a copy");
    site.verify("--staging --strict").exits(0).says("2 bindings; its location was not checked");
    let notes = &site.verify(&format!("--staging --base {BASE} --json")).exits(0).json()["notes"];
    let staging = format!("unchecked-location {}", site.server.url("/docs/"));
    assert_eq!(listed(notes, &["kind", "found"]), [&*staging, "unseen-additions null"]);
    site.verify("--staging --base https://example.net/").exits(1).says("base-mismatch");
    site.sandbox.run("verify site --staging").exits(2).says("--staging is for a URL");
    site.sandbox.write("site/a", "2");
    site.verify("--staging").exits(1).says("changed: a");
}

#[test]
fn an_unserved_file_is_counted_apart_and_still_sealed() {
    let files = [("a", "1"), ("_redirects", "/a /b"), ("_headers", "/*"), ("_shown", "1")];
    let site = Site::new(&files, |path| match path {
        "_redirects" => Some(Response::new(404, "")),
        "_headers" => Some(Response::new(403, "")),
        _ => None,
    });
    site.verify("").exits(1).says("missing: _redirects").says("--unserved GLOB");
    site.seal("--unserved /_*");
    site.verify("--strict")
        .exits(0)
        .says("unserved: /_*")
        .says("2 files not served and not checked");
    assert_eq!(site.verify("--json").json()["unserved"], 2);

    site.sandbox
        .shell(
            "echo x | tee site/_redirects site/_shown; rm site/_headers; tar cf site.tar -C site .",
        )
        .exits(0);
    assert_eq!(site.problems(), ["changed _shown"]);
    for bundle in ["site", "site.tar"] {
        let run = site.sandbox.run(&format!("verify {bundle} --json"));
        assert_eq!(
            super::problems(run),
            ["missing _headers", "changed _redirects", "changed _shown"]
        );
    }
}

#[test]
fn an_unserved_file_may_be_absent_and_nothing_else() {
    let problems = |page: &str, answer: fn(&str) -> Response| {
        let site =
            Site::serving(&[("index.html", page), ("_r", "1")], move |path, request, usual| {
                if path == "_r" { answer(request.header("accept")) } else { usual }
            });
        site.seal("--unserved _r");
        site.problems()
    };
    assert_eq!(problems("", |_| Response::new(410, "")), NONE);
    assert_eq!(problems("", |_| Response::new(200, "")), ["changed _r"]);
    assert_eq!(problems("home", |_| Response::redirect("/docs/")), ["changed _r"]);
    for page in ["<a href=_r>", "<script src=_r></script>"] {
        assert_eq!(problems(page, |_| Response::new(404, "")), ["missing _r"]);
    }
    let by_use = |accept: &str| {
        Response::new(if accept.starts_with("text/css") { 200 } else { 404 }, "")
            .header("Vary", "Accept")
    };
    assert_eq!(problems("", by_use), ["changed _r"]);
}

#[test]
fn a_host_may_answer_for_an_unserved_file_with_its_fallback() {
    let host = |home: &str, fallback: fn() -> Response| {
        let files = [("index.html", home), ("app.html", "<p>app"), ("_r", "1"), ("_r.js", "2")];
        let site = Site::serving(&files, move |path, _, usual| {
            let is_known = ["", "index.html", "app.html", "manifest.seal"].contains(&path);
            if is_known { usual } else { fallback() }
        });
        site.seal("--unserved _r*");
        site
    };
    let sealed: fn() -> Response = || page(200, "<p>app");
    let varying = || page(200, "<p>app").header("Vary", "Accept");
    for fallback in [sealed, varying, || page(200, "<p>?"), || Response::redirect("/docs/app.html")]
    {
        host("", fallback).verify("--strict").exits(0).says("2 files not served and not checked");
    }
    assert_eq!(host("<a href=_r>", sealed).problems(), ["changed _r"]);
    assert_eq!(host("", || page(200, "run()")).problems(), ["added _r.js"]);
    let refreshing = || page(200, "<p>app").header("Refresh", "0; url=/other");
    assert_eq!(host("", refreshing).problems(), ["changed app.html"]);

    let site = host("", sealed);
    site.seal("--unserved _r");
    assert_eq!(site.problems(), ["changed _r.js"]);
}

#[test]
fn a_hidden_page_is_missing_however_a_link_spells_it() {
    for (link, name) in [("a/", "a/index.html"), ("a", "a.html"), ("#", "index.html")] {
        let site = Site::new(&[("b.html", &links(&[link])), (name, "")], |path| {
            (!["b.html", "manifest.seal"].contains(&path)).then(|| Response::new(404, ""))
        });
        site.seal(&format!("--unserved {name}"));
        assert_eq!(site.problems(), [format!("missing {name}")]);
    }
}

#[test]
fn a_seal_may_be_named_by_its_url() {
    let site = Site::new(&[("a.html", &links(&["../x"]))], |_| None);
    let run = |line: String| site.sandbox.run(&line);
    let id = site.verify("--json").json()["id"].clone();
    site.sandbox.write("next/a.html", format!("<base href=/y/z/>{}", links(&["../x"])));
    for url in ["/docs", "/docs/", "/docs/manifest.seal"].map(|path| site.server.url(path)) {
        run(format!("show {url}")).exits(0).says(id.as_str().unwrap()).says("`../x`");
        run(format!("verify {url}")).exits(0).says("1 file, 1 binding");
        let next = run(format!("seal next --force --base {BASE} --supersedes {url} --json"));
        assert_eq!(next.exits(0).json()["supersedes"], id);
        run(format!("diff {url} next"))
            .exits(1)
            .says("supersedes the old")
            .says("1 reference retargeted");
    }
    let url = site.server.url("/docs/");
    site.sandbox.write("site/manifest.seal", "<h1>Log in</h1>");
    run(format!("show {url}")).exits(1).says("is not a seal");
    run(format!("diff {url} next")).exits(1).says("malformed");
    run(format!("seal next --force --supersedes {url}none")).exits(2).says("there is no seal at");
}
