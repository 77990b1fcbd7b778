//! The addresses that visitors ask for, beside each file's own.

use super::{NONE, Site, links, page};
use crate::support::Response;

const HOME: &str =
    "<a href=dir/></a><a href=about></a><link rel=stylesheet href=s.css?v=2><a href=x/gone>";
const FILES: [(&str, &str); 5] = [
    ("index.html", HOME),
    ("dir/index.html", "<p>dir"),
    ("about.html", "<p>about"),
    ("s.css", ""),
    ("unlinked/index.html", "<p>unlinked"),
];

/// A host with clean URLs, which gives `answer` at `address`.
fn except(address: &'static str, answer: fn() -> Response) -> Site {
    Site::new(&FILES, move |path| match path {
        _ if path == address => Some(answer()),
        "about" => Some(page(200, "<p>about")),
        _ => None,
    })
}

#[test]
fn another_page_at_any_address_of_a_file_is_a_change() {
    except("unused", || page(200, "")).verify("--strict").exits(0);
    for (address, file) in [
        ("", "index.html"),
        ("dir/", "dir/index.html"),
        ("about", "about.html"),
        ("s.css?v=2", "s.css"),
        ("unlinked/", "unlinked/index.html"),
    ] {
        let expected = [format!("changed {file}")];
        assert_eq!(except(address, || page(200, "<p>other")).problems(), expected);
    }
    for (address, file) in [("", "index.html"), ("about", "about.html")] {
        let redirected = except(address, || Response::redirect("/docs/dir/"));
        assert_eq!(redirected.problems(), [format!("changed {file}")]);
        let error_page = except(address, || page(404, "<p>other"));
        assert_eq!(error_page.problems(), [format!("missing {file}")]);
    }
    assert_eq!(except("s.css?v=2", || Response::new(404, "")).problems(), ["missing s.css"]);
    except("about", || page(200, "")).verify("").says("other bytes are served at http");
}

#[test]
fn the_url_is_requested_as_it_was_typed() {
    let site = except("/docs", || page(200, "<p>other"));
    site.verify("").exits(0);
    site.sandbox.run(&format!("verify {}", site.server.url("/docs"))).exits(1).says("changed");
}

#[test]
fn a_folder_that_is_served_without_its_slash_has_another_base() {
    let files =
        [("index.html", "<a href=dir>"), ("dir/index.html", "<script src=app.js></script>")];
    let site = Site::new(&files, move |path| (path == "dir").then(|| page(200, files[1].1)));
    assert_eq!(site.problems(), ["base-mismatch dir/index.html"]);
}

#[test]
fn a_link_that_the_host_does_not_serve_is_noted() {
    let site = Site::serving(&FILES, |path, _, usual| match usual.status {
        404 => page(404, &format!("<h1>Nothing at /docs/{path}</h1>")),
        _ => usual,
    });
    assert_eq!(
        site.verify("--json").exits(0).kinds("notes"),
        ["unserved-address", "unseen-additions"]
    );
    site.verify("--strict").exits(1).says("about.html: the server answers with status 404 at");
}

#[test]
fn unsealed_content_at_a_dangling_target_is_added() {
    assert_eq!(except("x/gone", || page(200, "<p>new")).problems(), ["added x/gone"]);
    assert_eq!(except("x/gone", || Response::redirect("/docs/about.html")).problems(), NONE);
    let site = Site::new(&[("a.txt", "1")], |_| None);
    site.sandbox.write("site/index.html", "<p>new");
    assert_eq!(site.problems(), [format!("added {}", site.server.url("/docs/"))]);
}

fn with_fallback(home: &str, fallback: fn() -> Response) -> Site {
    Site::serving(&[("index.html", home)], move |_, _, usual| match usual.status {
        404 => fallback(),
        _ => usual,
    })
}

#[test]
fn a_fallback_page_is_no_addition() {
    const APP: &str = "<a href=users/1></a><img src=img/logo.png>";
    let site = with_fallback(APP, || page(200, APP));
    site.verify("--strict").exits(0);
    // From `users/1`, the page loads this.
    site.sandbox.write("site/users/img/logo.png", "new");
    assert_eq!(site.problems(), ["added users/img/logo.png"]);
    with_fallback(APP, || Response::redirect("/docs/")).verify("--strict").exits(0);

    let unsealed = with_fallback("<a href=gone>", || page(200, "<p>Not found"));
    assert_eq!(
        unsealed.verify("--json").exits(0).kinds("notes"),
        ["fallback-page", "unseen-additions"]
    );
    let script = || Response::new(200, "run()").header("Content-Type", "text/javascript");
    assert_eq!(with_fallback("<script src=a.js></script>", script).problems(), ["added a.js"]);
}

#[test]
fn a_fallback_may_not_stand_in_for_an_index_page() {
    for fallback in ["<p>other", "<p>home"] {
        let files = [("index.html", "<p>home"), ("dir/index.html", "<p>dir")];
        let site = Site::serving(&files, move |path, _, usual| {
            if path == "dir/" || usual.status == 404 { page(200, fallback) } else { usual }
        });
        assert_eq!(site.problems(), ["changed dir/index.html"]);
    }
}

#[test]
fn a_fallback_that_a_page_would_run_or_show_is_added() {
    const SCRIPT: &str = "<script src=gone></script>";
    fn typed(text: &str, kind: &str) -> Response {
        Response::new(200, text).header("Content-Type", kind)
    }
    let applied: [(_, fn() -> _); 5] = [
        (SCRIPT, || typed("run()", "text/plain")),
        (SCRIPT, || page(200, "<!-- -->\nrun()")),
        (SCRIPT, || Response::new(200, "run()")),
        ("<link rel=stylesheet href=gone>", || typed("p {}", "text/plain")),
        ("<img src=gone>", || typed("GIF89a", "image/gif")),
    ];
    for (home, fallback) in applied {
        assert_eq!(with_fallback(home, fallback).problems(), ["added gone"], "{home}");
    }
    let ignored: [(_, fn() -> _); 4] = [
        (SCRIPT, || page(200, "<!-- licence -->\n<!doctype html>")),
        (SCRIPT, || page(200, SCRIPT)),
        (SCRIPT, || typed("run()", "text/plain").header("X-Content-Type-Options", "nosniff")),
        ("<a href=gone>", || typed("run()", "text/plain")),
    ];
    for (home, fallback) in ignored {
        assert_eq!(with_fallback(home, fallback).problems(), NONE, "{home}");
    }
    let files = [("index.html", SCRIPT), ("old.js", "run()")];
    let sealed = Site::serving(&files, |_, _, usual| match usual.status {
        404 => typed("run()", "text/javascript"),
        _ => usual,
    });
    assert_eq!(sealed.problems(), ["added gone"]);
}

#[test]
fn a_copy_of_a_sealed_page_is_added_unless_the_host_has_a_reason_to_send_it() {
    let copied = |link: &str, is_served: fn(&str) -> bool| {
        let files = [("index.html", &*links(&[link])), ("app/draft.html", "<p>draft")];
        Site::new(&files, move |path| is_served(path).then(|| page(200, "<p>draft"))).problems()
    };
    assert_eq!(copied("terms.html", |path| path == "terms.html"), ["added terms.html"]);
    assert_eq!(copied("app/route", |path| path.starts_with("app/")), NONE);
    assert_eq!(copied("App/Draft/", |path| path == "App/Draft/"), NONE);
}

#[test]
fn forms_pings_exclusions_and_the_outside_are_not_requested() {
    let home = "<form action=send></form><a ping=count href=drafts/a></a><a href=../outside></a>\
                <form action=both></form><a href=both></a><a href=manifest.seal>";
    let site = Site::new(&[("index.html", home), ("drafts/a", "")], |_| None);
    site.seal("--exclude drafts/");
    assert_eq!(site.problems(), NONE);
    for path in ["send", "count", "drafts/a", "/outside"] {
        assert!(!site.has_requested(path), "{path}");
    }
    assert!(site.has_requested("both"));
}

#[test]
fn a_host_may_redirect_pages_to_lower_case() {
    const INTRO: &str = "<link rel=stylesheet href=Site.css><a href=Intro.html#top>";
    let netlify = |stylesheet: &'static str| {
        let files = [("Guide/Intro.html", INTRO), ("Guide/Site.css", "p{}")];
        Site::new(&files, move |path| match path {
            "Guide/Intro.html" | "guide/Intro.html" => {
                Some(Response::redirect("/docs/guide/intro"))
            }
            "guide/intro" => Some(page(200, INTRO)),
            "guide/Site.css" => Some(Response::new(200, stylesheet)),
            _ => None,
        })
    };
    netlify("p{}").verify("--strict").exits(0);
    assert_eq!(netlify("a{}").problems(), ["changed Guide/Site.css"]);
}

#[test]
fn a_plus_is_escaped_for_hosts_that_read_it_as_a_space() {
    let s3 = |path: &str| path.contains('+').then(|| Response::new(403, "<?xml?><Error/>"));
    Site::new(&[("c++/a.html", &links(&["../../x"]))], s3).verify("--strict").exits(0);
    // A browser sends the link as it is written.
    let linked = Site::new(&[("a+b.txt", "1"), ("a.html", &links(&["a+b.txt"]))], s3);
    linked.verify("").exits(0).says("a+b.txt: the server answers with status 403 at");
    let other = Site::new(&[("a+b.txt", "1")], |path| (path == "a+b.txt").then(|| page(200, "2")));
    assert_eq!(other.problems(), ["changed a+b.txt"]);
}

#[test]
fn a_server_cannot_keep_the_check_running_with_new_addresses() {
    let count = std::sync::atomic::AtomicUsize::new(0);
    let site = Site::new(&[("a.html", "<a href=#top></a><a href=?again>")], move |path| {
        let number = count.fetch_add(1, std::sync::atomic::Ordering::SeqCst);
        match path.split_once('?') {
            _ if path == "manifest.seal" => None,
            Some((_, "new")) => Some(page(200, "<a href=#top></a><a href=?again>")),
            _ => Some(Response::redirect(&format!("/docs/{number}.html?new"))),
        }
    });
    site.verify("").exits(2).says("addresses for each sealed file or binding");
}
