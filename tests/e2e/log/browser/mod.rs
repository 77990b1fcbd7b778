//! Captures in a real browser. Every address here is that of a test's own server, on loopback.

mod changes;
mod guard;
mod login;
mod record;

use serde_json::Value;

use super::pages::Site;
use super::records;
use crate::support::{Run, Sandbox};

const HTML: &str = "text/html; charset=utf-8";

/// Runs refseal, and asserts that it leaves no process and no temporary file behind.
#[track_caller]
fn run(sandbox: &Sandbox, line: &str) -> Run {
    let temporary = sandbox.path("t");
    std::fs::create_dir_all(&temporary).unwrap();
    let mut command = sandbox.command(&Vec::from_iter(line.split_whitespace()));
    if sandbox.path("browser").exists() {
        command.env("REFSEAL_BROWSER", sandbox.path("browser"));
    }
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let run = Run::of(command.env("TMPDIR", &temporary).env("PATH", path));
    let left =
        Vec::from_iter(std::fs::read_dir(&temporary).unwrap().map(|file| file.unwrap().path()));
    assert!(left.is_empty(), "{left:?} after {run:#?}");
    let is_gone = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        Run::of(sandbox.program("pgrep").arg("-f").arg(&temporary)).stdout.is_empty()
    };
    assert!((0..100).any(is_gone), "a process is left after {run:#?}");
    run
}

/// Makes [`run`] start Chromium with these further flags, which win over refseal's own.
fn add_flags(sandbox: &Sandbox, flags: &str) {
    sandbox.write("browser", format!("#!/bin/sh\nexec chromium \"$@\" {flags}\n"));
    sandbox.shell("chmod +x browser").exits(0);
}

/// Captures one page, whose host is typed, and gives its record.
#[track_caller]
fn capture(sandbox: &Sandbox, url: &str, options: &str) -> Value {
    run(sandbox, &format!("log add log --reference {url} --fetch --browser {options}")).exits(0);
    records(sandbox).pop().unwrap()
}

/// The stored file `part` of a record's rendering.
#[track_caller]
fn stored(sandbox: &Sandbox, record: &Value, part: &str) -> Vec<u8> {
    let digest = record["rendering"][part]["sha256"].as_str();
    sandbox.read(&format!("log/content/{}", digest.unwrap_or_else(|| panic!("{record:#}"))))
}

#[track_caller]
fn text(sandbox: &Sandbox, record: &Value) -> String {
    String::from_utf8(stored(sandbox, record, "text")).unwrap()
}

/// Writes the list `urls.txt` of these pages of `site`.
fn list(sandbox: &Sandbox, site: &Site, paths: &[&str]) {
    sandbox.write(
        "urls.txt",
        String::from_iter(paths.iter().map(|path| site.server.url(path) + "\n")),
    );
}

#[test]
#[cfg(unix)]
fn with_no_browser_it_says_how_to_get_one_and_makes_no_log() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    let url = site.server.url("/");
    let command =
        || sandbox.command(&["log", "add", "log", "--reference", &url, "--fetch", "--browser"]);
    let absent = Run::of(command().env("PATH", sandbox.path("")).env_remove("REFSEAL_BROWSER"));
    if !cfg!(target_os = "macos") {
        absent.exits(2).says("found no Chromium").says("apt install chromium");
        assert!(!sandbox.path("log").exists());
    }
    Run::of(command().env("REFSEAL_BROWSER", "/bin/false"))
        .exits(2)
        .says("/bin/false did not start");
    assert_eq!(site.asked(), [""; 0]);
}
