//! The scanner against html5ever, on every page of real manuals.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::compare_html_parsers;
use crate::Format;

/// Compares the parsers on every page in a folder, and checks that the scanner takes nearly all.
fn compare(folder: &Path) {
    let (mut scanned, mut all, mut handed_over, mut pages) = (0, 0, 0, 0);
    let mut pending = vec![folder.to_owned()];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            let entries = fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path());
            pending.extend(entries.filter(|path| !path.is_symlink()));
        } else if Format::from_path(path.to_str().unwrap()) == Some(Format::Html) {
            let page = fs::read(&path).unwrap();
            if compare_html_parsers(&page) {
                scanned += page.len();
            } else {
                handed_over += 1;
            }
            all += page.len();
            pages += 1;
        }
    }
    println!(
        "{folder:?}: {handed_over} of {pages} pages, {} of {all} bytes handed over",
        all - scanned
    );
    assert!(scanned > all / 100 * 99, "the scanner took {scanned} of {all} bytes in {folder:?}");
}

#[test]
#[ignore = "needs Debian's documentation packages"]
fn the_scanner_agrees_with_html5ever_on_debian_s_manuals() {
    for folder in [
        "doc/python3.11/html",
        "doc/apache2-doc/manual",
        "doc/postgresql-doc-15/html",
        "doc/debian-policy",
        "debian-reference",
    ] {
        compare(&Path::new("/usr/share").join(folder));
    }
}

#[test]
#[ignore = "needs the rust-docs component, and a release build"]
fn the_scanner_agrees_with_html5ever_on_the_rust_docs() {
    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).output().unwrap().stdout;
    let sysroot = String::from_utf8(sysroot).unwrap();
    compare(&PathBuf::from(sysroot.trim()).join("share/doc/rust/html"));
}
