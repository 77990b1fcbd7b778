//! Evidence logs. Whatever these tests fetch comes from their own server, on loopback.

mod add;
mod archives;
mod attachment;
mod browser;
mod capture;
mod checkpoint;
mod containers;
mod crash;
mod erasure;
mod excerpt;
mod exhibit;
mod fetch;
mod forge;
mod guard;
mod import;
mod imported_bodies;
mod loading;
mod output;
mod pages;
mod recheck;
mod recorders;
mod report;
mod scenarios;
mod secrets;
mod show;
mod sources;
mod stage;
mod tamper;
mod time;
mod tls;
mod vectors;
mod verdicts;
mod withhold;

use serde_json::Value;
pub use stage::Stage;
pub use time::log_dated;

use crate::support::{BASE, Run, Sandbox};

/// Adds a record of `reference`, with these further arguments, to the log `log`.
#[track_caller]
fn add(sandbox: &Sandbox, reference: &str, more: &str) -> Run {
    sandbox.run(&format!("log add log --base {BASE} --reference {reference} {more}")).exits(0)
}

/// A sandbox whose log has `count` records, of the references `page1`, `page2` and so on.
fn log_of(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    (1..=count).for_each(|number| drop(add(&sandbox, &format!("page{number}"), "")));
    sandbox
}

/// The records of the log `log`, which must verify.
#[track_caller]
fn records(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.run("log verify log").exits(0);
    sandbox.run("log show log --format jsonl").exits(0).json_lines()
}

/// The frames of the log `log`, each with its head and foot.
fn frames(sandbox: &Sandbox) -> Vec<Vec<u8>> {
    let file = sandbox.read("log/records");
    let mut rest = file.strip_prefix(forge::MAGIC).unwrap();
    let next = || {
        let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        rest.split_off(..length + 16).map(<[u8]>::to_vec)
    };
    std::iter::from_fn(next).collect()
}

fn write_frames(sandbox: &Sandbox, frames: &[Vec<u8>]) {
    sandbox.write("log/records", [forge::MAGIC, &frames.concat()].concat());
}

/// The kind and the record of each problem that `log verify` finds with these arguments.
#[track_caller]
fn problems(sandbox: &Sandbox, arguments: &str) -> Vec<(String, Option<u64>)> {
    let run = sandbox.run(&format!("log verify {arguments} --json")).exits(1);
    let report = run.json();
    assert_eq!(report["ok"], false);
    let numbers = report["problems"].as_array().unwrap().iter().map(|it| it["record"].as_u64());
    run.kinds("problems").into_iter().zip(numbers).collect()
}

fn problem(kind: &str, record: impl Into<Option<u64>>) -> (String, Option<u64>) {
    (kind.to_owned(), record.into())
}

/// Asserts that `hunter2` is neither in what `run` printed nor in the log's records.
#[track_caller]
fn assert_no_password(sandbox: &Sandbox, run: &Run) {
    let stored = std::fs::read(sandbox.path("log/records")).unwrap_or_default();
    let all = format!("{}{}{}", run.stdout, run.stderr, String::from_utf8_lossy(&stored));
    assert!(!all.contains("hunter2"), "{all}");
}
