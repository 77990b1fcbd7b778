//! Several records in one file, and what that discloses.

use serde_json::json;

use super::{add, log_of, problem, problems};
use crate::support::{Sandbox, repository};

fn log_with_content() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["first", "private", "third"] {
        sandbox.write("got", format!("content of {name}"));
        add(&sandbox, name, "--content got");
    }
    sandbox
}

#[test]
fn one_zip_proves_several_records() {
    let sandbox = log_with_content();
    sandbox.run("log excerpt log 3 1 --output to/x.zip").exits(0).says("records 1, 3 of 3");
    assert!(sandbox.path("to/x.zip").is_file());
    let report = sandbox.run("log verify to/x.zip --excerpt --strict --json").exits(0).json();
    assert_eq!(report["excerpt_records"], json!([1, 3]));
    assert_eq!(problems(&sandbox, "to/x.zip"), [problem("truncated", None)]);
    sandbox.run("log extract to/x.zip --output files").exits(0).says("2 files of 2 records");
    sandbox.shell("grep -r private files").exits(1);
    sandbox.run("log excerpt log 2 --output to/x.zip").exits(2).says("exists already");
    sandbox.run("log excerpt log 2 --output x.tar.gz").exits(2).says(".zip");
    sandbox.run("log excerpt log 2 --output log/x.zip").exits(2).says("must be outside");
}

#[test]
fn a_log_or_an_excerpt_verifies_in_the_archive_that_it_came_in() {
    let sandbox = log_with_content();
    sandbox.run("log excerpt log 1 3 --output sent/proof").exits(0);
    let litter = "touch sent/.DS_Store sent/proof/.DS_Store sent/proof/content/Thumbs.db";
    sandbox
        .shell(&format!(
            "{litter}; tar czf log.tgz log; tar cf a.tar -C sent/proof .; tar cf b.tar sent"
        ))
        .exits(0);
    sandbox.run("log verify log.tgz").exits(0).says("3 records");
    for name in ["sent/proof", "a.tar", "b.tar"] {
        sandbox.run(&format!("log verify {name} --excerpt --strict")).exits(0);
    }
    sandbox.shell("touch sent/exhibit.pdf; tar cf c.tar sent; tar cf both.tar sent log").exits(0);
    assert_eq!(problems(&sandbox, "c.tar --excerpt"), [problem("added", None)]);
    sandbox.run("log verify both.tar").exits(2).says("several");
    sandbox.shell("echo more >> $(grep -l third log/content/*); tar cf d.tar log").exits(0);
    assert_eq!(problems(&sandbox, "d.tar"), [problem("changed", 3)]);
}

#[test]
fn an_excerpt_leaves_out_the_notes_and_the_citing_document_unless_they_are_asked_for() {
    let sandbox = log_of(1);
    sandbox.write("d.html", "<a href=https://example.net/cited>");
    let from = "--base https://firm.example/secret-draft.html --from d.html";
    sandbox
        .run(&format!(
            "log add log {from} --reference https://example.net/cited --note secret-plan"
        ))
        .exits(0);
    sandbox
        .run("log excerpt log 2 --output plain")
        .exits(0)
        .says("the target https://example.net/cited")
        .says("--with-notes");
    sandbox.shell("grep -r secret plain").exits(1);
    let report = sandbox.run("log verify plain --excerpt --strict --json").exits(0).json();
    assert_eq!(report["notes"][0]["without_notes"], json!([2]));

    sandbox
        .run("log excerpt log 2 --output full --with-notes")
        .exits(0)
        .says("the note: secret-plan")
        .says("secret-draft.html");
    assert_eq!(sandbox.run("log show full --format jsonl").exits(0).json()["note"], "secret-plan");
    let mut changed = sandbox.read("full/excerpt");
    let at = changed.windows(11).position(|window| window == b"secret-plan").unwrap();
    changed[at] = b'S';
    sandbox.write("full/excerpt", changed);
    assert_eq!(problems(&sandbox, "full --excerpt"), [problem("bad-signature", 2)]);
}

#[test]
#[ignore = "needs openssl, sha256sum and unzip"]
fn the_lines_in_the_readme_check_the_digests_and_the_timestamp() {
    let (sandbox, released) = (Sandbox::new(), repository("tests/released/format-1"));
    sandbox.shell(&format!("cp -R '{}'/* .; chmod -R u+w .", released.display())).exits(0);
    sandbox.run("log excerpt log 1 2 3 --checkpoint log.checkpoint --output x.zip").exits(0);
    let trust = "--excerpt --trust allowed_signers --tsa-ca tsa.pem";
    sandbox.run(&format!("log verify x.zip {trust} --strict --require-timestamp")).exits(0);
    let unpack = "unzip -q x.zip -d x; cd x; cp ../tsa.pem .";
    // The day on which the token was made, so that its certificates never expire here.
    let on_that_day = "sed '/-verify/s/$/ -attime 1798761600/'";
    let lines = format!(
        "grep -E '^  (for|openssl) ' README.txt | {on_that_day} > ../lines; sh -e ../lines"
    );
    let run = sandbox
        .shell(&format!("{unpack}; {lines}"))
        .exits(0)
        .says("Verification: OK")
        .says("Time stamp:");
    assert!(
        run.stdout.contains(": in a record") && !run.stdout.contains("FAILED"),
        "{}",
        run.stdout
    );
    sandbox.shell("cd x; rm tsa.pem; echo >> timestamps/1.tst").exits(0);
    assert_eq!(problems(&sandbox, &format!("x {trust}")), [problem("added", None)]);
}
