//! Writing a seal: the same bytes each time, and nothing lost when it fails.

use std::process::Stdio;
use std::time::Duration;

use super::{problems, site};
use crate::support::{BASE, Run, Sandbox};
use crate::trust::{Authority, year};

const SEAL: &str = "site/manifest.seal";

fn many_pages(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    for page in 0..count {
        sandbox.write(
            &format!("site/{}/{page}.html", page % 7),
            format!("<a href=../{page}>").repeat(page % 50),
        );
    }
    sandbox
}

fn snapshot(sandbox: &Sandbox) -> String {
    sandbox.shell("find site -type f -exec cksum {} + | sort").exits(0).stdout
}

#[test]
#[ignore = "needs taskset"]
fn the_bytes_do_not_depend_on_the_number_of_threads_or_the_bundles_path() {
    let sandbox = many_pages(2000);
    let seal = |prefix: &str, bundle: &str| {
        sandbox
            .shell(&format!(
                "SOURCE_DATE_EPOCH=1 {prefix} \"$REFSEAL\" seal {bundle} --base {BASE} --force"
            ))
            .exits(0);
        sandbox.read(&format!("{bundle}/manifest.seal"))
    };
    let first = seal("", "site");
    sandbox.shell("cp -R site copy").exits(0);
    assert!(first == seal("taskset -c 0", "copy"));
}

#[test]
fn the_same_bundle_key_and_time_give_the_same_bytes() {
    let sandbox = many_pages(600);
    let seal = |time: &str| {
        Run::of(
            sandbox
                .command(&["seal", "site", "--base", BASE, "--force"])
                .env("SOURCE_DATE_EPOCH", time),
        )
        .exits(0);
        sandbox.read("site/manifest.seal")
    };
    assert!(seal("1") == seal("1") && seal("1") != seal("2"));
    Run::of(sandbox.command(&["seal", "site", "--force"]).env("SOURCE_DATE_EPOCH", "today"))
        .exits(2)
        .says("SOURCE_DATE_EPOCH");
}

#[test]
fn a_seal_is_replaced_only_by_force_and_another_file_never() {
    let sandbox = site();
    sandbox.shell("ln -s site/index.html link.seal").exits(0);
    let before = snapshot(&sandbox);
    sandbox.run(&format!("seal site --base {BASE}")).exits(2).says("--force");
    for output in ["site/index.html", "site/a", "link.seal"] {
        sandbox
            .run(&format!("seal site --base {BASE} --force --seal {output}"))
            .exits(2)
            .says("is not a seal");
    }
    sandbox.run("seal site --force").exits(2).says("--base");
    assert_eq!(snapshot(&sandbox), before);
}

#[test]
fn a_write_that_fails_names_the_seal_and_changes_nothing() {
    let sandbox = many_pages(300);
    sandbox.seal("site");
    let before = snapshot(&sandbox);
    let script =
        format!("trap '' XFSZ; ulimit -f 4; \"$REFSEAL\" seal site --base {BASE}x --force");
    sandbox.shell(&script).exits(2).says("cannot write site/manifest.seal");
    assert_eq!(snapshot(&sandbox), before);
}

#[test]
fn a_seal_that_is_killed_at_any_moment_leaves_a_bundle_that_verifies() {
    let sandbox = many_pages(300);
    sandbox.seal("site");
    for milliseconds in [0, 2, 5, 10, 20, 40, 70, 100, 150, 250] {
        let mut child = sandbox
            .command(&["seal", "site", "--base", BASE, "--force"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(Duration::from_millis(milliseconds));
        child.kill().unwrap();
        child.wait().unwrap();
        // A kill just before the rename leaves the new seal under its temporary name.
        sandbox.shell("rm -f site/.manifest.seal.??????").exits(0);
        assert_eq!(problems(&sandbox), [""; 0]);
    }
}

#[test]
fn force_keeps_a_seal_with_another_signature_or_a_timestamp_and_says_where() {
    let sandbox = site();
    sandbox.fixed_key("reviewer", 2);
    assert!(!sandbox.seal("site").stderr.contains("kept"));
    let cosign = || drop(sandbox.run("sign site --key reviewer").exits(0));
    let stamp = || drop(Authority::new("tsa", year(2025)).stamp(&sandbox, SEAL).exits(0));
    let damage = || sandbox.write(SEAL, &sandbox.read(SEAL)[..40]);
    for change in [&cosign as &dyn Fn(), &stamp, &damage] {
        change();
        let old = sandbox.read(SEAL);
        let said = sandbox.seal("site").stderr;
        let kept = said.split_once("is kept as ").unwrap().1.trim();
        let kept = &kept.replace('\\', "/");
        assert!(std::path::Path::new(kept).starts_with(sandbox.path("home/replaced")));
        assert!(sandbox.read(kept) == old && sandbox.read(SEAL) != old);
    }
}

#[test]
fn a_seal_that_cannot_be_kept_is_not_replaced() {
    let sandbox = site();
    sandbox.fixed_key("other", 2);
    sandbox.write("home/replaced", "in the way");
    let before = snapshot(&sandbox);
    let line = format!("seal site --base {BASE} --force --key other");
    sandbox.run(&line).exits(2).says("cannot keep the old seal");
    sandbox.shell(&format!("REFSEAL_HOME=site/home \"$REFSEAL\" {line}")).exits(2).says("inside");
    assert_eq!(snapshot(&sandbox), before);
}

#[test]
fn a_bundle_that_contains_the_signing_key_is_refused() {
    let sandbox = site();
    sandbox.fixed_key("other", 2);
    sandbox.shell("cp other other.pub home/id_ed25519.pub site/").exits(0);
    sandbox.seal("site");
    let line = format!("seal site --base {BASE} --force");
    sandbox.run(&format!("{line} --key site/other")).exits(2).says("other contains the private");
    sandbox.run(&format!("{line} --key other")).exits(2).says("other contains the private");
    sandbox.run(&format!("{line} --key site/other --exclude other")).exits(0);

    let key = String::from_utf8(sandbox.read("home/id_ed25519")).unwrap();
    let another = String::from_utf8(sandbox.read("other")).unwrap();
    for (path, text) in [
        ("backup.bin", key.clone()),
        ("a/deploy.md", format!("Use this:\n\n    {}", key.replace('\n', "\n    "))),
        ("mail.eml", format!("Subject: key\r\nContent-Type: text/plain\r\n\r\n{key}")),
        ("one-line.sh", key.replace('\n', " ")),
        ("key.pdf", key.clone()),
        ("large.bin", format!("{}{key}{}", "x".repeat((1 << 16) - 100), "x".repeat(1 << 17))),
        (".env", format!("KEY={key:?}")),
        ("keys.txt", format!("{another}{}{another}", key.replace('\n', "\r\n"))),
    ] {
        sandbox.write(&format!("site/{path}"), text);
        sandbox.run(&line).exits(2).says(path).says("contains the private signing key");
        std::fs::remove_file(sandbox.path(&format!("site/{path}"))).unwrap();
    }

    sandbox.shell("tar -czf site.tgz -C site .").exits(0);
    let packed = format!("seal site.tgz --base {BASE} --key other --exclude other");
    sandbox.run(&packed).exits(2).says("other contains the private");

    sandbox.shell(&format!("REFSEAL_HOME=site/new \"$REFSEAL\" {line}")).exits(2).says("new/id_");
    assert!(!sandbox.path("site/new").exists());
}

#[test]
fn a_bundle_with_no_file_is_refused() {
    let sandbox = Sandbox::with(&[("site/.DS_Store", ""), ("site/a.log", "")]);
    sandbox.shell("mkdir -p empty/folder").exits(0);
    sandbox.run("seal empty").exits(2).says("empty has no file to seal");
    sandbox.run("seal site --exclude *.log").exits(2).says("all are excluded");
    assert!(!sandbox.path(SEAL).exists());
}
