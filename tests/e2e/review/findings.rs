//! For each kind of finding, a small bundle that has it and a near twin that has none.

use super::{Files, NONE, found, links, listed, site};
use crate::support::BASE;

/// The findings of `files`, which a seal must not change.
#[track_caller]
fn findings(files: Files) -> Vec<String> {
    let sandbox = site(files);
    let unsealed = found(&sandbox, "site");
    sandbox.seal("site");
    assert_eq!(found(&sandbox, "site"), unsealed);
    unsealed
}

/// The findings of a page `a/p.html`, beside a few sound files.
#[track_caller]
fn of_page(page: &str) -> Vec<String> {
    findings(&[
        ("a/p.html", page),
        ("index.html", "<h1 id=title></h1><a name='d é'></a><p id=12>"),
        ("a/my file.html", ""),
        ("a/caf\u{e9}.png", ""),
        ("a/100%41.txt", ""),
        ("img/i.png", ""),
        ("img/index.js", ""),
        ("app/index.php", ""),
    ])
}

#[test]
fn dangling() {
    for reference in ["gone.html", "../a/p.html/", "100A.txt", "../img/", "/docs/b/"] {
        assert_eq!(of_page(&links(&[reference])), [format!("dangling {reference}")]);
    }
    let served = [
        "p",
        "p.html?x=1",
        "..",
        "../",
        "/docs",
        "my%20file",
        "my file.html",
        "100%2541.txt",
        "caf%C3%A9.png",
        "..//img/i.png",
        "../app/",
        "../manifest.seal",
        "https://other.example/gone",
    ];
    assert_eq!(of_page(&links(&served)), NONE);
    assert_eq!(of_page("<form action=search></form>"), NONE);
    assert_eq!(findings(&[("README.md", "[images](img/)"), ("img/i.png", "")]), NONE);
    let wiki = [("a.md", "[b](b#top) [c](c)"), ("b.md", ""), ("p.html", "<a href=b>")];
    assert_eq!(findings(&wiki), ["dangling c", "dangling b"]);
}

#[test]
fn an_address_without_its_scheme_is_named_as_the_likely_cause() {
    site(&[("p.html", &links(&["docs@example.org", "logo@2x.png"]))])
        .run("audit site")
        .says("no file docs@example.org; it may lack `mailto:`\n")
        .says("no file logo@2x.png\n");
}

#[test]
fn escapes() {
    for reference in ["../../policy.txt", "/policy.txt", "//other.example/", "../../docs2/"] {
        assert_eq!(of_page(&links(&[reference])), [format!("escapes {reference}")]);
    }
    assert_eq!(
        of_page(&links(&["../../docs/", "/docs/a/p.html", "https://example.org/policy.txt"])),
        NONE
    );
}

#[test]
fn unsealed_resource() {
    let url = "https://cdn.example/x";
    for tag in [
        "<script src=@></script>",
        "<img src=@>",
        "<iframe src=@></iframe>",
        "<link rel=stylesheet href=@>",
        "<p style='background: url(@)'>",
    ] {
        assert_eq!(of_page(&tag.replace('@', url)), [format!("unsealed-resource {url}")]);
        assert_eq!(of_page(&tag.replace('@', "../img/i.png")), NONE);
    }
    assert_eq!(
        of_page(&format!(
            "<a href={url}></a><link rel=canonical href={url}><iframe src=about:blank>"
        )),
        NONE
    );
}

#[test]
fn an_excluded_index_page_is_unsealed_whatever_else_its_folder_has() {
    for other in ["app/index.xml", "app/index.htm"] {
        let sandbox = site(&[("p.html", "<iframe src=app/></iframe>"), (other, "<p/>")]);
        assert_eq!(found(&sandbox, "site"), NONE);
        sandbox.write("site/app/index.html", "");
        sandbox.run(&format!("seal site --base {BASE} --exclude app/index.html")).exits(0);
        assert_eq!(found(&sandbox, "site"), ["unsealed-resource app/"], "{other}");
        let verdict = sandbox.run(&format!("verify site --base {BASE} --strict --json")).exits(1);
        assert_eq!(listed(&verdict.json()["notes"], &["kind"]), ["excluded-target"], "{other}");
    }
    let sandbox = site(&[("p.html", "<iframe src=app/></iframe>"), ("app/index.html", "")]);
    assert_eq!(found(&sandbox, "site --exclude index.htm"), NONE);
}

#[test]
fn a_resource_that_misses_an_excluded_path_by_letter_case_is_unsealed() {
    let sandbox = site(&[("p.html", "<script src=draftS/x.js></script>"), ("Drafts/x.js", "")]);
    assert_eq!(
        found(&sandbox, "site --exclude Drafts/"),
        ["unsealed-resource draftS/x.js", "dangling draftS/x.js"]
    );
}

#[test]
fn a_resource_that_is_excluded_or_behind_a_symlink_is_unsealed_and_not_dangling() {
    let sandbox =
        site(&[("p.html", "<script src=lib.js></script>\n<img src=big/i.png>"), ("big/i.png", "")]);
    sandbox.symlink("../lib.js", "site/lib.js");
    sandbox.run(&format!("seal site --base {BASE} --exclude big/")).exits(0);
    assert_eq!(
        found(&sandbox, "site"),
        ["unsealed-resource lib.js", "unsealed-resource big/i.png"]
    );
}

#[test]
fn an_audit_and_a_verdict_agree_on_which_targets_are_excluded() {
    let frames =
        ["v1.2", "lib.js", "v3", "gone.png"].map(|it| format!("<iframe src={it}></iframe>\n"));
    let sandbox = site(&[("p.htm", &frames.concat())]);
    for (patterns, excluded) in [
        ("v1.2/ --exclude lib.js/ --exclude v3/", &["v1.2", "lib.js", "v3"][..]),
        ("*.html", &["v1.2", "v3"]),
    ] {
        sandbox.run(&format!("seal site --base {BASE} --force --exclude {patterns}")).exits(0);
        let notes =
            sandbox.run(&format!("verify site --base {BASE} --json")).json()["notes"].take();
        let mut noted = listed(&notes, &["reference"]);
        noted.sort_by_key(|it| excluded.iter().position(|name| name == it));
        let findings = found(&sandbox, "site");
        let unsealed = findings.iter().filter_map(|it| it.strip_prefix("unsealed-resource "));
        assert_eq!(noted, excluded);
        assert_eq!(unsealed.collect::<Vec<_>>(), excluded);
    }
}

#[test]
fn foreign_base() {
    assert_eq!(
        of_page("<base href=https://evil.example/>\n<a href=p.html>"),
        ["foreign-base https://evil.example/", "escapes p.html"]
    );
    assert_eq!(of_page("<base href=/docs>"), ["foreign-base /docs"]);
    assert_eq!(of_page("<base href=/docs/>\n<a href=a/p.html>"), NONE);
}

#[test]
fn ambiguous() {
    for reference in [r"..\index.html", "%2e%2e/index.html", "../../../docs/"] {
        assert_eq!(of_page(&links(&[reference])), [format!("ambiguous {reference}")]);
    }
    assert_eq!(of_page(&links(&[" ../index.html ", "HTTPS://Other.example:443"])), NONE);
    assert_eq!(of_page("<noscript><base href=../></noscript>"), ["ambiguous ../"]);
    assert_eq!(of_page("<base href=../>"), NONE);
}

#[test]
fn rules_disagree_on_another_resource_and_not_on_another_spelling() {
    let ambiguous = |reference: &str| {
        let run = site(&[("p.html", &format!("<a href='{reference}'>"))])
            .run("audit site --base https://example.org/a/b/ --json");
        let found = listed(&run.json()["findings"], &["message"]);
        found.iter().find_map(|it| Some(it.strip_prefix("RFC 3986 tools take it to ")?.to_owned()))
    };
    for (reference, target) in [
        (r"..\c", "https://example.org/a/b/..%5Cc"),
        ("%2e%2E/c", "https://example.org/a/b/%2e%2E/c"),
        ("https:c", "https:c"),
        ("http:/other.example/c", "http:/other.example/c"),
        ("///other.example/c", "https:///other.example/c"),
        (r"https://one.example\@two.example/", "https://one.example%5C@two.example/"),
        ("c\n.html", "https://example.org/a/b/c%0A.html"),
        (r"c\100%.html", "https://example.org/a/b/c%5C100%25.html"),
    ] {
        assert_eq!(ambiguous(reference).as_deref(), Some(target));
    }
    for reference in [
        "HTTPS://Example.ORG:443",
        " my file.html\n",
        "café/100%.html?a=\"b\"#c d",
        "a[1]|{b}^.html",
        "https://bücher.example/",
        "//[::1]:443/x/../y",
        "mailto:Some One@example.org",
        "MAILTO:a@example.org?subject=a b",
        "file:///etc/hosts",
        "file://localhost/etc/hosts",
        r"c?d\e#f\g",
        "a%2eb/%7Ec",
        "../../../../c",
    ] {
        assert_eq!(ambiguous(reference), None, "{reference}");
    }
}

#[test]
fn unresolvable() {
    assert_eq!(of_page(&links(&["http://host:port/"])), ["unresolvable http://host:port/"]);
    assert_eq!(of_page(&links(&["http://host:8080/"])), NONE);
}

#[test]
fn unread() {
    assert_eq!(findings(&[("feed.xml", "<feed><entry></feed>")]), ["unread null"]);
    assert_eq!(findings(&[("feed.xml", "<feed><entry/></feed>")]), NONE);
}

#[test]
fn near_miss() {
    for reference in ["P.html", "../IMG/i.png", "cafe\u{301}.png"] {
        assert_eq!(
            of_page(&links(&[reference])),
            ["dangling", "near-miss"].map(|kind| format!("{kind} {reference}"))
        );
    }
    assert_eq!(of_page(&links(&["p.html", "caf\u{e9}.png"])), NONE);
}

#[test]
fn name_clash() {
    assert_eq!(findings(&[("Read.txt", ""), ("read.txt", "")]), ["name-clash null"]);
    assert_eq!(findings(&[("\u{e9}.txt", ""), ("e\u{301}.txt", "")]), ["name-clash null"]);
    assert_eq!(findings(&[("\u{e9}.txt", ""), ("e.txt", "")]), NONE);
    assert_eq!(findings(&[("a/Img/1", ""), ("b/img/2", ""), ("img/3", "")]), NONE);
    site(&[("a/Img/1", ""), ("a/img/2", ""), ("a/img/3", ""), ("Legal", ""), ("legal/x/4", "")])
        .run("audit site")
        .says("name-clash: 2 findings")
        .says("a/img/2: a/img/ and a/Img/ differ only in letter case")
        .says("legal/x/4: legal/ and Legal differ only in letter case");
}

#[test]
fn missing_fragment() {
    for reference in ["../#Title", "../#gone/part", "../index.html#gone", "#title"] {
        assert_eq!(of_page(&links(&[reference])), [format!("missing-fragment {reference}")]);
    }
    let sound = [
        "../#title",
        "../#d%20%C3%A9",
        "#",
        "#top",
        "../#:~:text=a",
        "#/route",
        "../#12-20",
        "../#title/part",
        "../img/i.png#x",
        "https://other.example/#gone",
    ];
    assert_eq!(of_page(&links(&sound)), NONE);
    let scripted = "<script>go(location.hash)</script><a href=#gone><a href=#/route>";
    assert_eq!(of_page(scripted), ["missing-fragment #gone"]);
    for dropped in ["<td id=x>", "<form><form id=x></form>", "<body id=y><body id=x>"] {
        assert_eq!(of_page(&format!("{dropped}<a href=#x>")), ["missing-fragment #x"], "{dropped}");
    }
    assert_eq!(of_page("<table><tr><td id=x><a href=#x>"), NONE);
}

#[test]
fn with_no_base_a_reference_that_leaves_still_escapes() {
    let sandbox = site(&[("p.html", &links(&["p.html", "/p.html", "../p.html"]))]);
    let run = sandbox.run("audit site --json").exits(0);
    assert_eq!(listed(&run.json()["findings"], &["kind", "line"]), ["escapes 2", "escapes 3"]);
}
