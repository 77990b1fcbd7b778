//! Each sealed file at its own address, and the seal.

use super::{NONE, Site, links, listed};
use crate::support::{Response, Server};

/// The problems of a site that redirects the page at `path` to `location`, and serves it there.
fn redirected(path: &'static str, page: &str, location: &'static str) -> Vec<String> {
    let bytes = page.to_owned();
    let answer = move |asked: &str| match asked {
        _ if asked == path => Some(Response::redirect(&format!("/docs/{location}"))),
        _ if asked.split('?').next() == Some(location) => Some(Response::new(200, bytes.clone())),
        _ => None,
    };
    Site::new(&[(path, page), ("s.css", "")], answer).problems()
}

#[test]
fn a_site_as_sealed_passes_and_says_what_it_cannot_see() {
    let site =
        Site::new(&[("index.html", &links(&["../x"])), ("a b/#.txt", "1"), ("empty", "")], |_| {
            None
        });
    site.sandbox.write("site/added", "unseen");
    site.verify("").exits(0).says("3 files, 1 binding").says("added to the site cannot be seen");
    assert_eq!(site.verify("--json --strict").exits(0).kinds("notes"), ["unseen-additions"]);
    site.sandbox.run(&format!("verify {}", site.server.url("/docs"))).exits(0);
}

#[test]
fn every_file_that_differs_is_listed() {
    let files = [("a.html", "<a href=x>......"), ("b", "1"), ("c", "2"), ("d", "3"), ("e", "4")];
    let site = Site::new(&files, |path| match path {
        "a.html" => Some(Response::new(200, "<base href=/><a href=x>")),
        "b" => Some(Response::new(200, "9")),
        "c" => Some(Response::new(404, "2")),
        "d" => Some(Response::new(403, "")),
        _ => None,
    });
    assert_eq!(site.problems(), ["changed a.html", "changed b", "missing c", "missing d"]);
    site.verify("").says("/docs/x, now means http").says("refuses it with status 403");
}

#[test]
fn other_bytes_after_a_redirect_are_put_down_to_it() {
    let files = [("index.html", "home"), ("long", "longer than that"), ("short", "1")];
    let answer = |path: &str| {
        ["long", "short"].contains(&path).then(|| Response::redirect("/docs/index.html"))
    };
    let site = Site::new(&files, answer);
    let cause = format!("redirected {}", site.server.url("/docs/index.html"));
    let result = site.verify("--json").exits(1).json();
    assert_eq!(listed(&result["problems"], &["cause", "now"]), [&*cause, &*cause]);
}

#[test]
fn the_url_is_the_base() {
    let site = Site::new(&[("a.html", &links(&["../x"]))], |_| None);
    site.verify(&format!("--base {}", site.server.url("/docs"))).exits(0);
    site.sandbox.seal("site");
    assert_eq!(site.problems(), ["base-mismatch null"]);
    site.verify("--base https://example.org/docs/")
        .exits(2)
        .says("--base is not the URL")
        .says("leave --base out");
}

#[test]
fn the_address_after_redirects_is_a_documents_base() {
    assert_eq!(redirected("page.html", &links(&["s.css"]), "page/"), ["base-mismatch page.html"]);
    assert_eq!(redirected("page.html", &links(&["../out"]), "page/"), ["base-mismatch page.html"]);
    assert_eq!(redirected("page.html", &links(&["/docs/s.css", "#top", "?q"]), "page/"), NONE);
    assert_eq!(redirected("page.html", &links(&["s.css", "../out", "#top"]), "page"), NONE);
    assert_eq!(
        redirected("dir/index.html", &links(&["../s.css", "index.html", "", "#top"]), "dir/"),
        NONE
    );
    assert_eq!(
        redirected("dir/index.html", &links(&["../s.css"]), "dir"),
        ["base-mismatch dir/index.html"]
    );
    assert_eq!(redirected("unread.xml", "<a", "other/unread.xml"), ["base-mismatch unread.xml"]);
    assert_eq!(redirected("i.png", "bytes", "other/i.png"), NONE);
}

#[test]
fn a_redirect_to_another_origin_is_a_mismatch_and_is_not_followed() {
    let (sender, requests) = std::sync::mpsc::channel();
    let other = Server::start(move |request| {
        sender.send(request.path.clone()).unwrap();
        Response::new(200, "1")
    });
    for moved in ["a", "manifest.seal"] {
        let url = other.url("/docs/a");
        let site =
            Site::new(&[("a", "1")], move |path| (path == moved).then(|| Response::redirect(&url)));
        assert_eq!(site.problems(), [format!("base-mismatch {moved}")]);
    }
    assert_eq!(requests.try_iter().count(), 0);
}

#[test]
fn the_seal_may_be_held_locally_or_lie_beside_a_document() {
    let site = Site::new(&[("a.html", &links(&["x"]))], |_| None);
    site.sandbox.shell("mv site/manifest.seal held.seal").exits(0);
    let absent = site.verify("").exits(2).says("there is no seal at");
    absent.says("give the folder's address, not that of a page").says("--seal FILE");
    site.verify("--seal held.seal").exits(0);
    site.sandbox.write("site/manifest.seal", "<h1>Not found</h1>");
    assert_eq!(site.problems(), ["malformed null"]);
    site.verify("").says("/docs/manifest.seal is not a seal");

    let url = site.server.url("/docs/a.html");
    site.sandbox.run(&format!("seal site/a.html --base {url}")).exits(0);
    site.sandbox.run(&format!("verify {url}")).exits(0).says("1 file, 1 binding");
}

#[test]
fn a_password_in_the_url_is_refused_and_not_repeated() {
    let site = Site::new(&[("a", "1")], |_| None);
    let url = site.server.url("/docs/").replace("://", "://user:hunter2@");
    let run = site.sandbox.run(&format!("verify {url} --json")).exits(2);
    let run = run.says("the URL contains a password, and none is sent").says("--header");
    assert!(!(run.stdout + &run.stderr).contains("hunter2"));
}

#[test]
fn the_url_of_an_archive_is_no_site() {
    let site = Site::new(&[("a", "1")], |_| None);
    site.sandbox.shell("tar cf site/all.tar -C site a; $REFSEAL seal site/all.tar").exits(0);
    let url = site.server.url("/docs/all.tar");
    let run = site.sandbox.run(&format!("verify {url}")).exits(2);
    run.says("all.tar is an archive, not a site").says("download it with the seal beside it");
    site.sandbox.run(&format!("show {url}")).exits(0).says("archive: ");
}
