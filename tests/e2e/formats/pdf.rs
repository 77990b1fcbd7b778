//! PDF.

use std::io::{Read, Write};

use super::build::{pdf, replace, update};
use super::{Subject, fixture};
use crate::support::reading::check;

fn lines(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let subject = Subject::sealed("a.pdf", bytes);
    assert_eq!(subject.unread(), [""; 0]);
    subject.lines().iter().map(|line| line["a.pdf: ".len()..].to_owned()).collect()
}

#[test]
fn the_catalogs_base_is_the_embedded_base_also_in_object_streams() {
    let lines = lines(fixture("packed.pdf"));
    assert_eq!(lines[0], "../policy.txt -> https://example.net/records/policy.txt (embedded)");
    assert_eq!(lines.len(), 4);
}

#[test]
fn links_to_files_are_resolved_against_the_document_and_not_the_uri_base() {
    let catalog = r"<< /URI << /Base (http://base.test/) >> /OpenAction [
        << /S /URI /URI (u) /Next << /S /GoToR /F (../my file#1.pdf) >> >>
        << /S /Launch /F << /UF <FEFF00E9> /F (e) >> >>
        << /S /SubmitForm /F << /FS /URL /F (form?a) >> >>
        << /S /GoToR /F << /F (attached.pdf) /EF << >> >> >>
        << /S /GoTo /D (here) >> ] >>";
    assert_eq!(
        lines(pdf(&[catalog])),
        [
            "%C3%A9 -> ~/%C3%A9 (retrieval)",
            "../my%20file%231.pdf -> https://example.org/my%20file%231.pdf (retrieval)",
            "e -> ~/e (retrieval)",
            "form?a -> ~/form?a (retrieval)",
            "u -> http://base.test/u (embedded)",
        ]
    );
}

#[test]
fn every_spelling_of_an_action_is_read() {
    for action in [
        r"<</S/URI/URI(a\(1\)b)>>",
        "<< /#53 /UR#49 % comment\n /URI (\\141(1)\\\nb) >>",
        "<< /S /URI /URI <61 28 31 29 62> >>",
        "<< /S 3 0 R /URI 4 0 R /Loop 2 0 R /Undefined 9 0 R >>",
    ] {
        let bytes = pdf(&["<< /OpenAction 2 0 R >>", action, "/URI", "(a(1)b)"]);
        assert_eq!(lines(bytes), ["a(1)b -> ~/a(1)b (retrieval)"], "{action}");
    }
}

#[test]
fn only_what_the_latest_update_leads_to_counts() {
    let action = |uri| format!("<< /S /URI /URI ({uri}) >>");
    let first = pdf(&["<< /OpenAction 2 0 R >>", &action("old"), &action("unused")]);
    let second = update(&first, &[(2, &action("new"))]);
    assert_eq!(lines(&second), ["new -> ~/new (retrieval)"]);
    let cut = Subject::sealed("a.pdf", &second[..second.len() - 30]);
    assert_eq!(cut.unread(), ["a.pdf: it is cut short"]);
}

#[test]
fn an_encrypted_or_damaged_one_is_unread() {
    for (bytes, reason) in [
        (fixture("qpdf/password.pdf"), "it needs a password"),
        (b"<html>".to_vec(), "it is not a PDF"),
        (pdf(&["<< /A 2 0 R >>", "<< /S /URI /URI (open"]), "an object in it is damaged"),
        (replace(&pdf(&["<< >>"]), "trailer", ""), "its cross-references are damaged"),
    ] {
        assert_eq!(Subject::sealed("a.pdf", bytes).unread(), [format!("a.pdf: {reason}")]);
    }
}

#[test]
fn loose_urls_and_files_that_only_state_permissions_are_read() {
    ["pdf-loose-urls", "pdf-permissions"].into_iter().for_each(check);
    for name in ["encrypted.pdf", "qpdf/rc4.pdf"] {
        assert_eq!(lines(fixture(name)), lines(fixture("packed.pdf")), "{name}");
    }
}

#[test]
fn names_of_files_are_read_in_each_encoding_and_as_windows_does() {
    let names = [r"(\200\240\351)", "<FFFE6100>", r"(..\\b c)", r"(C:\\d#)"];
    let actions = names.map(|name| format!("<< /S /Launch /F {name} >>")).concat();
    assert_eq!(
        lines(pdf(&[&format!("<< /A [{actions}] >>")])),
        [
            "%E2%80%A2%E2%82%AC%C3%A9 -> ~/%E2%80%A2%E2%82%AC%C3%A9 (retrieval)",
            r"..\b%20c -> https://example.org/b%20c (retrieval)",
            "a -> ~/a (retrieval)",
            r"file:///C:\d%23 -> file:///C:/d%23 (retrieval)",
        ]
    );
}

#[test]
fn damaged_cross_references_are_rebuilt() {
    let action = |uri| format!("<< /S /URI /URI ({uri}) >>");
    let quoted = format!("<< /Length 1 >> stream\n2 0 obj {} endobj\nendstream", action("quoted"));
    let first = pdf(&["<< /OpenAction 2 0 R >>", &action("old"), "(unused"]);
    let whole = update(&first, &[(2, &action("new")), (4, &quoted)]);
    for bytes in [
        [b"%PDF-1.7\n", &*whole].concat(),
        replace(&whole, "startxref", ""),
        replace(&whole, " n \n", " ? \n"),
    ] {
        assert_eq!(lines(bytes), ["new -> ~/new (retrieval)"]);
    }
    let packed = fixture("qpdf/rc4.pdf");
    assert_eq!(lines([b"%PDF-1.7\n", &*packed].concat()), lines(packed));
}

#[test]
fn a_partly_damaged_table_is_followed_too() {
    let action = |uri| format!("<< /S /URI /URI ({uri}) >>");
    let later = format!("null endobj 2 0 obj {}", action("found"));
    let bytes = pdf(&["<< /A 2 0 R /B 3 0 R >>", &action("listed"), "null", &later]);
    assert_eq!(lines(&bytes), ["listed -> ~/listed (retrieval)"]);
    assert_eq!(
        lines(replace(&bytes, "3 0 obj", "5 0 obj")),
        ["found -> ~/found (retrieval)", "listed -> ~/listed (retrieval)"]
    );
}

#[test]
fn an_object_is_read_wherever_a_window_ends() {
    let objects = Vec::from_iter(
        (950..1030).map(|pad| format!("<<{}/S /URI /URI {} 0 R>>", " ".repeat(pad), pad - 868)),
    );
    let strings = Vec::from_iter((0..80).map(|number| format!("({number})")));
    let catalog =
        format!("<< /A [{}] >>", String::from_iter((2..82).map(|id| format!("{id} 0 R "))));
    let all =
        Vec::from_iter([&catalog].into_iter().chain(&objects).chain(&strings).map(String::as_str));
    assert_eq!(lines(pdf(&all)).len(), 80);
}

/// A PDF with one attachment, `a.html`, whose stream has these entries and this data.
fn attaching(entries: &str, data: &str) -> Subject {
    let stream = format!("<< /Length {} {entries} >>\nstream\n{data}\nendstream", data.len());
    let catalog =
        "<< /AF << /F (a.html) /EF << /F 2 0 R /UF 2 0 R >> >> /A << /S /URI /URI (own) >> >>";
    Subject::sealed("a.pdf", pdf(&[catalog, &stream]))
}

#[test]
fn an_attachment_is_a_member_through_each_filter() {
    let deflated = |bytes: &[u8]| {
        let encoder = flate2::read::ZlibEncoder::new(bytes, flate2::Compression::fast());
        String::from_iter(
            std::io::BufReader::new(encoder).bytes().map(|byte| format!("{:02x}", byte.unwrap())),
        )
    };
    let predicted = |entries| format!("/Filter [/AHx /Fl] /DecodeParms [null << {entries} >>]");
    for (entries, data) in [
        (String::new(), "<a href=x>".to_owned()),
        ("/Length 3".into(), "<a href=x>".into()),
        ("/Filter /ASCII85Decode".into(), r#"4CK@GEb/iGGWl~>"#.into()),
        ("/Filter [/AHx /RunLengthDecode]".into(), "01 3c61 fe20 06 687265663d783e 80>".into()),
        ("/Filter [/AHx /LZWDecode]".into(), "800f0c220341c8ca661e9e07d010".into()),
        (
            predicted("/Predictor 2 /Columns 5"),
            deflated(b"\x3c\x25\xbf\x48\x0a\x65\x01\xd7\x3b\xc6"),
        ),
        (
            predicted("/Predictor 15 /Columns 2"),
            deflated(b"\x01\x3c\x25\x00\x20\x68\x02\x52\xfd\x03\x2d\xd8\x04\x12\x01"),
        ),
    ] {
        assert_eq!(
            attaching(&entries, &data).lines(),
            ["a.html: x -> ~/x (retrieval)", "a.pdf: own -> ~/own (retrieval)"],
            "{entries}"
        );
    }
    let damaged = attaching("/Filter /FlateDecode", "noise");
    assert_eq!(damaged.unread(), ["a.html: its compressed data is damaged"]);
    assert_eq!(damaged.lines(), ["a.pdf: own -> ~/own (retrieval)"]);
}

#[test]
#[ignore = "needs an optimised build"]
fn a_pdf_of_two_gigabytes_is_read_in_little_memory() {
    let subject = Subject::of("a.pdf", "%PDF-1.7\n");
    let objects = "\n1 0 obj << /A << /S /URI /URI (a) >> >> endobj\n";
    let (start, table) = (2_000_000_000, 2_000_000_000 + objects.len() as u64);
    let end = format!(
        "{objects}xref\n1 1\n{start} 00000 n \ntrailer << /Root 1 0 R >>\nstartxref\n{table}\n%%EOF\n"
    );
    let mut file =
        std::fs::File::options().append(true).open(subject.sandbox.path("a.pdf")).unwrap();
    file.set_len(start).and_then(|()| file.write_all(end.as_bytes())).unwrap();
    subject.seal().exits(0);
    assert_eq!(subject.lines(), ["a.pdf: a -> ~/a (retrieval)"]);
}
