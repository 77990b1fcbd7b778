//! `log capture` of a list or a document with no seal, and what `recheck` says of a plain fetch.

use std::sync::mpsc;
use std::sync::{Arc, Mutex};

use serde_json::json;

use super::pages::Site;
use super::records;
use crate::formats::build::{pdf, zip};
use crate::review::listed;
use crate::support::{Response, Run, Sandbox, Server};

/// What would be requested for the file `name`.
#[track_caller]
fn cited(name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.write(name, bytes);
    let run = sandbox.run(&format!("log capture log {name} --dry-run")).exits(0);
    run.stdout.lines().map(str::to_owned).collect()
}

#[test]
fn a_list_is_read_however_it_was_saved() {
    let list = "# sources\nhttps://a.example/x_(y).\n\n  https://b.example/é \nwww.c.example/z\n";
    let expected =
        ["https://a.example/x_(y).", "https://b.example/%C3%A9", "https://www.c.example/z"];
    assert_eq!(cited("urls.txt", list), expected);
    assert_eq!(cited("urls", format!("\u{feff}{}", list.replace('\n', "\r\n"))), expected);
    let utf16 = Vec::from_iter(format!("\u{feff}{list}").encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(cited("urls.TXT", utf16), expected);
    assert_eq!(
        cited("a.csv", "url,title\nhttps://a.example/x,One\n\"https://a.example/y,z\",Two"),
        ["https://a.example/x", "https://a.example/y,z"]
    );
    assert_eq!(
        cited("notes.txt", "See https://a.example/x, and (https://a.example/y)."),
        ["https://a.example/x", "https://a.example/y"]
    );
}

#[test]
fn a_line_that_is_no_address_is_counted_and_fails_strict() {
    let site = Site::empty();
    site.put("/a", "text/plain", "1");
    let sandbox =
        Sandbox::with(&[("urls.txt", &format!("{}\nexample.org/b\n", site.server.url("/a")))]);
    let run = sandbox.run("log capture log urls.txt --allow-private --strict").exits(1);
    run.says(&format!("pinned: {} (record 1)", site.server.url("/a"))).says("1 line of the list");
    sandbox.run("keygen other").exits(0);
    sandbox.run("log capture log urls.txt --trust other.pub").exits(2).says("there is no seal");
}

#[test]
fn an_address_that_is_only_typed_in_a_footnote_is_captured() {
    let notes = "<w:footnotes><w:p><w:r><w:t>See https://a.exa</w:t></w:r><w:r><w:rPr><w:b/></w:rPr>\
        <w:t>mple/x?a&amp;b.</w:t></w:r></w:p><w:p><w:r><w:t>Next</w:t></w:r>\
        <w:del><w:r><w:delText> https://deleted.example/</w:delText></w:r></w:del></w:p></w:footnotes>";
    let docx = zip(&[("_rels/.rels", "<Relationships/>"), ("word/footnotes.xml", notes)]);
    assert_eq!(cited("brief.docx", docx), ["https://a.example/x?a&b"]);
}

fn pdf_with_lines(lines: &[&str]) -> Vec<u8> {
    let text = format!(
        "BT /F 9 Tf 12 TL 20 700 Td {} ET",
        String::from_iter(lines.iter().map(|line| format!("({line}) ' ")))
    );
    pdf(&[
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        &format!("<</Length {}>>\nstream\n{text}\nendstream", text.len()),
    ])
}

#[test]
#[ignore = "needs poppler-utils"]
fn an_address_that_is_typed_in_a_pdf_is_captured_across_lines() {
    let lines = [
        "1 See https://a.example/press-",
        "release/2026.html, at 3.",
        "2 https://b.example/",
        "Next sentence.",
    ];
    assert_eq!(
        cited("brief.pdf", pdf_with_lines(&lines)),
        ["https://a.example/press-release/2026.html", "https://b.example/"]
    );
}

#[test]
fn a_pdf_whose_text_cannot_be_searched_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("brief.pdf", pdf_with_lines(&["https://a.example/"]));
    let mut command =
        sandbox.command(&["log", "capture", "log", "brief.pdf", "--dry-run", "--json"]);
    let run = Run::of(command.env("PATH", sandbox.path(""))).exits(0).says("pdftotext");
    assert_eq!(run.json()["left_out"]["unsearched"], 1);
}

#[test]
fn an_interrupted_capture_goes_on_where_it_was() {
    let (asked, (reached, waiting)) = (Arc::new(Mutex::new(Vec::new())), mpsc::channel());
    let seen = asked.clone();
    let server = Server::start(move |request| {
        seen.lock().unwrap().push(request.path.clone());
        if request.path == "/b" && reached.send(()).is_ok() {
            std::thread::sleep(std::time::Duration::from_secs(20));
        }
        Response::new(200, "1")
    });
    let sandbox =
        Sandbox::with(&[("urls.txt", &["/a", "/b", "/c"].map(|path| server.url(path)).join("\n"))]);
    let line = ["log", "capture", "log", "urls.txt", "--allow-private", "--strict"];
    let mut first = sandbox
        .command(&line)
        .stdout(std::process::Stdio::piped())
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let mut printed = std::io::BufReader::new(first.stdout.take().unwrap());
    std::io::BufRead::read_line(&mut printed, &mut String::new()).unwrap();
    waiting.recv().unwrap();
    first.kill().and_then(|()| first.wait()).unwrap();
    drop(waiting);

    Run::of(&mut sandbox.command(&line)).exits(0).says("3 of 3 URLs pinned");
    assert_eq!(*asked.lock().unwrap(), ["/a", "/b", "/b", "/c"]);
    Run::of(&mut sandbox.command(&line)).exits(0);
    assert_eq!(records(&sandbox).len(), 6);
}

#[test]
fn a_recheck_names_the_words_and_links_that_changed_in_a_plain_fetch() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    let publish = |token: &str, rest: &str| {
        site.put("/", "text/html", format!("<input type=hidden value={token}>{rest}"))
    };
    let page = "<p>Within 30 days <a href=terms>Terms</a>";
    publish("1", page);
    site.fetch(&sandbox, "/", "");
    site.fetch(&sandbox, "/other", "");
    let recheck = || sandbox.run("log recheck log 1 --allow same-text --strict --json").json();

    publish("2", page);
    assert_eq!(
        json!([recheck()["ok"], recheck()["targets"][0]["verdict"]]),
        json!([true, "same-text"])
    );
    sandbox.run("log recheck log 1").exits(1).says("1 target: 1 same-text");
    for hiding in
        ["<style>p { display: none }</style>", "<div hidden>", "<div class=gone>", "<del>"]
    {
        publish("2", &format!("{hiding}{page}"));
        assert_eq!(recheck()["targets"][0]["verdict"], "changed", "{hiding}");
    }
    publish("2", "<base href=/v2/><p>Within 7 days <a href=terms>Terms</a>");
    let moved = format!(
        "links `terms` led to {}, and leads to {}",
        site.server.url("/terms"),
        site.server.url("/v2/terms")
    );
    let differences = listed(&recheck()["targets"][0]["differences"], &["part", "message"]);
    assert_eq!(
        differences,
        ["content other content", "text Within [-30-]{+7+} days Terms", &moved]
    );
    sandbox.run("log recheck log 9").exits(2).says("no record 9");
}
