//! Bombs, and the limits on archives and containers, each under a cap of 1 GB.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use zip::CompressionMethod::Stored;

use super::Subject;
use super::build::{epub, find, gzip, pdf, replace, response, tar, tar_header, zip, zip_with};

const MIB: usize = 1 << 20;
const EXPANDED: &str = "bytes expanded from this file";

#[track_caller]
fn refused(name: &str, bytes: impl AsRef<[u8]>, limit: &str) {
    Subject::of(name, bytes).seal().exits(2).says(name).says("past the limit").says(limit);
}

/// `start` and then ten gibibytes of zeros, gzipped.
fn zeros_after(start: impl AsRef<[u8]>) -> Vec<u8> {
    [gzip(start), gzip(vec![0; 8 * MIB]).repeat(1280)].concat()
}

/// A ZIP in which the member of 77,777 bytes states `size` instead.
fn stating(zip: &[u8], size: u32) -> Vec<u8> {
    replace(zip, 77_777_u32.to_le_bytes(), size.to_le_bytes())
}

#[test]
fn a_zip_is_refused_by_the_sizes_that_it_states_and_held_to_them() {
    let content = "0".repeat(77_777);
    refused("a.zip", stating(&zip(&[("a", &content)]), 4_000_000_000), EXPANDED);
    refused("a.epub", stating(&epub("", &[("a", &content)]), 4_000_000_000), EXPANDED);
    let understated = Subject::of("a.zip", stating(&zip(&[("a", &content)]), 10));
    understated.seal().exits(2).says("does not have the size that the archive states");
}

#[test]
fn a_gzip_bomb_is_refused_as_it_inflates() {
    refused("a.tgz", zeros_after(tar_header(b'0', "a", "", 10 << 30)), EXPANDED);
    let header =
        format!("WARC/1.1\r\nWARC-Type: metadata\r\nContent-Length: {}\r\n\r\n", 10_u64 << 30);
    refused("a.warc.gz", zeros_after(header), EXPANDED);
}

#[test]
fn a_bomb_in_a_captured_body_is_refused() {
    let body = zstd::bulk::compress(&vec![0; MIB], 1).unwrap().repeat(10_000);
    let capture = |kind| {
        response(
            "http://a.test/",
            &format!("200 OK\nContent-Type: {kind}\nContent-Encoding: zstd"),
            &body,
        )
    };
    refused("a.warc", capture("text/html"), "bytes in a document");
    refused("a.warc", capture("image/png"), EXPANDED);
}

#[test]
fn links_count_towards_an_archives_expansion() {
    let (content, names) = ("0".repeat(MIB), (0..1000).map(|n| n.to_string()).collect::<Vec<_>>());
    for kind in [b'1', b'2'] {
        let links = names.iter().map(|name| (kind, &**name, "file"));
        let members: Vec<_> = [(b'0', "file", &*content)].into_iter().chain(links).collect();
        refused("a.tgz", gzip(tar(&members)), EXPANDED);
    }
}

#[test]
fn the_containers_in_an_archive_share_its_allowance() {
    let book = stating(&epub("", &[("a", &"0".repeat(77_777))]), 200_000_000);
    let subject = Subject::of("a.zip", zip_with(Stored, &[("a.epub", &book), ("b.epub", &book)]));
    subject.seal().exits(2).says("a.epub").says(EXPANDED);
}

#[test]
fn a_long_address_counts_for_each_reference_under_it() {
    let url = format!("http://a.test/{}/", "a".repeat(200_000));
    let page = "<a href=../x>".repeat(5000);
    refused("a.warc", response(&url, "200 OK\nContent-Type: text/html", page), EXPANDED);
}

#[test]
fn nesting_is_limited() {
    let forwarded = |times| "Content-Type: message/rfc822\n\n".repeat(times) + "Subject: a\n\n";
    Subject::sealed("a.eml", forwarded(15));
    refused("a.eml", forwarded(16), "levels of containers");
    let wrap = |inner, n| {
        format!("Content-Type: multipart/mixed; boundary={n}x\n\n--{n}x\n{inner}\n--{n}x--")
    };
    refused("a.eml", (0..17).fold("\n".to_owned(), wrap), "levels of multipart");
    refused("a.pdf", pdf(&[&"[".repeat(100_000)]), "levels of nesting in a PDF object");
}

#[test]
fn headers_and_codings_are_limited() {
    refused("a.tar", tar_header(b'L', "name", "", 4 << 30), "bytes in a tar header");
    refused("a.warc", format!("WARC/1.1\r\nA: {}", "a".repeat(MIB)), "bytes in a header");
    refused(
        "a.warc",
        response("http://a.test/", "200 OK\nContent-Encoding: br,br,br,br,br", "x"),
        "encodings",
    );
}

/// A PDF whose cross-reference stream lists `size` objects in `length` zeros.
fn packed_table(size: usize, length: usize) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&vec![0; length]).unwrap();
    let stream = encoder.finish().unwrap();
    let entries = format!("/W [1 1 0] /Size {size} /Filter /FlateDecode /Length {}", stream.len());
    let start = format!("%PDF-1.7\n1 0 obj\n<< /Type /XRef {entries} >>\nstream\n");
    [start.as_bytes(), &stream, b"\nendstream\nendobj\nstartxref\n9\n%%EOF\n"].concat()
}

#[test]
fn a_pdf_is_limited_in_its_streams_objects_and_values() {
    refused("a.pdf", packed_table(1, 33 * MIB), "bytes in a decoded PDF stream");
    refused("a.pdf", packed_table(2_000_001, 4 * MIB), "objects in a PDF");
    refused("a.pdf", pdf(&[&format!("[{}]", "/".repeat(1_000_001))]), "values in one PDF object");
}

#[test]
fn a_file_that_must_be_held_in_memory_is_limited() {
    let subject = Subject::of("a.mhtml", "");
    std::fs::File::create(subject.sandbox.path("a.mhtml")).unwrap().set_len(257 << 20).unwrap();
    subject.seal().exits(2).says("kept in memory").says("--bytes-only");
}

#[test]
fn the_number_of_members_is_limited() {
    const COUNT: u64 = 1_000_001;
    let one = zip(&[("a", "")]);
    let [start, end] = ["PK\x01\x02", "PK\x05\x06"].map(|signature| find(&one, signature).unwrap());
    let mut bytes = [&one[..start], &one[start..end].repeat(COUNT as usize)].concat();
    // The ZIP64 end record, its locator, and an end record that defers to them (APPNOTE §4.3.14).
    let (start, end) = (start as u64, bytes.len() as u64);
    bytes.extend([&b"PK\x06\x06"[..], &44_u64.to_le_bytes(), &[45, 0, 45, 0], &[0; 8]].concat());
    bytes.extend([COUNT, COUNT, end - start, start].map(u64::to_le_bytes).concat());
    bytes.extend([&b"PK\x06\x07\0\0\0\0"[..], &end.to_le_bytes(), &[1, 0, 0, 0]].concat());
    bytes.extend([&b"PK\x05\x06\0\0\0\0"[..], &[0xff; 12], &[0; 2]].concat());
    refused("a.zip", bytes, "1,000,000 members");

    let parts = "--b\n\n".repeat(COUNT as usize);
    let message = format!("Content-Type: multipart/mixed; boundary=b\n\n{parts}--b--");
    refused("a.eml", message, "1,000,000 members");
}
