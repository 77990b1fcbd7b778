//! What a page loads is requested as a browser would, whatever the seal binds.

use super::{NONE, Site, problems};
use crate::support::{BASE, Response};

/// A site whose server has another script at `swapped`.
fn with_other_script(files: &[(&str, &str)], swapped: &'static str) -> Site {
    Site::new(files, move |path| {
        let script = |text| Response::new(200, text).header("Content-Type", "text/javascript");
        (path == swapped).then(|| script("steal()"))
    })
}

#[test]
fn a_seal_of_revision_1_does_not_hide_a_swapped_module() {
    let files = [
        ("index.html", "<script src=a.js></script>"),
        ("a.js", "import('./b.js?v=1')"),
        ("b.js", ""),
    ];
    let site = with_other_script(&files, "b.js?v=1");
    assert_eq!(site.problems(), ["changed b.js"]);
    site.sandbox.seal_at_revision_and_base("site", 1, &site.server.url("/docs/"));
    assert_eq!(problems(site.verify("--json --trust old.pub")), ["changed b.js"]);
}

#[test]
fn a_redirect_that_retargets_an_import_fails_at_every_revision() {
    let files = [
        ("index.html", "<script src=a.js></script>"),
        ("a.js", "import('./b.js')"),
        ("b.js", "1"),
        ("old/b.js", "2"),
    ];
    let site = Site::new(&files, |path| match path {
        "a.js" => Some(Response::redirect("old/a.js")),
        "old/a.js" => Some(Response::new(200, "import('./b.js')")),
        _ => None,
    });
    assert_eq!(site.problems(), ["base-mismatch a.js"]);
    site.sandbox.seal_at_revision_and_base("site", 1, &site.server.url("/docs/"));
    assert_eq!(problems(site.verify("--json --trust old.pub")), ["base-mismatch a.js"]);
}

#[test]
fn a_script_is_found_however_it_is_loaded() {
    let map = r#"<script type=importmap>{"imports": {"lib/": "./"}}</script>"#;
    for (page, name, text) in [
        (&*format!("{map}<script>import('lib/new.js')</script>"), "a.txt", ""),
        (&format!("{map}<script src=sub/a.js></script>"), "sub/a.js", "import('lib/new.js')"),
        ("<script src=a.txt></script>", "a.txt", "import('./new.js')"),
        ("<script src=sub/a.js></script>", "sub/a.js", "new Worker('new.js')"),
        ("<iframe srcdoc='<script src=new.js></script>'></iframe>", "a.txt", ""),
    ] {
        let site = with_other_script(&[("index.html", page), (name, text)], "new.js");
        assert_eq!(site.problems(), ["added new.js"], "{page}");
    }
}

#[test]
fn a_script_that_many_folders_share_is_requested_once() {
    let page = "<meta charset=utf-8><script src=../a.js></script>";
    let site = Site::new(
        &[("a/p.html", page), ("b/p.html", page), ("a.js", "new Worker('w.js')")],
        |_| None,
    );
    assert_eq!(site.problems(), NONE);
    assert!(site.has_requested("a/w.js") && site.has_requested("b/w.js"));
    assert_eq!(site.requested.lock().unwrap().iter().filter(|path| *path == "a.js").count(), 1);
}

#[test]
fn at_a_mirror_what_loads_from_the_base_is_noted() {
    for (markup, notes) in [
        (format!("<script src={BASE}a.js></script>"), &["unchecked-load", "unseen-additions"][..]),
        (format!("<a href={BASE}a.js></a><script src=a.js></script>"), &["unseen-additions"]),
    ] {
        let site = Site::new(&[("index.html", &markup), ("a.js", "")], |_| None);
        let mirror = site.server.url("/docs/");
        site.sandbox.run(&format!("seal site --force --base {BASE} --mirror {mirror}")).exits(0);
        assert_eq!(site.verify("--json").exits(0).kinds("notes"), notes);
        site.verify("--strict").exits(i32::from(notes.len() > 1));
    }
}
