//! WARC and WACZ.

use std::io::Read;

use flate2::Compression;
use flate2::read::{DeflateEncoder, ZlibEncoder};
use zip::CompressionMethod::Stored;

use super::Subject;
use super::build::{gzip, record, response, zip_with};
use crate::support::reading::check;

const URL: &str = "http://a.test/d/p";
const HTML: &str = "200 OK\nContent-Type: text/html";
const PAGE: &str = "<a href=x>";
const BOUND: &str = "http://a.test/d/p: x -> http://a.test/d/x (retrieval)";

fn all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_body_is_read_through_its_codings() {
    let (page, level) = (PAGE.as_bytes(), Compression::default());
    // RFC 7932 §9.2: one uncompressed meta-block of ten bytes, and an empty last one.
    let brotli = [b"\x90\x00\x10", page, b"\x03"].concat();
    for (field, body) in [
        ("Content-Location: http://elsewhere.test/", page.to_vec()),
        (
            "Transfer-Encoding: chunked",
            b"4;a=b\r\n<a h\r\n6\r\nref=x>\r\n0\r\nA: b\r\n\r\n".to_vec(),
        ),
        ("Content-Encoding: GZIP", gzip(page)),
        ("Content-Encoding: deflate", all(ZlibEncoder::new(page, level))),
        ("Content-Encoding: deflate", all(DeflateEncoder::new(page, level))),
        ("Content-Encoding: br", brotli),
        ("Content-Encoding: gzip, zstd", zstd::encode_all(&*gzip(page), 1).unwrap()),
    ] {
        let warc = response(URL, &format!("{HTML}\n{field}"), body);
        assert_eq!(Subject::sealed("a.warc", warc).lines(), [BOUND], "{field}");
    }
}

#[test]
fn the_headers_charset_overrides_the_pages_own() {
    let warc =
        response(URL, &format!("{HTML}; charset=koi8-r"), b"<meta charset=utf-8><a href=?\xc1>");
    let expected = "http://a.test/d/p: ?\u{430} -> http://a.test/d/p?%C1 (retrieval)";
    assert_eq!(Subject::sealed("a.warc", warc).lines(), [expected]);
}

#[test]
fn a_location_ignores_the_base_in_the_body() {
    let warc =
        response(URL, "302 Found\nContent-Type: text/html\nLocation: ../y", "<base href=/e/f/g/>");
    let expected = "http://a.test/d/p (header): ../y -> http://a.test/y (retrieval)";
    assert_eq!(Subject::sealed("a.warc", warc).lines(), [expected]);
}

#[test]
fn each_capture_is_a_member_and_other_records_are_none() {
    let fields =
        |kind| format!("WARC-Type: {kind}\nWARC-Target-URI: <{URL}>\nContent-Type: text/html");
    let warc = [
        record(&fields("request"), PAGE),
        record(&fields("resource"), PAGE),
        record(&fields("metadata"), PAGE),
        response(URL, &format!("100 Continue\n\nHTTP/1.1 {HTML}"), PAGE),
        response("http://a.test/s.css?v=1", "200 OK", "@import 'x';"),
    ];
    assert_eq!(
        Subject::sealed("a.warc.gz", warc.map(gzip).concat()).lines(),
        [
            BOUND,
            "http://a.test/d/p (2): x -> http://a.test/d/x (retrieval)",
            "http://a.test/s.css?v=1: x -> http://a.test/x (retrieval)",
        ]
    );
}

#[test]
fn a_capture_that_is_not_whole_is_unread_and_the_next_is_read() {
    let other = |head: &str| response("http://b.test/", head, PAGE);
    let with = |field, body| response("http://b.test/", &format!("{HTML}\n{field}"), body);
    let revisit = "WARC-Type: revisit\nWARC-Target-URI: http://b.test/\nWARC-Refers-To-Target-URI: http://c.test/";
    for (capture, reason) in [
        (other(&format!("{HTML}\nContent-Length: 99")), "only a part of it was captured"),
        (other("206 Partial\nContent-Type: text/html"), "only a part of it was captured"),
        (
            with("Content-Encoding: gzip", "\0 is neither gzip nor text"),
            "its compressed data is damaged",
        ),
        (other(&format!("{HTML}\nContent-Encoding: compress")), "its content coding is unknown"),
        (with("Transfer-Encoding: chunked", "1\r\na\r\nnoise"), "its chunks are damaged"),
        (other("nonsense"), "it is not an HTTP response"),
        (
            record(revisit, format!("HTTP/1.1 {HTML}\n\n")),
            "its content is stored only under another address",
        ),
    ] {
        let subject = Subject::sealed("a.warc", [capture, response(URL, HTML, PAGE)].concat());
        assert_eq!(subject.unread(), [format!("http://b.test/: {reason}")]);
        assert_eq!(subject.lines(), [BOUND]);
    }
}

#[test]
fn a_warc_that_is_cut_short_keeps_the_captures_before_the_cut() {
    let warc = response(URL, HTML, PAGE).repeat(2);
    let subject = Subject::sealed("a.warc", &warc[..warc.len() - 8]);
    assert_eq!(subject.unread(), ["a.warc: it is cut short"]);
    assert_eq!(subject.lines(), [BOUND]);
}

#[test]
fn a_wacz_is_read_through_its_warcs() {
    let files =
        [("archive/data.warc.gz", gzip(response(URL, HTML, PAGE))), ("index.html", PAGE.into())];
    let subject = Subject::sealed("a.wacz", zip_with(Stored, &files));
    assert_eq!(subject.lines(), [format!("archive/data.warc.gz!/{BOUND}")]);
}

#[test]
fn a_body_that_was_stored_decoded_is_read_as_it_is() {
    check("warc-stale-headers");
    let capture = |fields: &str, body: &[u8]| {
        Subject::sealed("a.warc", response(URL, &format!("{HTML}\n{fields}"), body))
    };
    for coding in ["gzip", "deflate", "br", "zstd"] {
        for start in ["", "\n", "\u{feff}", &"; ".repeat(20_000)] {
            let fields = format!("Content-Encoding: {coding}\nTransfer-Encoding: chunked");
            assert_eq!(
                capture(&fields, format!("{start}{PAGE}").as_bytes()).lines(),
                [BOUND],
                "{coding}"
            );
        }
    }
    assert_eq!(
        capture("Content-Encoding: gzip\nTransfer-Encoding: chunked", &gzip(PAGE)).lines(),
        [BOUND]
    );
}

#[test]
fn every_gzip_member_of_a_body_is_read() {
    let body = [gzip("<a hr"), gzip(""), gzip("ef=x>"), b"\r\n".to_vec()].concat();
    let warc = response(URL, &format!("{HTML}\nContent-Encoding: gzip"), body);
    assert_eq!(Subject::sealed("a.warc", warc).lines(), [BOUND]);
}

#[test]
fn a_wrong_length_loses_no_later_gzip_member() {
    check("warc-short-length");
    let stating =
        |length| gzip(format!("WARC/1.1\r\nContent-Length: {length}\r\n\r\ntwo\nlines\r\n\r\n"));
    let sound = response(URL, HTML, PAGE);
    let damage = "a.warc.gz: its record 1 does not have the length that it states";
    for (length, unread) in [(2, &[damage][..]), (6, &[]), (50, &[damage])] {
        // A record may also be spread over members.
        let subject = Subject::sealed(
            "a.warc.gz",
            [stating(length), gzip(&sound[..30]), gzip(&sound[30..])].concat(),
        );
        assert_eq!(subject.unread(), unread);
        assert_eq!(subject.lines(), [BOUND]);
    }
}

#[test]
fn link_and_refresh_are_references() {
    let head = r#"200 OK
Link: <a,b>; title="x\", <no>"; rel=preload, noise, <c>
Link: <../e>
Refresh: 5; url='f'"#;
    let bindings = Subject::sealed("a.warc", response(URL, head, "")).bindings();
    let targets =
        Vec::from_iter(bindings.iter().map(|binding| binding["target"].as_str().unwrap()));
    assert_eq!(
        targets,
        ["http://a.test/e", "http://a.test/d/a,b", "http://a.test/d/c", "http://a.test/d/f"]
    );
}
