//! Real manuals, and archives from the programs that make them.

use std::collections::BTreeSet;

use super::Subject;
use crate::support::{BASE, Sandbox};

const PYTHON_DOCS: &str = "/usr/share/doc/python3.11/html";

const PYTHON_TO_A_PIPE: &str = "import pathlib, sys, zipfile
with zipfile.ZipFile(sys.stdout.buffer, \"w\") as out:
    for path in pathlib.Path().rglob(\"*\"): out.write(path)";

const GIT_ARCHIVE: &str = "export GIT_DIR=../git GIT_WORK_TREE=.; git init -q; git add -A
    git -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m a; git archive HEAD";

/// The digest of every binding and file digest in a seal.
fn contents(sandbox: &Sandbox, seal: &str) -> String {
    let show = format!(
        "for format in jsonl sha256sum; do \"$REFSEAL\" show {seal} --format $format; done"
    );
    let run = sandbox.shell(&format!("{show} > shown; test -s shown; sha256sum < shown"));
    run.exits(0).stdout
}

/// Runs each command in `folder`, with `$OUT` as the archive to make, and compares the seals.
fn compare(sandbox: &Sandbox, folder: &str, archives: &[(&str, &str)]) {
    sandbox.run(&format!("seal {folder} --base {BASE} --seal folder.seal")).exits(0);
    let expected = contents(sandbox, "folder.seal");
    for (name, command) in archives {
        sandbox.shell(&format!("OUT=\"$PWD/{name}\"; cd {folder}; {command}")).exits(0);
        sandbox.seal(name);
        assert_eq!(contents(sandbox, name), expected, "{command}");
        sandbox.run(&format!("verify {name} --seal folder.seal")).exits(0);
    }
}

#[test]
#[ignore = "needs python3.11-doc, zip and GNU tar"]
fn an_archive_of_the_python_docs_gives_the_bindings_of_the_folder() {
    let archives = [("a.zip", "zip -qry \"$OUT\" ."), ("a.tar.gz", "tar -czf \"$OUT\" .")];
    compare(&Sandbox::new(), PYTHON_DOCS, &archives);
}

#[test]
#[ignore = "needs python3, zip, GNU tar, bsdtar, jar, 7z and git"]
fn each_programs_archive_of_odd_files_gives_the_bindings_of_the_folder() {
    let (sandbox, long) = (Sandbox::new(), format!("{0}/{0}/page.html", "long".repeat(30)));
    for name in ["café 表#?%41.html", ".hidden/a.html", &long] {
        sandbox.write(&format!("site/{name}"), "<a href=next.html>");
    }
    sandbox.write("site/report.docx", super::fixture("report.docx"));
    let odd = format!(
        "cd site; mkdir empty; : > nothing.html; ln {long} hard.html; ln -s {long} soft.html
         printf PK > pk; zip -q0 stored.zip pk; jar cf a.jar pk; zip -q0 - pk a.jar | cat > piped.zip
         python3 -c 'import os; os.setxattr(\"pk\", \"user.note\", b\"a\\n9 path=b\")' || true
         for n in 1 2 3 4 5 6; do truncate -s ${{n}}00K sparse; echo $n >> sparse; done"
    );
    sandbox.shell(&odd).exits(0);
    compare(
        &sandbox,
        "site",
        &[
            ("links.zip", "zip -qry \"$OUT\" ."),
            ("copies.zip", "LC_ALL=C zip -qr0 \"$OUT\" ."),
            ("piped.zip", "zip -qr - . | cat > \"$OUT\""),
            ("64.zip", "zip -qr -fz \"$OUT\" ."),
            ("python.zip", "python3 -m zipfile -c \"$OUT\" ."),
            ("gnu.tar", "tar --format=gnu --sparse -cf \"$OUT\" ."),
            ("pax.tgz", "tar --format=pax --sparse -czf \"$OUT\" ."),
            ("python.tar.gz", "python3 -m tarfile -c \"$OUT\" ."),
            ("stored-piped.zip", "zip -qr0 - . | cat > \"$OUT\""),
            ("python-piped.zip", &format!("python3 -c '{PYTHON_TO_A_PIPE}' | cat > \"$OUT\"")),
            ("jar.zip", "LC_ALL=C.UTF-8 jar cMf \"$OUT\" ."),
            ("stored-jar.zip", "LC_ALL=C.UTF-8 jar c0Mf \"$OUT\" ."),
            ("7z.zip", "7z a -bso0 \"$OUT\" ."),
            ("deflate64.zip", "7z a -bso0 -mm=Deflate64 \"$OUT\" ."),
            ("7z.tar", "7z a -bso0 \"$OUT\" ."),
            ("bsd.zip", "LC_ALL=C.UTF-8 bsdtar -a -cf \"$OUT\" ."),
            (
                "bsd-piped.zip",
                "LC_ALL=C.UTF-8 bsdtar --format zip --options zip64,compression=store -cf - . > \"$OUT\"",
            ),
            ("bsd.tgz", "LC_ALL=C.UTF-8 bsdtar -czf - . > \"$OUT\""),
            ("bsd-pax.tar", "LC_ALL=C.UTF-8 bsdtar --format pax -cf \"$OUT\" ."),
            ("bsd-gnu.tar", "bsdtar --format gnutar -cf \"$OUT\" ."),
            ("oldgnu.tar", "tar --format=oldgnu --sparse -cf \"$OUT\" ."),
            ("xattrs.tar", "tar --xattrs --acls --sparse -cf \"$OUT\" ."),
            ("git.zip", &format!("{GIT_ARCHIVE} -o \"$OUT\"")),
            ("git.tar.gz", &format!("{GIT_ARCHIVE} -o \"$OUT\"")),
        ],
    );
    // The oldest forms have no room for long names.
    sandbox.shell("cd site; rm -r long* soft.html").exits(0);
    sandbox.write("site/new\nline.html", "<a href=next.html>");
    std::fs::remove_file(sandbox.path("folder.seal")).unwrap();
    compare(
        &sandbox,
        "site",
        &[
            ("v7.tar", "tar --format=v7 -cf \"$OUT\" ."),
            ("ustar.tar", "tar --format=ustar -cf \"$OUT\" ."),
            ("bsd-v7.tar", "bsdtar --format v7 -cf \"$OUT\" ."),
            ("bsd-ustar.tar", "bsdtar --format ustar -cf \"$OUT\" ."),
        ],
    );
}

#[test]
#[ignore = "needs debian-reference-ja, -fr and -es, and poppler-utils"]
fn the_links_of_debians_pdfs_are_those_that_poppler_finds() {
    for language in ["ja", "fr", "es"] {
        let path = format!("/usr/share/debian-reference/debian-reference.{language}.pdf");
        let subject = Subject::sealed("a.pdf", std::fs::read(path).unwrap());
        let listed = subject.sandbox.shell("pdfinfo -url a.pdf").exits(0).stdout;
        let expected: BTreeSet<_> = listed
            .lines()
            .filter_map(|line| Some(line.split_once("Annotation")?.1.trim()))
            .collect();
        let bindings = subject.bindings();
        let found: BTreeSet<_> =
            bindings.iter().map(|it| it["reference"].as_str().unwrap()).collect();
        assert!(expected.len() > 2000 && expected.is_subset(&found));
        // Poppler lists no link to a file, and the Japanese edition has one.
        assert_eq!(found.len() - expected.len(), usize::from(language == "ja"));
    }
}

#[test]
#[ignore = "needs debian-policy"]
fn debians_epub_is_read_whole() {
    let subject = Subject::sealed(
        "a.epub",
        std::fs::read("/usr/share/doc/debian-policy/policy.epub").unwrap(),
    );
    assert_eq!(subject.unread(), [""; 0]);
    let bindings = subject.bindings();
    assert!(bindings.len() > 1000);
    for binding in bindings {
        assert_eq!(binding["base_source"], "encapsulating");
        assert!(binding["base"].as_str().unwrap().starts_with(&format!("{BASE}a.epub!/")));
    }
}
