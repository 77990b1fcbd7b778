//! What Wine 8 does not have: junctions, symlinks, streams and inherited access lists.

use std::fs;
use std::os::windows::fs::{OpenOptionsExt, symlink_dir, symlink_file};

use super::{run, sealed_paths, site};
use crate::support::{Run, Sandbox};

#[test]
fn a_symlink_inside_is_followed_and_a_junction_is_sealed_by_its_text() {
    let sandbox = Sandbox::with(&[("site/a/page.html", "page"), ("secret/key", "secret")]);
    symlink_dir("a", sandbox.path("site/latest")).unwrap();
    symlink_file(r"..\a\page.html", sandbox.path("site/a/alias.html")).unwrap();
    Run::of(sandbox.program("cmd").args(["/c", "mklink", "/j", r"site\out", "secret"])).exits(0);
    run(&sandbox, "seal site").exits(0).says("out: this symlink leaves the bundle");
    let followed = ["a/alias.html", "a/page.html", "latest/alias.html", "latest/page.html"];
    assert_eq!(sealed_paths(&sandbox, "site"), followed);
}

#[test]
fn the_mark_of_a_download_changes_nothing() {
    let sandbox = site();
    run(&sandbox, "seal site --base BASE").exits(0);
    sandbox.write("site/index.html:Zone.Identifier", "[ZoneTransfer]\r\nZoneId=3\r\n");
    run(&sandbox, "verify site --base BASE --strict").exits(0);
}

#[test]
fn a_new_key_inherits_no_access() {
    let sandbox = site();
    let icacls = |arguments: &[&str]| Run::of(sandbox.program("icacls").args(arguments)).exits(0);
    icacls(&["site", "/grant", "*S-1-1-0:(OI)(CI)R"]);
    run(&sandbox, "keygen site/key").exits(0);
    assert!(icacls(&["site/key.pub"]).stdout.contains("(I)"));
    assert!(!icacls(&["site/key"]).stdout.contains("(I)"));
}

#[test]
fn a_seal_that_another_program_holds_is_kept_and_the_cause_is_named() {
    let sandbox = site();
    run(&sandbox, "seal site --base BASE").exits(0);
    let (path, before) = (sandbox.path("site/manifest.seal"), sandbox.read("site/manifest.seal"));
    let _held = fs::File::options().read(true).share_mode(1).open(path).unwrap();
    run(&sandbox, "seal site --base BASEx/ --force").exits(2).says("open in another program");
    assert_eq!(sandbox.read("site/manifest.seal"), before);
    run(&sandbox, "verify site --base BASE").exits(0);
}
