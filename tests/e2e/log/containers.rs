//! Records and captures of references in PDF, EPUB, MHTML and ZIP files.

use serde_json::{Value, json};

use super::forge::sha256;
use super::records;
use crate::formats::build::{epub, pdf, zip};
use crate::support::{BASE, Response, Sandbox, Server};

/// `paper.pdf`, `book.epub`, `saved.mhtml`, and `all.zip` with those and a page that cites the
/// saved page's image. Every outside target is on the server.
fn documents() -> (Sandbox, Server) {
    let server = Server::start(|request| Response::new(200, request.path.clone()));
    let (sandbox, outside) = (Sandbox::new(), server.url(""));
    let catalog = format!("<</Type/Catalog/Pages 2 0 R/URI<</Base({outside}/papers/2026/)>>>>");
    let page = "<</Type/Page/Parent 2 0 R/Annots[<</Subtype/Link/A<</S/URI/URI(../data)>>>>]>>";
    sandbox.write("paper.pdf", pdf(&[&catalog, "<</Type/Pages/Kids[3 0 R]/Count 1>>", page]));
    let chapter = format!(
        "<html xmlns='http://www.w3.org/1999/xhtml'><a href='two.xhtml'/>\
         <a href='{outside}/source'/></html>"
    );
    sandbox.write("book.epub", epub("", &[("text/one.xhtml", &chapter)]));
    let saved = format!(
        "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=B\n\n\
         --B\nContent-Type: text/html\nContent-Location: {outside}/news/page\n\n\
         <img src=logo><img src=cid:mark@x><a href=next></a><a href=#top></a>\n\
         --B\nContent-Type: image/png\nContent-Location: {outside}/news/logo\n\nlogo\n\
         --B\nContent-Type: image/png\nContent-ID: <mark@x>\n\nmark\n--B--\n"
    );
    sandbox.write("saved.mhtml", saved.replace('\n', "\r\n"));
    sandbox.write("z.html", format!("<img src='{outside}/news/logo'>"));
    let files =
        ["paper.pdf", "book.epub", "saved.mhtml", "z.html"].map(|name| (name, sandbox.read(name)));
    sandbox.write("all.zip", zip(&files));
    (sandbox, server)
}

#[test]
fn a_reference_is_recorded_under_the_base_that_its_format_gives_it() {
    let (sandbox, server) = documents();
    for (file, reference, source, target) in [
        ("paper.pdf", "../data", "embedded", server.url("/papers/data")),
        ("book.epub", "two.xhtml", "encapsulating", format!("{BASE}book.epub!/text/two.xhtml")),
        ("saved.mhtml", "next", "encapsulating", server.url("/news/next")),
    ] {
        let line =
            format!("log add log --base {BASE}{file}#2 --from {file} --reference {reference}");
        sandbox.run(&line).exits(0);
        let record = records(&sandbox).pop().unwrap();
        assert_eq!([&record["base_source"], &record["target"]], [source, &target]);
        assert_eq!(record["from"]["content"]["sha256"], hex::encode(sha256(&sandbox.read(file))));
    }
    let line = format!("log add log --base {BASE} --from all.zip --reference next");
    sandbox.run(&line).exits(2).says("an archive of files");
}

#[test]
fn a_member_that_cannot_be_read_is_named_where_a_reference_is_not_found() {
    let sandbox = Sandbox::new();
    sandbox.write("book.epub", epub("", &[("a.xhtml", "<a href='x'>")]));
    let line = format!("log add log --base {BASE} --from book.epub --reference x");
    sandbox.run(&line).exits(2).says("book.epub!/a.xhtml may contain it, but cannot be read");
}

#[test]
fn what_a_container_holds_itself_is_not_captured() {
    let (sandbox, server) = documents();
    for (bundle, paths) in [
        ("paper.pdf", &["/papers/data"][..]),
        ("book.epub", &["/source"]),
        ("saved.mhtml", &["/news/next"]),
        ("all.zip", &["/news/logo", "/news/next", "/papers/data", "/source"]),
    ] {
        sandbox.seal(bundle);
        let expected: Vec<_> = paths.iter().map(|path| server.url(path)).collect();
        let planned = sandbox.run(&format!("log capture log {bundle} --dry-run")).exits(0);
        assert_eq!(planned.stdout.lines().collect::<Vec<_>>(), expected);
        assert_eq!(planned.stderr, "");
    }
    sandbox.run("log capture log all.zip --allow-private").exits(0).says("4 of 4 URLs pinned");
    let cited_by: Value = records(&sandbox).iter().map(|it| it["from"]["path"].clone()).collect();
    let page = format!("saved.mhtml!/{}", server.url("/news/page"));
    assert_eq!(cited_by, json!(["z.html", page, "paper.pdf", "book.epub!/text/one.xhtml"]));
}
