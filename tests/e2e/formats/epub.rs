//! EPUB.

use super::Subject;
use super::build::{epub, zip};

const CHAPTER: &str = r#"<html xmlns="http://www.w3.org/1999/xhtml"><a href="b c.xhtml"/></html>"#;

fn chapters(subject: &Subject) -> Vec<String> {
    subject.lines().into_iter().filter(|line| line.contains(": b c.xhtml")).collect()
}

#[test]
fn the_manifest_says_what_a_file_is_and_else_its_extension_does() {
    let manifest = r#"<item href="t/%23one" media-type="application/xhtml+xml"/>"#;
    let files = [("OPS/t/#one", CHAPTER), ("OPS/two.xhtml", CHAPTER), ("OPS/three", CHAPTER)];
    let subject = Subject::sealed("a.epub", epub(manifest, &files));
    assert_eq!(
        chapters(&subject),
        [
            "OPS/t/#one: b c.xhtml -> ~/a.epub!/OPS/t/b%20c.xhtml (encapsulating)",
            "OPS/two.xhtml: b c.xhtml -> ~/a.epub!/OPS/b%20c.xhtml (encapsulating)",
        ]
    );
}

#[test]
fn inside_an_archive_its_root_lies_under_its_own_address() {
    let book = epub("", &[("a.xhtml", CHAPTER)]);
    assert_eq!(
        chapters(&Subject::sealed("all.zip", zip(&[("my books/a.epub", book)]))),
        ["my books/a.epub!/a.xhtml: b c.xhtml -> ~/my%20books/a.epub!/b%20c.xhtml (encapsulating)"]
    );
}

#[test]
fn an_encrypted_or_ill_formed_chapter_is_unread_and_the_others_are_read() {
    let encryption = r#"<encryption xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
        <CipherReference xmlns="http://www.w3.org/2001/04/xmlenc#" URI="a.xhtml"/></encryption>"#;
    let files = [
        ("META-INF/encryption.xml", encryption),
        ("a.xhtml", "noise"),
        ("b.xhtml", "<html"),
        ("c.xhtml", CHAPTER),
    ];
    let subject = Subject::sealed("a.epub", epub("", &files));
    let unread = [
        "a.xhtml: it is encrypted",
        "b.xhtml: it is not well-formed XML: a syntax error at line 1, column 1",
    ];
    assert_eq!(subject.unread(), unread);
    assert_eq!(chapters(&subject).len(), 1);
}

#[test]
fn without_its_container_file_it_is_unread() {
    let subject = Subject::sealed("a.epub", zip(&[("a.xhtml", CHAPTER)]));
    assert_eq!(subject.unread(), ["a.epub: it has no `META-INF/container.xml`"]);
}

#[test]
fn with_no_base_only_a_reference_that_leaves_the_bundle_is_refused() {
    Subject::of("a.epub", epub("", &[("a.xhtml", CHAPTER)])).sandbox.run("seal a.epub").exits(0);
    let subject = Subject::of("a.epub", epub("", &[("a.css", "@import '/b.css';")]));
    subject.sandbox.run("seal a.epub").exits(2).says("a.epub!/a.css: `/b.css` leaves the bundle");
}
