//! Further signed bases, and `seal --json`.

use serde_json::json;

use crate::review::{self, links, listed};
use crate::support::BASE;
use crate::support::forge::{At, Forgery, text};

const MIRROR: &str = "https://mirror.example/copy/";

#[test]
fn a_bundle_verifies_at_each_signed_base_and_at_no_other() {
    let page = links(&["a/b.txt", "#top", "https://example.net/", &format!("{BASE}a/b.txt")]);
    let sandbox = review::site(&[("index.html", &page), ("a/b.txt", "b")]);
    let mirrors =
        format!("--mirror https://z.example --mirror {MIRROR} --mirror {BASE} --mirror {MIRROR}");
    sandbox
        .run(&format!("seal site --base {BASE} {mirrors}"))
        .exits(0)
        .says("1 reference will still lead to the base");
    sandbox.run("excerpt site index.html --output part").exits(0);
    for line in ["verify site", "audit site", "verify part --excerpt"] {
        let at = |base: &str| sandbox.run(&format!("{line} --strict --json --base {base}"));
        let found = at("HTTPS://Mirror.example/copy").exits(0).json();
        assert_eq!(found["mirrors"], json!([MIRROR, "https://z.example/"]));
        assert_eq!((&found["base"], &found["found_at_mirror"]), (&json!(BASE), &json!(MIRROR)));
        let at_base = at(BASE).exits(0).json();
        assert_eq!(at_base["found_at_mirror"], json!(null));
        assert_eq!((&found["left_at_base"], &at_base["left_at_base"]), (&json!(1), &json!(0)));
        at("https://z.example/").exits(0);
        for other in ["https://mirror.example/", "http://z.example/", "https://z.example/copy/"] {
            assert_eq!(at(other).exits(1).kinds("problems"), ["base-mismatch"]);
        }
    }
    sandbox
        .run(&format!("verify site --base {MIRROR}"))
        .says(&format!("mirror: {MIRROR} (found here; the base, which was not checked"));
    sandbox.run(&format!("audit site --base {MIRROR} --html report.html")).exits(0);
    let facts = review::report::report_data(&sandbox, "report.html")["facts"].to_string();
    assert!(facts.contains("found at a mirror") && facts.contains("https://z.example/"), "{facts}");
    sandbox.run("show site").exits(0).says(&format!("mirror: {MIRROR}"));

    sandbox.shell("cp site/manifest.seal old.seal").exits(0);
    sandbox.run(&format!("seal site --force --base {BASE} --unserved a")).exits(0);
    let run = sandbox.run("diff old.seal site").exits(0).says("unserved: was none; is now a");
    run.says(&format!("mirrors: was {MIRROR}, https://z.example/; is now none"));
    assert_eq!(sandbox.run("diff old.seal site --json").json()["old"]["mirrors"][0], MIRROR);
}

#[test]
fn sealing_and_verifying_approve_the_mirrors_that_relocate_does() {
    let xlink = |href: &str| format!("<a xmlns:x='http://www.w3.org/1999/xlink' x:href='{href}'/>");
    let sibling = "https://example.org/other/";
    for (path, content, mirror, refusal) in [
        (
            "a.html",
            links(&["../up"]),
            MIRROR,
            Some(
                "a.html: `../up` meant https://example.org/up, now means https://mirror.example/up",
            ),
        ),
        ("a.html", links(&["../up"]), sibling, None),
        ("a.html", links(&["/docs/a.html"]), MIRROR, Some("1 reference would be retargeted")),
        ("a.html", links(&["/docs/a.html"]), "https://mirror.example/docs/", None),
        (
            "a.html",
            links(&["//cdn.example/x"]),
            "http://mirror.example/",
            Some("http://cdn.example/x"),
        ),
        ("a.html", "<base href=/><a href=x>".to_owned(), MIRROR, Some("`x`")),
        ("a.html", format!("<base href={BASE}><a href=x>"), MIRROR, None),
        ("a.xml", xlink("a b"), MIRROR, Some("a.xml: `a b` has no target")),
        ("a.xml", xlink("https://example.net/a b"), MIRROR, None),
        ("a.xml", "<a>".to_owned(), MIRROR, Some("a.xml is unread")),
    ] {
        let sandbox = review::site(&[(path, &content)]);
        let key = sandbox.fixed_key("key", 1);
        let seal =
            |more: &str| sandbox.run(&format!("seal site --force --key key --base {BASE} {more}"));
        seal("").exits(0);
        let (before, fails) = (sandbox.read("site/manifest.seal"), i32::from(refusal.is_some()));
        sandbox.run(&format!("relocate site --to {mirror} --trust key.pub")).exits(fails);
        let sealed = seal(&format!("--mirror {mirror}")).exits(2 * fails);
        let Some(said) = refusal else {
            sandbox.run(&format!("verify site --trust key.pub --base {mirror}")).exits(0);
            continue;
        };
        sealed.says(said);
        assert!(sandbox.read("site/manifest.seal") == before);

        let mut forgery = Forgery::of(&before);
        *forgery.statement.at("mirrors") = vec![text(mirror)].into();
        let body = forgery.settle();
        sandbox.write("site/manifest.seal", forgery.sign(&body, &key));
        for base in [BASE, mirror] {
            let line = format!("verify site --trust key.pub --base {base}");
            sandbox.run(&line).exits(1).says(said);
            let problems = &sandbox.run(&format!("{line} --json")).json()["problems"];
            assert_eq!(listed(problems, &["kind", "mirror"]), [format!("bad-mirror {mirror}")]);
        }
    }
}

#[test]
fn a_path_from_the_root_may_lead_from_a_mirror_to_the_base() {
    let sandbox =
        review::site(&[("404.html", "<link rel=stylesheet href=/2.0/a.css>"), ("a.css", "")]);
    let (base, latest) = ("https://example.org/2.0/", "https://example.org/latest/");
    sandbox.run(&format!("seal site --base {base} --mirror {latest}")).exits(0);
    let verdict =
        sandbox.run(&format!("verify site --base {latest} --strict --json")).exits(0).json();
    assert_eq!(verdict["left_at_base"], 1);
    // A move leaves nothing at the base.
    sandbox.run(&format!("relocate site --to {latest}")).exits(1);
}

#[test]
fn a_mirror_needs_a_base_and_is_checked_as_one() {
    let sandbox = review::site(&[("a.html", "<a href=#top>")]);
    let seal = |more: &str| sandbox.run(&format!("seal site {more}")).exits(2);
    seal(&format!("--mirror {MIRROR}")).says("the bundle has no base");
    seal(&format!("--base {BASE} --mirror htps://a.example/")).says("--mirror: the base does not");
    seal(&format!("--base {BASE} --mirror {MIRROR} --bytes-only a.html")).says("a.html is unread");
    let many: Vec<_> = (0..17).map(|number| format!("--mirror {MIRROR}{number}")).collect();
    seal(&format!("--base {BASE} {}", many.join(" "))).says("16 mirrors");

    sandbox.run(&format!("seal site/a.html --base {BASE} --mirror {MIRROR}")).exits(0);
    sandbox.run(&format!("verify site/a.html --base {MIRROR}a.html")).exits(0);
    sandbox.run(&format!("verify site/a.html --base {MIRROR}b.html")).exits(1);
}

#[test]
fn seal_prints_its_result_as_json() {
    let sandbox = review::site(&[("a.html", &links(&["http://["])), ("b.xml", "<"), ("c.log", "")]);
    let line = format!("seal site --base {BASE} --exclude *.log --unserved b.xml --json");
    let run = sandbox.run(&line).exits(0);
    let (sealed, verified) = (run.json(), sandbox.run("verify site --json").exits(0).json());
    for key in [
        "ok",
        "id",
        "created",
        "base",
        "mirrors",
        "files",
        "bindings",
        "excluded",
        "unserved_patterns",
    ] {
        assert!(!sealed[key].is_null() && sealed[key] == verified[key], "{key}");
    }
    assert_eq!((&sealed["seal"], &sealed["unresolved"]), (&json!("site/manifest.seal"), &json!(1)));
    assert_eq!(run.kinds("notes"), ["unread"]);
    assert_eq!(sandbox.run(&line).exits(2).json()["ok"], false);
}

#[test]
fn an_audit_at_a_mirror_finds_what_is_still_loaded_from_the_base() {
    let hostless = BASE.trim_start_matches("https:");
    for (page, status) in [
        (format!("<script src={BASE}a.js></script>"), 1),
        (format!("<script src={hostless}a.js></script>"), 1),
        (format!("<base href={hostless}><script src=a.js></script>"), 1),
        (format!("<a href={BASE}a.js></a><script src=a.js></script>"), 0),
    ] {
        let sandbox = review::site(&[("index.html", &page), ("a.js", "")]);
        sandbox.run(&format!("seal site --base {BASE} --mirror {MIRROR}")).exits(0);
        let audit = "audit site --deny unsealed-resource --base";
        sandbox.run(&format!("{audit} {BASE}")).exits(0);
        sandbox.run(&format!("{audit} {MIRROR}")).exits(status).says("still gets 1 reference");
        sandbox.run(&format!("{audit} {MIRROR} --allow {BASE}")).exits(0);
    }
}
