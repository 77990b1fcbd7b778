//! What fails an audit, and what `--allow` and `--baseline` accept.

use super::{NONE, listed, site};
use crate::support::{BASE, Run, Sandbox};

fn gate(sandbox: &Sandbox, options: &str) -> Run {
    sandbox.run(&format!("audit site --base {BASE} --deny all {options}"))
}

/// Each finding that fails the gate, as `kind document`.
#[track_caller]
fn denied(sandbox: &Sandbox, options: &str) -> Vec<String> {
    let run = gate(sandbox, &format!("--json {options}"));
    let all = listed(&run.json()["findings"], &["kind", "document", "accepted"]);
    let denied: Vec<_> =
        all.iter().filter_map(|it| Some(it.strip_suffix(" null")?.into())).collect();
    run.exits(i32::from(!denied.is_empty()));
    denied
}

/// Each pattern, with targets that it allows and targets that it does not.
const PATTERNS: &[(&str, &[&str], &[&str])] = &[
    (
        "https://cdn.test/*",
        &["https://cdn.test/a/b.js?v=1#c", "HTTPS://CDN.test:443/", "//cdn.test/css?family=A:1,2"],
        &[
            "http://cdn.test/a.js",
            "https://cdn.test:8443/a.js",
            "https://cdn.test.evil.test/a.js",
            "https://cdn.test@evil.test/a.js",
            "https://evil.test/https://cdn.test/a.js",
            "https://a.cdn.test/a.js",
        ],
    ),
    ("HTTPS://CDN.test:443", &["https://cdn.test/a/b.js"], &["https://cdn.testing/a.js"]),
    (
        "https://*.cdn.test/",
        &["https://a.cdn.test/a.js", "https://a.b.cdn.test/a.js"],
        &["https://evilcdn.test/", "https://evil.test/.cdn.test/", "https://evil.test?.cdn.test/"],
    ),
    (
        "https://cdn.test/lib/",
        &["https://cdn.test/lib/a/b.js"],
        &[
            "https://cdn.test/library.js",
            "https://cdn.test/LIB/a.js",
            "https://cdn.test/lib/../a.js",
            "https://cdn.test/lib/..%2Fa.js",
        ],
    ),
    (
        "https://cdn.test/*.css",
        &["https://cdn.test/a.css", "https://cdn.test/a.css#b"],
        &["https://cdn.test/a/b.css", "https://cdn.test/a.js?.css", "https://cdn.test/a.js#.css"],
    ),
    ("https://cdn.test/**/a.css", &["https://cdn.test/b/c/a.css"], &["https://cdn.test/ba.css"]),
    (
        "https://cdn.test/[a].js",
        &["https://cdn.test/[a].js"],
        &["https://cdn.test/a.js", "https://cdn.test/[a].js/b", "https://cdn.test/[a].js?b"],
    ),
    (
        "https://cdn.test/js?id=G-1&*",
        &["https://cdn.test/js?id=G-1&l=a/b"],
        &["https://cdn.test/js?id=G-2&l=a", "https://cdn.test/js", "https://cdn.test/jsxid=G-1&"],
    ),
    ("app/", &["app/settings", "/docs/app/a/b"], &["apple", "/app/settings", "a/app/settings"]),
    ("/é/*", &["/%C3%A9/a", "../é/a"], &["é/a"]),
];

#[test]
fn a_pattern_allows_what_it_says_and_no_more() {
    for (pattern, allowed, refused) in PATTERNS {
        let script = |target: &&str| format!("<script src='{target}'></script>");
        let sandbox = site(&[("index.html", &allowed.iter().map(script).collect::<String>())]);
        assert_eq!(denied(&sandbox, &format!("--allow {pattern}")), NONE, "{pattern}");
        for target in *refused {
            sandbox.write("site/index.html", script(target));
            assert_ne!(denied(&sandbox, &format!("--allow {pattern}")), NONE, "{pattern} {target}");
        }
    }
}

#[test]
fn an_allowed_target_is_counted_and_allows_no_base_or_second_target() {
    let sandbox = site(&[("a.html", "<img src=https://cdn.test/a.png>")]);
    let run = gate(&sandbox, "--allow https://cdn.test/ --allow cdn.test").exits(0);
    run.says("1 finding (1 allowed)").says("https://example.org/docs/cdn.test matches no finding");
    gate(&sandbox, "--allow https://cdn.test*").exits(2).says("only in front");
    gate(&sandbox, "--allow=").exits(2).says("it is empty");

    sandbox.write("site/b.html", "<base href=https://cdn.test/>");
    sandbox.write("site/c.html", r"<img src='https://cdn.test\@evil.test/a.png'>");
    let found = denied(&sandbox, "--allow https://cdn.test/");
    assert_eq!(found, ["foreign-base b.html", "ambiguous c.html"]);
}

const PAGE: &str = "<img src=https://cdn.test/a>\n<a href=https://cdn.test/b></a>\n\
                    <a href=gone></a>\n<a href=../up></a>\n<style>p{background:url(//cdn.test/c)}</style>";

fn with_baseline(files: super::Files) -> Sandbox {
    let sandbox = site(files);
    sandbox.write("known.json", gate(&sandbox, "--json").exits(1).stdout);
    sandbox
}

#[test]
fn a_baseline_accepts_its_findings_wherever_their_lines_have_moved() {
    let sandbox = with_baseline(&[("a.html", PAGE)]);
    let moved: Vec<_> = PAGE.lines().rev().collect();
    sandbox.write("site/a.html", format!("<p>New\n\n{}", moved.join(" ")));
    gate(&sandbox, "--baseline known.json").exits(0).says("5 findings (5 in the baseline)");

    // What it writes is the next baseline, also in the encoding of PowerShell 5.
    let next = gate(&sandbox, "--baseline known.json --json").exits(0).stdout;
    let wide: Vec<_> =
        format!("\u{feff}{next}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("known.json", wide);
    sandbox.write("site/gone", "");
    gate(&sandbox, "--baseline known.json").exits(0).says("1 finding of the baseline is gone");
}

#[test]
fn a_baseline_hides_nothing_new() {
    let sandbox = with_baseline(&[("a.html", PAGE)]);
    for (old, new, kinds) in [
        ("<img", "<img src=https://cdn.test/a><img", &["unsealed-resource"][..]),
        (
            "<img src=https://cdn.test/a>",
            "<script src=https://cdn.test/a></script>",
            &["unsealed-resource"],
        ),
        ("<img", "<iframe src=https://cdn.test/a></iframe><img", &["unsealed-resource"]),
        (
            "<a href=https://cdn.test/b></a>",
            "<script src=https://cdn.test/b></script>",
            &["unsealed-resource"],
        ),
        ("cdn.test/a>", "cdn.test/a?v=2>", &["unsealed-resource"]),
        ("<a href=gone></a>", "<script src=gone></script>", &["dangling"]),
        ("<a href=gone></a>", "<a href=gone></a><a href=gone></a>", &["dangling"]),
        ("<a href=../up></a>", "<meta http-equiv=refresh content='0;../up'>", &["escapes"]),
        (
            "p{background:url(//cdn.test/c)}",
            "@import url(//cdn.test/c);",
            &["escapes", "unsealed-resource"],
        ),
        ("<img", "<base href=b/><img", &["dangling", "dangling"]),
    ] {
        sandbox.write("site/a.html", PAGE.replace(old, new));
        let expected: Vec<_> = kinds.iter().map(|kind| format!("{kind} a.html")).collect();
        assert_eq!(denied(&sandbox, "--baseline known.json"), expected, "{new}");
    }
    sandbox.write("site/a.html", PAGE);
    sandbox.write("site/b.html", "<a href=gone>");
    sandbox.write("site/Gone", "");
    let found = denied(&sandbox, "--baseline known.json");
    assert_eq!(found, ["near-miss a.html", "dangling b.html", "near-miss b.html"]);
}

#[test]
fn what_was_not_decided_or_not_verified_is_never_accepted() {
    for (file, text, kind) in [
        ("a.pdf", "%PDF-1.7", "unread"),
        (
            "a.atom",
            "<feed xmlns='http://www.w3.org/2005/Atom' xml:base='//['><link href='a'/></feed>",
            "unresolvable",
        ),
    ] {
        let sandbox = with_baseline(&[(file, text)]);
        let options = "--baseline known.json --allow ** --allow https://*/";
        assert_eq!(denied(&sandbox, options), [format!("{kind} {file}")]);
        let audit =
            |deny| sandbox.run(&format!("audit site --base {BASE} {options} --deny {deny}"));
        audit("unsealed-resource").exits(1).says("may hide denied findings");
        audit(kind).exits(0).says("undecided");
    }
    let sandbox = with_baseline(&[("a.html", PAGE)]);
    sandbox.seal("site");
    sandbox.write("site/a.html", format!("{PAGE} "));
    gate(&sandbox, "--baseline known.json").exits(1).says("changed");
}

#[test]
fn what_is_no_baseline_is_refused_and_an_empty_one_accepts_nothing() {
    let sandbox = with_baseline(&[("a.html", PAGE)]);
    let json = String::from_utf8(sandbox.read("known.json")).unwrap();
    for (text, cause) in [
        (&json[..json.len() / 2], "EOF while parsing"),
        (r#"{"ok":true,"problems":[]}"#, "missing field `findings`"),
        (&json.replace("\"uses\"", "\"other\""), "missing field `uses`"),
        ("dangling: 1 finding", "line 1"),
    ] {
        sandbox.write("bad.json", text);
        gate(&sandbox, "--baseline bad.json").exits(2).says("bad.json: it is not").says(cause);
    }
    gate(&sandbox, "--baseline gone.json").exits(2).says("cannot read gone.json");
    sandbox.write("known.json", "");
    assert_eq!(denied(&sandbox, "--baseline known.json").len(), 5);
}
