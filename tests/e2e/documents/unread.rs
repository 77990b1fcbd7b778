//! Documents that are sealed without their references: for lack of a reader, or on request.

use refseal_manifest::readers::Format;

use crate::formats::build::{response, zip};
use crate::support::{BASE, Run, Sandbox, reading, repository};

fn seal(sandbox: &Sandbox, bytes_only: &str) -> Run {
    let line = ["seal", "site", "--base", BASE, "--force", "--bytes-only", bytes_only];
    Run::of(&mut sandbox.command(&line)).exits(0)
}

fn strict(sandbox: &Sandbox, command: &str) -> Run {
    sandbox.run(&format!("{command} site --base {BASE} --strict --json"))
}

#[test]
fn a_format_with_no_reader_is_unread() {
    reading::check("known-but-unread");
}

#[test]
fn so_is_one_inside_an_office_file_or_a_capture() {
    let sandbox = Sandbox::new();
    let parts = [("_rels/.rels", "<Relationships/>"), ("word/embeddings/a.xls", "x")];
    sandbox.write("site/a.docx", zip(&parts));
    let head = "200 OK\nContent-Type: text/n3";
    sandbox.write("site/a.warc", response("http://a.test/", head, "{}"));
    sandbox.seal("site").says("a.docx!/word/embeddings/a.xls: unread").says("a.test/: unread");
}

#[test]
fn the_manual_lists_every_extension() {
    let [manual, table] = ["docs/formats.md", "readers/src/formats/mod.rs"]
        .map(|path| std::fs::read_to_string(repository(path)).unwrap());
    let words = table.split(|it: char| it.is_whitespace() || it == '"');
    let known = words.filter(|word| {
        word.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit())
            && Format::from_path(&format!("a.{word}")).is_some()
    });
    let (listed, missing): (Vec<_>, Vec<_>) =
        known.partition(|extension| manual.contains(&format!("`{extension}`")));
    assert!(listed.len() > 80 && missing.is_empty(), "{missing:?}");
}

#[test]
fn bytes_only_passes_a_strict_check_just_for_a_format_with_no_reader() {
    let mail =
        "Content-Type: application/msword\nContent-Disposition: attachment; filename=b.doc\n\nx";
    let sandbox = Sandbox::with(&[("site/a.DOC", ""), ("site/m.eml", mail), ("site/p.html", "")]);
    sandbox.seal("site").says("a.DOC: unread").says("no reader");
    assert_eq!(strict(&sandbox, "verify").exits(1).kinds("notes"), ["unread"; 2]);
    seal(&sandbox, "*.{DOC,doc}");
    assert_eq!(strict(&sandbox, "verify").exits(1).kinds("notes"), ["bytes-only", "unread"]);

    let both = "seal site --force --bytes-only *.DOC --bytes-only **/*!/**/*.doc";
    sandbox.run(&format!("{both} --base {BASE}")).exits(0);
    assert_eq!(strict(&sandbox, "verify").exits(0).kinds("notes"), ["bytes-only"; 2]);
    strict(&sandbox, "audit").exits(0);
    sandbox.run(&format!("{both} --base {BASE} --bytes-only p.html")).exits(0);
    strict(&sandbox, "verify").exits(1);
}

#[test]
fn bytes_only_names_one_member_and_the_others_are_read() {
    let page = |address, body: &str| response(address, "200 OK\nContent-Type: text/html", body);
    let long = format!("<a href={}>", "a".repeat(3 << 20));
    let sandbox = Sandbox::new();
    let pages = [page("http://a.test/big?a[0]=1", &long), page("http://a.test/", "<a href=x>")];
    sandbox.write("site/a.warc", pages.concat());
    let member = "/a.warc!/http://a.test/big[?]a[[]0[]]=1";
    sandbox.run(&format!("seal site --base {BASE}")).exits(2).says(&format!("'{member}'"));

    seal(&sandbox, member).says("a.warc!/http://a.test/big?a[0]=1: sealed as bytes only");
    let bindings = sandbox.bindings("site/manifest.seal");
    assert_eq!(Vec::from_iter(bindings.iter().map(|it| &it["target"])), ["http://a.test/x"]);
    assert_eq!(strict(&sandbox, "verify").exits(1).kinds("notes"), ["bytes-only"]);
    sandbox.run("verify site").exits(0);
    sandbox.run("audit site").exits(0).says("bytes only, on request");
}
