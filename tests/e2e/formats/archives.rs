//! A ZIP or tar as the bundle.

use std::io::Cursor;

use zip::CompressionMethod::Stored;

use super::build::{gunzip, gzip, replace, tar, zip, zip_with};
use super::{Subject, fixture};
use crate::support::{BASE, Run, Sandbox, repository};

const PAGE: &str = "<a href=next.html>";

#[test]
fn members_get_the_bindings_and_digests_of_the_same_files_in_a_folder() {
    let folder = Sandbox::new();
    Run::of(folder.program("cp").arg("-R").arg(repository("tests/fixtures/source/site")).arg("."))
        .exits(0);
    folder.seal("site");
    let (packed, plain) = (fixture("site.tar.gz"), gunzip(&fixture("site.tar.gz")));
    for (name, bytes) in [
        ("site.zip", &fixture("site.zip")),
        ("SITE.TGZ", &packed),
        ("site.tar", &plain),
        // A browser may inflate a download and keep its name.
        ("site.tar.gz", &plain),
    ] {
        let subject = Subject::sealed(name, bytes);
        assert_eq!(subject.bindings(), folder.bindings("site"));
        let sums = subject.sandbox.run(&format!("show {name} --format sha256sum")).exits(0).stdout;
        assert_eq!(sums, folder.run("show site --format sha256sum").stdout);
    }
}

#[test]
fn members_that_span_many_blocks_of_a_gzipped_tar_keep_their_digests() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut text = |size| (0..size).map(|_| random.alphanumeric()).collect::<String>();
    let (image, page) = (text(700_001) + PAGE, text(100_000) + PAGE);
    let plain = tar(&[
        (b'0', "z.png", &image),
        (b'0', "b.html", &page),
        (b'0', "empty", ""),
        (b'1', "a.html", "z.png"),
    ]);
    let [plain, packed] =
        [("a.tar", plain.clone()), ("a.tgz", gzip(plain))].map(|(name, bytes)| {
            let subject = Subject::sealed(name, bytes);
            (
                subject.lines(),
                subject.sandbox.run(&format!("show {name} --format sha256sum")).stdout,
            )
        });
    assert_eq!((plain.0.len(), plain.1.lines().count()), (2, 4));
    assert_eq!(plain, packed);
}

#[test]
fn an_archive_inside_a_bundle_stays_bytes() {
    let subject = Subject::sealed("outer.zip", zip(&[("inner.zip", fixture("site.zip"))]));
    assert_eq!(subject.lines(), [""; 0]);
    subject.sandbox.write("site/inner.zip", fixture("site.zip"));
    subject.sandbox.seal("site").says("1 file and 0 bindings");
}

#[test]
fn a_changed_missing_or_added_member_is_named() {
    let subject = Subject::sealed("a.zip", zip(&[("a.html", PAGE), ("b", "1")]));
    let problems = subject.problems_of(zip(&[("a.html", "<a href=other.html>"), ("c", "22")]));
    let found: Vec<_> =
        problems.iter().map(|it| format!("{} {}", it["kind"], it["path"])).collect();
    assert_eq!(found, [r#""changed" "a.html""#, r#""missing" "b""#, r#""added" "c""#]);
}

#[test]
fn the_archives_own_bytes_are_sealed() {
    let subject = Subject::sealed("a.zip", zip(&[("a.html", PAGE)]));
    let sum = subject.sandbox.shell("sha256sum a.zip").stdout;
    subject.sandbox.run("show a.zip.seal").says(&sum[..64]);
    let problems = subject.problems_of(zip_with(Stored, &[("a.html", PAGE)]));
    assert_eq!([&problems[0]["path"], &problems[0]["cause"]], ["a.zip", "repacked"]);

    subject.sandbox.write("unpacked/a.html", PAGE);
    let line = format!("verify unpacked --seal a.zip.seal --base {BASE} --json");
    assert_eq!(subject.sandbox.run(&line).exits(0).kinds("notes"), ["unchecked-archive"]);
}

#[test]
fn a_sealed_archive_that_is_damaged_fails_its_check() {
    let bytes = zip_with(Stored, &[("a.html", PAGE)]);
    let subject = Subject::sealed("a.zip", &bytes);
    let problems = subject.problems_of(&bytes[..bytes.len() - 30]);
    assert_eq!([&problems[0]["path"], &problems[0]["cause"]], ["a.zip", "damaged"]);
    let problems = subject.problems_of(replace(&bytes, "next", "text"));
    assert_eq!([&problems[0]["path"], &problems[0]["cause"]], ["a.html", "damaged"]);
}

/// A sealed folder, and a ZIP of it under `prefix` with `more` beside it.
fn zipped_site(prefix: &str, more: &[&str]) -> Subject {
    let subject = Subject::of("site/a.html", PAGE);
    subject.sandbox.seal("site");
    let names = ["a.html", "manifest.seal"];
    let files = names
        .map(|name| (format!("{prefix}{name}"), subject.sandbox.read(&format!("site/{name}"))));
    let files = files.iter().map(|(name, bytes)| (&**name, &**bytes));
    let members: Vec<_> = files.chain(more.iter().map(|name| (*name, &b"x"[..]))).collect();
    subject.sandbox.write("site.zip", zip(&members));
    Subject { name: "site.zip".to_owned(), ..subject }
}

#[test]
fn an_archive_with_no_seal_beside_it_uses_the_one_inside() {
    for prefix in ["", "./", "site/"] {
        let Subject { sandbox, .. } = zipped_site(prefix, &[]);
        sandbox.run(&format!("verify site.zip --base {BASE} --strict")).exits(0);
        sandbox
            .run(&format!("verify site.zip --base {BASE} --strict --seal site/manifest.seal"))
            .exits(0);
        assert_eq!(sandbox.bindings("site.zip"), sandbox.bindings("site"));
        sandbox.run("excerpt site.zip a.html --output proof").exits(0);
        sandbox.run("sign site.zip").exits(2).says("inside the archive");
    }
}

#[test]
fn nothing_hides_beside_the_sealed_folder() {
    let added = |subject: Subject| subject.verify().exits(1).json()["problems"][0]["path"].clone();
    assert_eq!(added(zipped_site("", &["extra"])), "extra");
    assert_eq!(added(zipped_site("site/", &["site/extra"])), "extra");
    assert_eq!(added(zipped_site("site/", &["__MACOSX/site/._a.html"])), "__MACOSX/site/._a.html");
    let beside = zipped_site("site/", &["extra"]);
    beside.verify().exits(2).says("there is no seal");
    beside.sandbox.run("verify site.zip --seal site/manifest.seal").exits(1).says("added: extra");
}

#[test]
fn links_stand_for_their_files_at_their_own_addresses() {
    let bytes = tar(&[
        (b'0', "a/page.html", PAGE),
        (b'1', "b/hard.html", "a/page.html"),
        (b'2', "c", "a"),
        (b'2', "out.html", "../page.html"),
    ]);
    let subject = Subject::sealed("a.tgz", gzip(bytes));
    assert_eq!(
        subject.lines(),
        [
            "a/page.html: next.html -> ~/a/next.html (retrieval)",
            "b/hard.html: next.html -> ~/b/next.html (retrieval)",
            "c/page.html: next.html -> ~/c/next.html (retrieval)",
        ]
    );
    assert_eq!(subject.verify().kinds("notes"), ["unfollowed-link"]);
}

#[test]
fn a_tars_names_are_kept_as_a_folder_would_keep_them() {
    let bytes = tar(&[
        (b'g', "pax_global_header", "13 comment=a\n"),
        (b'0', "./a\\b.html", PAGE),
        (b'L', "././@LongLink", "long.html\0"),
        (b'0', "cut", PAGE),
        (b'x', "pax", "21 path=new\nline.htm\n"),
        (b'0', "cut", PAGE),
    ]);
    let bindings = Subject::sealed("a.tar", bytes).bindings();
    let bases: Vec<_> =
        bindings.iter().map(|it| &it["base"].as_str().unwrap()[BASE.len()..]).collect();
    assert_eq!(bases, ["a%5Cb.html", "long.html", "new%0Aline.htm"]);
}

#[test]
fn a_symlink_in_a_zip_does_not_pass_as_the_checked_file_of_a_folder() {
    let sandbox = Sandbox::with(&[("site/a.html", PAGE), ("site/b.html", PAGE)]);
    sandbox.seal("site");
    let mut writer = zip::ZipWriter::new_append(Cursor::new(zip(&[("a.html", PAGE)]))).unwrap();
    writer.add_symlink("b.html", "a.html", zip::write::SimpleFileOptions::default()).unwrap();
    sandbox.write("a.zip", writer.finish().unwrap().into_inner());
    sandbox.write("a.tar", tar(&[(b'0', "a.html", PAGE), (b'2', "b.html", "a.html")]));
    let verify = |rest: &str| sandbox.run(&format!("verify --base {BASE} {rest}"));
    let seal = "--seal site/manifest.seal";
    assert_eq!(verify(&format!("a.zip {seal} --json")).exits(0).kinds("notes"), ["zip-symlink"]);
    verify(&format!("a.zip {seal} --strict")).exits(1).says("b.html: it is a symlink in a ZIP");
    verify(&format!("a.tar {seal} --strict")).exits(0);
    sandbox.seal("a.zip");
    verify("a.zip --strict").exits(0);
}
