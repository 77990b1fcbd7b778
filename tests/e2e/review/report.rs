//! `audit --html`.

use serde_json::json;

use super::browser::Browser;
use super::{NONE, links, sealed, site};
use crate::support::{BASE, Response, Sandbox, Server};
use crate::trust::Authority;

/// Audits `site` with `options`, and gives the report.
#[track_caller]
fn report(sandbox: &Sandbox, options: &str, status: i32) -> String {
    sandbox.run(&format!("audit site --base {BASE} --html report.html {options}")).exits(status);
    String::from_utf8(sandbox.read("report.html")).unwrap()
}

#[test]
fn the_verdict_is_never_better_than_the_audit() {
    let sandbox = site(&[("a.html", &links(&["gone"]))]);
    sandbox.fixed_key("other", 1);
    let says = |options, status, verdict: &str| {
        let page = report(&sandbox, options, status);
        assert!(page.contains(&format!("<h2>{verdict}</h2>")), "{page}");
        page
    };
    says("", 0, "Not sealed");
    sandbox.seal("site");
    let page = says("--json", 0, "Verified");
    assert!(
        page.contains("none; the signer") && !page.contains(sandbox.path("").to_str().unwrap())
    );
    says("--deny dangling", 1, "Verified, with denied findings");
    assert!(says("--trust other.pub", 1, "Verification failed").contains("as the seal claims"));
    sandbox.write("site/a.html", "<base href=/new/><a href=gone>");
    assert!(says("", 1, "Verification failed").contains("now means https://example.org/new/gone"));
    sandbox.write("site/manifest.seal", &sandbox.read("site/manifest.seal")[..40]);
    says("", 1, "Verification failed");
}

#[test]
fn a_time_is_proven_only_by_a_trusted_authority() {
    let sandbox = sealed(&[("a.html", "")]);
    let authority = Authority::new("tsa", "2020-02-03T04:05:06Z".parse().unwrap());
    sandbox.write("root.der", authority.root());
    authority.stamp(&sandbox, "site/manifest.seal").exits(0);
    let proven = "<code>2020-02-03 04:05:06 UTC</code>";
    assert!(report(&sandbox, "--tsa-ca root.der", 0).contains(proven));
    let unchecked = report(&sandbox, "", 0);
    assert!(!unchecked.contains(proven) && unchecked.contains("was not checked"));
}

#[test]
fn a_report_replaces_only_a_report() {
    let sandbox = sealed(&[("a.html", "<!doctype html>\n<p>sealed")]);
    for path in ["site/a.html", "site/manifest.seal", "home/id_ed25519", "site"] {
        sandbox.run(&format!("audit site --html {path}")).exits(2).says("is not a report");
    }
    sandbox.run("verify site").exits(0);
    let unwritable = sandbox.run("audit site --html absent/r.html --json").exits(2);
    assert_eq!(unwritable.json()["ok"], false);
}

#[test]
fn a_report_never_breaks_a_seal() {
    let sandbox = sealed(&[("a/p.html", ""), ("empty.html", "")]);
    report(&sandbox, "", 0);
    let setup = "cp report.html one.html; cp -R site loose; mv loose/manifest.seal own.bin; \
                 ln -s site/a folder; ln -s site/empty.html file.html; ln -s site/new.html new.html; \
                 ln -s ../report.html loose/out.html; touch empty.seal";
    sandbox.shell(setup).exits(0);
    for (bundle, path) in [
        ("site", "site/r.html"),
        ("site", "site/a/../a/r.html"),
        ("site", "folder/r.html"),
        ("site", "file.html"),
        ("site", "new.html"),
        ("site --seal empty.seal", "empty.seal"),
        ("loose --seal own.bin", "loose/r.html"),
        ("loose --seal own.bin", "loose/out.html"),
        ("one.html", "one.html"),
        ("one.html", "one.html.seal"),
        ("one.html", "site/r.html"),
    ] {
        sandbox.run(&format!("audit {bundle} --html {path}")).exits(2).says("outside the bundle");
    }
    sandbox.shell("cd site; $REFSEAL audit . --html r.html").exits(2).says("is in the bundle");
    sandbox.run("verify site").exits(0);
    sandbox.shell("cd site; $REFSEAL audit . --html ../r.html").exits(0);
}

#[test]
fn a_large_table_keeps_the_rare_bindings_and_says_what_it_left_out() {
    let common: String = (0..20_500).map(|number| format!("<a href=?{number}>")).collect();
    let sandbox = site(&[
        ("a.html", &(common + "<a href=mailto:last@a.example>")),
        ("z.html", "<a href=https://rare.example/>"),
    ]);
    let page = report(&sandbox, "", 0);
    let data = page.split("application/json").last().unwrap();
    assert!(page.contains("holds 20,000 of 20,502 bindings"));
    assert!(data.contains("https://rare.example/") && data.contains("mailto:last@a.example"));
}

#[test]
#[ignore = "needs chromium"]
fn a_reviewer_searches_and_filters_the_table() {
    let many: String = (0..120).map(|number| format!("<a href=tel:{number}>\n")).collect();
    let page =
        links(&["../../source/Policy.txt", "gone.html", "https://other.example/", "../many.html"]);
    let sandbox = sealed(&[("many.html", &many), ("a/p.html", &page)]);
    report(&sandbox, "", 0);
    let mut browser = Browser::open(&sandbox, "report.html");
    let references = "#rows td:nth-child(2) > code";
    assert_eq!(browser.texts("#verdict h2"), ["Verified"]);
    assert_eq!(browser.texts("#status"), ["Showing 50 of 124."]);
    browser.click("#more");
    browser.click("#more");
    assert_eq!((browser.texts(references).len(), browser.texts("#more").len()), (124, 0));

    browser.type_in("#search", "example.org/source/policy p.html");
    assert_eq!(browser.texts("#rows .from-base"), ["https://example.org/"]);
    assert_eq!(browser.texts("#rows .from-reference"), ["source/Policy.txt"]);
    browser.type_in("#search", "nothing");
    assert_eq!(browser.texts(references), NONE);

    browser.click("[data-kind=dangling]");
    assert_eq!(browser.texts(references), ["gone.html"]);
    browser.click("[data-zone='3']");
    assert_eq!(browser.texts(references), ["https://other.example/"]);
    browser.type_in("#zone", "inside");
    assert_eq!(browser.texts(references), ["gone.html", "../many.html"]);
    browser.type_in("#kind", "dangling");
    assert_eq!(browser.texts(references), ["gone.html"]);

    browser.call("Emulation.setEmulatedMedia", json!({"media": "print"}));
    assert_eq!(browser.texts("#filters"), NONE);
    assert_eq!(
        browser.texts("#status"),
        ["Showing 1 of 1 that match inside the bundle, dangling, among 124."]
    );
}

#[test]
#[ignore = "needs chromium"]
fn hostile_text_stays_text_and_the_page_loads_nothing() {
    let (sender, requests) = std::sync::mpsc::channel();
    let server = Server::start(move |request| {
        sender.send(request.path.clone()).unwrap();
        Response::new(200, "")
    });
    let url = server.url("/loaded");
    let hostile = [
        "</script><script>document.title='run'</script>".to_owned(),
        format!("'><img src={url} onerror=document.title='run'>"),
        format!("</style></pre><!--<script><link rel=stylesheet href={url}>"),
        "safe\u{202e}gnp.exe\u{1b}".to_owned(),
        "w".repeat(400),
    ];
    let page = links(&hostile.each_ref().map(String::as_str)) + &format!("<img src={url}>");
    let sandbox = sealed(&[("<img src=x>\u{2067}.html", &page)]);
    sandbox.write("site/<iframe>", "added");
    report(&sandbox, "", 1);
    let mut browser = Browser::open(&sandbox, "report.html");

    let shown = browser.texts("#rows td:nth-child(2) > code");
    assert_eq!((&shown[..3], &*shown[3]), (&hostile[..3], r"safe\u{202e}gnp.exe\u{1b}"));
    assert_eq!(browser.texts("#problems bdi"), ["<iframe>"]);
    assert_eq!(browser.value("document.title"), "Verification failed: audit of site");
    assert_eq!(
        browser.value("document.querySelectorAll('img, iframe, body link, [href^=http]').length"),
        0
    );
    assert_eq!(browser.value("document.scripts.length"), 2);
    assert_eq!(browser.value(r"/[\u202e\u2067\x1b]/.test(document.body.textContent)"), false);
    browser.type_in("#search", "<img src=http");
    assert_eq!(browser.texts("#rows tr").len(), 1);

    let phone = json!({"width": 360, "height": 640, "deviceScaleFactor": 1, "mobile": false});
    browser.call("Emulation.setDeviceMetricsOverride", phone);
    browser.type_in("#search", "w");
    assert_eq!(browser.value("document.documentElement.scrollWidth <= 360"), true);

    let asked = browser.events("Network.requestWillBeSent");
    let asked: Vec<_> = asked.iter().filter_map(|event| event["request"]["url"].as_str()).collect();
    assert!(matches!(asked[..], [only] if only.ends_with("/report.html")), "{asked:?}");
    assert_eq!(requests.try_iter().count(), 0);
    // The page's policy would block a load and log that, so an empty log shows that none was tried.
    for kind in ["Log.entryAdded", "Runtime.exceptionThrown"] {
        assert!(browser.events(kind).is_empty(), "{:?}", browser.events(kind));
    }
}
