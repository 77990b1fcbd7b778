//! Reviews of archives, and of files that hold other files.

use std::io::{Cursor, Write};

use super::{Files, NONE, found, links, listed};
use crate::site::Site;
use crate::support::{BASE, Response, Sandbox};

fn zip(files: Files) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files {
        writer.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// An EPUB whose first chapter has sound links, and then one to each of `references`.
fn epub(references: &[&str]) -> Vec<u8> {
    let xhtml = |body: &str| {
        format!("<html xmlns='http://www.w3.org/1999/xhtml'><body id='b'>\n{body}</body></html>")
    };
    let sound = "<a href='two%20b.xhtml#b'/><a href='#b'/><img src='../i.png'/>\n";
    zip(&[
        ("mimetype", "application/epub+zip"),
        (
            "META-INF/container.xml",
            "<container xmlns='urn:oasis:names:tc:opendocument:xmlns:container'>\
            <rootfiles><rootfile full-path='text/book.opf'/></rootfiles></container>",
        ),
        (
            "text/book.opf",
            "<package xmlns='http://www.idpf.org/2007/opf'><manifest>\
            <item href='one.xhtml' media-type='application/xhtml+xml'/></manifest></package>",
        ),
        ("text/one.xhtml", &xhtml(&(sound.to_owned() + &links(references)))),
        ("text/two b.xhtml", &xhtml("")),
        ("i.png", "image"),
    ])
}

/// A message of these parts, each its header lines and its body.
fn message(parts: Files) -> String {
    let parts: String =
        parts.iter().map(|(head, body)| format!("--b\r\n{head}\r\n\r\n{body}\r\n")).collect();
    format!(
        "MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary=b\r\n\r\n{parts}--b--\r\n"
    )
}

fn capture(url: &str, media_type: &str, body: &[u8]) -> Vec<u8> {
    let block = [format!("HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\n\r\n").as_bytes(), body]
        .concat();
    let head = format!(
        "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nContent-Length: {}\r\n\r\n",
        block.len()
    );
    [head.as_bytes(), &block, b"\r\n\r\n"].concat()
}

/// A sandbox in which `name` is sealed alone, and also as a file of `site`.
fn holding(name: &str, bytes: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = super::site(&[("other.html", "")]);
    sandbox.write(name, &bytes);
    sandbox.write(&format!("site/{name}"), &bytes);
    sandbox.seal(name);
    sandbox.seal("site");
    sandbox
}

#[track_caller]
fn findings(name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    let sandbox = holding(name, bytes);
    let alone = found(&sandbox, name);
    assert_eq!(found(&sandbox, "site"), alone);
    alone
}

const FAULTS: [&str; 4] = ["../../other.html", "/i.png", "three.xhtml", "two%20b.xhtml#c"];
const FOUND: [&str; 4] = [
    "escapes ../../other.html",
    "escapes /i.png",
    "dangling three.xhtml",
    "missing-fragment two%20b.xhtml#c",
];

#[test]
fn an_epub_is_its_own_inside() {
    assert_eq!(findings("b.epub", epub(&[])), NONE);
    assert_eq!(findings("b.epub", epub(&FAULTS)), FOUND);
    holding("b.epub", epub(&FAULTS))
        .run("audit site")
        .says("b.epub!/text/one.xhtml:3: its path leads out of the container");
}

#[test]
fn an_epub_is_so_inside_a_web_archive_too() {
    let captured =
        |references| capture("https://a.example/b.epub", "application/epub+zip", &epub(references));
    assert_eq!(findings("c.warc", captured(&[])), NONE);
    assert_eq!(findings("c.warc", captured(&FAULTS)), FOUND);
}

#[test]
fn parts_of_a_message_are_found_by_location_and_by_id() {
    let with = |head: &str, more: &str| {
        let page =
            format!("<p id=a><a href=#a></a><img src=i.png><img src='cid:logo%40a.example'>{more}");
        message(&[
            (&format!("Content-Type: text/html{head}"), &page),
            (&format!("Content-Type: image/png{}", head.replace("p.html", "i.png")), "image"),
            ("Content-Type: image/png\r\nContent-Location: i.png", "image"),
            ("Content-Type: image/png\r\nContent-ID: <logo@a.example>", "image"),
        ])
    };
    let located = "\r\nContent-Location: https://a.example/p.html";
    assert_eq!(findings("p.mhtml", with(located, "<a href=next.html>")), NONE);
    assert_eq!(findings("m.eml", with("", "")), NONE);
    assert_eq!(
        findings("p.mhtml", with(located, "\n<img src=j.png>\n<img src=cid:gone>")),
        ["unsealed-resource j.png", "dangling cid:gone"]
    );
    assert_eq!(findings("m.eml", with("", "<img src=j.png>")), ["dangling j.png"]);
}

#[test]
fn captures_are_found_by_address_and_stay_where_they_were_captured() {
    let with = |more: &str| {
        let page = format!("<link rel=stylesheet href=/s.css?v=1><a href=../next.html></a>{more}");
        let page = capture("https://a.example/x/p.html", "text/html", page.as_bytes());
        [page, capture("https://a.example/s.css?v=1", "text/css", b"a { color: red }")].concat()
    };
    assert_eq!(findings("c.warc", with("")), NONE);
    assert_eq!(findings("c.warc", with("<img src=/s.css?v=2>")), ["unsealed-resource /s.css?v=2"]);
    let moved = holding("c.warc", with(""))
        .run("relocate site --to https://mirror.example/ --json")
        .exits(0)
        .json();
    assert_eq!(
        (listed(&moved["changes"], &["reference"]).len(), &moved["counts"]["stays"]),
        (0, &2.into())
    );
}

#[test]
fn an_epubs_members_move_with_it() {
    let sandbox = holding("b.epub", epub(&["/out"]));
    for (bundle, seal) in [("site", "site"), ("b.epub", "b.epub.seal")] {
        let to = "https://mirror.example/new/";
        sandbox.run(&format!("seal {bundle} --base {to} --seal new.seal --force")).exits(0);
        for line in [format!("relocate {bundle} --to {to}"), format!("diff {seal} new.seal")] {
            let counts = sandbox.run(&format!("{line} --json")).exits(1).json()["counts"].take();
            assert_eq!([&counts["follows"], &counts["retargeted"]], [5, 1], "{line}");
        }
        sandbox
            .run(&format!("relocate {bundle} --to {to}"))
            .says("b.epub!/text/one.xhtml:3: `/out`");
    }
}

#[test]
fn a_served_epub_may_be_redirected_unless_a_reference_leaves_it() {
    for (references, problems) in [(&[][..], &[][..]), (&["../../x"], &["base-mismatch b.epub"])] {
        let site = Site::new(&[("a", "")], move |path| match path {
            "b.epub" => Some(Response::redirect("files/b.epub")),
            "files/b.epub" => Some(Response::new(200, epub(references))),
            _ => None,
        });
        site.sandbox.write("site/b.epub", epub(references));
        site.seal("");
        assert_eq!(site.problems(), problems);
    }
}

#[test]
fn an_office_file_links_into_the_bundle() {
    let rels = |targets: &[&str]| {
        let link = |it| {
            format!("<Relationship Id='r' Type='x/hyperlink' TargetMode='External' Target='{it}'/>")
        };
        let all: String = targets.iter().map(link).collect();
        format!(
            "<Relationships xmlns='http://schemas.openxmlformats.org/package/2006/relationships'>{all}</Relationships>"
        )
    };
    let parts = [
        ("_rels/.rels", rels(&[])),
        ("word/_rels/document.xml.rels", rels(&["other.html", "gone", "../out"])),
    ];
    let sandbox = holding("d.docx", zip(&parts.each_ref().map(|(path, text)| (*path, &**text))));
    let mut found = found(&sandbox, "site");
    found.sort();
    assert_eq!(found, ["dangling gone", "escapes ../out"]);
    let counts =
        sandbox.run("relocate site --to https://mirror.example/new/ --json").json()["counts"]
            .take();
    assert_eq!([&counts["follows"], &counts["retargeted"]], [2, 1]);
}

#[test]
fn an_archive_is_reviewed_as_its_folder_is() {
    let sandbox = Sandbox::new();
    sandbox
        .write("site.zip", zip(&[("a/p.html", &links(&["../b", "gone", "/out"])), ("b.html", "")]));
    assert_eq!(found(&sandbox, "site.zip"), ["dangling gone", "escapes /out"]);
    sandbox.run(&format!("seal site.zip --base {BASE}")).exits(0);
    assert_eq!(found(&sandbox, "site.zip"), ["dangling gone", "escapes /out"]);
    sandbox
        .run("relocate site.zip --to https://mirror.example/")
        .exits(1)
        .says("a/p.html:3: `/out`");

    let site = Site::new(&[("a", "")], |_| None);
    site.sandbox.write("site/s.zip", sandbox.read("site.zip"));
    site.sandbox.seal("site/s.zip");
    site.sandbox
        .run(&format!("verify {}", site.server.url("/docs/s.zip")))
        .exits(2)
        .says("is an archive");
}

#[test]
fn a_container_too_heavy_to_hold_its_findings_gives_them_all_in_order() {
    // Each occurrence weighs as much as its base, so this outweighs a batch with few findings.
    let base = format!("<base href=https://site.example/{}/>", "b".repeat(100_000));
    let page = base + &"<a href=mailto:a></a>".repeat(100) + "<img src=https://cdn.example/i>";
    let pages = ["b", "a", "c"]
        .map(|name| capture(&format!("https://site.example/{name}"), "text/html", page.as_bytes()));
    let sandbox = super::site(&[("a.html", &links(&["gone"])), ("z.html", &links(&["lost"]))]);
    sandbox.write("site/m.warc", pages.concat());
    let result = sandbox.run(&format!("audit site --base {BASE} --json --html r.html")).json();
    let documents = listed(&result["findings"], &["document"]);
    let ends: String = documents.iter().filter_map(|name| name.chars().last()).collect();
    assert_eq!((&*ends, &result["files"], &result["bindings"]), ("lbacl", &3.into(), &8.into()));
}
