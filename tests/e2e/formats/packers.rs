//! What packers on other systems put into archives: macOS's extra files, and Windows's names.

use zip::CompressionMethod::Stored;

use super::build::{replace, tar, zip, zip_with};
use super::{Subject, fixture};
use crate::support::{BASE, Run, Sandbox};

/// Verifies one of `tests/fixtures/archives` against the seal inside it.
fn verify_fixture(name: &str, options: &str) -> Run {
    let sandbox = Sandbox::new();
    for name in [name, "signer.pub"] {
        sandbox.write(name, fixture(&format!("archives/{name}")));
    }
    let checks = "--base https://example.org/d/ --trust signer.pub --strict";
    sandbox.run(&format!("verify {name} {checks} {options}"))
}

#[test]
fn ordinary_archives_pass_and_their_apple_double_files_are_counted() {
    for (name, count) in [
        ("deflate64.zip", 0),
        ("finder.zip", 3),
        ("header-times.zip", 0),
        ("macos.tar.gz", 5),
        ("powershell.zip", 0),
    ] {
        let verdict = verify_fixture(&format!("ordinary/{name}"), "--json").exits(0).json();
        assert_eq!([&verdict["files"], &verdict["apple_double"]], [2, count], "{name}");
    }
    verify_fixture("ordinary/finder.zip", "")
        .says("2 files, 1 binding; 3 AppleDouble files from macOS not checked");
}

#[test]
fn archives_that_unpack_to_other_files_are_refused() {
    for (name, reason) in [
        ("dir-mode.zip", "attributes that do not fit its name"),
        ("dumpdir.tar", "the type flag `D`"),
        ("pax-then-volume.tar", "the type flag `V`"),
        ("prefix-version.tar", "not of the V7, ustar or GNU form"),
        ("realsize-only.tar", "not those of form 1.0"),
        ("sparse-name.tar", "a second name after that of a sparse file"),
        ("tar-prefix.zip", "bytes at 0 that are in no member"),
        ("two-pax.tar", "the extended headers `xx`"),
        ("unicode-path-swap.zip", "a Unicode path that is not its name"),
        ("volume-as-file.tar", "the type flag `V`"),
    ] {
        verify_fixture(&format!("two-meanings/{name}"), "").exits(2).says(reason);
        let bytes = fixture(&format!("archives/two-meanings/{name}"));
        Subject::of(name, bytes).seal().exits(2).says(reason);
    }
}

/// An AppleDouble file with the Finder's information and an empty resource fork.
fn apple_double() -> String {
    let entries = "\0\0\0\x09\0\0\0\x32\0\0\0\x20\0\0\0\x02\0\0\0\x52\0\0\0\0";
    format!("\0\x05\x16\x07\0\x02\0\0Mac OS X        \0\x02{entries}{}", "\0".repeat(32))
}

#[test]
fn anything_else_under_such_a_name_is_added() {
    let sandbox = Sandbox::with(&[("site/a.html", "a")]);
    sandbox.run("seal site --seal site.seal").exits(0);
    let (real, longer) = (apple_double(), apple_double() + "<script>");
    for (name, content, added) in [
        ("site/._a.html", &*real, None),
        ("._site", &real, None),
        ("__MACOSX/site/._a.html", &real, None),
        ("site/._a.html", "<script>", Some("._a.html")),
        ("site/._a.html", &longer, Some("._a.html")),
        ("site/._b.html", &real, Some("._b.html")),
        ("._site", "<script>", Some("._site")),
        ("__MACOSX/site/a.html", &real, Some("__MACOSX/site/a.html")),
        ("__MACOSX/site/._a.html", "<script>", Some("__MACOSX/site/._a.html")),
    ] {
        sandbox.write("a.zip", zip(&[("site/a.html", "a"), (name, content)]));
        sandbox.write("a.tar", tar(&[(b'0', "site/a.html", "a"), (b'0', name, content)]));
        for archive in ["a.zip", "a.tar"] {
            let run = sandbox.run(&format!("verify {archive} --seal site.seal --json"));
            let verdict = run.exits(added.is_some().into()).json();
            assert_eq!(verdict["problems"][0]["path"].as_str(), added, "{name}");
            assert_eq!(verdict["apple_double"], u64::from(added.is_none()));
        }
    }
}

#[test]
fn apple_double_files_get_no_entries_but_one_that_has_an_entry_is_checked() {
    let real = apple_double();
    let subject = Subject::of("a.zip", zip(&[("a", "a"), ("._a", &real)]));
    subject.seal().exits(0).says("skipped 1 macOS metadata file").says("sealed: 1 file");
    assert_eq!(subject.verify().exits(0).json()["apple_double"], 1);

    let sandbox = Sandbox::with(&[("site/a", "a"), ("site/._a", &real)]);
    sandbox.seal("site").says("sealed: 2 files");
    for (content, status) in [(real.clone(), 0), (real[..81].to_owned() + "x", 1)] {
        sandbox.write("a.zip", zip(&[("a", "a"), ("._a", &content)]));
        let run = sandbox.run("verify a.zip --seal site/manifest.seal --json").exits(status);
        assert_eq!(run.json()["apple_double"], 0);
    }
}

/// A ZIP from Windows with one file, whose name is these bytes.
fn windows_zip(name: &[u8]) -> Vec<u8> {
    let stand_in = "Q".repeat(name.len());
    let mut bytes = replace(&zip_with(Stored, &[(&stand_in, "1")]), &stand_in, name);
    let directory = super::build::find(&bytes, "PK\x01\x02").unwrap();
    bytes[directory + 5] = 0;
    bytes
}

#[test]
fn names_that_are_not_utf8_are_sealed_only_in_a_named_encoding() {
    for (bytes, encoding, name) in [
        (fixture("archives/shift-jis-names.zip"), "Shift_JIS", "契約書.txt"),
        // The second byte of this letter is that of a backslash.
        (windows_zip(b"a\\\x95\x5c.txt"), "cp932", "a/表.txt"),
        (windows_zip(b"bl\x9bd.txt"), "cp850", "blød.txt"),
        (windows_zip(b"caf\x82.txt"), "cp437", "café.txt"),
    ] {
        let subject = Subject::of("a.zip", bytes);
        subject.seal().exits(2).says("is not UTF-8").says("--name-encoding");
        let sandbox = &subject.sandbox;
        sandbox.run(&format!("seal a.zip --base {BASE} --name-encoding {encoding}")).exits(0);
        sandbox.run("show a.zip --format sha256sum").says(&format!("  {name}\n"));
        subject.verify().exits(0);
        sandbox.run(&format!("audit a.zip --base {BASE}")).exits(0);
    }
}

#[test]
fn an_encoding_changes_no_name_of_a_zip_in_utf8_and_must_fit_the_others() {
    let subject = Subject::of("a.zip", windows_zip("café.txt".as_bytes()));
    subject.sandbox.run("seal a.zip --name-encoding gbk").exits(0);
    subject.sandbox.run("show a.zip --format sha256sum").says("café.txt");
    let seal = refseal_manifest::seal::Seal::open(subject.sandbox.path("a.zip.seal")).unwrap();
    assert_eq!(seal.unverified_manifest().statement().names, None);

    let Subject { sandbox, .. } = Subject::of("a.zip", windows_zip(b"caf\x82.txt"));
    sandbox.run("seal a.zip --name-encoding shift_jis").exits(2).says("not valid shift_jis");
    sandbox.run("seal a.zip --name-encoding utf-16").exits(2).says("no encoding of file names");
}

#[test]
fn a_folders_seal_reads_such_names_as_code_page_437_unless_another_is_named() {
    for (name, bytes, without) in
        [("café.txt", &b"caf\x82.txt"[..], 0), ("表.txt", b"\x95\x5c.txt", 1)]
    {
        let Subject { sandbox, .. } = Subject::of("a.zip", windows_zip(bytes));
        sandbox.write(&format!("site/{name}"), "1");
        sandbox.seal("site");
        let verify = "verify a.zip --seal site/manifest.seal";
        sandbox.run(verify).exits(without);
        sandbox.run(&format!("{verify} --name-encoding cp932")).exits(2 - 2 * without);
    }
}

#[test]
fn a_gzipped_tar_that_has_no_room_to_be_inflated_says_where() {
    let Subject { sandbox, .. } = Subject::of("a.tgz", fixture("site.tar.gz"));
    sandbox
        .shell("TMPDIR=absent \"$REFSEAL\" seal a.tgz")
        .exits(2)
        .says("inflating it into absent");
}
