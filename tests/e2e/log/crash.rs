//! Writes that are interrupted, and writers that meet.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Instant;

use super::forge::{MAGIC, sha256};
use super::{add, frames, log_of, records};
use crate::support::{BASE, Sandbox};

fn references(sandbox: &Sandbox) -> Vec<String> {
    records(sandbox).iter().map(|record| record["reference"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_torn_write_is_no_record_and_is_moved_aside_by_the_next() {
    let sandbox = log_of(2);
    let [first, second] = &frames(&sandbox)[..] else { panic!("two records were added") };
    let cuts = [1, 7, 8, 200, second.len() - 8, second.len() - 1].map(|cut| &second[..cut]);
    for torn in cuts.into_iter().chain([&[0; 4096][..]]) {
        sandbox.write("log/records", [MAGIC, first, torn].concat());
        let run = sandbox.run("log verify log --json").exits(0).says("the log ends in");
        assert_eq!(run.json()["records"], 1);

        let moved = format!("log/torn/{}", hex::encode(sha256(torn)));
        add(&sandbox, "next", "").says(&moved);
        assert_eq!(sandbox.read(&moved), torn);
        assert_eq!(references(&sandbox), ["page1", "next"]);
        sandbox.run("log verify log").exits(0).says(&moved);
    }
}

#[test]
fn a_crash_while_the_log_is_made_does_not_block_it() {
    let whole = log_of(1).read("log/records");
    for cut in [0, 5, MAGIC.len(), MAGIC.len() + 30] {
        let sandbox = Sandbox::new();
        sandbox.write("log/records", &whole[..cut]);
        sandbox.run("log verify log").exits(1).says("it has no records");
        add(&sandbox, "first", "");
        assert_eq!(references(&sandbox), ["first"]);
    }
}

#[test]
fn what_was_acknowledged_survives_kill_at_any_moment() {
    const ATTEMPTS: u32 = 40;
    let sandbox = log_of(1);
    let started = Instant::now();
    sandbox.write("content", [0; 200_000]);
    add(&sandbox, "timed", "--content content");
    let (lifetime, mut acknowledged, mut killed) = (started.elapsed(), Vec::new(), 0);
    for attempt in 0..ATTEMPTS {
        let reference = format!("attempt{attempt}");
        sandbox.write("content", [attempt as u8; 200_000]);
        let mut command = sandbox.command(&["log", "add", "log", "--content", "content"]);
        command.args(["--base", BASE, "--reference", &reference]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(lifetime * attempt * 3 / (2 * ATTEMPTS));
        child.kill().unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(matches!(output.status.code(), None | Some(0)), "{output:?}");
        killed += u32::from(output.status.code().is_none());
        acknowledged
            .extend((output.status.success() || !output.stdout.is_empty()).then_some(reference));
    }
    add(&sandbox, "after", "");
    let kept = references(&sandbox);
    assert!(killed > 0 && acknowledged.iter().all(|reference| kept.contains(reference)));
}

#[test]
fn eight_processes_at_once_lose_nothing_and_a_reader_sees_only_whole_records() {
    const EACH: usize = 8;
    let (sandbox, done) =
        (Sandbox::with(&[("shared", "the same content")]), AtomicBool::new(false));
    sandbox.run("keygen").exits(0);
    let write = |writer: usize| {
        let reference = |turn| format!("writer{writer}/{turn}");
        (0..EACH).for_each(|turn| drop(add(&sandbox, &reference(turn), "--content shared")));
    };
    let read = || {
        let mut seen = 0;
        while !done.load(Ordering::SeqCst) {
            let run = sandbox.run("log verify log --json");
            if seen > 0 || run.status == Some(0) {
                assert_eq!(run.kinds("notes"), ["no-checkpoint"]);
                let count = run.exits(0).json()["records"].as_u64().unwrap();
                assert!(count >= seen);
                seen = count;
            }
        }
    };
    thread::scope(|scope| {
        scope.spawn(read);
        let writers: Vec<_> = (0..8).map(|writer| scope.spawn(move || write(writer))).collect();
        let results: Vec<_> = writers.into_iter().map(|writer| writer.join()).collect();
        done.store(true, Ordering::SeqCst);
        assert!(results.iter().all(Result::is_ok));
    });
    let kept = references(&sandbox);
    assert_eq!((kept.len(), BTreeSet::from_iter(&kept).len()), (8 * EACH, 8 * EACH));
}

#[test]
fn a_batch_that_does_not_fit_on_the_disk_leaves_the_log_as_it_was() {
    let sandbox = log_of(1);
    let before = sandbox.read("log/records");
    sandbox.write(
        "rows.csv",
        format!("reference,base,target\n{}", format!("a,{BASE},{BASE}a\n").repeat(50)),
    );
    sandbox
        .shell("trap '' XFSZ; ulimit -f 8; $REFSEAL log import log rows.csv")
        .exits(2)
        .says("cannot write");
    assert_eq!(sandbox.read("log/records"), before);
}
