//! Runs programs under GNU time.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: f64,
    pub processor: f64,
    pub megabytes: f64,
}

pub fn program() -> OsString {
    std::env::var_os("REFSEAL_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_refseal").into())
}

/// What a shell command costs. It runs in `folder`, with the binary as `$REFSEAL` and this benchmark as
/// `$BENCH`, and must succeed.
pub fn cost(folder: &Path, script: &str) -> Cost {
    let mut command = Command::new("/usr/bin/time");
    command.args(["-f", "%U %S %M", "sh", "-ec", script]).current_dir(folder);
    command.env("BENCH", std::env::current_exe().unwrap());
    command.env("REFSEAL", program()).env("REFSEAL_HOME", folder.join("home"));
    let start = Instant::now();
    let output = command.output().expect("GNU time is installed");
    let wall = start.elapsed().as_secs_f64();
    let said = String::from_utf8_lossy(&output.stderr);
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "`{script}` failed: {printed}{said}");
    let figures: Vec<f64> =
        said.lines().last().unwrap().split(' ').map(|figure| figure.parse().unwrap()).collect();
    Cost { wall, processor: figures[0] + figures[1], megabytes: figures[2] * 1024.0 / 1e6 }
}

/// The median cost of each script. They take turns, after one round that warms the cache.
pub fn in_turns<const N: usize>(folder: &Path, rounds: usize, scripts: [&str; N]) -> [Cost; N] {
    let costs: Vec<_> = (0..=rounds).map(|_| scripts.map(|script| cost(folder, script))).collect();
    std::array::from_fn(|script| {
        let of = |figure: fn(&Cost) -> f64| {
            median(costs[1..].iter().map(|round| figure(&round[script])).collect())
        };
        Cost {
            wall: of(|cost| cost.wall),
            processor: of(|cost| cost.processor),
            megabytes: of(|cost| cost.megabytes),
        }
    })
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// A folder on the disk that the build is on, since `/tmp` may be in memory.
pub fn scratch() -> tempfile::TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}
