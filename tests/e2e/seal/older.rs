//! Seals of an older reader revision are judged by that revision, as strictly as new ones.

use serde_json::json;

use crate::formats::build::{gzip, response, zip};
use crate::review::listed;
use crate::support::forge::{At, Forgery, number};
use crate::support::{BASE, Run, Sandbox, repository};

const SITEMAP: &str = "<urlset><url><loc>.git/HEAD</loc></url><url><loc>../x</loc></url></urlset>";

fn verify(sandbox: &Sandbox, options: &str) -> Run {
    sandbox.run(&format!("verify site --base {BASE} --trust old.pub {options}"))
}

/// Signs the seal again with another revision in its statement.
fn claim(sandbox: &Sandbox, version: usize, revision: usize) {
    let mut seal = Forgery::of(&sandbox.read("site/manifest.seal"));
    *seal.statement.at("version") = number(version);
    *seal.statement.at("revision") = number(revision);
    let body = seal.settle();
    sandbox.write("site/manifest.seal", seal.sign(&body, &sandbox.fixed_key("old", 9)));
}

#[test]
fn what_later_revisions_find_is_counted_and_fails_nothing() {
    let sandbox = Sandbox::with(&[("site/map.xml", SITEMAP), ("site/a.rtf", "")]);
    sandbox.seal_at_revision("site", 1);
    let line = "readers: revision 1; today's find 2 more bindings and 1 more unread document\n";
    verify(&sandbox, "--strict").exits(0).says(line);
    let verdict = verify(&sandbox, "--json").json();
    assert_eq!(verdict["later"], json!({"bindings": 2, "unread": 1}));
    assert_eq!((&verdict["revision"], &verdict["notes"]), (&json!(1), &json!([])));
    let relocate = "relocate site --to https://example.net/ --trust old.pub";
    sandbox.run(relocate).exits(1).says("`../x` means");
    sandbox.run("audit site --trust old.pub --deny escapes").exits(1).says("../x");

    sandbox.seal_at_revision("site", 2);
    let run = verify(&sandbox, "--strict --json").exits(1);
    assert_eq!(run.kinds("notes"), ["unread", "excluded-target"]);
    assert_eq!(run.json()["later"], json!({"bindings": 0, "unread": 0}));
}

#[test]
fn entries_must_be_those_of_the_revision_that_a_seal_claims() {
    let sandbox = Sandbox::with(&[("site/map.xml", SITEMAP)]);
    for (made, claimed, kind) in [(1, 2, "unbound-reference"), (2, 1, "invented-reference")] {
        sandbox.seal_at_revision("site", made);
        claim(&sandbox, 2, claimed);
        let run = verify(&sandbox, "--json").exits(1);
        assert_eq!(run.kinds("problems"), [kind; 2]);
    }
    sandbox.seal_at_revision("site", 2);
    claim(&sandbox, 1, 2);
    assert_eq!(verify(&sandbox, "--json").exits(1).kinds("problems"), ["malformed"]);
}

#[test]
fn a_file_that_only_todays_readers_refuse_is_unread_in_an_audit() {
    let map = format!("<urlset><url><loc>{}</loc></url></urlset>", "a".repeat(3 << 20));
    let sandbox = Sandbox::with(&[("site/map.xml", &map)]);
    sandbox.seal_at_revision("site", 1);
    verify(&sandbox, "--strict").exits(0).says("1 more unread document");
    sandbox.run("audit site --trust old.pub").exits(0).says("bytes in a URL");
    sandbox.run("audit site --trust old.pub --deny unread").exits(1);
}

#[test]
fn an_excerpt_is_checked_under_the_default_exclusions_of_its_revision() {
    for (revision, status) in [(1, 1), (2, 0)] {
        let sandbox = Sandbox::with(&[("site/a.txt", ""), ("site/b.txt", "")]);
        sandbox.seal_at_revision("site", revision);
        sandbox.run("excerpt site a.txt --output part --trust old.pub").exits(0);
        sandbox.write("part/desktop.ini", "");
        sandbox.run("verify part --excerpt --trust old.pub").exits(status);
    }
}

/// Files that revision 1 has as unread or as bytes, and that each have the link `../x` today.
fn newly_read() -> [(&'static str, Vec<u8>, &'static str); 3] {
    let head = "200 OK\nContent-Type: text/html\nContent-Encoding: gzip";
    let content = "<a xmlns:x='http://www.w3.org/1999/xlink' x:href='../../x'/>";
    [
        ("a.ttl", b"<../x> <../x> 1 .".to_vec(), ""),
        ("a.warc.gz", gzip(response("http://a.test/", head, "<a href=../x>")), "unread"),
        ("a.odt", zip(&[("META-INF/manifest.xml", "<m/>"), ("content.xml", content)]), ""),
    ]
}

#[test]
fn a_file_that_is_read_only_today_keeps_its_verdict() {
    for (name, bytes, note) in newly_read() {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("site/{name}"), bytes);
        sandbox.seal_at_revision("site", 1);
        verify(&sandbox, "").exits(0).says("today's find 1 more binding\n");
        let strict = verify(&sandbox, "--strict --json").exits((!note.is_empty()).into());
        assert_eq!(strict.kinds("notes").concat(), note, "{name}");

        claim(&sandbox, 2, 3);
        verify(&sandbox, "").exits(1);
        sandbox.seal_at_revision("site", 3);
        verify(&sandbox, "--strict").exits(0);
        claim(&sandbox, 2, 1);
        verify(&sandbox, "").exits(1);
    }
}

#[test]
fn what_a_release_left_unread_stays_noted_although_it_is_read_today() {
    let sandbox = Sandbox::new();
    for name in ["pdf-permissions", "feed-loose-urls"] {
        let line =
            ["verify", name, "--base", BASE, "--trust", "../allowed_signers", "--strict", "--json"];
        let run = Run::of(
            sandbox.command(&line).current_dir(repository("tests/released/format-1/bundles")),
        )
        .exits(1);
        assert_eq!(
            (run.kinds("problems"), run.kinds("notes")),
            (vec![], vec!["unread".to_owned()])
        );
    }
}

#[test]
fn diff_sees_only_the_move_of_a_file_that_is_read_only_today() {
    for (name, bytes, _) in newly_read() {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("site/{name}"), bytes);
        sandbox.seal_at_revision("site", 1);
        sandbox.shell("mv site/manifest.seal old.seal").exits(0);
        let moved = ["retargeted https://example.org/x https://example.org/new/x"];
        let moved = if name == "a.warc.gz" { &[][..] } else { &moved };
        for (base, expected) in [(BASE, &[][..]), ("https://example.org/new/docs/", moved)] {
            sandbox
                .run(&format!("seal site --base {base} --key old --seal new.seal --force"))
                .exits(0);
            let run = sandbox.run("diff old.seal new.seal --trust old.pub --json");
            let changes = run.exits((!expected.is_empty()).into()).json()["changes"].take();
            assert_eq!(
                listed(&changes, &["effect", "old_target", "new_target"]),
                expected,
                "{name}"
            );
        }
    }
}

#[test]
fn a_change_of_reader_alone_changes_no_target_in_any_format() {
    let sandbox = Sandbox::new();
    Run::of(sandbox.program("cp").arg("-R").arg(repository("tests/reading")).arg("site")).exits(0);
    for (revision, name) in [(1, "old.seal"), (2, "new.seal")] {
        sandbox.seal_at_revision("site", revision);
        sandbox.shell(&format!("mv site/manifest.seal {name}")).exits(0);
        let run =
            sandbox.run(&format!("relocate site --seal {name} --to {BASE} --trust old.pub --json"));
        assert_eq!(run.exits(0).json()["changes"], json!([]));
    }
    for seals in ["old.seal new.seal", "new.seal old.seal"] {
        sandbox
            .run(&format!("diff {seals} --trust old.pub"))
            .exits(0)
            .says("0 references retargeted; 0 followed the bundle, 0 added, 0 removed");
    }
}
