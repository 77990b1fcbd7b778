//! `log excerpt`.

use std::fs;

use super::{add, frames, log_of, problem, problems, write_frames};
use crate::support::{BASE, Sandbox};

fn log_with_content() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["private1", "shown", "private3"] {
        sandbox.write("got", format!("content of {name}"));
        add(&sandbox, name, "--content got");
    }
    sandbox
}

#[test]
fn an_excerpt_proves_its_record_alone_and_holds_nothing_of_the_others() {
    let sandbox = log_with_content();
    sandbox.run("log excerpt log 2 --output proof").exits(0).says("record 2 of 3");
    fs::remove_dir_all(sandbox.path("log")).unwrap();

    let run = sandbox.run("log verify proof --excerpt --json").exits(0);
    assert_eq!(
        (run.kinds("notes"), &run.json()["excerpt"]),
        (vec!["excerpt".to_owned()], &2.into())
    );
    let shown = sandbox.run("log show proof --format jsonl").exits(0).says("this is an excerpt");
    assert_eq!(shown.json()["reference"], "shown");
    let everything = sandbox.shell("cat proof/excerpt proof/checkpoint proof/content/*").exits(0);
    assert!(!everything.says("content of shown").stdout.contains("private"));
}

#[test]
fn an_excerpt_does_not_pass_for_a_log() {
    let sandbox = log_of(1);
    sandbox.run("log excerpt log 1 --output proof").exits(0);
    assert_eq!(problems(&sandbox, "proof"), [problem("truncated", None)]);
    sandbox.run(&format!("log add proof --base {BASE} --reference a")).exits(2);
    sandbox.run("log checkpoint proof --output cp").exits(2);
}

#[test]
fn an_excerpt_that_was_asked_for_passes_strict_verification() {
    let sandbox = log_of(2);
    sandbox.run("log excerpt log 1 --output new/proof").exits(0);
    sandbox.run("log verify new/proof --excerpt --strict").exits(0).says("record 1 of 2");
    sandbox.run("log verify new/proof --strict").exits(1);
}

#[test]
fn every_part_of_an_excerpt_is_checked() {
    let sandbox = log_with_content();
    sandbox.run("log excerpt log 2 --output proof").exits(0);
    let sound = sandbox.read("proof/excerpt");
    for (at, kind) in [(40, "truncated"), (sound.len() - 1, "bad-signature"), (0, "malformed")] {
        let mut changed = sound.clone();
        changed[at] ^= 1;
        sandbox.write("proof/excerpt", changed);
        assert_eq!(problems(&sandbox, "proof --excerpt")[0].0, kind);
        sandbox.run("log show proof").exits(1);
    }
    sandbox.write("proof/excerpt", sound);
    sandbox.shell("$REFSEAL keygen other; echo more >> proof/content/$(ls proof/content)").exits(0);
    let expected = [problem("changed", 2), problem("untrusted", 2), problem("untrusted", None)];
    assert_eq!(problems(&sandbox, "proof --excerpt --trust other.pub"), expected);
}

#[test]
fn an_earlier_checkpoint_proves_only_the_records_under_it() {
    let sandbox = log_of(3);
    sandbox.run("log checkpoint log --output early").exits(0);
    add(&sandbox, "later", "");
    sandbox.run("log checkpoint log --output late").exits(0);
    sandbox.run("log excerpt log 4 --output proof --checkpoint early").exits(2).says("1 to 3");
    sandbox.run("log excerpt log 0 --output proof").exits(2).says("1 to 4");
    sandbox.run("log excerpt log 3 --output proof --checkpoint early").exits(0);
    sandbox.run("log excerpt log 2 --output proof").exits(2).says("is in the way");
    assert_eq!(sandbox.read("proof/checkpoint"), sandbox.read("early"));
    sandbox.run("log verify proof --excerpt --checkpoint early").exits(0);
    sandbox.run("log verify proof --excerpt --checkpoint late").exits(2).says("late covers 4");

    write_frames(&sandbox, &frames(&sandbox)[..2]);
    add(&sandbox, "forked", "");
    sandbox.run("log excerpt log 1 --output other --checkpoint early").exits(1);
    sandbox.run("log excerpt log 3 --output fork").exits(0);
    assert_eq!(problems(&sandbox, "fork --excerpt --checkpoint early"), [problem("truncated", 3)]);
}

#[test]
fn an_excerpt_says_how_to_check_it_and_fails_with_any_other_file() {
    let sandbox = log_with_content();
    sandbox.run("log excerpt log 2 --output proof").exits(0);
    sandbox.shell("grep -q 'refseal log verify EXCERPT --excerpt' proof/README.txt").exits(0);
    for plant in [
        "touch copy/exhibit.pdf",
        "mkdir copy/more",
        "cp -R log/* copy; touch copy/exhibit.pdf",
        "touch copy/content/exhibit.pdf",
        "cp $(grep -l private1 log/content/*) copy/content",
        "echo 'It is genuine.' >> copy/README.txt",
    ] {
        sandbox.shell(&format!("rm -rf copy; cp -R proof copy; {plant}")).exits(0);
        assert_eq!(problems(&sandbox, "copy --excerpt"), [problem("added", None)], "{plant}");
    }
}

#[test]
fn a_checkpoint_gives_no_excerpt_of_a_log_in_which_any_record_under_it_was_changed() {
    let sandbox = log_with_content();
    sandbox.run("log checkpoint log --output cp").exits(0);
    let mut frames = super::frames(&sandbox);
    frames[0][40] ^= 1;
    super::write_frames(&sandbox, &frames);
    sandbox.run("log excerpt log 2 --checkpoint cp --output proof").exits(1).says("forks");
    assert!(!sandbox.path("proof").exists());
}

#[test]
fn a_checkpoint_by_another_key_than_the_record_has_is_pointed_out() {
    let sandbox = log_of(1);
    sandbox.run("keygen other").exits(0);
    sandbox.run("log excerpt log 1 --output mixed --key other").exits(0).says("trust both keys");
    assert_eq!(sandbox.run("log excerpt log 1 --output proof").exits(0).stderr, "");
}
