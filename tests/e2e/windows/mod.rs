//! What is particular to Windows. On other systems these tests drive the Windows program under
//! Wine; `tests/wine/run` prepares that.

mod arguments;
mod names;
#[cfg(windows)]
mod ntfs;
mod powershell;
#[cfg(unix)]
mod wine;

use std::process::Command;

use crate::support::{BASE, Run, Sandbox, repository};

/// The Windows program with these arguments, not yet started.
fn command(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    if cfg!(windows) {
        return sandbox.command(arguments);
    }
    let mut command = sandbox.program(repository("tests/wine/refseal").to_str().unwrap());
    command.args(arguments);
    command
}

/// Runs the Windows program with the words of `line` as its arguments.
fn run(sandbox: &Sandbox, line: &str) -> Run {
    let line = line.replace("BASE", BASE);
    Run::of(&mut command(sandbox, &line.split_whitespace().collect::<Vec<_>>()))
}

fn site() -> Sandbox {
    Sandbox::with(&[
        ("site/index.html", "<a href=契約/résumé.html></a><a href=../source>"),
        ("site/契約/résumé.html", "<meta charset=utf-8><img src=😀.svg><a href=../../politique>"),
        ("site/契約/😀.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>"),
        ("site/drafts/old/a.txt", "one\r\ntwo\x1a\n"),
    ])
}

/// The paths in the seal of `bundle`.
fn sealed_paths(sandbox: &Sandbox, bundle: &str) -> Vec<String> {
    let sums = run(sandbox, &format!("show {bundle} --format sha256sum")).exits(0).stdout;
    sums.lines().map(|line| line.split_once("  ").unwrap().1.to_owned()).collect()
}
