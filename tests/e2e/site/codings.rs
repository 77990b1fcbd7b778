//! Content codings: a browser may get any that the server offers.

use std::io::Write;

use flate2::write::{GzEncoder, ZlibEncoder};

use super::{NONE, Site};
use crate::support::Response;

fn encode(coding: &str, text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    match coding {
        "gzip" => GzEncoder::new(&mut bytes, Default::default()).write_all(text).unwrap(),
        "deflate" => ZlibEncoder::new(&mut bytes, Default::default()).write_all(text).unwrap(),
        "zstd" => bytes = zstd::encode_all(text, 0).unwrap(),
        // RFC 7932 §9.2: one uncompressed meta-block, and an empty last one.
        "br" => {
            bytes = [&(((text.len() as u32 - 1) << 4) | 1 << 20).to_le_bytes()[..3], text, &[3]]
                .concat()
        }
        _ => bytes = text.to_vec(),
    }
    bytes
}

fn encoded(coding: &str, text: &[u8]) -> Response {
    Response::new(200, encode(coding, text)).header("Content-Encoding", coding)
}

#[test]
fn a_stale_copy_in_any_coding_is_a_change() {
    let with_stale = |stale: &'static str| {
        Site::serving(&[("a.txt", "new")], move |path, request, usual| {
            let is_wanted = |coding: &&str| request.header("accept-encoding").contains(*coding);
            let coding = ["zstd", "br", "gzip", "deflate"].into_iter().find(is_wanted);
            let coding = coding.unwrap_or("identity");
            if path == "a.txt" {
                encoded(coding, if coding == stale { b"old" } else { b"new" })
            } else {
                usual
            }
        })
    };
    with_stale("none").verify("--strict").exits(0);
    for coding in ["zstd", "br", "gzip", "deflate"] {
        with_stale(coding).verify("").exits(1).says(&format!("in the content coding {coding}"));
    }
    assert_eq!(with_stale("identity").problems(), ["changed a.txt"]);
}

#[test]
fn a_file_that_is_stored_gzipped_is_judged_by_its_content() {
    let files = [("a", "1"), ("b", "2"), ("c.gz", "raw"), ("d.gz", "twice")];
    let site = Site::new(&files, |path| match path {
        "a" => Some(encoded("gzip", b"1")),
        "b" => Some(encoded("gzip", &vec![b'2'; 9 << 20])),
        "c.gz" => Some(Response::new(200, "raw").header("Content-Encoding", "gzip")),
        "d.gz" => Some(encoded("gzip", b"twice")),
        _ => None,
    });
    assert_eq!(site.problems(), ["changed b"]);
}

#[test]
fn a_body_that_clients_decode_differently_gives_no_verdict() {
    let serving = |coding: &'static str, body: Vec<u8>| {
        let answer = move || Response::new(200, body.clone()).header("Content-Encoding", coding);
        Site::new(&[("a", "12")], move |path| (path == "a").then(&answer))
    };
    assert_eq!(serving("x-gzip", encode("gzip", b"12")).problems(), NONE);
    for (first, second) in [("1", "2"), ("12", "3")] {
        let members = [first, second].map(|text| encode("gzip", text.as_bytes())).concat();
        serving("gzip", members).verify("").exits(2).says("more bytes follow its end");
    }
    serving("compress", b"12".into()).verify("").exits(2).says("the coding `compress`");
}
