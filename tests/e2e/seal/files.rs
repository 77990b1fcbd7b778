//! Which files a seal lists: symlinks, exclusions, seals and things that are not files.

use super::{notes, problems, sealed_paths, site};
use crate::support::{BASE, Sandbox};

#[test]
fn an_inner_symlink_is_sealed_at_its_own_address_and_a_copy_without_links_verifies() {
    let sandbox = site();
    sandbox.shell("cd site; ln -s a/page.html alias.html; ln -s a latest; ln -s ../latest/../latest/dot.png a/again.png").exits(0);
    sandbox.seal("site");
    let target = |document: &str| {
        sandbox
            .bindings("site")
            .into_iter()
            .find(|binding| binding["document"] == document)
            .unwrap()["target"]
            .clone()
    };
    assert_eq!(target("alias.html"), "https://example.org/docs/dot.png");
    assert_eq!(target("latest/page.html"), "https://example.org/docs/latest/dot.png");
    sandbox.shell("mv site linked; cp -RL linked site").exits(0);
    assert_eq!(notes(&sandbox), [""; 0]);
}

#[test]
fn a_symlink_that_leaves_dangles_loops_or_meets_an_exclusion_is_sealed_by_its_text() {
    let sandbox = site();
    sandbox.write("secret.html", "<a href=secret>");
    sandbox.write("site/.git/config", "token");
    let links = "ln -s ../secret.html out.html; ln -s \"$PWD/index.html\" absolute; ln -s gone dangling; ln -s self self
        ln -s .. a/up; ln -s .git/config config; ln -s index.html/ through-file";
    sandbox.shell(&format!("cd site; {links}")).exits(0);
    sandbox
        .seal("site")
        .says("out.html: this symlink leaves the bundle")
        .says("a/up: this symlink loops")
        .says("config: this symlink leads to an excluded path");
    assert_eq!(sealed_paths(&sandbox), ["a/dot.png", "a/page.html", "index.html"]);
    assert_eq!(notes(&sandbox).len(), 7);
    sandbox.shell("cd site; rm out.html dangling index.html; ln -s ../other out.html; echo > dangling; ln -s ../secret.html index.html").exits(0);
    assert_eq!(problems(&sandbox), ["changed dangling", "changed index.html", "changed out.html"]);
}

#[test]
fn folders_that_link_to_each_other_are_followed_once() {
    let sandbox = Sandbox::with(&[("site/a/1", ""), ("site/b/2", "")]);
    sandbox.shell("cd site; ln -s ../b a/b; ln -s ../a b/a").exits(0);
    sandbox.seal("site");
    assert_eq!(sealed_paths(&sandbox), ["a/1", "a/b/2", "b/2", "b/a/1"]);
    assert_eq!(notes(&sandbox), ["unfollowed-link a/b/a", "unfollowed-link b/a/b"]);
}

#[test]
fn only_the_default_exclusions_pass_unlisted_and_they_are_counted() {
    let sandbox = site();
    for path in [".git/HEAD", ".DS_Store", "a/Thumbs.db"] {
        sandbox.write(&format!("site/{path}"), "x");
    }
    assert_eq!(sandbox.run("verify site --json").exits(0).json()["excluded"], 3);
    let verdict = sandbox.run("verify site").exits(0).stdout;
    assert!(verdict.ends_with("3 bindings; 3 files excluded and not checked\n"), "{verdict}");
    let others = [
        ".gitignore",
        ".manifest.seal.abc123",
        "a/.DS_Store/x.html",
        "a/.git/HEAD",
        "a/manifest.seal",
        "manifest.seal.tmp",
    ];
    others.iter().for_each(|path| sandbox.write(&format!("site/{path}"), "x"));
    assert_eq!(problems(&sandbox), others.map(|path| format!("added {path}")));
}

#[test]
fn exclusions_are_signed_and_shown_and_a_reference_into_one_is_noted() {
    let page = "<a href=drafts/x.html><a href=%2Egit/HEAD><a href=private><a href=other>";
    let sandbox = Sandbox::with(&[
        ("site/p.html", page),
        ("site/drafts/x.html", ""),
        ("site/private.html", ""),
        ("site/a/b.log", ""),
    ]);
    sandbox
        .run(&format!(
            "seal site --base {BASE} --exclude drafts/ --exclude *.log --exclude private.html"
        ))
        .exits(0);
    assert_eq!(sealed_paths(&sandbox), ["p.html"]);
    sandbox.run("verify site").exits(0).says("drafts/, *.log").says("3 files excluded");
    assert_eq!(notes(&sandbox), ["excluded-target p.html"; 3]);
    sandbox.run("seal site --force --exclude a[").exits(2).says("`a[` is not valid");
}

#[test]
fn a_seal_in_the_bundle_is_no_entry_under_any_spelling_of_its_path() {
    let sandbox = site();
    sandbox.shell("cp site/manifest.seal copy.seal").exits(0);
    sandbox.run(&format!("verify site --base {BASE} --seal copy.seal --strict")).exits(0);
    for _ in 0..2 {
        sandbox
            .run(&format!(
                "seal ./site/ --base {BASE} --seal site/a/../a/own.sig --force --exclude *.tmp"
            ))
            .exits(0);
        let run = sandbox
            .run(&format!("verify site --base {BASE} --seal site/a/own.sig --json"))
            .exits(0);
        assert_eq!(
            (run.json()["files"].as_u64(), run.kinds("notes")),
            (Some(3), vec!["other-seal".to_owned()])
        );
    }
}

#[test]
fn what_is_not_a_file_is_refused_by_name_and_fails_verification() {
    let sandbox = site();
    sandbox.shell("mkfifo site/pipe; rm site/a/dot.png; mkfifo site/a/dot.png").exits(0);
    assert_eq!(problems(&sandbox), ["changed a/dot.png", "added pipe"]);
    sandbox
        .run(&format!("seal site --base {BASE} --force"))
        .exits(2)
        .says("a/dot.png: it is a FIFO");
    for line in [
        "seal site/pipe",
        "verify site --seal site/pipe",
        "show site/pipe",
        "seal /dev/zero --seal zero.seal",
    ] {
        sandbox.run(line).exits(2).says("not a regular file");
    }
    sandbox
        .run(&format!("seal site --base {BASE} --force --exclude pipe --exclude dot.png"))
        .exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf_8_is_refused_and_never_passes_as_another() {
    use std::os::unix::ffi::OsStrExt;

    let sandbox = Sandbox::with(&[("site/caf\\xe9", "x")]);
    sandbox.seal("site");
    std::fs::write(sandbox.path("site").join(std::ffi::OsStr::from_bytes(b"caf\xe9")), "x")
        .unwrap();
    assert_eq!(problems(&sandbox).len(), 1);
    sandbox.run("seal site --force").exits(2).says("caf\\xe9").says("not UTF-8");
}

#[test]
#[ignore = "needs setpriv, and root to drop"]
fn an_unreadable_file_or_folder_is_refused_by_name() {
    let sandbox = site();
    let drop_root = "setpriv --bounding-set=-dac_override,-dac_read_search --inh-caps=-all";
    let prefix = format!("[ $(id -u) = 0 ] && as='{drop_root}'; $as \"$REFSEAL\"");
    for path in ["a/dot.png", "a"] {
        sandbox
            .shell(&format!("chmod 0 site/{path}; {prefix} seal site --base {BASE} --force"))
            .exits(2)
            .says(path)
            .says("Permission denied");
        sandbox.shell(&format!("{prefix} verify site")).exits(2).says(path);
    }
    sandbox.shell("chmod 755 site/a; chmod 644 site/a/dot.png; chmod 555 site").exits(0);
    let seal = format!("{prefix} seal site --base {BASE} --force");
    sandbox.shell(&seal).exits(2).says("cannot write site/manifest.seal").says("--seal FILE");
    sandbox.shell(&format!("{seal} --seal elsewhere.seal; chmod 755 site")).exits(0);
}

#[test]
fn a_folder_whose_index_is_excluded_is_noted_under_every_name_of_an_index() {
    for index in ["index.html", "index.htm", "index.xhtml"] {
        let sandbox = Sandbox::with(&[("site/p.html", "<a href=d/></a><a href=d></a>")]);
        sandbox.write(&format!("site/d/{index}"), "");
        sandbox.run(&format!("seal site --base {BASE} --exclude {index}")).exits(0);
        assert_eq!(notes(&sandbox), ["excluded-target p.html"; 2], "{index}");
    }
}

#[test]
fn the_default_exclusions_can_be_dropped_and_their_files_put_in_an_excerpt() {
    let kept = [".DS_Store", ".git/HEAD", "a/Thumbs.db", "a/desktop.ini"];
    let sandbox = Sandbox::with(&[("site/z.txt", "")]);
    kept.iter().for_each(|path| sandbox.write(&format!("site/{path}"), "x"));
    sandbox.seal("site").says("4 files excluded");
    let seal = format!("seal site --base {BASE} --force --no-default-exclusions");
    sandbox.run(&seal).exits(0).says("exclusions: none\n");
    assert_eq!(sealed_paths(&sandbox)[..4], kept);
    sandbox.run(&format!("verify site --base {BASE} --strict")).exits(0).says("exclusions: none\n");

    sandbox.run("excerpt site .git a/desktop.ini --output part").exits(0);
    sandbox.write("part/Thumbs.db", "y");
    sandbox.run("verify part --excerpt").exits(0).says("exclusions: .DS_Store, Thumbs.db (");
    sandbox.write("part/a/desktop.ini", "y");
    sandbox.run("verify part --excerpt").exits(1).says("changed: a/desktop.ini");
    sandbox.write("site/.git/HEAD", "y");
    sandbox.write("site/Thumbs.db", "y");
    assert_eq!(problems(&sandbox), ["changed .git/HEAD", "added Thumbs.db"]);
}
