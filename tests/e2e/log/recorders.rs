//! What real recorders write is imported, and each stored body is what the server sent.

use std::collections::BTreeMap;
use std::io::Write;

use super::archives::with_tools;
use super::pages::Site;
use super::records;
use crate::support::{Sandbox, repository};

const PAGE: &[u8] = b"<meta charset=shift_jis><p>\x89\xbf\x8a\x69<link rel=icon href=data:,>\
    <link rel=stylesheet href=mark.css><link rel=stylesheet href=old.css><img src=dot.gif>\
    <script src=packed.js></script>";
const SCRIPT: &[u8] = b"fetch('da' + 'ta').then(it => it.text()); fetch('reply', { method: 'POST' }).then(it => it.text())";

/// The path, the media type and the body of all that the site has. Only a script asks for the last two.
const FILES: [(&str, &str, &[u8]); 7] = [
    ("/", "text/html", PAGE),
    ("/mark.css", "text/css", b"\xef\xbb\xbfp { color: red }"),
    ("/old.css", "text/css; charset=windows-1252", b"p::after { content: '\xe9\x80' }"),
    (
        "/dot.gif",
        "image/gif",
        b"GIF89a\x01\0\x01\0\x80\0\0\xff\xff\xff\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;",
    ),
    ("/packed.js", "text/javascript", SCRIPT),
    ("/data", "application/json", b"{\"price\": \"9 \xe2\x82\xac\"}"),
    ("/reply", "application/json", b"[1]"),
];

fn site() -> Site {
    let site = Site::empty();
    FILES.iter().for_each(|(path, media_type, body)| site.put(path, media_type, *body));
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(SCRIPT).unwrap();
    let headers = [("Content-Type", "text/javascript"), ("Content-Encoding", "gzip")];
    site.answer("/packed.js", 200, &headers, packed.finish().unwrap());
    site
}

#[test]
#[ignore = "needs chromium, wget, and tests/oracles/archive-requirements.txt"]
fn each_stored_body_is_what_the_server_sent() {
    let site = site();
    let (record, url) = (
        format!("python '{}'", repository("tests/oracles/record.py").display()),
        site.server.url("/"),
    );
    let all = String::from_iter(
        FILES[..5].iter().map(|(path, ..)| format!(" {}", site.server.url(path))),
    );
    for (file, script, count) in [
        ("a.har", format!("{record} embed a.har {url}"), 7),
        ("a.har", format!("{record} attach a.har {url}"), 7),
        ("a.zip", format!("{record} attach a.zip {url}"), 7),
        ("a.warc.gz", format!("{record} warcio a.warc.gz{all}"), 5),
        ("a.warc.gz", format!("wget -q -e robots=off --page-requisites --warc-file=a {url}"), 5),
    ] {
        let sandbox = Sandbox::new();
        with_tools(&sandbox, &script).exits(0);
        let said =
            sandbox.run(&format!("log import log {file}")).exits(0).says("1 of 1 target").stderr;
        let page = &records(&sandbox)[0];
        let stored = BTreeMap::from_iter(
            page["resources"].as_array().unwrap().iter().chain([page]).map(|got| {
                let body = got["sha256"]
                    .as_str()
                    .map(|digest| sandbox.read(&format!("log/content/{digest}")));
                (got["target"].as_str().unwrap().to_owned(), body)
            }),
        );
        let sent = FILES[..count]
            .iter()
            .map(|(path, _, body)| (site.server.url(path), Some(body.to_vec())));
        assert_eq!(stored, sent.collect(), "{script}: {said}");
    }
}
