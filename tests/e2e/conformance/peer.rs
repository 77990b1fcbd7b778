//! The second verifier, in `tests/peer`, on the vectors and on what the binary writes today.

use std::process::Command;

use serde_json::json;

use crate::support::{BASE, Run, Sandbox, repository};

/// Its status when no check fails, but it has left something unchecked.
const PARTLY_CHECKED: i32 = 3;

fn python(sandbox: &Sandbox) -> Command {
    let python = std::env::var("REFSEAL_PYTHON").expect("see tests/peer/README.md");
    let mut command = sandbox.program(&python);
    command.arg("-B");
    command
}

fn unit_tests(module: &str) {
    let mut command = python(&Sandbox::new());
    command.current_dir(repository("tests/peer")).args(["-m", "unittest", module]);
    assert!(!Run::of(&mut command).exits(0).stderr.contains("Ran 0 tests"));
}

fn verify(sandbox: &Sandbox, bundle: &str, options: &[&str]) -> Run {
    let mut command = python(sandbox);
    command.arg(repository("tests/peer/verifier.py")).args([bundle, "--base", BASE]);
    command.args(["--seal", &format!("{bundle}/manifest.seal"), "--trust", "author.pub"]);
    Run::of(command.args(options))
}

/// A sealed `site` of 11 files, in which 12 references resolve by RFC 3986.
fn sealed() -> Sandbox {
    let list = r#"<list xmlns:x="http://www.w3.org/1999/xlink" x:href="../../../../up">
        <a x:href="?q#f"/><a x:href="%2e%2e/é"/><a x:href="g h"/>
        <b xml:base="//other.example/a/b#c" x:href=""><a xml:base="../d/" x:href="./e;p/.."/></b>
    </list>"#;
    let sandbox = Sandbox::with(&[
        ("site/data/a b^[é].xml", list),
        ("site/index.html", "<base href=deep/><a href=../x>"),
        ("site/drafts/plan.txt", "excluded"),
        ("site/data/old.bak", "excluded"),
        ("site/data/.DS_Store", "excluded"),
    ]);
    (0..6).for_each(|n| sandbox.write(&format!("site/{n}.txt"), n.to_string()));
    for (text, link) in [("data", "site/latest"), (".", "site/loop"), ("drafts", "site/hidden")] {
        sandbox.symlink(text, link);
    }
    sandbox.fixed_key("author", 1);
    let exclusions = "--exclude /drafts/ --exclude *.{bak,tmp}";
    sandbox.run(&format!("seal site --base {BASE} --key author {exclusions}")).exits(0);
    sandbox
}

#[test]
#[ignore = "needs REFSEAL_PYTHON"]
fn it_gives_the_verdicts_of_the_vectors() {
    unit_tests("test_vectors");
}

#[test]
#[ignore = "needs REFSEAL_PYTHON"]
fn the_vectors_fit_the_cddl() {
    unit_tests("test_schema");
}

#[test]
#[ignore = "needs REFSEAL_PYTHON"]
fn it_checks_a_fresh_seal() {
    let sandbox = sealed();
    sandbox.fixed_key("reviewer", 2);
    sandbox.run("sign site --key reviewer --trust author.pub").exits(0);
    assert_eq!(
        verify(&sandbox, "site", &[]).exits(PARTLY_CHECKED).json(),
        json!({"problems": [], "unchecked": ["readers", "whatwg"], "files": 11, "targets": 12})
    );
    sandbox.write("site/3.txt", "4");
    assert_eq!(verify(&sandbox, "site", &[]).exits(1).kinds("problems"), ["changed"]);
}

#[test]
#[ignore = "needs REFSEAL_PYTHON"]
fn it_checks_a_fresh_excerpt() {
    let sandbox = sealed();
    let mut excerpt = sandbox.command(&["excerpt", "site", "0.txt", "latest/a b^[é].xml", "loop"]);
    Run::of(excerpt.args(["--output", "part", "--trust", "author.pub"])).exits(0);
    assert_eq!(
        verify(&sandbox, "part", &["--excerpt"]).exits(PARTLY_CHECKED).json(),
        json!({"problems": [], "unchecked": ["readers"], "files": 3, "targets": 6})
    );
    assert_eq!(verify(&sandbox, "part", &[]).exits(1).kinds("problems"), ["excerpt"]);
}

#[test]
#[ignore = "needs REFSEAL_PYTHON"]
fn it_checks_the_payload_of_a_bag() {
    let sandbox = Sandbox::with(&[
        ("bag/bagit.txt", "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n"),
        ("bag/manifest-md5.txt", "d41d8cd98f00b204e9800998ecf8427e data/a.txt"),
        ("bag/data/a.txt", ""),
    ]);
    sandbox.fixed_key("author", 1);
    sandbox.run(&format!("seal bag --bag --base {BASE} --key author")).exits(0);
    sandbox.write("bag/bag-info.txt", "Title: later");
    assert_eq!(verify(&sandbox, "bag", &[]).exits(PARTLY_CHECKED).json()["files"], 1);
    sandbox.write("bag/data/a.txt", "1");
    assert_eq!(verify(&sandbox, "bag", &[]).exits(1).kinds("problems"), ["changed"]);
}
