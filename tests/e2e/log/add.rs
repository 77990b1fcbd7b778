//! `log add`, without fetching.

use std::fs;

use jiff::Timestamp;
use serde_json::json;

use super::forge::sha256;
use super::{add, assert_no_password, log_of, records};
use crate::support::{BASE, Run, Sandbox};

const FEED: &str = r#"<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/">
  <entry xml:base="2025/"><link href="post"/><link href="https://example.net/"/></entry>
  <entry xml:base="2026/"><link href="post"/><link href="https://example.net/"/></entry>
</feed>"#;

#[test]
fn a_record_holds_the_binding_the_action_the_real_time_and_the_content() {
    let (sandbox, before) = (Sandbox::with(&[("got.txt", "hello")]), Timestamp::now());
    let line = "log add log --base https://example.org/a/b/#top --reference ../source \
                --action download --note why --content got.txt";
    let arguments: Vec<_> = line.split_whitespace().collect();
    Run::of(sandbox.command(&arguments).env("SOURCE_DATE_EPOCH", "1")).exits(0).says("record 1");

    let (record, digest) = (&records(&sandbox)[0], hex::encode(sha256(b"hello")));
    for (key, value) in [
        ("reference", "../source"),
        ("base", "https://example.org/a/b/"),
        ("base_source", "retrieval"),
        ("rules", "rfc3986"),
        ("target", "https://example.org/a/source"),
        ("action", "download"),
        ("note", "why"),
        ("sha256", &digest),
    ] {
        assert_eq!(record[key], value, "{key}");
    }
    let time: Timestamp = record["time"].as_str().unwrap().parse().unwrap();
    assert!(before.as_millisecond() <= time.as_millisecond() && time <= Timestamp::now());
    assert_eq!(sandbox.read(&format!("log/content/{digest}")), b"hello");
}

#[test]
fn content_comes_from_a_pipe_and_the_rules_can_be_chosen() {
    let sandbox = Sandbox::new();
    sandbox
        .shell("printf piped | $REFSEAL log add log --base http://a/b --reference ../../g --rules rfc2396 --content -")
        .exits(0);
    let record = &records(&sandbox)[0];
    assert_eq!(record["target"], "http://a/../../g");
    assert_eq!(record["sha256"], hex::encode(sha256(b"piped")));
}

#[test]
fn a_documents_own_base_encoding_and_rules_apply() {
    let sandbox = Sandbox::new();
    let page = b"<meta charset=windows-1252><base href=../v2/><a href='a\\b?q=\xe9&amp;r'>";
    sandbox.write("PAGE.HTML", page);
    add(&sandbox, "a\\b?q=é&r", "--from PAGE.HTML");
    let record = &records(&sandbox)[0];
    assert_eq!(record["target"], "https://example.org/v2/a/b?q=%E9&r");
    assert_eq!([&record["base_source"], &record["rules"]], ["embedded", "whatwg"]);
    assert_eq!([&record["bases"][0]["uri"], &record["bases"][1]["declared"]], [BASE, "../v2/"]);
    assert_eq!(record["from"]["content"]["sha256"], hex::encode(sha256(page)));
}

#[test]
fn a_frame_in_a_document_keeps_every_base_down_to_the_outermost() {
    let page = r#"<base href="/x/"><iframe srcdoc="<base href=y/><a href=z>"></iframe>"#;
    let sandbox = Sandbox::with(&[("page.html", page)]);
    add(&sandbox, "z", "--from page.html");
    let record = &records(&sandbox)[0];
    let sources: Vec<_> =
        record["bases"].as_array().unwrap().iter().map(|it| &it["source"]).collect();
    assert_eq!(json!(sources), json!(["retrieval", "embedded", "encapsulating", "embedded"]));
    assert_eq!(record["target"], "https://example.org/x/y/z");
}

#[test]
fn a_reference_under_two_bases_needs_a_choice_unless_it_is_absolute() {
    let sandbox = Sandbox::with(&[("feed.atom", FEED)]);
    let line = format!("log add log --base {BASE} --from feed.atom --reference post");
    sandbox.run(&line).exits(2).says("--under https://example.org/blog/2025/").says("blog/2026/");
    sandbox.run(&format!("{line} --under https://example.org/blog/")).exits(2);
    add(&sandbox, "post", "--from feed.atom --under https://example.org/blog/2026/");
    add(&sandbox, "https://example.net/", "--from feed.atom");
    assert_eq!(records(&sandbox)[0]["target"], "https://example.org/blog/2026/post");
}

#[test]
fn what_is_refused_leaves_no_log() {
    let sandbox = Sandbox::with(&[("page.html", "<a href='a?b&amp;c'>"), ("page.bin", "")]);
    for (arguments, cause) in [
        ("--reference b --from page.html", "does not contain the reference `b`"),
        ("--reference a?b&amp;c --from page.html", "it contains `a?b&c`"),
        ("--reference b --from page.bin", "names no format"),
        ("--reference b --from absent.html", "cannot read absent.html"),
        ("--reference b --content absent", "cannot read absent"),
        ("--reference b --content .", "it is a folder"),
        ("--reference b --action two,words", "an action is one word"),
        ("--reference a|b", "--rules whatwg"),
        ("--reference mailto:a@example.org --fetch", "only http and https"),
        ("--reference b --allow-private", "--fetch"),
        ("--reference b --key absent", "the file that --key names"),
    ] {
        sandbox.run(&format!("log add log --base {BASE} {arguments}")).exits(2).says(cause);
        assert!(!sandbox.path("log").exists(), "{arguments}");
    }
    sandbox.run("log add log --base /docs/ --reference b").exits(2).says("has no scheme");
}

#[test]
fn no_password_reaches_the_log_or_the_terminal() {
    let sandbox = Sandbox::with(&[
        ("base.html", "<base href='//me:hunter2@example.org/'><a href=a><a href='//example.net/'>"),
        ("link.html", "<a href='https://me:hunter2@example.org/'>"),
    ]);
    for arguments in [
        "--base https://me:hunter2@example.org/ --reference a".to_owned(),
        "--base https://me:hunter2@[bad/ --reference a".to_owned(),
        format!("--base {BASE} --reference //me:hunter2@example.org/"),
        format!("--base {BASE} --reference http:\\\\me:hunter2@example.org/ --rules whatwg"),
        format!("--base {BASE} --reference a --note (see:https://me:hunter2@example.org/)"),
        format!("--base {BASE} --reference a --from base.html"),
        format!("--base {BASE} --reference //example.net/ --from base.html"),
        format!("--base {BASE} --reference https://me:hunter2@example.org/x --from link.html"),
    ] {
        let run =
            sandbox.run(&format!("log add log {arguments}")).exits(2).says("contains a password");
        assert_no_password(&sandbox, &run);
    }
}

#[test]
fn a_log_is_made_only_where_nothing_else_is() {
    let sandbox =
        Sandbox::with(&[("papers/draft.txt", ""), ("file", ""), ("music/records", "LPs")]);
    for (path, status) in [("papers", 2), ("file", 2), ("music", 1)] {
        sandbox
            .run(&format!("log add {path} --base {BASE} --reference a --content file"))
            .exits(status);
    }
    assert_eq!(fs::read_dir(sandbox.path("papers")).unwrap().count(), 1);
    assert_eq!(fs::read_dir(sandbox.path("music")).unwrap().count(), 1);
    assert_eq!(sandbox.read("music/records"), b"LPs");

    fs::create_dir(sandbox.path("empty")).unwrap();
    for path in ["empty", "deep/down/log"] {
        sandbox.run(&format!("log add {path} --base {BASE} --reference a")).exits(0);
        sandbox.run(&format!("log verify {path}")).exits(0);
    }
}

#[test]
fn a_missing_or_empty_log_never_verifies() {
    let sandbox = log_of(1);
    fs::create_dir(sandbox.path("folder")).unwrap();
    sandbox.write("log/records", "");
    for (path, status) in [("absent", 2), ("folder", 2), ("log", 1)] {
        for command in ["verify", "show", "checkpoint --output made", "recheck"] {
            sandbox.run(&format!("log {command} {path}")).exits(status);
        }
    }
    assert!(!sandbox.path("made").exists() && !sandbox.path("absent").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_record_that_cannot_be_printed_is_said_to_be_in_the_log() {
    let sandbox = Sandbox::new();
    let line = format!("$REFSEAL log add log --base {BASE} --reference a > /dev/full");
    sandbox.shell(&line).exits(2).says("record 1 is in the log");
    assert_eq!(records(&sandbox).len(), 1);
}

#[test]
fn an_absolute_url_needs_no_base_and_a_mistaken_one_is_refused() {
    let sandbox = Sandbox::new();
    for (arguments, cause) in [
        ("--reference a.html", "needs a base"),
        ("--reference https:a --rules whatwg", "needs a base"),
        ("--reference htps://example.org/", "did you mean https://example.org/"),
        ("--reference a --base https://example.org/${DIR}/", "a variable"),
        ("--reference a --base htps://example.org/", "did you mean https://example.org/"),
        ("--reference a --base https://${HOST}/", "`${HOST}`, a variable"),
        ("--reference a --base https://${HOST}/ --from page.html --rules whatwg", "a variable"),
        ("--reference a --base https:///docs/ --fetch", "is empty"),
        ("--reference a --base C:/docs/", "a path on a disk"),
        ("--reference a --from page.html", "--base"),
    ] {
        sandbox.run(&format!("log add log {arguments}")).exits(2).says(cause);
    }
    let line = "log add log --reference https://example.org/a/../b";
    sandbox.run(line).exits(0).says("started a new log in log");
    assert_eq!(sandbox.run(line).exits(0).stderr, "");
    let record = &records(&sandbox)[0];
    assert_eq!([&record["target"], &record["base_source"]], ["https://example.org/b", "default"]);
    sandbox.shell("$REFSEAL log show log --format csv | $REFSEAL check -").exits(0);
}

#[test]
fn a_default_key_that_is_new_to_the_log_signs_only_when_it_is_named() {
    let sandbox = Sandbox::with(&[("t.csv", "reference,target\nhttp://a/,http://a/\n")]);
    sandbox.run("keygen clerk").exits(0);
    add(&sandbox, "a", "--key clerk");
    let (before, line) = (sandbox.read("log/records"), format!("log add log --reference {BASE}"));
    sandbox.run(&line).exits(2).says("the default key has signed no record");
    assert!(!sandbox.path("home/id_ed25519").exists());
    sandbox.run(&line.replace("add log", "add other")).exits(0);
    for line in [&line, "log import log t.csv", "log withhold log 1 --reason x"] {
        sandbox.run(line).exits(2).says("the default key has signed no record");
    }
    assert_eq!(sandbox.read("log/records"), before);
    add(&sandbox, "b", "--key home/id_ed25519");
    add(&sandbox, "c", "--key clerk");
    sandbox.run(&line).exits(0);
}

#[test]
fn the_released_log_can_be_extended() {
    let (site, sandbox) = (super::pages::Site::shop(), Sandbox::new());
    let released = crate::support::repository("tests/released/format-1/.");
    Run::of(sandbox.program("cp").arg("-R").arg(released).arg(".")).exits(0);
    sandbox.run("keygen clerk").exits(0);
    site.fetch(&sandbox, "/old", "--key clerk");
    sandbox.run("log withhold log 1 --reason order --key clerk").exits(0);
    sandbox.run("log checkpoint log --output new --key clerk").exits(0);
    let trust = "--trust allowed_signers --trust clerk.pub --tsa-ca tsa.pem";
    let line = format!("log verify log {trust} --checkpoint log.checkpoint --checkpoint new");
    sandbox.run(&line).exits(0).says("1 withheld").says("existed at");
}
