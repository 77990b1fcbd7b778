//! Names that Windows cannot hold, or takes for another.

use std::fs;

use super::{run, sealed_paths};
use crate::support::Sandbox;

/// A sandbox with `a.tar`, which has these files.
fn tar(paths: &[&str]) -> Sandbox {
    let mut tar = tar::Builder::new(Vec::new());
    for path in paths {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_mode(0o644);
        header.set_size(path.len() as u64);
        header.set_cksum();
        tar.append(&header, path.as_bytes()).unwrap();
    }
    let sandbox = Sandbox::new();
    sandbox.write("a.tar", tar.into_inner().unwrap());
    sandbox
}

#[test]
#[cfg_attr(unix, ignore = "needs Wine")]
fn a_name_that_windows_would_shorten_or_take_for_a_device_is_read_as_it_is() {
    let sandbox = Sandbox::with(&[("site/a", "same")]);
    // On Windows, only a path of this form can make such files.
    let site = sandbox.path("site").canonicalize().unwrap();
    ["a ", "a.", "aux.txt"].iter().for_each(|name| fs::write(site.join(name), "same").unwrap());
    run(&sandbox, "seal site").exits(0);
    assert_eq!(sealed_paths(&sandbox, "site"), ["a", "a ", "a.", "aux.txt"]);
    fs::write(site.join("a."), "evil").unwrap();
    let verdict = run(&sandbox, "verify site --json").exits(1);
    assert_eq!(verdict.json()["problems"][0]["path"], "a.");
}

#[test]
#[cfg_attr(unix, ignore = "needs Wine")]
fn an_archive_keeps_any_name_and_an_excerpt_refuses_to_write_those() {
    let paths = ["A.txt", "C:out", "a.txt", "a.txt:more", "b.", r"d\e", "nul.txt"];
    let sandbox = tar(&paths);
    // The backslash is a part of the name, so no folder `d` is there to exclude.
    run(&sandbox, "seal a.tar --exclude d/").exits(0).says("7 files");
    run(&sandbox, "verify a.tar").exits(0);
    for path in ["C:out", "a.txt:more", "b.", "nul.txt"] {
        run(&sandbox, &format!("excerpt a.tar {path} --output out")).exits(2).says("Windows");
    }
    run(&sandbox, "excerpt a.tar A.txt a.txt --output out").exits(2).says("cannot copy a.txt");
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), ["a.tar", "a.tar.seal", "home"].len());
}

#[test]
#[cfg_attr(unix, ignore = "needs Wine")]
fn files_that_were_lost_in_unpacking_are_missing_and_the_cause_is_named() {
    let sandbox = tar(&["A.txt", "a.txt", "what?.txt"]);
    run(&sandbox, "seal a.tar").exits(0);
    sandbox.write("site/A.txt", "a.txt");
    run(&sandbox, "verify site --seal a.tar.seal")
        .exits(1)
        .says("changed: A.txt")
        .says("from the sealed A.txt")
        .says("Windows allows no");
}
