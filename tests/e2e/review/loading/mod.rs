//! What pages load: files in their roles, documents inside pages, import maps, and `--csp`.

mod import_maps;
mod pages;
mod policy;

use serde_json::{Value, json};

use self::pages::{Audit, CASES};
use super::{NONE, listed, site};
use crate::support::{BASE, Run, Sandbox};

fn gate(sandbox: &Sandbox, options: &str) -> Run {
    sandbox.run(&format!("audit site --base {BASE} --deny all --json {options}"))
}

fn findings(run: &Run) -> Vec<String> {
    listed(&run.json()["findings"], &["kind", "document", "line", "target"])
}

#[test]
fn a_load_from_outside_is_named_or_undecided_unless_a_script_computes_it() {
    for case in CASES {
        let sandbox = Sandbox::new();
        for (path, bytes) in case.files("https://outside.example/x") {
            sandbox.write(&format!("site/{path}"), bytes);
        }
        let run = gate(&sandbox, "");
        let verdict = run.json();
        let is_named = |finding: &Value| {
            finding["kind"] == "unsealed-resource"
                && finding["target"].as_str().unwrap().starts_with("https://outside.example/x")
        };
        let outcome = if verdict["findings"].as_array().unwrap().iter().any(is_named) {
            Audit::Names
        } else if verdict["undecided"] == json!({"unread": 1}) {
            Audit::Undecided
        } else {
            assert_eq!(verdict["pages_with_scripts"], 1, "{}", case.name);
            Audit::Blind
        };
        let status = i32::from(case.audit != Audit::Blind);
        assert_eq!((outcome, run.status), (case.audit, Some(status)), "{}: {verdict}", case.name);
    }
}

#[test]
fn what_loads_nothing_from_outside_passes() {
    let page = r#"<meta http-equiv=refresh content="9;url=https://elsewhere.example/">
        <img src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'><image href='https://a.test/'/></svg>">
        <iframe src="javascript:false"></iframe><iframe src=about:blank></iframe>
        <iframe src=notes.txt></iframe><object data=map.svg></object><a href=page.xbl>page</a>
        <svg><circle><animate attributeName=r values="1;2"/></circle></svg>
        <script src=lib.txt></script><script type=module>import "lit"; import "./a.json" with {type: "json"}</script>"#;
    let sandbox = site(&[
        ("index.html", page),
        ("notes.txt", "<script src=https://a.test/></script>"),
        ("page.xbl", "<a/>"),
        ("map.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>"),
        ("lib.txt", "const half = 1\n  / 2; // import 'https://a.test/'"),
        ("a.json", r#"["import('https://a.test/')"]"#),
        ("plain.html", "<p>only text"),
    ]);
    let run = gate(&sandbox, "").exits(0);
    assert_eq!(findings(&run), NONE);
    assert_eq!(run.json()["pages_with_scripts"], 1);
}

#[test]
fn a_finding_is_given_once_in_the_file_that_has_the_reference() {
    let page = "<script src=lib.txt></script><script src=a.js></script>\n\
                <link rel=manifest href=app.json>\n<iframe src='data:text/html,<img src=https://c.test/>'>";
    let sandbox = site(&[
        ("index.html", page),
        ("other.html", page.lines().next().unwrap()),
        ("lib.txt", "\nimport('https://a.test/'); import('./gone.js')"),
        ("a.js", "import('https://b.test/')"),
        ("app.json", r#"{"icons": [{"src": "https://d.test/"}]}"#),
    ]);
    sandbox.seal("site");
    let expected = [
        "unsealed-resource a.js 1 https://b.test/",
        "unsealed-resource app.json 1 https://d.test/",
        "unsealed-resource index.html 3 https://c.test/",
        "unsealed-resource lib.txt 2 https://a.test/",
        "dangling lib.txt 2 https://example.org/docs/gone.js",
    ];
    assert_eq!(findings(&gate(&sandbox, "").exits(1)), expected);
    gate(&sandbox, "--allow https://*.test/ --allow gone.js").exits(0);
}

#[test]
fn a_worker_of_a_shared_script_is_looked_up_from_each_page() {
    let sandbox = site(&[
        ("index.html", "<script src=js/a.js></script>"),
        ("deep/index.html", "<script src=../js/a.js></script>"),
        ("js/a.js", "import('./b.js')"),
        ("js/b.js", "new Worker('../w.js')"),
        ("w.js", ""),
    ]);
    let expected = ["unsealed-resource js/b.js 1 https://example.org/w.js"];
    assert_eq!(findings(&gate(&sandbox, "").exits(1)), expected);
}

#[test]
fn a_baseline_does_not_accept_another_role() {
    for (before, after) in [
        (
            "<script type=text/typescript src=https://a.test/x></script>",
            "<script src=https://a.test/x></script>",
        ),
        (
            "<style>a{background:url(https://a.test/x)}</style>",
            "<script type=module>import 'https://a.test/x'</script>",
        ),
        (
            "<style>a{background:url(https://a.test/x)}</style>",
            "<script>new Worker('https://a.test/x')</script>",
        ),
        (
            "<script type=module>import a from 'https://a.test/x' with {type:'json'}</script>",
            "<script type=module>import 'https://a.test/x'</script>",
        ),
        (
            "<link rel=stylesheet href=both.css>",
            "<link rel=stylesheet href=both.css><script src=both.css></script>",
        ),
    ] {
        let both = "a\n{background:url('https://a.test/x')}\nimport('https://a.test/x')";
        let sandbox = site(&[("index.html", before), ("both.css", both)]);
        sandbox.write("known.json", gate(&sandbox, "").exits(1).stdout);
        gate(&sandbox, "--baseline known.json").exits(0);
        sandbox.write("site/index.html", after);
        let verdict = gate(&sandbox, "--baseline known.json").exits(1).json();
        assert_eq!(verdict["counts"], json!({"unsealed-resource": 1}), "{after}");
    }
}

#[test]
fn a_member_that_was_not_read_in_its_role_is_undecided() {
    let saved = |media_type: &str| {
        format!(
            "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n--b\n\
             Content-Type: text/html\nContent-Location: https://a.test/\n\n<script src=lib></script>\n--b\n\
             Content-Type: {media_type}\nContent-Location: https://a.test/lib\n\nimport('https://b.test/')\n--b--\n"
        )
    };
    for (media_type, kind) in [("text/plain", "unread"), ("text/javascript", "unsealed-resource")] {
        let sandbox = site(&[("page.mhtml", &saved(media_type))]);
        assert_eq!(gate(&sandbox, "").exits(1).kinds("findings"), [kind]);
    }
}

#[test]
fn what_a_browser_may_read_otherwise_is_undecided() {
    for page in [
        r#"<script type=importmap>{"imports": {"a": "https://a.test/\ud800"}}</script>"#,
        r#"<script type=speculationrules>{"prefetch": [{"where": {"href_matches": "*"}}]}</script>"#,
        r#"<script type=webbundle>{"source": "https://a.test/a.wbn"}</script>"#,
        "<script>import './a.js'; `</script>",
        "<scr\x1b(Bipt src=https://a.test/></script>",
    ] {
        let sandbox = site(&[("index.html", page), ("a.js", "")]);
        assert_eq!(gate(&sandbox, "").exits(1).kinds("findings"), ["unread"], "{page}");
    }
}

#[test]
fn data_urls_that_are_nested_too_deeply_are_undecided() {
    let nest = |inner: String, _| {
        let escaped = inner.replace('%', "%25").replace('"', "%22");
        format!("<iframe src=\"data:text/html,{escaped}\">")
    };
    let sandbox = site(&[("index.html", &(0..9).fold("<p>".to_owned(), nest))]);
    assert_eq!(gate(&sandbox, "").exits(1).json()["undecided"], json!({"unread": 1}));
}

#[test]
fn bytes_only_accepts_and_counts_what_is_not_read_with_a_seal_or_without() {
    let sandbox = site(&[
        ("old.doc", ""),
        ("feed.xml", "<?xml-stylesheet type='text/xsl' href='t.xsl'?><rss/>"),
        ("t.xsl", "<t/>"),
    ]);
    for _ in ["unsealed", "sealed"] {
        assert_eq!(gate(&sandbox, "").exits(1).json()["undecided"], json!({"unread": 2}));
        gate(&sandbox, "--bytes-only *.doc").exits(1);
        let verdict = gate(&sandbox, "--bytes-only *.doc --bytes-only t.xsl").exits(0).json();
        assert_eq!(verdict["accepted"], json!({"bytes-only": 2}));
        assert_eq!(verdict["undecided"], json!({}));
        sandbox.seal("site");
    }
}

#[test]
fn files_whose_links_were_not_looked_for_are_counted_with_a_seal_or_without() {
    let sandbox = site(&[("a.blend", "x"), ("b.BLEND", "x"), ("c.png", "x"), ("d.html", "x")]);
    for _ in ["unsealed", "sealed"] {
        assert_eq!(gate(&sandbox, "").exits(0).json()["not_read"], json!({".blend": 2}));
        let run = sandbox.run("audit site").exits(0);
        assert_eq!(run.stdout.matches("2 .blend").count(), 1, "{run:?}");
        sandbox.seal("site");
    }
}

#[test]
fn pages_times_modules_is_no_limit_where_a_script_depends_on_the_page() {
    let sandbox = site(&[("js/w.js", "")]);
    let imports: String = (0..2_100).map(|number| format!("import('./{number}.js');")).collect();
    sandbox.write("site/js/app.js", imports + "new Worker('../js/w.js')");
    for number in 0..2_100 {
        sandbox.write(&format!("site/js/{number}.js"), "import './app.js'");
        sandbox.write(
            &format!("site/{number}/index.html"),
            format!("<script type=module src=../js/{number}.js></script>"),
        );
    }
    assert_eq!(findings(&gate(&sandbox, "").exits(0)), NONE);
}

#[test]
fn the_page_that_a_refresh_leads_to_is_judged_at_the_address_that_it_names() {
    let refresh = |url| format!("<meta http-equiv=refresh content='0;url={url}'>");
    let sandbox = site(&[
        ("a.html", &refresh("sub//p.html")),
        ("b.html", &refresh("sub/q.html")),
        ("sub/p.html", "<script src=../a.js></script>"),
        ("sub/q.html", "<script src=https://a.test/q.js></script>"),
        ("a.js", ""),
    ]);
    let expected = [
        format!("dangling sub/p.html 1 {BASE}sub/a.js"),
        "unsealed-resource sub/q.html 1 https://a.test/q.js".to_owned(),
    ];
    assert_eq!(findings(&gate(&sandbox, "").exits(1)), expected);
}
