//! OpenDocument.

use super::Subject;
use super::build::{pdf, zip};
use crate::support::Sandbox;
use crate::support::reading::check;

const MANIFEST: (&str, &str) = ("META-INF/manifest.xml", "<manifest/>");

fn part(elements: &str) -> String {
    format!("<document xmlns:x='http://www.w3.org/1999/xlink'>{elements}</document>")
}

#[test]
fn what_libreoffice_wrote_has_the_addresses_that_it_was_given() {
    check("opendocument");
}

#[test]
fn a_package_is_a_folder_and_what_stays_inside_is_no_reference() {
    let content = part(
        r##"<a x:href="../a.txt#b"/><a x:href="#bookmark"/><a x:href="lost.txt"/><a x:href="C:\a.txt"/>
        <image x:href="Pictures/a%20b.png"/><object x:href="./Object 1"/>"##,
    );
    let object = part(
        r#"<chart x:href=".."/><image x:href="../Pictures/a b.png"/><image x:href="../../c.png"/>"#,
    );
    let attached = String::from_utf8(pdf(&["<< /A << /S /URI /URI (d) >> >>"])).unwrap();
    let package = zip(&[
        MANIFEST,
        ("content.xml", &content),
        ("meta.xml", &part("<template x:href='../../t.ott'/>")),
        ("Object 1/content.xml", &object),
        ("Pictures/a b.png", ""),
        ("Pictures/b.pdf", &attached),
        ("Configurations2/accelerator/current.xml", ""),
    ]);
    let subject = Subject::sealed("a.odt", package);
    assert_eq!(
        subject.lines(),
        [
            "content.xml: ../a.txt#b -> ~/a.txt#b (encapsulating)",
            r"content.xml: file:///C:\a.txt -> file:///C:/a.txt (encapsulating)",
            "content.xml: lost.txt -> ~/a.odt/lost.txt (encapsulating)",
            "meta.xml: ../../t.ott -> https://example.org/t.ott (encapsulating)",
            "Object 1/content.xml: ../../c.png -> ~/c.png (encapsulating)",
            "Pictures/b.pdf: d -> ~/d (retrieval)",
        ]
    );
    assert_eq!(subject.unread(), [""; 0]);
}

#[test]
fn a_formula_and_the_flat_form_are_resolved_against_the_file() {
    let content = part(r#"<a x:href="../a"/><cell formula='of:=HYPERLINK("b";[.A1])'/>"#);
    assert_eq!(
        Subject::sealed("a.ods", zip(&[MANIFEST, ("content.xml", &content)])).lines(),
        ["content.xml: ../a -> ~/a (encapsulating)", "content.xml: b -> ~/b (embedded)"]
    );
    assert_eq!(
        Subject::sealed("a.fods", content).lines(),
        ["a.fods: ../a -> https://example.org/a (retrieval)", "a.fods: b -> ~/b (retrieval)"]
    );
}

#[test]
fn an_encrypted_or_damaged_one_is_unread() {
    let encrypted = "<manifest><file-entry><encryption-data/></file-entry></manifest>";
    for (package, note) in [
        (zip(&[(MANIFEST.0, encrypted), ("content.xml", "noise")]), "a.odt: it needs a password"),
        (zip(&[("content.xml", "<a/>")]), "a.odt: it has no `META-INF/manifest.xml`"),
        (zip(&[MANIFEST, ("content.xml", "<a>")]), "content.xml: it is not well-formed XML"),
    ] {
        let unread = Subject::sealed("a.odt", package).unread();
        assert!(unread.len() == 1 && unread[0].starts_with(note), "{unread:?}");
    }
}

#[test]
fn its_links_and_those_of_an_attachment_lead_into_the_bundle_and_move_with_it() {
    let content = part(r#"<a x:href="../b.txt"/><cell formula='of:=HYPERLINK("b.txt")'/>"#);
    let sandbox = Sandbox::with(&[("site/b.txt", "")]);
    sandbox.write("site/a.ods", zip(&[MANIFEST, ("content.xml", &content)]));
    let page = "<< /Length 14 >> stream\n<a href=b.txt>\nendstream";
    sandbox.write("site/a.pdf", pdf(&["<< /AF << /F (a.html) /EF << /F 2 0 R >> >> >>", page]));
    sandbox.seal("site");
    sandbox.run("audit site").exits(0).says("3 inside the bundle").says("0 findings");
    let alone = sandbox.run("audit site/a.ods --base https://example.org/a.ods --json").exits(0);
    assert_eq!(alone.json()["counts"], serde_json::json!({"escapes": 2}));
    sandbox
        .run("relocate site --to https://example.net/")
        .exits(0)
        .says("3 would follow the bundle");
}

#[test]
fn another_workbook_is_a_file_and_the_name_of_a_template_is_none() {
    let content = part(r#"<cell formula="of:=['../lost.ods'#$S.A1]+[$'S 2'.A1]"/>"#);
    let meta = part("<template x:href='Normal.dotm'/>");
    let sandbox = Sandbox::new();
    sandbox.write("site/a.ods", zip(&[MANIFEST, ("content.xml", &content), ("meta.xml", &meta)]));
    assert_eq!(crate::review::found(&sandbox, "site"), ["dangling ../lost.ods"]);
}
