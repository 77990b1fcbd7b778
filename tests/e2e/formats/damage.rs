//! Fixtures that are cut short or have bits flipped, read through the library.

use std::sync::atomic::{AtomicBool, Ordering};

use refseal_manifest::bundle::Bundle;
use refseal_manifest::entry::{Content, Treatment};
use refseal_manifest::{Fixity, Item, Observer, Settings, Survey};

use super::build::{gunzip, response, zip};
use super::{CONTAINERS, Subject, fixture};
use crate::support::forge::{At, Forgery, number, text};
use crate::support::{BASE, Sandbox};

fn samples() -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let plain = [("a.warc", "crawl.warc.gz"), ("a.tar", "site.tar.gz")];
    let names = CONTAINERS.into_iter().chain(["site.zip", "site.tar.gz"]);
    names
        .map(|name| (name, fixture(name)))
        .chain(plain.map(|(name, of)| (name, gunzip(&fixture(of)))))
}

/// Whether `bytes` are read with no refusal and nothing unread.
fn passes(sandbox: &Sandbox, name: &str, bytes: &[u8]) -> bool {
    sandbox.write(name, bytes);
    let (bundle, unread) = (Bundle::open(sandbox.path(name)).unwrap(), AtomicBool::new(false));
    let each = |item: &Item| {
        unread.fetch_or(matches!(item.treatment, Treatment::Unread(_)), Ordering::Relaxed);
        if item.name.to_string() == name {
            assert_eq!(item.content, Content::File(Fixity::of(bytes)));
        }
    };
    let settings = Settings::at(bundle.location(Some(BASE)).unwrap());
    let read = Survey::new(&bundle, settings)
        .and_then(|survey| survey.read_all(Observer { detail: true, each: &each }, &()));
    read.is_ok() && !unread.into_inner()
}

#[test]
fn a_file_that_is_cut_short_never_passes_for_whole() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    for (name, bytes) in samples() {
        assert!(passes(&sandbox, name, &bytes), "{name}");
        // Padding and the last line can go with nothing lost.
        let content = bytes.iter().rposition(|byte| *byte != 0).unwrap() - 8;
        for length in (0..30).map(|_| random.usize(..content)).chain([0]) {
            // A WARC has no end marker, so whole records are a whole WARC.
            let next = bytes[length..].trim_ascii_start();
            let is_between_records =
                length > 0 && (next.starts_with(b"WARC/1") || next.starts_with(b"\x1f\x8b"));
            assert!(
                is_between_records || !passes(&sandbox, name, &bytes[..length]),
                "{name} at {length}"
            );
        }
    }
}

#[test]
fn flipped_bits_cause_no_panic_and_the_files_own_digest_stays_right() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(2));
    for (name, bytes) in samples() {
        let mut noticed = 0;
        for _ in 0..40 {
            let mut flipped = bytes.clone();
            for _ in 0..random.usize(1..12) {
                flipped[random.usize(..bytes.len())] ^= 1 << random.u8(..8);
            }
            noticed += usize::from(!passes(&sandbox, name, &flipped));
        }
        assert!(noticed > 0, "{name}");
    }
}

#[test]
fn an_unread_document_is_signed_with_a_code() {
    let capture =
        |header| response("http://a.test/", &format!("{header}\nContent-Type: text/html"), "x");
    let twice =
        [&b"Content-Type: application/epub+zip\n\n"[..], &zip(&[("a", ""), ("./a", "")])].concat();
    for (name, bytes, code) in [
        ("a.pdf", fixture("page.pdf"), None),
        ("a.pdf", b"noise".to_vec(), Some("damaged")),
        ("a.pdf", fixture("qpdf/password.pdf"), Some("encrypted")),
        ("a.warc", capture("206 Partial Content"), Some("incomplete")),
        ("a.warc", capture("200 OK\nContent-Encoding: compress"), Some("unsupported")),
        ("a.eml", twice, Some("ambiguous")),
    ] {
        let mut seal =
            Forgery::of(&Subject::sealed(name, bytes).sandbox.read(&format!("{name}.seal")));
        assert_eq!(
            *seal.entries[0][0].at("treatment").at("unread"),
            code.map_or(serde_cbor::Value::Null, text)
        );
    }
}

#[test]
fn a_sentence_of_format_1_is_shown_and_makes_no_member_look_changed() {
    let message = |body| {
        format!(
            "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/xml\n\n<a>\n--b\n\n{body}\n--b--"
        )
    };
    let subject = Subject::of("a.eml", message("one"));
    let key = subject.sandbox.fixed_key("author", 1);
    let run = |line: &str| subject.sandbox.run(line);
    run(&format!("seal a.eml --base {BASE} --key author")).exits(0);
    let mut seal = Forgery::of(&subject.sandbox.read("a.eml.seal"));
    *seal.statement.at("version") = number(1);
    *seal.statement.at("revision") = number(1);
    *seal.entries[0][0].at("treatment").at("unread") = text("words of old");
    let body = seal.settle();
    subject.sandbox.write("a.eml.seal", seal.sign(&body, &key));

    run("show a.eml.seal").exits(0).says("unread: words of old");
    run("verify a.eml --trust author.pub").exits(0).says("not well-formed XML");
    subject.sandbox.write("a.eml", message("two"));
    let verdict = run("verify a.eml --trust author.pub --json").exits(1).json();
    assert_eq!(verdict["problems"][0]["members"], serde_json::json!(["part-2"]));
}
