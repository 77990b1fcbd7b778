//! `audit --html`: its data, and where it is written. `web/test` drives the page in browsers.

use std::io::{BufRead, BufReader};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::{links, sealed, site};
use crate::support::{BASE, Run, Sandbox, repository};
use crate::trust::Authority;

/// The JSON at the start of the data in the report at `path`.
pub fn report_data(sandbox: &Sandbox, path: &str) -> Value {
    let page = String::from_utf8(sandbox.read(path)).unwrap();
    let data = page.split_once("application/gzip\">").unwrap().1.split('<').next().unwrap();
    let data = BASE64_STANDARD.decode(data).unwrap();
    let mut lines = BufReader::new(flate2::read::GzDecoder::new(&*data)).lines();
    serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap()
}

/// Audits `site` with `options`, and gives the report's data.
#[track_caller]
fn report(sandbox: &Sandbox, options: &str, status: i32) -> Value {
    sandbox.run(&format!("audit site --base {BASE} --html report.html {options}")).exits(status);
    report_data(sandbox, "report.html")
}

#[test]
fn the_verdict_is_never_better_than_the_audit() {
    let sandbox = site(&[("a.html", &links(&["gone"]))]);
    sandbox.fixed_key("other", 1);
    let says = |options, status, verdict: &str| {
        let data = report(&sandbox, options, status);
        assert_eq!(data["verdict"]["title"], verdict);
        assert_eq!(data["verdict"]["tone"] == "good", verdict == "Verified");
        data.to_string()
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
    assert!(says("", 1, "Verification failed").contains("https://example.org/new/gone"));
    sandbox.write("site/manifest.seal", &sandbox.read("site/manifest.seal")[..40]);
    says("", 1, "Verification failed");
}

#[test]
fn a_time_is_proven_only_by_a_trusted_authority() {
    let sandbox = sealed(&[("a.html", "")]);
    let authority = Authority::new("tsa", "2020-02-03T04:05:06Z".parse().unwrap());
    sandbox.write("root.der", authority.root());
    authority.stamp(&sandbox, "site/manifest.seal").exits(0);
    let proven = r#"["Proven time","2020-02-03 04:05:06 UTC""#;
    assert!(report(&sandbox, "--tsa-ca root.der", 0).to_string().contains(proven));
    let unchecked = report(&sandbox, "", 0).to_string();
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
fn the_first_screen_says_what_the_verdict_does_not_cover() {
    let sandbox = site(&[("a.html", ""), ("broken.pdf", "%PDF-1.4"), ("draft.txt", "")]);
    sandbox.run(&format!("seal site --base {BASE} --exclude draft.txt")).exits(0);
    let data = report(&sandbox, "", 0);
    assert!(data["verdict"]["text"].as_str().unwrap().starts_with("The 2 sealed files are"));
    let gaps = data["gaps"].to_string();
    for gap in ["1 excluded file", "1 unread document", "outside the bundle", "It is not signed"] {
        assert!(gaps.contains(gap), "{gaps}");
    }
}

#[test]
fn a_document_with_no_reader_counts_as_unread() {
    let sandbox = site(&[("a.doc", ""), ("b.doc", "")]);
    sandbox.run(&format!("seal site --base {BASE} --bytes-only a.doc")).exits(0);
    let gaps = report(&sandbox, "", 0)["gaps"].to_string();
    assert!(gaps.contains("2 unread documents"), "{gaps}");
}

#[test]
fn a_report_says_why_it_lists_more_than_an_older_seal_holds() {
    let (sandbox, released) = (Sandbox::new(), repository("tests/released/format-1"));
    let mut audit =
        sandbox.command(&["audit", "bundles/web-metadata", "--trust", "allowed_signers"]);
    Run::of(audit.arg("--html").arg(sandbox.path("r.html")).current_dir(released)).exits(0);
    assert!(report_data(&sandbox, "r.html")["facts"].to_string().contains("at revision 1; today"));
}

#[test]
fn the_seal_of_the_example_in_the_verifier_is_not_stale() {
    let sandbox = Sandbox::new();
    let examples = [repository("spec/example"), repository("web/example")];
    Run::of(sandbox.program("cp").arg("-R").arg(&examples[0]).arg("site")).exits(0);
    Run::of(sandbox.program("cp").arg("-R").arg(&examples[1]).arg("page")).exits(0);
    // This replaces the seal that the README's first command leaves there.
    sandbox.write("site/manifest.seal", sandbox.read("page/example.seal"));
    let verify = "verify site --trust page/example.pub --base https://example.org/2026/report/";
    sandbox.run(verify).exits(0);
}

#[test]
fn a_report_holds_every_binding_and_finding_whole() {
    let long = format!("https://rare.example/{}", "w".repeat(2000));
    let common: String = (0..20_500).map(|number| format!("<a href=gone{number}>")).collect();
    let sandbox = site(&[("a.html", &common), ("z.html", &links(&[&long]))]);
    let data = report(&sandbox, "", 0);
    let rows = data["tables"].as_array().unwrap().iter().map(|table| table[1]["rows"].to_string());
    assert_eq!(rows.collect::<Vec<_>>(), ["2", "2", "20501", "20500"]);
    assert!(data["texts"].as_array().unwrap().contains(&long.into()));
}

#[test]
fn a_report_counts_the_files_whose_links_were_not_looked_for() {
    let data = report(&sealed(&[("a.blend", "a"), ("b.blend", "b"), ("c.txt", "c")]), "", 0);
    assert!(data["gaps"].to_string().contains("2 files: 2 .blend"), "{}", data["gaps"]);
}

#[test]
fn a_report_has_the_digest_of_its_archive_and_every_link_that_a_move_changes() {
    let page: String = (0..360).map(|number| format!("<a href=../p{number}>")).collect();
    let sandbox = sealed(&[("a.html", &page)]);
    sandbox.shell("tar -cf site.tar site").exits(0);
    sandbox.run("audit site.tar --base https://example.org/new/docs/ --html r.html").exits(1);
    let data = report_data(&sandbox, "r.html");
    let archive = data["facts"].as_array().unwrap().iter().find(|fact| fact[0] == "Archive");
    assert_eq!(archive.unwrap()[1], sandbox.shell("sha256sum site.tar").stdout[..64]);
    assert_eq!(data["problems"][0]["targets"].as_array().unwrap().len(), 360);
    assert_eq!(
        data["problems"][0]["targets"][359]["new_base"],
        "https://example.org/new/docs/a.html"
    );
}
