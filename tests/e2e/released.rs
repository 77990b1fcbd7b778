//! What released versions wrote must open for ever. Each folder in `tests/released` has such
//! files, which are never written again, and in `checks.json` what each command must answer.

use std::fs;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::support::{Run, Sandbox, repository};

#[derive(Deserialize)]
struct Check {
    arguments: Vec<String>,
    exit: i32,
    /// A file of JSON lines. The output has the same lines, and may add keys to them.
    lines: Option<String>,
}

#[test]
fn format_1_gives_the_answers_that_it_gave_when_it_was_released() {
    run_checks("tests/released/format-1", 59);
}

#[test]
fn format_2_gives_the_answers_that_it_gave_when_it_was_released() {
    run_checks("tests/released/format-2", 163);
}

fn run_checks(folder: &str, count: usize) {
    let (folder, sandbox) = (repository(folder), Sandbox::new());
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    let checks: Vec<Check> = serde_json::from_str(&read("checks.json")).unwrap();
    assert_eq!(checks.len(), count);
    for Check { arguments, exit, lines } in checks {
        let run = Run::of(sandbox.command(&[]).args(&arguments).current_dir(&folder));
        assert_eq!(run.status, Some(exit), "{arguments:?}\n{}{}", run.stdout, run.stderr);
        let Some(expected) = lines.as_deref().map(read) else { continue };
        let found = run.json_lines();
        assert_eq!(found.len(), expected.lines().count(), "{arguments:?}");
        for (found, expected) in found.iter().zip(expected.lines()) {
            for (key, value) in serde_json::from_str::<Map<String, Value>>(expected).unwrap() {
                assert_eq!(found.get(&key), Some(&value), "`{key}` of {arguments:?}");
            }
        }
    }
}
