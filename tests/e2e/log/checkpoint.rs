//! `log checkpoint`, and verifying against one.

use super::time::{log_dated, stamp};
use super::{add, frames, log_of, problem, problems, write_frames};
use crate::support::Sandbox;
use crate::trust::Authority;

#[test]
fn only_a_checkpoint_shows_a_shortened_or_forked_log() {
    let sandbox = log_of(3);
    sandbox.run("log checkpoint log --output cp").exits(0).says("covers 3 records");
    sandbox.run("log verify log --checkpoint cp --strict").exits(0).says("3 under a checkpoint");
    add(&sandbox, "later", "");
    sandbox.run("log verify log --checkpoint cp").exits(0).says("no checkpoint covers the last 1");

    write_frames(&sandbox, &frames(&sandbox)[..2]);
    sandbox.run("log verify log").exits(0).says("cannot tell whether records were removed");
    sandbox.run("log verify log --strict").exits(1);
    assert_eq!(problems(&sandbox, "log --checkpoint cp"), [problem("truncated", None)]);
    for reference in ["page3", "page4"] {
        add(&sandbox, reference, "");
        assert_eq!(problems(&sandbox, "log --checkpoint cp"), [problem("truncated", None)]);
    }
}

#[test]
fn a_checkpoint_must_be_sound_and_trusted() {
    let sandbox = log_of(1);
    sandbox.run("keygen other").exits(0);
    sandbox
        .run("log checkpoint log --output theirs --key other")
        .exits(0)
        .says("signed by SHA256:");
    assert_eq!(problems(&sandbox, "log --checkpoint theirs"), [problem("untrusted", None)]);

    sandbox.run("log checkpoint log --output cp").exits(0);
    let sound = sandbox.read("cp");
    let mut flipped = sound.clone();
    *flipped.last_mut().unwrap() ^= 1;
    for (bytes, kind) in [
        (flipped, "bad-signature"),
        ([&sound[..], b"\n"].concat(), "malformed"),
        (sound[..100].to_vec(), "malformed"),
        (Vec::new(), "malformed"),
    ] {
        sandbox.write("bad", bytes);
        assert_eq!(
            problems(&sandbox, "log --checkpoint cp --checkpoint bad"),
            [problem(kind, None)]
        );
    }
    sandbox.run("log verify log --checkpoint absent").exits(2).says("absent");
}

#[test]
fn a_bad_log_gets_no_checkpoint() {
    let sandbox = log_of(2);
    sandbox.write("got", "content");
    add(&sandbox, "c", "--content got");
    sandbox.shell("rm log/content/*").exits(0);
    sandbox.run("log checkpoint log --output cp").exits(1).says("record 3: its content is missing");
    write_frames(&sandbox, &frames(&sandbox)[1..2]);
    sandbox.run("log checkpoint log --output cp").exits(1).says("record 1");
    assert!(!sandbox.path("cp").exists());
}

#[test]
fn a_file_is_replaced_only_if_nothing_is_lost() {
    let sandbox = log_of(1);
    sandbox.run("keygen other").exits(0);
    sandbox.run("log checkpoint log --output cp").exits(0);
    add(&sandbox, "later", "");
    sandbox.run("log checkpoint log --output cp").exits(0).says("covers 2 records");
    let before = sandbox.read("cp");

    sandbox.run("log checkpoint log --output log/records").exits(2).says("is in the way");
    sandbox.run("log checkpoint log --output cp --key other").exits(2).says("would be lost");
    write_frames(&sandbox, &frames(&sandbox)[..1]);
    sandbox.run("log checkpoint log --output cp").exits(1).says("the log has only 1");
    assert_eq!(sandbox.read("cp"), before);
}

/// A log of two records and a checkpoint of them, timestamped at the start of `stamped`. The file
/// `signers` lets their key expire in 2021.
fn timestamped(stamped: u16) -> Sandbox {
    let sandbox = log_dated(&[2019, 2019]);
    stamp(&sandbox, stamped);
    sandbox
        .shell(r#"echo "records valid-before=\"20210101\" $(cat home/*.pub)" > signers"#)
        .exits(0);
    sandbox
}

const DATED: &str = "--trust signers --tsa-ca root.der";

#[test]
fn a_timestamp_lets_the_records_under_it_outlive_their_key_and_no_others() {
    let sandbox = timestamped(2020);
    sandbox
        .run(&format!("log verify log --checkpoint cp {DATED} --strict"))
        .exits(0)
        .says("2020-01-01");
    assert_eq!(problems(&sandbox, &format!("log {DATED}")), [problem("untrusted", 1)]);
    let undated = [problem("untrusted", 1), problem("untrusted", None)];
    assert_eq!(problems(&sandbox, "log --checkpoint cp --trust signers"), undated);
    sandbox.run("log checkpoint log --output cp").exits(2).says("its timestamp would be lost");

    add(&sandbox, "later", "");
    assert_eq!(
        problems(&sandbox, &format!("log --checkpoint cp {DATED}")),
        [problem("untrusted", 3)]
    );
    sandbox.run("log excerpt log 2 --output proof --checkpoint cp").exits(0);
    sandbox.run(&format!("log verify proof --excerpt {DATED}")).exits(0);

    write_frames(&sandbox, &frames(&sandbox)[..1]);
    add(&sandbox, "forked", "");
    let forked = [problem("untrusted", 1), problem("truncated", None)];
    assert_eq!(problems(&sandbox, &format!("log --checkpoint cp {DATED}")), forked);
}

#[test]
fn a_timestamp_from_after_the_key_expired_does_not() {
    let expected = [problem("untrusted", 1), problem("untrusted", None)];
    assert_eq!(problems(&timestamped(2022), &format!("log --checkpoint cp {DATED}")), expected);
}

#[test]
fn each_record_is_dated_by_the_earliest_checkpoint_over_it() {
    let sandbox = timestamped(2020);
    sandbox.shell("$REFSEAL keygen next; cat next.pub >> signers").exits(0);
    add(&sandbox, "later", "--key next");
    sandbox.run("log checkpoint log --output late --key next").exits(0);
    let authority = Authority::new("second", jiff::Timestamp::now());
    sandbox.write("second.der", authority.root());
    authority.stamp(&sandbox, "late").exits(0);

    let late = format!("log --checkpoint late {DATED} --tsa-ca second.der");
    assert_eq!(problems(&sandbox, &late), [problem("untrusted", 1)]);
    sandbox.run(&format!("log verify {late} --checkpoint cp --strict")).exits(0);
}
