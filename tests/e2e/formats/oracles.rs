//! Our bindings, compared with the links that independent programs find in what real software wrote.

use std::collections::BTreeSet;
use std::path::PathBuf;

use refseal_core::{Base, BaseSource, Rules};
use refseal_manifest::Digest;
use serde_cbor::Value as Cbor;
use serde_json::Value;

use super::{Subject, fixture};
use crate::support::forge::{At, Forgery, text};
use crate::support::{BASE, Run, Sandbox, repository};

const CONVERT_TO: &str =
    "soffice -env:UserInstallation=\"file://$PWD/profile\" --headless --convert-to";

/// A file of Word, Excel, PowerPoint or pywb.
fn public(name: &str) -> Vec<u8> {
    let folder = PathBuf::from(std::env::var_os("REFSEAL_PUBLIC").expect("REFSEAL_PUBLIC"));
    std::fs::read(folder.join(name)).unwrap()
}

fn python(sandbox: &Sandbox, script: &str, arguments: &[impl AsRef<std::ffi::OsStr>]) -> Run {
    let mut python = sandbox.program(&std::env::var("REFSEAL_PYTHON").expect("REFSEAL_PYTHON"));
    Run::of(python.arg(repository("tests/oracles").join(script)).args(arguments)).exits(0)
}

fn strings<'a>(values: impl IntoIterator<Item = &'a Value>) -> BTreeSet<String> {
    values.into_iter().map(|value| value.as_str().unwrap().to_owned()).collect()
}

/// The bindings of the folder `site`.
fn seal_with_nothing_unread(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.seal("site");
    let notes = sandbox.run(&format!("verify site --base {BASE} --json")).exits(0).kinds("notes");
    assert_eq!(notes, [""; 0]);
    sandbox.bindings("site/manifest.seal")
}

/// The `key` of each binding of the file at `path`.
fn bound(bindings: &[Value], path: &str, key: &str) -> BTreeSet<String> {
    let is_own = |it: &&Value| it["document"].as_str().unwrap().split("!/").next() == Some(path);
    strings(bindings.iter().filter(is_own).map(|binding| &binding[key]))
}

#[test]
#[ignore = "needs LibreOffice, pypdf in $REFSEAL_PYTHON, and the files in $REFSEAL_PUBLIC"]
fn office_files_have_the_links_that_libreoffice_exports() {
    let sandbox = Sandbox::new();
    let mut files = Vec::new();
    for (source, forms) in [
        ("text.fodt", ["odt", "docx"]),
        ("sheet.fods", ["ods", "xlsx"]),
        ("slides.fodp", ["odp", "pptx"]),
    ] {
        let flat = source.split_once('.').unwrap().1;
        for form in [flat, forms[0], forms[1]] {
            let copy = format!("site/a/{form}.{flat}");
            sandbox.write(&copy, fixture(&format!("source/office/{source}")));
            if form != flat {
                sandbox
                    .shell(&format!("{CONVERT_TO} {form} --outdir site/a {copy}; rm {copy}"))
                    .exits(0);
            }
            files.push(format!("{form}.{form}"));
        }
    }
    for name in ["par-hlink-frags.docx", "59775.xlsx", "test_slides.pptx"] {
        sandbox.write(&format!("site/a/{name}"), public(name));
        files.push(name.to_owned());
    }
    sandbox.shell(&format!("{CONVERT_TO} pdf --outdir . site/a/*")).exits(0);
    let pdfs =
        Vec::from_iter(files.iter().map(|name| format!("{}.pdf", name.split_once('.').unwrap().0)));
    let exported = python(&sandbox, "pdf_links.py", &pdfs).json();

    let bindings = seal_with_nothing_unread(&sandbox);
    let base = Base::located(&format!("{BASE}a/"), BaseSource::Retrieval, Rules::Whatwg).unwrap();
    for (name, pdf) in files.iter().zip(&pdfs) {
        let links = strings(exported[pdf]["links"].as_array().unwrap());
        // It resolves a link to a file, and then writes it relative to the document again.
        let published = |link: &String| base.resolve(link).unwrap();
        let expected = BTreeSet::from_iter(links.iter().map(published));
        assert!(expected.len() >= 3 || name == "test_slides.pptx", "{name}: {expected:?}");
        // Into a PPTX it writes whole paths.
        let site = format!("file://{}", sandbox.path("site/").display());
        let found = bound(&bindings, &format!("a/{name}"), "target");
        assert_eq!(
            BTreeSet::from_iter(found.iter().map(|it| it.replace(&site, BASE))),
            expected,
            "{name}"
        );
    }
}

/// LibreOffice's PDF of this article lacks most of its links, and its HTML has them.
#[test]
#[ignore = "needs LibreOffice, and the files in $REFSEAL_PUBLIC"]
fn an_article_from_word_has_the_links_that_libreoffice_exports() {
    let subject = Subject::sealed("a.docx", public("bug59058.docx"));
    subject.sandbox.shell(&format!("{CONVERT_TO} html a.docx")).exits(0);
    subject.sandbox.seal("a.html");
    let [ours, theirs] = ["a.docx", "a.html"].map(|name| {
        let targets = bound(&subject.sandbox.bindings(&format!("{name}.seal")), name, "target");
        let outside = targets.into_iter().filter(|target| !target.starts_with(BASE));
        // It writes escapes in upper case.
        BTreeSet::from_iter(outside.map(|target| target.to_ascii_uppercase()))
    });
    assert_eq!((ours.len(), &ours), (274, &theirs));
}

#[test]
#[ignore = "needs the files in $REFSEAL_PUBLIC"]
fn a_windows_path_that_word_wrote_has_a_target() {
    let bindings = Subject::sealed("a.docx", public("52288.docx")).bindings();
    let folder = "file:///C:/Program%20Files/Application/ICD10AM%20Database7thed";
    assert_eq!(bindings[0]["target"], format!("{folder}/ICD-10-AM%20Publication%20Styles.DOT"));
}

#[test]
#[ignore = "needs qpdf, and pypdf in $REFSEAL_PYTHON"]
fn pdfs_have_the_links_and_attachments_that_pypdf_finds() {
    let sandbox = Sandbox::new();
    sandbox.write("page.pdf", fixture("page.pdf"));
    let mut random = fastrand::Rng::with_seed(1);
    sandbox.write("données.bin", Vec::from_iter((0..200_000).map(|_| random.u8(..))));
    sandbox.write("empty.txt", "");
    sandbox.shell("mkdir site").exits(0);
    let mut names = Vec::new();
    for cipher in [
        "",
        "40",
        "128",
        "128 --force-V4",
        "128 --use-aes=y",
        "128 --use-aes=y --cleartext-metadata",
        "256 --force-R5",
        "256",
    ] {
        for layout in [
            "--object-streams=disable --compress-streams=n",
            "--object-streams=generate --linearize",
        ] {
            let encrypt = if cipher.is_empty() {
                String::new()
            } else {
                format!("--encrypt '' owner {cipher} --")
            };
            let attach = "--add-attachment données.bin -- --add-attachment empty.txt --";
            sandbox
                .shell(&format!(
                    "qpdf --allow-weak-crypto page.pdf out.pdf {attach} {layout} {encrypt}"
                ))
                .exits(0);
            let whole = sandbox.read("out.pdf");
            // A line more at the start makes every offset wrong.
            for bytes in
                [[&whole[..9], b"% one line more than there was\n", &whole[9..]].concat(), whole]
            {
                names.push(format!("site/{}.pdf", names.len()));
                sandbox.write(&names[names.len() - 1], bytes);
            }
        }
    }
    // pypdf cannot repair all of them, so each is compared with the file that it was made from.
    let whole = Vec::from_iter(names.iter().skip(1).step_by(2));
    let found = python(&sandbox, "pdf_links.py", &whole).json();
    let bindings = seal_with_nothing_unread(&sandbox);
    let mut entries = Forgery::of(&sandbox.read("site/manifest.seal")).entries;
    for (index, name) in names.iter().enumerate() {
        let (expected, name) = (&found[whole[index / 2]], &name["site/".len()..]);
        assert_eq!(
            bound(&bindings, name, "reference"),
            strings(expected["links"].as_array().unwrap()),
            "{name}"
        );
        let attachments = BTreeSet::from_iter(entries.iter_mut().filter_map(|[header, _]| {
            let Cbor::Text(member) = header.at("member").clone() else { return None };
            let Cbor::Bytes(digest) = header.at("content").at("file").at("sha256").clone() else {
                return None;
            };
            (*header.at("path") == text(name))
                .then(|| format!("{member} {}", Digest(digest.try_into().unwrap())))
        }));
        assert_eq!(attachments.len(), 2, "{name}");
        assert_eq!(attachments, strings(expected["attachments"].as_array().unwrap()), "{name}");
    }
}

/// Checks that each `<a>` that the oracle finds in the file is bound in the same member, and counts them.
fn count_anchors(name: &str, bytes: Vec<u8>) -> usize {
    let subject = Subject::sealed(name, bytes);
    let ours = BTreeSet::from_iter(subject.bindings().iter().map(|binding| {
        let member = subject.member(binding["document"].as_str().unwrap());
        let member = member.split([' ', '!']).next().unwrap();
        (member.to_owned(), binding["reference"].as_str().unwrap().to_owned())
    }));
    let theirs: BTreeSet<(String, String)> =
        serde_json::from_value(python(&subject.sandbox, "anchors.py", &[name]).json()).unwrap();
    assert_eq!(Vec::from_iter(theirs.difference(&ours)), Vec::<&(String, String)>::new());
    theirs.len()
}

#[test]
#[ignore = "needs warcio in $REFSEAL_PYTHON, and the files in $REFSEAL_PUBLIC"]
fn web_archives_have_the_links_that_warcio_finds() {
    assert!(count_anchors("a.warc.gz", public("iana.warc.gz")) > 1000);
    assert!(count_anchors("a.warc.gz", fixture("crawl.warc.gz")) > 2);
}

#[test]
#[ignore = "needs $REFSEAL_PYTHON"]
fn a_mailbox_has_the_links_that_python_finds() {
    let sandbox = Sandbox::new();
    python(&sandbox, "write_mailbox.py", &["a.mbox"]);
    assert_eq!(count_anchors("a.mbox", sandbox.read("a.mbox")), 6);
}
